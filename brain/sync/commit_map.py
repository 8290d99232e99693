"""Match commits with their rewritten versions after an erasure, and move later work onto the new history."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator
from dataclasses import dataclass

from brain.erase.phrase import MARK
from brain.progress import batches
from brain.store.commits import Commit
from brain.store.git import Git
from brain.store.log import oldest_first
from brain.store.objects import CommitHeader, store_commit
from brain.store.repository import read_objects
from brain.sync.merge.sides import MergeBase, Side
from brain.sync.merge.trees import Merged
from brain.text.normalize import short_hash, words

_COMMIT_ID = re.compile(rb"\b[0-9a-f]{40}\b")
_PEOPLE = re.compile(rb"^(?:author|committer) .*\n", re.MULTILINE)


@dataclass(eq=False)
class Node:
    commit: Commit
    # What an erasure leaves of a commit: its nonce, its time, and the same of its ancestors.
    key: str
    # The keys of the erasures that it has been through.
    erasures: frozenset[str] = frozenset()


class CommitMap:
    """Groups the commits behind the tips by key, so that a commit and its rewritten versions are together."""

    def __init__(self, git: Git, *tips: str, local_refs: bool = False) -> None:
        self._git = git
        self.nodes: dict[str, Node] = {}
        for commit in oldest_first(git, *tips, local_refs=local_refs):
            parents = (self.nodes[parent].key for parent in commit.parents)
            self.nodes[commit.id] = Node(commit, short_hash(commit.message.nonce, commit.at.isoformat(), *parents))
        self.records = {node.key: node.commit for node in self.nodes.values() if node.commit.message.action == "erase"}
        self._by_key: defaultdict[str, list[Node]] = defaultdict(list)
        for node in self.nodes.values():
            self._by_key[node.key].append(node)
        self._split_false_matches()
        for node in reversed(self.nodes.values()):
            node.erasures |= {node.key} & self.records.keys()
            for parent in node.commit.parents:
                self.nodes[parent].erasures |= node.erasures

    def _split_false_matches(self) -> None:
        """Separate commits that only share a key: plain git leaves no nonce, so two of one second have the same."""
        proven: set[str] = set()
        for key, (first, *others) in reversed(list(self._by_key.items())):
            for node in others:
                is_known = node.commit.message.nonce or {node.commit.id, first.commit.id} <= proven
                if is_known or self._are_alike(first.commit, node.commit):
                    proven.update(first.commit.parents, node.commit.parents)
                else:
                    self._by_key[key].remove(node)
                    node.key = node.commit.id
                    self._by_key[node.key] = [node]

    def _are_alike(self, one: Commit, other: Commit) -> bool:
        """Whether one could be a rewrite of the other. An erasure only takes words out, or puts its mark there."""
        said = [f"{commit.author} {commit.message.subject}" for commit in (one, other)]
        if said[0] != said[1] and MARK not in " ".join(said) and not re.search("[0-9a-f]{7}", said[0]):
            return False
        done = [self._words_changed(commit) for commit in (one, other)]
        return done[0] <= done[1] or done[1] <= done[0]

    def _words_changed(self, commit: Commit) -> set[tuple[bool, str]]:
        blobs = self._git.blobs([blob or "none:" for c in commit.files for blob in (c.before, c.after)])
        old, new = (Counter(words(b" ".join(filter(None, blobs[n::2])).decode("latin-1"))) for n in (0, 1))
        return {(word in new, word) for word in (old - new) + (new - old) if word != MARK}

    def behind(self, tip: str) -> list[Node]:
        """The commits that lead to `tip`, parents first."""
        ids = {tip}
        for id in reversed(self.nodes):
            ids.update(self.nodes[id].commit.parents if id in ids else ())
        return [node for id, node in self.nodes.items() if id in ids]

    def missed(self, nodes: Collection[Node]) -> set[str]:
        """Find the erasures that another version of one of these commits has been through, and it has not."""
        return {key for node in nodes for other in self._by_key[node.key] for key in other.erasures - node.erasures}

    def pairs(self, nodes: Collection[Node]) -> Iterator[tuple[Commit, Commit]]:
        """Pair each of these commits with a rewritten version that may have less in it."""
        for node in nodes:
            same = (n for n in self._by_key[node.key] if n is not node and not n.erasures < node.erasures)
            if other := max(same, key=lambda other: len(other.erasures), default=None):
                yield node.commit, other.commit

    def joined(self, preferred: str) -> dict[str, str]:
        """Make one history of them all, with one version of each commit, and give each commit's id in it.

        The commits behind `preferred` keep their ids. Any other is replayed on what its parents have become.
        """
        chosen = set(self.behind(preferred))
        new: dict[str, str] = {}
        for batch in batches(list(self.nodes.values()), 20, "moving commits to the new history"):
            for node in (node for node in batch if node.commit.id not in new):
                same = self._by_key[node.key]
                ready = (other for other in same if all(parent in new for parent in other.commit.parents))
                best = max(ready, key=lambda other: (other in chosen, len(other.erasures))).commit
                is_in_place = all(new[parent] == parent for parent in best.parents)
                made = best.id if is_in_place else self._replay(best, new)
                new |= {other.commit.id: made for other in same}
        return new

    def _replay(self, commit: Commit, new: dict[str, str]) -> str:
        git, parents = self._git, [new[parent] for parent in commit.parents]
        (stored,) = read_objects(git, [commit.id], "reading commits")
        header, _, text = stored.data.partition(b"\n\n")
        text = _COMMIT_ID.sub(lambda found: new.get(found[0].decode(), found[0].decode()).encode(), text)
        merged = Merged(MergeBase(git, commit.parents[0], commit.id, parents[0], (Side(), Side())))
        people = b"".join(_PEOPLE.findall(header + b"\n"))
        return store_commit(git, parents, CommitHeader(people, text), merged.contents)[0]
