"""Read a file such as CLAUDE.md, with the files that it refers to, as sections for a document."""

import os
import re
from collections.abc import Iterator
from pathlib import Path

from brain.errors import BrainError
from brain.importers import rule_files
from brain.importers.files import read_bytes
from brain.importers.folders import NOTES
from brain.importers.sections import DEEPEST, Node, Passage, tree_of
from brain.markdown.ids import WORKSPACE, new_id
from brain.markdown.markup import MAX_ENTRY_CHARS
from brain.markdown.model import Document
from brain.markdown.parse import MAX_DOCUMENT_BYTES, parse
from brain.text.code import fenced, find_outside
from brain.text.encoding import decode
from brain.text.normalize import OWN_TAGS, plain, tags, with_tag, without_tags, words
from brain.text.secrets import blanked

MAX_HOPS = 5
MAX_FILES = 100
_NAMES = ("claude", "agents", "agent", "gemini", "copilot-instructions")
_RULES_FILES = ("cursorrules", "windsurfrules", "clinerules")
# The folders in which clients keep a project's files.
_CLIENT_FOLDERS = (".claude", ".gemini", ".codex", ".github", ".cursor")
# The workspace's folder for instructions that hold only for some paths.
_SCOPED = "instructions"
# A title of these words says nothing of the lines under it.
_GENERAL = frozenset(
    words("""claude agents agent gemini copilot cursor cursorrules code md local ai coding for the this my project
    repository repo workspace guide guidelines instructions rules notes memory context""")
)
_REFERENCE = re.compile(r"(?<![^\s(\[*_\"'])@((?:\\ |[^\s`<>|*\"'()\[\],;])+)")
_FILE_LIKE = re.compile(r"[.~]*/.*|\.\w.*|[^@]*\.[a-z][a-z\d]{0,8}")


def is_instructions(file: Path) -> bool:
    """Whether a file has the name of a coding agent's instructions, which apply everywhere whatever they mention."""
    name = file.name.lower()
    is_named = name.partition(".")[0] in _NAMES and name.endswith(NOTES)
    is_rule = name.endswith(NOTES) and rule_files.rules_folder(file.absolute()) is not None
    return is_named or name.lstrip(".") in _RULES_FILES or name.endswith(".mdc") or is_rule


def read_note(file: Path) -> Document:
    document = parse(file.name, read_bytes(file, MAX_DOCUMENT_BYTES))
    if not document._whole:
        fault = document.problems[-1]
        raise BrainError(fault.message, fault.hint, str(file), fault.line)
    return document


class Instructions:
    """`root` holds the sections, and `name` is the file's path in its project. `warnings` names what was left out.

    They are for the document `doc`: the workspace's, or one of their own if they hold only for some `paths`.
    A file `is_users` if it lies in a client's folder for all projects, such as `~/.claude`.
    """

    def __init__(self, file: Path) -> None:
        file = file.absolute().parent.resolve() / file.name
        self.project = _project_of(file)
        self._read = {file.resolve()}
        self.name = file.relative_to(self.project).as_posix()
        self.is_users = self.project.name in _CLIENT_FOLDERS
        self.warnings: list[str] = []
        # In a folder of the project, they are about that folder.
        rules = rule_files.rules_folder(file)
        rules = rules if rules and rules.parent.is_relative_to(self.project) else None
        above = (rules or file).parent.relative_to(self.project)
        folder = "/".join(part for part in above.parts if part not in _CLIENT_FOLDERS)
        header = read_note(file)._header
        globs = rule_files.paths_of(header)
        if fault := rule_files.unread_paths(header):
            raise BrainError(fault.message, "put each glob in quotes", str(file), fault.line)
        self.paths = rule_files.from_the_top(globs, folder if rules else "")
        own = Path(folder, file.relative_to(rules) if rules else file.name.lstrip(".")).with_suffix("")
        self.doc = new_id(f"{_SCOPED}/{own.as_posix().removesuffix('.instructions')}") if globs else WORKSPACE
        sections = self._sections(file, 0)
        is_scoped = folder and not globs and is_instructions(file) and (rules or file.suffix != ".mdc")
        self.root = Node("", 1, children=[Node(f"In {folder}/", 2, children=sections)] if is_scoped else sections)
        _set_levels(self.root)

    def _sections(self, file: Path, hops: int) -> list[Node]:
        """Read a file as sections that stand side by side. Its title heads only the lines right under it."""
        top, others = self._tree(file, hops)
        title = "Notes" if _GENERAL.issuperset(words(without_tags(top.title))) else without_tags(top.title)
        # What is later added to the notes must not read as more of a list like `Never do these:`.
        if title == "Notes" and any(p.lead_in for p in top.passages if p.entry._form == "item"):
            title = file.name
        labels = [child for child in top.children if child.is_label]
        sections = [child for child in top.children if not child.is_label]
        if top.passages or labels or title != "Notes":
            sections.insert(0, Node(title, 2, top.passages, top.tail, labels))
        for section in sections:
            for tag in sorted(tags(top.title) & OWN_TAGS):
                section.title = with_tag(section.title, tag)
        return [*sections, *others]

    def _tree(self, file: Path, hops: int) -> tuple[Node, list[Node]]:
        """Read a file as one section, and beside it the sections of the other instructions that it refers to."""
        document, others = read_note(file), list[Node]()
        top = tree_of(document)
        headings = [child for child in top.children if not child.is_label]
        if len(headings) == 1 and headings[0].level == 1:
            (title,), labels = headings, top.children[:-1]
            top = Node(title.title, 1, [*top.passages, *title.passages], title.tail, [*labels, *title.children])
        if document.sensitivity == "sensitive":
            top.title = with_tag(top.title or "Notes", "sensitive")
        obeyed = ("sensitivity", *(() if hops else (*rule_files.PATH_FIELDS, rule_files.ALWAYS_FIELD)))
        if fields := [name for name in document._header.fields if name not in obeyed]:
            self.warnings.append(f"{self._shown(file)}: its header was left out ({', '.join(fields)})")
        for node in [node for node in top.walk() if not node.is_label]:
            included: list[Node] = []
            for part in (node, *(child for child in node.children if child.is_label)):
                beside = others if node is top else included
                part.passages = [p for p in part.passages if self._follow(p, file, hops, included, beside)]
            labels = [child for child in node.children if child.is_label]
            node.children[len(labels) : len(labels)] = included
        return top, others

    def _follow(self, passage: Passage, file: Path, hops: int, below: list[Node], beside: list[Node]) -> bool:
        """Read the files that a passage refers to. Return whether it says anything besides."""
        rest = text = passage.entry.text
        for found in find_outside(_REFERENCE, text):
            written = found[1].replace("\\ ", " ").partition("#")[0].rstrip(".:!?_")
            target = (
                Path(os.path.realpath(file.parent / os.path.expanduser(written))) if written.isprintable() else None
            )
            # `@odile` is a person, and `@types/node` a package.
            if not written or not target or not (_FILE_LIKE.fullmatch(written) or self._may_be_meant(written, target)):
                continue
            try:
                if self._is_new(target, hops):
                    is_sensitive = passage.entry.sensitivity == "sensitive"
                    if is_instructions(target) and target.parent == file.parent and not is_sensitive:
                        beside += self._sections(target, hops + 1)
                    else:
                        below += self._included(target, hops + 1, is_sensitive)
                rest = rest.replace(found[0], "", 1)
            except BrainError as error:
                line = passage.entry.line + text.count("\n", 0, found.start())
                self.warnings.append(f"{self._shown(file)}:{line}: @{written} was not followed: {error.message}")
        return rest == text or bool(plain(rest))

    def _may_be_meant(self, written: str, target: Path) -> bool:
        return os.path.isfile(target) or ("/" in written and os.path.isdir(target.parent))

    def _is_new(self, target: Path, hops: int) -> bool:
        """Refuse a file that may not be read. One that has been, as in a cycle, is not read again."""
        if target in self._read:
            return False
        if not target.is_relative_to(self.project):
            raise BrainError("it is outside the project")
        if not os.path.isfile(target):
            raise BrainError("it is a folder" if os.path.isdir(target) else "there is no such file")
        parts = target.relative_to(self.project).parts
        if ".git" in parts or (target.name.startswith(".") and not is_instructions(target)):
            raise BrainError("it is a hidden file, which may hold secrets")
        if hops >= MAX_HOPS or len(self._read) >= MAX_FILES:
            raise BrainError(f"references are followed {MAX_HOPS} deep, and to {MAX_FILES} files")
        self._read.add(target)
        return True

    def _included(self, file: Path, hops: int, is_sensitive: bool) -> list[Node]:
        name, others = self._shown(file), list[Node]()
        if file.suffix.lower() in NOTES or file.name == "README" or is_instructions(file):
            top, others = self._tree(file, hops)
        else:
            text = decode(read_bytes(file, MAX_ENTRY_CHARS), name)[0]
            if (safe := blanked(text)) != text:
                self.warnings.append(f"what looks like a key or a password was blanked in {name}")
            top = tree_of(parse(name, fenced(safe.rstrip(), file.suffix[1:]).encode()))
        title = name if _GENERAL.issuperset(words(without_tags(top.title))) else top.title
        for tag in sorted(tags(top.title) & OWN_TAGS | ({"sensitive"} if is_sensitive else set())):
            title = with_tag(title, tag)
        return [Node(title, 2, top.passages, top.tail, [*top.children, *others])]

    def _shown(self, file: Path) -> str:
        return file.relative_to(self.project).as_posix()


def _project_of(file: Path) -> Path:
    """Find the repository that holds a file, or else its folder. A home folder is no project."""
    home = Path(os.path.realpath(os.path.expanduser("~")))
    repository = next((folder for folder in file.parents if (folder / ".git").exists()), None)
    if repository and not home.is_relative_to(repository):
        return repository
    folder = (rule_files.rules_folder(file) or file).parent
    return folder.parent if folder.name in _CLIENT_FOLDERS and folder.parent != home else folder


def _set_levels(node: Node) -> None:
    """Number the headings by their depth. Those for which markdown has no level take their parent's title."""
    if node.level == DEEPEST - 1:
        node.children = [flat for child in node.children for flat in _flattened(child, "")]
    for child in node.children:
        child.level = child.level if child.is_label else node.level + 1
        _set_levels(child)


def _flattened(node: Node, above: str) -> Iterator[Node]:
    deeper = [child for child in node.children if not child.is_label]
    node.title, node.children = above + node.title, [child for child in node.children if child.is_label]
    yield node
    for child in deeper:
        yield from _flattened(child, f"{node.title} > ")
