"""Run the git program in one repository."""

import getpass
import os
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from brain.errors import BrainError
from brain.markdown.ids import is_document
from brain.store import files, forks, ignores, spelling
from brain.text.normalize import one_line

_OBJECT_ID = re.compile(r"[0-9a-f]{40}(?:[0-9a-f]{24})?")
_SETTINGS = (
    "core.fsync=objects,reference,pack-metadata",  # git syncs no loose object by default.
    "core.fsyncMethod=fsync",  # Its default on macOS stops at the drive's cache.
    "core.fsmonitor=false",
    f"core.hooksPath={os.devnull}",
    "gc.auto=0",
    # A user's settings for other projects must not hide a file or a change from us, or refuse one.
    f"core.excludesFile={os.devnull}",
    f"core.attributesFile={os.devnull}",
    "core.ignoreStat=false",
    "core.safecrlf=false",
    "grep.patternType=basic",
)
_UNFINISHED = {
    "MERGE_HEAD": "merge",
    "rebase-merge": "rebase",
    "rebase-apply": "rebase",
    "CHERRY_PICK_HEAD": "cherry-pick",
    "REVERT_HEAD": "revert",
}
# The one format whose history an erasure can rewrite. These variables outrank a user's settings and git's defaults.
_ERASABLE = {"GIT_DEFAULT_HASH": "sha1", "GIT_DEFAULT_REF_FORMAT": "files"}
# Where git ignores case it misses a file that was renamed in case alone, and commits to the old name.
EXACT_CASE = "core.ignoreCase=false"
# Begins the name of an object's file while it is written. `git prune`, and so an erasure, deletes such files.
PARTIAL = "tmp_obj_brain_"
# All that the file HEAD holds where the refs are in a reftable.
_IN_REFTABLE = "ref: refs/heads/.invalid"


class GitFailed(BrainError):
    """The git program refused or failed."""

    kind = "storage"

    @property
    def cause(self) -> str:
        """The first line of what git said."""
        return self.message.partition("failed: ")[2].split("\n")[0].removeprefix("fatal: ")


class GitKilled(GitFailed):
    """A signal ended the git program, which may have left its lock files."""


@dataclass(frozen=True)
class Identity:
    name: str
    email: str

    @classmethod
    def of(cls, author: str) -> "Identity":
        """Read `Name` or `Name <email>`."""
        found = re.fullmatch(r"(.*)<([^<>]*)>", one_line(author))
        parts = (found[1], found[2]) if found else (one_line(author), "")
        name, email = (re.sub("[<>]", "", part).strip()[:200] for part in parts)
        return cls(name or email or "unknown", email or "unknown@brain.invalid")


class _Checkout(NamedTuple):
    """What git says is checked out, which holds until it next writes its list of reftables."""

    tables: list[bytes | None]
    branch: str | None
    head: str | None
    markers: set[str]


class Git:
    """Runs git in the workspace's own repository, whatever encloses it and whatever the environment says."""

    def __init__(self, root: Path) -> None:
        self.root = root
        self.folder = root / ".git"
        if self.folder.is_file():  # A submodule or a linked work tree.
            self.folder = root / self.folder.read_text(encoding="utf-8").removeprefix("gitdir:").strip()
        common = files.read(self.folder / "commondir")
        self.common = self.folder / os.fsdecode(common).strip() if common else self.folder
        self._checkout: _Checkout | None = None
        self._settings: tuple[bytes | None, dict[str, str]] | None = None

    @property
    def exists(self) -> bool:
        return os.path.isfile(f"{self.folder}/HEAD")

    def environment(self) -> dict[str, str]:
        return {
            "GIT_DIR": str(self.folder),
            "GIT_COMMON_DIR": str(self.common),
            "GIT_WORK_TREE": str(self.root),
            "GIT_INDEX_FILE": str(self.folder / "index"),
            "GIT_OBJECT_DIRECTORY": str(self.common / "objects"),
            "GIT_ATTR_NOSYSTEM": "1",
            "GIT_OPTIONAL_LOCKS": "0",
            "GIT_TERMINAL_PROMPT": "0",
        }

    def start(
        self,
        *arguments: str,
        stdin: bytes = b"",
        env: Mapping[str, str] | None = None,
        settings: Sequence[str] = (),
        new_session: bool = False,
    ) -> Any:
        """Start a command, and return its process."""
        try:
            # Only GitPython's command runner: its Repo and index objects are not safe between threads.
            from git import Git as Runner
        except ImportError as error:
            raise GitFailed("the git program was not found", "install git 2.36 or later") from error

        options = (part for setting in (*_SETTINGS, *settings) for part in ("-c", setting))
        command = [Runner.GIT_PYTHON_GIT_EXECUTABLE or "git", *options, *arguments]
        runner: Any = Runner(self.root)
        environment = {**self.environment(), **(env or {})}
        with forks.input_file(stdin) as stream, forks.postponed(is_brief=True):
            return runner.execute(
                command, istream=stream, as_process=True, env=environment, start_new_session=new_session
            )

    def run(
        self,
        *arguments: str,
        stdin: bytes = b"",
        env: Mapping[str, str] | None = None,
        ok: Sequence[int] = (0,),
        settings: Sequence[str] = (),
    ) -> bytes:
        process = self.start(*arguments, stdin=stdin, env=env, settings=settings)
        output, errors = process.communicate()
        if process.returncode not in ok:
            cause = errors.decode(errors="replace").strip() or f"exit status {process.returncode}"
            failure = GitKilled if process.returncode < 0 else GitFailed
            raise failure(f"git {arguments[0]} failed: {cause}", "run `brain doctor`")
        return bytes(output)

    def text(self, *arguments: str, ok: Sequence[int] = (0,)) -> str:
        return self.run(*arguments, ok=ok).decode(errors="replace").strip()

    def paths(
        self, *arguments: str, stdin: bytes = b"", ok: Sequence[int] = (0,), settings: Sequence[str] = ()
    ) -> list[str]:
        """Run a command that was given `-z`, and split its output."""
        output = self.run(*arguments, stdin=stdin, ok=ok, settings=settings)
        return [os.fsdecode(path) for path in output.split(b"\0") if path]

    def init(self) -> None:
        self.run("init", "--quiet", "--initial-branch=main", env=_ERASABLE)
        self.run("config", "core.autocrlf", "false")

    @property
    def has_reftable(self) -> bool:
        """Tell whether refs and reflogs are in the binary format that only git can read."""
        return self._head_file() == _IN_REFTABLE

    def _head_file(self) -> str:
        return os.fsdecode(files.read(f"{self.folder}/HEAD") or b"").strip()

    def _ask_checkout(self) -> _Checkout:
        tables = [files.read(f"{folder}/reftable/tables.list") for folder in (self.folder, self.common)]
        if (known := self._checkout) is None or known.tables != tables:
            branch = os.fsdecode(self.run("symbolic-ref", "--quiet", "HEAD", ok=(0, 1))).strip() or None
            names = ("HEAD", *(marker for marker in _UNFINISHED if marker.isupper()))
            ids = self.run("cat-file", "--batch-check=%(objectname)", stdin="\n".join(names).encode()).decode()
            found = {name: id for name, id in zip(names, ids.splitlines(), strict=True) if _OBJECT_ID.fullmatch(id)}
            # MERGE_HEAD stays a file, and so may go while the tables stay as they are.
            known = self._checkout = _Checkout(tables, branch, found.get("HEAD"), found.keys() - {"MERGE_HEAD"})
        return known

    def branch(self) -> str | None:
        """Return the full name of the branch that is checked out; `None` if HEAD is detached."""
        if (head := self._head_file()) == _IN_REFTABLE:
            return self._ask_checkout().branch
        return head.removeprefix("ref: ") if head.startswith("ref: ") else None

    def head(self) -> str | None:
        """Return the current commit, from git's own files where it can: every read asks."""
        if (head := self._head_file()) == _IN_REFTABLE:
            return self._ask_checkout().head
        branch = head.removeprefix("ref: ") if head.startswith("ref: ") else None
        loose = (files.read(f"{self.common}/{branch}") or b"").decode().strip() if branch else head
        if _OBJECT_ID.fullmatch(loose):
            return loose
        if not branch:
            return None
        refs = os.fsdecode(files.read(self.common / "packed-refs") or b"")
        packed = re.search(rf"^(\w+) {re.escape(branch)}$", refs, re.M)
        return packed[1] if packed else self.resolve("HEAD")

    def resolve(self, revision: str) -> str | None:
        if not revision.isprintable():
            return None
        arguments = ("rev-parse", "--verify", "--quiet", "--end-of-options", revision + "^{commit}")
        found = self.text(*arguments, ok=(0, 1, 128))
        return found if _OBJECT_ID.fullmatch(found) else None

    def contains(self, commit: str) -> bool:
        """Tell whether the commit is in the history of HEAD."""
        return self.merge_base(commit, "HEAD") == commit

    def merge_base(self, one: str, other: str) -> str | None:
        return self.text("merge-base", one, other, ok=(0, 1, 128)) or None

    def merge_bases(self, one: str, other: str) -> list[str]:
        return sorted(self.text("merge-base", "--all", one, other, ok=(0, 1)).split())

    def objects(self, names: Sequence[str]) -> Iterator[tuple[str, bytes] | None]:
        """Read the kind and bytes of objects named by id or as `commit:path`; `None` for a missing one."""
        stdin = b"".join(os.fsencode(name) + b"\n" for name in names)
        output, position = self.run("cat-file", "--batch", stdin=stdin) if names else b"", 0
        for _ in names:
            end = output.index(b"\n", position)
            found = re.fullmatch(rb"[0-9a-f]+ (\w+) (\d+)", output[position:end])
            position = end + 1 + (int(found[2]) + 1 if found else 0)
            yield (found[1].decode(), output[end + 1 : position - 1]) if found else None

    def blobs(self, names: Sequence[str]) -> list[bytes | None]:
        """Read files named by id or as `commit:path`; `None` for a missing one."""
        return [found[1] if found and found[0] == "blob" else None for found in self.objects(names)]

    def changed_paths(self) -> list[str]:
        """List what differs from HEAD, staged or not, and what is new and not ignored."""
        arguments = ("status", "--porcelain", "-z", "--untracked-files=no", "--no-renames", "--ignore-submodules")
        return sorted({*(line[3:] for line in self.paths(*arguments)), *self._new(), *self._unnoticed()})

    def _new(self) -> set[str]:
        """List the untracked files, and for a document that was renamed to another spelling the old name too."""
        new = set(self._untracked(settings=(EXACT_CASE,)))
        if not any(map(is_document, new)):
            return new
        if self.text("config", "--type=bool", "core.ignoreCase", ok=(0, 1, 128)) == "true":
            new.difference_update(self._untracked("--ignored"))  # A person's rules mean what they do to their git.
        if spelling.may_differ(self.root, new):
            tracked = filter(is_document, self.paths("ls-files", "-z"))
            new.update(*spelling.on_disk(self.root, (*new, *tracked)).items())
        return new

    def settings(self) -> dict[str, str]:
        """Map the user's settings, by their names in lower case. Git is asked again when the repository's change."""
        own = files.read(f"{self.common}/config")
        if (known := self._settings) is None or known[0] != own:
            listed = self.paths("config", "-z", "--list", "--show-scope")
            pairs = (
                pair.partition("\n")
                for scope, pair in zip(listed[::2], listed[1::2], strict=True)
                if scope != "command"
            )
            known = self._settings = own, {name: value if has_value else "true" for name, has_value, value in pairs}
        return known[1]

    @property
    def ignores_stat(self) -> bool:
        """Tell whether the user's git marks each file that it touches, and never looks at it again."""
        return self.settings().get("core.ignorestat", "").lower() not in ("", "0", "false", "no", "off")

    def _unnoticed(self) -> list[str]:
        """List the changed files that `git status` passes over for that mark."""
        listed = self.paths("ls-files", "-z", "-v") if self.ignores_stat else ()
        marked = [line[2:] for line in listed if line[0] == "h" and line.isprintable()]
        staged = self.blobs([f":0:{path}" for path in marked])
        return [path for path, data in zip(marked, staged, strict=True) if files.read(self.root / path) != data]

    def _untracked(self, *options: str, settings: Sequence[str] = ()) -> list[str]:
        return self.paths("ls-files", "-z", "--others", *ignores.options(self.common), *options, settings=settings)

    def ignored(self) -> set[str]:
        """List the ignored files and folders that exist; a folder's path ends with a slash."""
        listed = set(self._untracked("--ignored", "--directory"))
        # Git also lists a folder that only happens to hold nothing but ignored files, and then lists those too.
        return listed - {path.rstrip("/").rpartition("/")[0] + "/" for path in listed}

    def would_ignore(self, paths: Sequence[str]) -> list[str]:
        return list(self.ignoring_files(paths))

    def ignoring_files(self, paths: Sequence[str]) -> dict[str, str]:
        """Map each of the paths that is ignored to the file that holds the rule."""
        stdin = b"".join(b"./" + os.fsencode(path) + b"\0" for path in paths)
        fields = self.paths("check-ignore", "-z", "--verbose", "--stdin", stdin=stdin, ok=(0, 1))
        return {
            path.removeprefix("./"): source
            for source, rule, path in zip(fields[::4], fields[2::4], fields[3::4], strict=True)
            if not rule.startswith("!") and ignores.counts(source, rule)
        }

    def tracks(self, path: str) -> bool:
        return bool(self.paths("ls-files", "-z", "--", f":(literal){path}"))

    def unfinished(self) -> str | None:
        """Return the merge or rebase that a person is in the middle of."""
        refs = self._ask_checkout().markers if self.has_reftable else ()
        return next((name for mark, name in _UNFINISHED.items() if mark in refs or (self.folder / mark).exists()), None)

    def setting(self, name: str) -> str:
        return self.text("config", "--get", name, ok=(0, 1))

    def pack_objects(self) -> None:
        self.run("repack", "--geometric=2", "-d", "--quiet")

    def check_objects(self) -> None:
        self.run("fsck", "--no-dangling", "--no-progress")

    def mend_index(self) -> bool:
        """Rebuild git's index from HEAD if it cannot be read, and say whether that was needed."""
        try:
            self.run("ls-files")
        except GitFailed:
            (self.folder / "index").unlink()
            self.run("read-tree", "HEAD")
            return True
        return False

    def person(self) -> Identity:
        """Return whoever edits the files on this machine: git's author if one is set, or else the login."""
        settings = self.text("config", "--get-regexp", r"^user\.(name|email)$", ok=(0, 1)).splitlines()
        user = {name: value for name, _, value in (line.partition(" ") for line in settings)}
        name = os.environ.get("GIT_AUTHOR_NAME") or user.get("user.name") or _login()
        return Identity.of(f"{name} <{os.environ.get('GIT_AUTHOR_EMAIL') or user.get('user.email', '')}>")


def _login() -> str:
    try:
        return getpass.getuser()
    except (KeyError, OSError):
        return "person"
