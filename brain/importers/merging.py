"""Merge a file's sections into a document, so that a second import changes only what the file changed.

The log tells which lines came from the file: an import's commit names its `Source`.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace
from difflib import SequenceMatcher
from functools import reduce

from brain.errors import BrainError
from brain.history.why import blame
from brain.importers.instructions import Instructions
from brain.importers.sections import DEEPEST, Node, Passage, tree_of, written
from brain.importers.sources import Source, history_of, imports_among, source_in
from brain.index.view import View
from brain.markdown.diff import pair_up
from brain.markdown.header import write_field
from brain.markdown.markup import write_entry
from brain.markdown.model import Entry, Header
from brain.markdown.operations import Overwrite
from brain.markdown.parse import parse
from brain.store.commits import IMPORTED
from brain.text.normalize import OWN_TAGS, count, gist, plain, short_hash, split_lines, tags, with_tag, without_own_tags

# A line of the document beside the file's line that says the same; either may be missing.
_Pair = tuple[Passage | None, Passage | None]


def merged(view: View, file: Instructions, doc: str, source: Source, warnings: list[str]) -> list[Overwrite]:
    """Return the operation that brings the file's sections into the document; none if they stand there."""
    exists = view.has_file(doc)
    old = view.unfiltered.load(doc)[1] if exists else parse(doc, b"")
    if not old._whole:
        fault = old.problems[-1]
        raise BrainError(f"I can't edit this file: {fault.message}", fault.hint, fault.path, fault.line)
    root = tree_of(old)
    home = root.children[0] if root.children and root.children[0].level == 1 else root
    merge = _Merge(view, doc, source, root, warnings)
    added = merge.run(home, file.root)
    before = [line.rstrip("\r\n") for line in split_lines(old.text)]
    lines = [*_header(before, old._header, file.paths), *written(root)]
    if lines == before:
        return []
    if exists and merge.has_namesake:
        warnings.append(f"{source.name} is taken for another file than the one imported earlier, whose lines stay")
    end = "\r\n" if "\r\n" in old.text else "\n"
    text = end.join(lines).rstrip() + end
    present = {plain(entry.text) for entry in parse(doc, text.encode()).entries}
    if lost := next((entry for entry in added if plain(entry.text) not in present), None):
        hint = "put a heading above it, and start it at the margin"
        raise BrainError("this would read differently beside the lines in the workspace", hint, lost.doc, lost.line)
    return [Overwrite(doc, text, short_hash(old.text) if exists else None)]


def _header(lines: list[str], header: Header, paths: tuple[str, ...]) -> list[str]:
    """Return the lines of the document's header, with the file's paths in it."""
    if not paths or header.values("paths") == paths:
        return lines[: header.end]
    line = write_field("paths", paths)
    if not header.end:
        return ["---", line, "---"]
    old = header.fields.get("paths")
    start, stop = (old.start, old.end) if old else (header.end - 1, header.end - 1)
    return [*lines[:start], line, *lines[stop : header.end]]


class _Merge:
    def __init__(self, view: View, doc: str, source: Source, root: Node, warnings: list[str]) -> None:
        self._doc, self._name, self._root, self._warnings = doc, source.name, root, warnings
        commits = history_of(view, doc)
        imports = imports_among(commits)
        namesakes = [
            reason for reason in imports.values() if (other := source_in(reason)) and other.name == source.name
        ]
        self.has_namesake = bool(namesakes) and not any(map(source.wrote, namesakes))
        is_known = view.has_file(doc) and any(reason == IMPORTED or source.wrote(reason) for reason in imports.values())
        reasons = {line.id: imports.get(line.commit or "") for line in blame(view, doc)} if is_known else {}
        self._own = {id for id, reason in reasons.items() if source.wrote(reason)}
        # By gist, the tags of the lines that the file's may take the place of. A person may have pinned or closed them.
        self._tags: defaultdict[str, set[str]] = defaultdict(set)
        self._unnamed = {id for id, reason in reasons.items() if reason == IMPORTED}
        # What an import or an undo took out, nobody has judged to be wrong.
        unjudged = {*imports, *(id for id, message in commits.items() if message.action == "undo")}
        self._removed = {gist(r.text) for r in view.unfiltered.removals(doc) if r.commit not in unjudged}

    def run(self, home: Node, incoming: Node) -> list[Entry]:
        """Change the tree, and return the entries that it has gained."""
        sections = dict(_matched(home, incoming))
        nodes = list(self._root.walk())
        pairs = {node: _aligned(node.passages, sections[node].passages if node in sections else []) for node in nodes}
        lone = [node.entry for node in nodes if node.entry and node not in sections]
        dropped = self._outdated(pairs, lone)
        added = []
        for node in nodes:
            before = [passage.lines for passage in node.passages]
            had = set(node.passages)
            node.passages = list(self._kept(node, pairs[node], dropped))
            added += [passage.entry for passage in node.passages if passage not in had]
            if before != [passage.lines for passage in node.passages]:
                node.typed = None
        _prune(home, set(sections), dropped)
        return added

    def _outdated(self, pairs: dict[Node, list[_Pair]], lone: list[Entry]) -> set[str]:
        """Choose the lines of an earlier import that go.

        Those that the file has moved or reworded always do. Those that it lacks go only if it still has half of its
        lines, since people empty a file once it is imported.
        """
        new_texts = {gist(new.entry.text) for found in pairs.values() for old, new in found if new and not old}
        lacking = [entry for entry in lone if entry.id in self._own]
        replaced: set[str] = set()
        for found in pairs.values():
            left = [old.entry for old, new in found if old and not new]
            moved = {entry.id for entry in left if gist(entry.text) in new_texts} & (self._own | self._unnamed)
            own = [entry for entry in left if entry.id in self._own and entry.id not in moved]
            news = [new.entry for old, new in found if own and new and not old]
            news = [replace(entry, doc=self._doc, section=own[0].section) for entry in news]
            successors = [(old, new) for old, new in pair_up(own, news) if old and new]
            for entry, successor in (*successors, *((entry, entry) for entry in left if entry.id in moved)):
                self._tags[gist(successor.text)] |= tags(entry.text)
            reworded = {old.id for old, _ in successors}
            replaced |= moved | reworded
            lacking += [entry for entry in own if entry.id not in reworded]
        is_revision = 2 * len(lacking) <= len(self._own)
        if lacking:
            fate = "taken out; `brain undo` brings them back" if is_revision else f"kept in {self._doc}"
            self._warnings.append(f"{self._name} lacks {count(len(lacking), 'line')} imported from it earlier: {fate}")
        return replaced | {entry.id for entry in lacking if is_revision}

    def _kept(self, node: Node, pairs: list[_Pair], dropped: set[str]) -> Iterator[Passage]:
        staying = [old for old, new in pairs if old and not new and old.entry.id not in dropped]
        # The same lines in another order.
        spare = Counter(old.key for old in staying)
        for old, new in pairs:
            has_comment = old is not None and any("<!--" in line for line in old.gap)
            if old and new and (old.entry.id in self._own or old.entry.id in self._unnamed):
                yield _tagged(replace(new, gap=old.gap) if has_comment else new, tags(old.entry.text))
            elif old and old.entry.id in dropped:
                node.tail = [*node.tail, *old.gap] if has_comment else node.tail
            elif old:
                yield old
            elif new and spare[new.key]:
                spare[new.key] -= 1
            elif new and gist(new.entry.text) in self._removed:
                where = f"{new.entry.doc}:{new.entry.line}"
                self._warnings.append(f"{where}: a person changed or removed this line in {self._doc}, so it stays out")
            elif new:
                yield _tagged(new, self._tags[gist(new.entry.text)])


def _tagged(passage: Passage, wanted: Iterable[str]) -> Passage:
    entry = passage.entry
    if not (missing := sorted(OWN_TAGS.intersection(wanted) - tags(entry.text))):
        return passage
    text = reduce(with_tag, missing, entry.text)
    return replace(passage, entry=replace(entry, text=text), lines=write_entry(text, entry._form, entry._marker))


def _matched(home: Node, incoming: Node) -> Iterator[tuple[Node, Node]]:
    """Pair each of the file's sections with the document's of the same headings, which is made if there is none."""
    namesakes: defaultdict[object, list[Node]] = defaultdict(list)
    for child in reversed(home.children):
        namesakes[_key(child)].append(child)
    # A heading deeper than the one before it would fall under that.
    level = min((child.level for child in home.children if not child.is_label), default=max(home.level, 1) + 1)
    following: defaultdict[Node | None, list[Node]] = defaultdict(list)
    before = None
    for section in incoming.children:
        if namesakes[_key(section)]:
            node = before = namesakes[_key(section)].pop()
        else:
            node = Node(section.title, section.level if section.is_label else min(level, DEEPEST), tail=section.tail)
            following[before].append(node)
        yield node, section
        yield from _matched(node, section)
    # What opens the file goes above the first section that both have, and the rest below the one that it follows.
    shared = next((child for child in home.children if child not in namesakes[_key(child)]), None)
    ordered = [
        node
        for child in home.children
        for node in (*(following[None] if child is shared else ()), child, *following[child])
    ]
    home.children = sorted(ordered if shared else [*ordered, *following[None]], key=lambda node: not node.is_label)


def _key(node: Node) -> object:
    return plain(without_own_tags(node.title)).strip("*_: ").lower(), tags(node.title) & OWN_TAGS, node.is_label


def _aligned(olds: list[Passage], news: list[Passage]) -> list[_Pair]:
    pairs: list[_Pair] = []
    matcher = SequenceMatcher(None, [old.key for old in olds], [new.key for new in news], autojunk=len(news) > 1000)
    for kind, start, end, first, last in matcher.get_opcodes():
        if kind == "equal":
            pairs += zip(olds[start:end], news[first:last], strict=True)
            continue
        left: list[_Pair] = [(old, None) for old in olds[start:end]]
        right: list[_Pair] = [(None, new) for new in news[first:last]]
        # Put after `Never do these:` and its list, a new list would read as more of it.
        is_captured = left and right and olds[end - 1].lead_in and not news[last - 1].lead_in
        pairs += [*right, *left] if is_captured else [*left, *right]
    return pairs


def _prune(node: Node, wanted: set[Node], dropped: set[str]) -> None:
    """Take out the headings that this merge has left with nothing under them."""
    for child in list(node.children):
        had_children = bool(child.children)
        _prune(child, wanted, dropped)
        was_emptied = child.typed is None or had_children or (child.entry and child.entry.id in dropped)
        if was_emptied and child not in wanted and not (child.passages or child.children or "<!--" in str(child.tail)):
            node.children.remove(child)
