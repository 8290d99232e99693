"""Clone a git remote, and fetch and push one branch of it."""

import re
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from brain.errors import BrainError, Busy, NotFound
from brain.store import files, transport
from brain.store.git import Git
from brain.store.locks import locked
from brain.text.normalize import one_line, short_hash

# Progress is how a slow transfer is told from a silent one.
_FETCH = ("fetch", "--progress", "--no-tags", "--no-write-fetch-head", "--no-recurse-submodules")
# Whichever of the two a remote has is the one that a clone of the other name means.
_USUAL = {"refs/heads/main": "refs/heads/master", "refs/heads/master": "refs/heads/main"}
_CREDENTIALS = re.compile(r"(?<=://)[^/\s]*@")
_COLOURS = re.compile(r"\x1b\[[0-9;]*[A-Za-z]")
_PREFIXES = re.compile(r"^(?:(?:remote|fatal|error|remote error): ?)+")
# Progress, and what git adds to every failure.
_CHATTER = re.compile(
    r"[A-Z][a-z ]{1,30}: +\d+(?:% \(\d+/|, done|$)|Total \d+ \(delta|Delta compression|hint:|failed to push some refs"
    r"|Could not read from remote repo|Please make sure you have the correct|and the repository exists"
)
_NETWORK_FAULT = re.compile(
    r"(?i)could not resolve|(?:failed|unable) to connect|connection (?:refused|reset)|timed out|too slow|error: 50[234]"
)
_BROKEN_OFF = re.compile(r"(?i)early EOF|hung up|disconnect|RPC failed|unable to access|could not read from remote")
_OTHER_HASH = re.compile(r"mismatched algorithms|support this repository's hash algorithm|support our object format")
_NEWER_FORMAT = re.compile(r"unknown repository extension|Expected git repo version")
_NO_ACCESS = re.compile(
    r"(?i)permission denied \(|authentication failed|could not read (?:username|password)|host key verification failed"
    r"|error: 40[13]|repository (?:'[^']*' )?not found"
)
_MAX_REASON_CHARS = 1000


class Unreachable(BrainError):
    """The remote gave no answer, or none that git could use."""


class Refused(BrainError):
    """The remote answered, and would not be read or take the push."""


@contextmanager
def sync_lock(git: Git) -> Iterator[None]:
    """Lock out other syncs. It is always taken before the write lock."""
    with ExitStack() as held:
        # Its holder may be waiting for the remote, so this is a wait for the remote too.
        with transport.waiting() as must_end:

            def progress() -> str | None:
                if must_end():
                    raise Busy("another sync has not ended", "try again in a moment")
                return git.head()

            held.enter_context(locked(files.local_folder(git.root) / "sync.lock", progress))
        yield


def without_credentials(text: str) -> str:
    return _CREDENTIALS.sub("", text)


def addresses(git: Git) -> dict[str, str]:
    """Map the name of each remote to its address, without credentials."""
    names = git.text("remote").splitlines()
    return {name: without_credentials(git.text("remote", "get-url", "--", name, ok=(0, 2, 128))) for name in names}


def _reason(errors: str) -> str:
    """Put what git and the remote said on one line, without progress, credentials or terminal codes."""
    lines = (_PREFIXES.sub("", line).strip() for line in _COLOURS.sub("", errors).splitlines())
    said = one_line(" ".join(line for line in lines if re.search(r"\w", line) and not _CHATTER.match(line)))
    said, half = without_credentials("".join(filter(str.isprintable, said))), _MAX_REASON_CHARS // 2
    return said if len(said) <= _MAX_REASON_CHARS else f"{said[:half]} ... {said[-half:]}"


def _call(git: Git, remote: str, *arguments: str) -> transport.Answer:
    patience = transport.ANSWER_SECONDS if arguments[0] == "ls-remote" else transport.TRANSFER_SECONDS
    try:
        return transport.call(git, *arguments, patience=patience)
    except transport.Silent as error:
        raise Unreachable(f"{remote} cannot be reached: {error}") from None


def _ask(git: Git, remote: str, *arguments: str) -> str:
    """Run a command that reads from the remote, and return its output."""
    answer = _call(git, remote, *arguments)
    if answer.status:
        _refuse_format(git, remote, answer.errors)
        reason = _reason(answer.errors)
        # Only what may pass by itself counts as being offline, which is no failure.
        if _NO_ACCESS.search(answer.errors):
            raise Refused(f"{remote} refused to be read: {reason}", "check its address and your right to read it")
        if arguments[0] == "fetch" and reason and not _is_cut_off(answer.errors):
            raise Refused(f"the fetch from {remote} failed: {reason}", "mend that, then sync again; nothing is lost")
        raise Unreachable(f"{remote} cannot be reached: {reason or 'the connection broke off'}")
    return answer.output


def _is_cut_off(errors: str) -> bool:
    return bool(_NETWORK_FAULT.search(errors) or _BROKEN_OFF.search(errors)) and "No space left" not in errors


def _refuse_format(git: Git, remote: str, errors: str) -> None:
    """Refuse a remote that git has just found to be stored in a format which it cannot exchange commits with."""
    if _NEWER_FORMAT.search(errors):
        raise Refused(f"{remote} was made by a newer git: {_reason(errors)}", "install a newer git")
    if _OTHER_HASH.search(errors):
        raise _other_hash(git, remote)


def _other_hash(git: Git, remote: str) -> Refused:
    ours = git.text("rev-parse", "--show-object-format")
    here, there = ("SHA-1", "SHA-256") if ours == "sha1" else ("SHA-256", "SHA-1")
    hint = f"use a remote made with `git init --bare --object-format={ours}`"
    return Refused(f"{remote} names its commits by {there} and this clone by {here}, and git cannot mix them", hint)


def clone(git: Git, url: str) -> None:
    """Clone into an empty folder. `git clone` checks out nothing from a bare remote whose HEAD still says master."""
    git.init()
    git.run("remote", "add", "--", "origin", url)
    head = re.match(r"ref: refs/heads/(\S+)", _ask(git, "origin", "ls-remote", "--symref", "origin", "HEAD"))
    _ask(git, "origin", *_FETCH, "origin")
    branches = git.text("for-each-ref", "--format=%(refname:lstrip=3)", "refs/remotes/origin").split()
    if len(branches) > 1:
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

    def fetch(self) -> str | None:
        """Fetch its branch and return the commit that it is at; `None` if it has no such branch."""
        listed = _ask(self._git, self.name, "ls-remote", "--refs", self._target)
        refs = {name: id for id, name in (line.split("\t") for line in listed.splitlines())}
        if {len(id) for id in refs.values()} - {len(self._git.head() or "")} and self._git.head():
            raise _other_hash(self._git, self.name)
        if self._branch not in refs and _USUAL.get(self._branch) in refs:
            self._branch = _USUAL[self._branch]
        tip, self.others = refs.pop(self._branch, None), sorted(refs)
        if tip is None or tip == self._git.resolve(self.tracking):
            return tip
        _ask(self._git, self.name, *_FETCH, self._target, f"+{self._branch}:{self.tracking}")
        return self._git.resolve(self.tracking)

    def has_held(self, commit: str) -> bool:
        """Tell whether a fetch has seen the commit on its branch, even if that history was replaced since."""
        bases = ((self.tracking,), ("--fork-point", self.tracking))
        return any(self._git.text("merge-base", *base, commit, ok=(0, 1, 128)) == commit for base in bases)

    def forget(self) -> None:
        """Delete the ref that keeps what was fetched."""
        self._git.run("update-ref", "-d", self.tracking)

    def push(self, commit: str, replacing: str | None = None) -> None:
        """Push a commit. With `replacing`, overwrite the branch, provided that it is still at that commit."""
        lease = [f"--force-with-lease={self._branch}:{replacing}"] if replacing else []
        options = ("--porcelain", "--progress", "--no-follow-tags", "--no-recurse-submodules", *lease)
        answer = _call(self._git, self.name, "push", *options, self._target, f"{commit}:{self._branch}")
        flags = {line[0]: line.rpartition("\t")[2] for line in answer.output.splitlines() if "\t" in line}
        if not flags or "!" in flags:
            _refuse_format(self._git, self.name, answer.errors)
            raise self._push_error(one_line(flags.get("!", "")), answer.errors, bool(replacing))
        self._git.run("update-ref", self.tracking, commit)
        if self._is_named and not self._setting("remote"):
            self._git.run("branch", "--quiet", f"--set-upstream-to={self.tracking}", ok=(0, 1, 128))

    def _push_error(self, verdict: str, errors: str, is_forced: bool) -> BrainError:
        """Say why a push failed. A host that grants no write access hangs up before git has a `verdict`."""
        reason = _reason(errors)
        if not verdict and "remote:" not in errors and _NETWORK_FAULT.search(reason):
            return Unreachable(f"{self.name} cannot be reached: {reason}")
        hint = "after an erasure it must allow a forced push" if is_forced else "check your right to push there"
        if "checked out" in verdict:
            hint, reason = "sync through a bare repository, which `git clone --bare` makes", ""
        said = ": ".join(filter(None, (verdict, reason))) or "it hung up without a reason"
        return Refused(f"{self.name} refused the push: {said}", hint)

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
