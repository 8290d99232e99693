"""Check document ids, and convert between them and file paths."""

import re
import unicodedata

from brain.errors import BrainError
from brain.text.normalize import short_hash, slug

WORKSPACE = "workspace"
ARCHIVE = "archive"
USERS = "users"
# Where Claude Code's own memory is imported to.
CLAUDE_CODE_NOTES = "claude-code"
SYSTEM_FOLDERS = ("_journal", "_jobs", "_review", "_trips")

_FORBIDDEN = re.compile(r'[<>:"\\|?*\x00-\x1f\x7f\ud800-\udfff]')
_WINDOWS_DEVICE = re.compile(r"(con|prn|aux|nul|com\d|lpt\d|git~\d)(\.|$)", re.IGNORECASE)
_PLAIN_PART = re.compile(r"[a-z0-9][a-z0-9_-]{0,60}")
_MAX_PART_BYTES = 200
_MAX_DEPTH = 16


def path_of(doc: str) -> str:
    return doc + ".md"


def id_of(path: str) -> str:
    return path[: -len(".md")]


def safe_part(name: str) -> str:
    """Make a file or folder name that no other text maps to, on any system."""
    is_plain = _PLAIN_PART.fullmatch(name) and not _WINDOWS_DEVICE.match(name)
    return name if is_plain else f"{slug(name)[:40]}+{short_hash(name)}"


def user_document(user: str, about: str) -> str:
    """Name the document for one user's facts about a shared document, which no other user recalls."""
    folder = safe_part(user)
    return f"{USERS}/{folder}" if about == WORKSPACE else f"{USERS}/{folder}/{about}"


def archived_from(doc: str) -> str | None:
    """Name the document whose cap moves lines to this id, if it has the form of an archive's."""
    folder, _, rest = doc.partition("/")
    source, _, year = rest.rpartition("/")
    return source if folder == ARCHIVE and source and len(year) == 4 and year.isdigit() else None


def is_hidden(name: str) -> bool:
    """Tell whether to skip a file: a dot file, or the lock file that Word leaves beside an open document."""
    return name.startswith((".", "~$"))


def is_document(path: str) -> bool:
    parts = path.split("/")
    return path.endswith(".md") and parts[0] not in SYSTEM_FOLDERS and not any(map(is_hidden, parts))


def has_id(path: str) -> bool:
    """Tell whether a path is that of a document and makes an id."""
    return is_document(path) and path.isprintable()


def collision_key(doc: str) -> str:
    """Make a key that is equal for ids that macOS or Windows would store as one file."""
    return unicodedata.normalize("NFC", doc).casefold()


def new_id(name: str) -> str:
    """Check that `name` makes a file inside the workspace on Linux, macOS and Windows."""
    doc = unicodedata.normalize("NFC", name.strip()).removesuffix(".md")
    if fault := _fault(doc):
        raise BrainError(f"{name[:80]!r} cannot be a document id: {fault}", "use an id like vendors/rivas-plumbing")
    return doc


def _fault(doc: str) -> str | None:
    parts = doc.split("/")
    if found := _FORBIDDEN.search(doc):
        return f"it contains {found[0]!r}"
    if parts[0].casefold() in SYSTEM_FOLDERS:
        return f"{parts[0]}/ is kept for brain's own files"
    if len(parts) > _MAX_DEPTH:
        return f"it is more than {_MAX_DEPTH} folders deep"
    for part in parts:
        if not part or is_hidden(part):
            return "each part needs a name that does not start with a dot"
        if part != part.strip() or part.endswith(".") or _WINDOWS_DEVICE.match(part):
            return f"Windows cannot store a file named {part!r}"
        if len(part.encode()) > _MAX_PART_BYTES:
            return f"a part is longer than {_MAX_PART_BYTES} bytes"
    return None
