"""Find out under which name a fleet knows a clone's workspace.

A remote that is named after its workspace, as `acme.git` is, needs no record. Workers record the address of any other.
"""

import os
import re
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from brain.fleet import streams
from brain.fleet.streams import DUE, EVEN_IF_FULL, HAS_ASIDE, PUSHED, REMOTES, RedisConnection
from brain.store.git import Git
from brain.text.normalize import one_line

_URL = re.compile(r"(?:\w[\w+]*://(?:[^/]*@)?([^/:]*)[^/]*|(?:[^/]*@)?([^/:]{2,}):)(.*)")
_RECORD = f"""{EVEN_IF_FULL}
if ARGV[2] == '' then redis.call('HDEL', '{REMOTES}', ARGV[1])
elseif redis.call('HGET', '{REMOTES}', ARGV[1]) ~= ARGV[2] then redis.call('HSET', '{REMOTES}', ARGV[1], ARGV[2]) end
"""


class Naming(NamedTuple):
    name: str
    is_known: bool
    # Other workspaces whose streams may feed this one.
    doubts: list[str]


def record(redis: RedisConnection, name: str, git: Git) -> None:
    """Note where a worker's clone of the workspace pushes to."""
    address = _address(git)
    with redis.asking() as client:
        client.eval(_RECORD, 0, name, b"" if _last_word(address) == name else address.encode(errors="replace"))


def find(redis: RedisConnection, git: Git) -> Naming:
    """Name the workspace, by the best evidence that there is."""
    if (git.root / streams.WORKED).exists() and streams.is_name(git.root.name):
        return Naming(git.root.name, True, [])
    with redis.asking() as client:
        remotes, pushed = (_texts(client.hgetall(key)) for key in (REMOTES, PUSHED))
        queued = {name.decode(errors="replace") for name in (*client.zrange(DUE, 0, -1), *client.smembers(HAS_ASIDE))}
    address, known = _address(git), queued | pushed.keys()
    word, alike = _last_word(address), sorted(set(_named_alike(address, remotes)))
    if recorded := sorted(name for name, other in remotes.items() if other == address):
        return Naming(recorded[0], True, recorded[1:])
    if word in pushed and word not in remotes:
        return Naming(word, True, [])
    if likely := [name for name in alike if name in known]:
        return Naming(likely[0], True, likely[1:])
    guesses = [name for name in (*alike, word, git.root.name) if streams.is_name(name)]
    if not alike and (likely := [name for name in guesses if name in known]):
        return Naming(likely[0], True, [])
    commits = {name: commit for name, commit in pushed.items() if commit.isalnum()}
    doubts = {name for name, found in zip(commits, git.objects(list(commits.values())), strict=True) if found}
    doubts |= (queued - remotes.keys()) & {*_runs_of_words(address), *_runs_of_words(git.root.name)}
    if not alike:
        # Where a stream leads is unknown until a worker has had a turn at it.
        doubts |= queued - pushed.keys() - remotes.keys()
    return Naming(one_line([*guesses, git.root.name][0]), False, sorted(doubts))


def _address(git: Git) -> str:
    """Give `origin` as host and path, the same over SSH and HTTPS, and without credentials."""
    url = git.setting("remote.origin.url").removeprefix("file://")
    if found := _URL.fullmatch(url):
        url = f"{(found[1] or found[2] or '').lower()}/{found[3].partition('?')[0].lstrip('/')}"
    elif url:
        url = os.path.realpath(git.root / os.path.expanduser(url)).replace(os.sep, "/")
    return url.rstrip("/").removesuffix(".git").rstrip("/")


def _last_word(address: str) -> str:
    return address.rpartition("/")[2]


def _named_alike(address: str, remotes: Mapping[str, str]) -> Iterator[str]:
    """Read the name from the address as the recorded addresses hold theirs, from the last folder that has it."""
    parts = (other.rpartition(name) for name, other in remotes.items() if name and name in other)
    for before, after in {(_last_word(before), after) for before, _, after in parts}:
        found = re.search(f"(?:^|/){re.escape(before)}([^/]+){re.escape(after)}$", address)
        if found and streams.is_name(found[1]):
            yield found[1]


def _runs_of_words(text: str) -> set[str]:
    words = list(re.finditer("[a-z0-9]+", text.lower()))
    return {text.lower()[first.start() : last.end()] for n, first in enumerate(words) for last in words[n : n + 20]}


def _texts(found: Mapping[bytes, bytes]) -> dict[str, str]:
    return {key.decode(errors="replace"): value.decode(errors="replace") for key, value in found.items()}
