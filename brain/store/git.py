"""Run the git program in one repository."""

import getpass
import os
import re
import subprocess
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from brain.errors import BrainError
from brain.store import files
from brain.text.normalize import one_line

_OBJECT_ID = re.compile(r"[0-9a-f]{40}(?:[0-9a-f]{24})?")
_SETTINGS = (
    "core.fsync=objects,reference,pack-metadata",  # git syncs no loose object by default.
    "core.fsmonitor=false",
    f"core.hooksPath={os.devnull}",
    "gc.auto=0",
)
_UNFINISHED = {
    "MERGE_HEAD": "merge",
    "rebase-merge": "rebase",
    "rebase-apply": "rebase",
    "CHERRY_PICK_HEAD": "cherry-pick",
    "REVERT_HEAD": "revert",
}


class GitFailed(BrainError):
    """The git program refused or failed."""

    @property
    def cause(self) -> str:
        """The first line of what git said."""
        return self.message.partition("failed: ")[2].split("\n")[0].removeprefix("fatal: ")


class GitTimedOut(GitFailed):
    """The git program was ended because it took too long."""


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


class Git:
    """Runs git in the workspace's own repository, whatever encloses it and whatever the environment says."""

    def __init__(self, root: Path) -> None:
        self.root = root
        self.folder = root / ".git"
        if self.folder.is_file():  # A submodule or a linked work tree.
            self.folder = root / self.folder.read_text(encoding="utf-8").removeprefix("gitdir:").strip()
        common = files.read(self.folder / "commondir")
        self.common = self.folder / os.fsdecode(common).strip() if common else self.folder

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
            "GIT_OPTIONAL_LOCKS": "0",
            "GIT_TERMINAL_PROMPT": "0",
        }

    def run(
        self,
        *arguments: str,
        stdin: bytes = b"",
        env: Mapping[str, str] | None = None,
        ok: Sequence[int] = (0,),
        settings: Sequence[str] = (),
        timeout: float | None = None,
    ) -> bytes:
        try:
            # Only GitPython's command runner: its Repo and index objects are not safe between threads.
            from git import Git as Runner
        except ImportError as error:
            raise GitFailed("the git program was not found", "install git 2.36 or later") from error

        options = (part for setting in (*_SETTINGS, *settings) for part in ("-c", setting))
        command = [Runner.GIT_PYTHON_GIT_EXECUTABLE or "git", *options, *arguments]
        runner: Any = Runner(self.root)
        environment = {**self.environment(), **(env or {})}
        process = runner.execute(command, istream=subprocess.PIPE, as_process=True, env=environment)
        try:
            output, errors = process.communicate(stdin, timeout)
        except subprocess.TimeoutExpired:
            process.terminate()
            raise GitTimedOut(f"git {arguments[0]} failed: no answer in {timeout:.0f} seconds") from None
        if process.returncode not in ok:
            cause = errors.decode(errors="replace").strip() or f"exit status {process.returncode}"
            failure = GitKilled if process.returncode < 0 else GitFailed
            raise failure(f"git {arguments[0]} failed: {cause}", "run `brain doctor`")
        return bytes(output)

    def text(self, *arguments: str, ok: Sequence[int] = (0,)) -> str:
        return self.run(*arguments, ok=ok).decode(errors="replace").strip()

    def paths(self, *arguments: str, stdin: bytes = b"", ok: Sequence[int] = (0,)) -> list[str]:
        """Run a command that was given `-z`, and split its output."""
        return [os.fsdecode(path) for path in self.run(*arguments, stdin=stdin, ok=ok).split(b"\0") if path]

    def init(self) -> None:
        self.run("init", "--quiet", "--initial-branch=main")
        self.run("config", "core.autocrlf", "false")

    def branch(self) -> str | None:
        """Return the full name of the branch that is checked out; `None` if HEAD is detached."""
        head = os.fsdecode(files.read(f"{self.folder}/HEAD") or b"").strip()
        return head.removeprefix("ref: ") if head.startswith("ref: ") else None

    def head(self) -> str | None:
        """Return the current commit, from git's own files where it can: every read asks."""
        branch = self.branch()
        loose = (files.read(f"{self.common}/{branch}" if branch else self.folder / "HEAD") or b"").decode().strip()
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
        arguments = ("status", "--porcelain", "-z", "--untracked-files=all", "--no-renames", "--ignore-submodules")
        return sorted({line[3:] for line in self.paths(*arguments)})

    def ignored(self) -> set[str]:
        """List the ignored files and folders that exist; a folder's path ends with a slash."""
        return set(self.paths("ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory"))

    def would_ignore(self, paths: Sequence[str]) -> list[str]:
        stdin = b"".join(b"./" + os.fsencode(path) + b"\0" for path in paths)
        return [p.removeprefix("./") for p in self.paths("check-ignore", "-z", "--stdin", stdin=stdin, ok=(0, 1))]

    def unfinished(self) -> str | None:
        """Return the merge or rebase that a person is in the middle of."""
        return next((name for marker, name in _UNFINISHED.items() if (self.folder / marker).exists()), None)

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
