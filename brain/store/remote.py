"""Clone a git remote, and fetch and push one branch of it."""

import os
import re
import time
from contextlib import AbstractContextManager
from pathlib import Path

from brain.errors import BrainError, NotFound
from brain.store import files
from brain.store.git import Git, GitFailed
from brain.store.locks import locked
from brain.text.normalize import one_line, short_hash

_TIMEOUT_SECONDS = 300
_SETTINGS = ("http.lowSpeedLimit=1", "http.lowSpeedTime=30", "maintenance.auto=false")
# Whichever of the two a remote has is the one that a clone of the other name means.
_USUAL = {"refs/heads/main": "refs/heads/master", "refs/heads/master": "refs/heads/main"}
_CREDENTIALS = re.compile(r"(?<=://)[^/\s]*@")


class Unreachable(BrainError):
    """The remote gave no answer, or none that git could use."""


class Refused(BrainError):
    """The remote answered, and did not take the push."""


def sync_lock(git: Git) -> AbstractContextManager[None]:
    """Lock out other syncs. It is always taken before the write lock."""
    return locked(files.local_folder(git.root) / "sync.lock", git.head)


def without_credentials(text: str) -> str:
    return _CREDENTIALS.sub("", text)


def addresses(git: Git) -> dict[str, str]:
    """Map the name of each remote to its address, without credentials."""
    names = git.text("remote").splitlines()
    return {name: without_credentials(git.text("remote", "get-url", "--", name, ok=(0, 2, 128))) for name in names}


def clone(git: Git, url: str) -> None:
    """Clone into an empty folder. `git clone` checks out nothing from a bare remote whose HEAD still says master."""
    git.init()
    git.run("remote", "add", "--", "origin", url)
    git.run("fetch", "--quiet", "--no-tags", "--no-write-fetch-head", "origin", timeout=_TIMEOUT_SECONDS)
    branches = git.text("for-each-ref", "--format=%(refname:lstrip=3)", "refs/remotes/origin").split()
    if len(branches) > 1:
        listed = git.run("ls-remote", "--symref", "origin", "HEAD", timeout=_TIMEOUT_SECONDS)
        head = re.match(r"ref: refs/heads/(\S+)", os.fsdecode(listed))
        branches = [name for name in (head and head[1], "main") if name and name in branches]
    if not branches:
        raise BrainError("its remote has no branch to check out", "run `brain sync` in the workspace once")
    git.run("switch", "--quiet", "--track", f"--force-create={branches[0]}", f"origin/{branches[0]}")


def copy_ref(git: Git, ref: str, root: Path) -> Git:
    """Make a repository in the empty folder `root`, with the history of one ref checked out."""
    Git(root).init()
    copy = Git(root)
    copy.run("fetch", "--quiet", "--no-tags", str(git.root), ref)
    copy.run("reset", "--quiet", "--hard", "FETCH_HEAD")
    return copy


def fetch_head(git: Git, other: Git) -> str:
    """Store the history of another repository's HEAD, under no ref, and return its commit."""
    git.run("fetch", "--quiet", "--no-tags", "--no-write-fetch-head", str(other.root), "HEAD")
    return other.head() or ""


class Remote:
    """The branch that the current one follows on a remote, which is given by its name or its address."""

    def __init__(self, git: Git, name: str) -> None:
        self._git = git
        self._is_named = name in git.text("remote").splitlines()
        if not isinstance(name, str) or name.startswith("-") or not (self._is_named or re.search(r"[/:\\]", name)):
            hint = "add it with `git remote add NAME ADDRESS`, or give its address"
            raise NotFound(f"there is no remote {str(name)[:80]!r}", hint)
        is_folder = not self._is_named and Path(name).expanduser().exists()
        self._target = str(Path(name).expanduser().resolve()) if is_folder else name
        self.name = without_credentials(name)
        self._local = (git.branch() or "").removeprefix("refs/heads/")
        is_upstream = self._setting("remote") == name
        self._branch = (self._setting("merge") if is_upstream else "") or f"refs/heads/{self._local}"
        self._folder = name if self._is_named else short_hash(self._target)
        # Its other branches and tags, as of the last fetch.
        self.others: list[str] = []

    @property
    def tracking(self) -> str:
        return f"refs/remotes/{self._folder}/{self._branch.removeprefix('refs/heads/')}"

    def _setting(self, name: str) -> str:
        return self._git.setting(f"branch.{self._local}.{name}")

    def _call(self, *arguments: str, ok: tuple[int, ...] = (0,)) -> str:
        try:
            output = self._git.run(*arguments, ok=ok, settings=_SETTINGS, timeout=_TIMEOUT_SECONDS)
            return output.decode(errors="replace")
        except GitFailed as error:
            raise Unreachable(without_credentials(f"{self.name} cannot be reached: {one_line(error.cause)}")) from None

    def fetch(self) -> str | None:
        """Fetch its branch and return the commit that it is at; `None` if it has no such branch."""
        listed = (line.split("\t") for line in self._call("ls-remote", "--refs", self._target).splitlines())
        refs = {name: id for id, name in listed}
        if self._branch not in refs and _USUAL.get(self._branch) in refs:
            self._branch = _USUAL[self._branch]
        tip, self.others = refs.pop(self._branch, None), sorted(refs)
        if tip is None or tip == self._git.resolve(self.tracking):
            return tip
        options = ("--quiet", "--no-tags", "--no-write-fetch-head", "--no-recurse-submodules")
        self._call("fetch", *options, self._target, f"+{self._branch}:{self.tracking}")
        return self._git.resolve(self.tracking)

    def forget(self) -> None:
        """Delete the ref that keeps what was fetched."""
        self._git.run("update-ref", "-d", self.tracking)

    def push(self, commit: str, replacing: str | None = None) -> None:
        """Push a commit. With `replacing`, overwrite the branch, provided that it is still at that commit."""
        lease = [f"--force-with-lease={self._branch}:{replacing}"] if replacing else []
        options = ("--porcelain", "--no-follow-tags", "--no-recurse-submodules", *lease)
        answer = self._call("push", *options, self._target, f"{commit}:{self._branch}", ok=(0, 1))
        flags = {line[0]: line.rpartition("\t")[2] for line in answer.splitlines() if "\t" in line}
        if not flags:
            raise Unreachable(f"{self.name} cannot be reached: the connection broke off")
        if "!" in flags:
            hint = "after an erasure it must allow a forced push" if replacing else "check your right to push there"
            if "checked out" in flags["!"]:
                hint = "sync through a bare repository, which `git clone --bare` makes"
            raise Refused(f"{self.name} refused the push: {one_line(flags['!'])}", hint)
        self._git.run("update-ref", self.tracking, commit)
        if self._is_named and not self._setting("remote"):
            self._git.run("branch", "--quiet", f"--set-upstream-to={self.tracking}", ok=(0, 1, 128))

    def _here(self) -> dict[str, str] | None:
        """Make the environment in which git acts on the remote itself, if that is a local bare repository."""
        address = self._git.text("ls-remote", "--get-url", self._target).removeprefix("file://")
        folder = self._git.root / address
        env = {name: str(folder) for name in ("GIT_DIR", "GIT_COMMON_DIR")}
        env |= {"GIT_OBJECT_DIRECTORY": str(folder / "objects"), "GIT_INDEX_FILE": str(folder / "index")}
        if not (folder / "objects").is_dir():
            return None
        return env if self._git.run("config", "core.bare", env=env, ok=(0, 1)) == b"true\n" else None

    def make_default(self) -> None:
        """Make this the remote's default branch, or a clone of a new bare repository may check out nothing."""
        if env := self._here():
            self._git.run("symbolic-ref", "HEAD", self._branch, env=env)

    def drop_old_objects(self) -> bool:
        """Prune the remote, if it is a bare repository on this machine. Say whether it is."""
        if (env := self._here()) is None:
            return False
        # Only what was there before now goes: a push that is under way has objects that no ref names yet.
        before = int(time.time())
        time.sleep(1.05)
        self._git.run("reflog", "expire", "--expire=now", "--all", env=env)
        self._git.run("repack", "-A", "-d", "-f", "--quiet", env=env)
        self._git.run("prune", f"--expire=@{before} +0000", env=env)
        return True
