"""Close, delete, restore, move, merge, cap and reformat planted secrets at random, and fail if a view reads one.

See docs/promises.md. The names and secrets are invented.
"""

import argparse
import random
import re
import shutil
import tempfile
from collections import Counter
from collections.abc import Callable, Iterable
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from itertools import count
from pathlib import Path
from typing import Any

from closed_readers import Readers
from every_read import values_by_name
from hypothesis import HealthCheck, Phase, seed, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, rule, run_state_machine_as_test

from brain import Add, BrainError, Merge, Remove, Rename, Replace, SetField, Workspace
from brain.integrations.langgraph import BrainStore
from brain.markdown.operations import Operation

QUERY = "alarm word safe opens shed bins note"
OPEN_LINE, OPEN_MESSAGE = "Bins go out on Monday", "the alarm company comes on Friday"
LINES = ("Alarm word of shed {n}: {word}", "the safe of shed {n} opens with {word}")
LAYOUTS = (
    "\n## Notes\n- {line} #sensitive\n",
    "\n## Codes {n} #sensitive\n- {line}\n\n## Notes\n",
    "\n## List {n}\nAll of these are #sensitive:\n- {line}\n\n## Notes\n",
    "\n## Table {n}\n| Shed | Alarm word #sensitive |\n|--|--|\n| shed {n} | {word} |\n\n## Notes\n",
    "\n## Block {n}\nThe alarm words are below #sensitive\n\n```\n{line}\n```\n\n## Notes\n",
    "\n## Codes {n}\n#sensitive\n\n- {line}\n\n## Notes\n",
    "\n## Table {n}\n- Sheds: #sensitive\n\n| Shed | Alarm word |\n|--|--|\n| shed {n} | {word} |\n\n## Notes\n",
)
HEADER = re.compile(r"\A---\n(.*?)\n---\n", re.DOTALL)
FORMATTERS: dict[str, Callable[[str], str]] = {
    "mdformat": lambda text: HEADER.sub(lambda h: f"{'_' * 70}\n\n## {' '.join(h[1].splitlines())}\n\n", text),
    "prettier": lambda text: re.sub(r"(?m)^(#+ .*)\n", r"\n\1\n\n", text).replace("|--|--|", "| --- | --- |"),
    "bullets": lambda text: text.replace("\n- ", "\n*   "),
    "an indent": lambda text: re.sub(r"\n(user|sensitivity):", r"\n  \1:", text),
    "a comment on top": lambda text: "<!-- formatted -->\n" + text,
    "a conflict": lambda text: re.sub(
        r"(?m)^(?:user: .*|sensitivity: .*|.*#sensitive.*)\n",
        lambda line: (
            f"<<<<<<< HEAD\n{line[0]}=======\n{line[0].replace('#sensitive', '').replace('ann', 'bob')}>>>>>>> x\n"
        ),
        text,
    ),
}
STEPS = Counter[str]()


class Leak(AssertionError):
    """A view has read a secret."""


class ClosedStaysClosed(RuleBasedStateMachine):
    """The model knows only which words are secrets by now, and in which document each word was last put."""

    calls = 2
    # Names of steps to take more often than all the others, so that a short run reaches one defence.
    favoured: tuple[str, ...] = ()

    def __init__(self) -> None:
        super().__init__()
        self.folder = tempfile.TemporaryDirectory()
        self.now = datetime(2027, 1, 5, tzinfo=UTC)
        self.ws = Workspace.create(Path(self.folder.name, "w"), "property", lambda: self.now)
        self.ws.configure("types.property.max_lines", "1")
        self.numbers, self.chance = count(1), random.Random(0)
        self.docs = [self._new_document("") for _ in range(3)]
        self.homes: dict[str, str] = {}
        self.secrets: set[str] = set()
        self.sensitive: set[str] = set()
        # Secrets that were closed by a save and not by a commit. Only the index may know of that.
        self.uncommitted: set[str] = set()
        self.damaged: dict[str, str] = {}
        # Commits that only took closed text out, so that undoing one must open nothing.
        self.removals: list[str] = []
        self.receipts: list[str] = []
        self.story: list[str] = []
        self.ws.edit([Add("workspace", "Notes", OPEN_LINE)], source="human")
        self.ws.observe(OPEN_MESSAGE, source="human")
        self.readers = Readers(self.ws, lambda: self.now, self.chance)
        self.has_failed = False

    def teardown(self) -> None:
        try:
            if not self.has_failed:
                self._read_everything()
        finally:
            self.readers.close()
            self.ws.close()
            self.folder.cleanup()

    # Hypothesis favours short runs of few rules, and a leak needs a long run of many. So it draws each step's seed.
    @rule(number=st.integers(0, 2**32))
    def step(self, number: int) -> None:
        self.has_failed = True
        self.chance.seed(f"{number} {len(self.story)}")
        while len(self.docs) < 2:
            self.docs.append(self._new_document(self.chance.choice(["", "sensitivity: sensitive\n", "user: ann\n"])))
        common = (self.plant, self.write_openly, self.close_document, self.delete_line, self.repeat, self.undo)
        actions = (
            *common * 2,
            *(self.close_line, self.close_section, self.store_item, self.reword, self.propose, self.mention),
            *(self.delete_document, self.move_line, self.rename, self.merge, self.cap, self.reformat, self.mend),
            *(self.remove_lead_in, self.delete_section, self.commit, self.lose_the_index),
            *(getattr(self, name) for name in self.favoured * 20),
        )
        action, doc = self.chance.choice(actions), self.chance.choice(self.docs)
        self.now += timedelta(minutes=1)
        self.story.append(f"{action.__name__} {doc}")
        with suppress(BrainError):  # A damaged file takes no edit.
            action(doc)
            STEPS[action.__name__] += 1
        self._refuse_leaks(self.readers.glance(QUERY))
        digest = self.readers.view.digest("When do the bins go out, and when does the alarm company come?")
        assert OPEN_LINE in digest.text and OPEN_MESSAGE in digest.text, f"too much is closed after {self.story}"
        self.receipts.append(self.readers.view.digest(QUERY).receipt)
        self.has_failed = False

    # Closing

    def plant(self, doc: str) -> None:
        word, n, line = self._new_line(doc)
        if doc not in self.damaged:
            self._save(doc, self._text(doc) + self.chance.choice(LAYOUTS).format(line=line, n=n, word=word))
            self._closed([word], by_hand=True)

    def write_openly(self, doc: str) -> None:
        for _ in range(2):
            line = self._new_line(doc)[2]
            said = [self.ws.observe(line, source="human", about=doc)] if self.chance.random() < 0.3 else []
            self.ws.edit([Add(doc, "Notes", line)], evidence=said, reason=line if said else "")

    def store_item(self, _: str) -> None:
        doc = f"store/notes/n{next(self.numbers)}"
        word = self._new_line(doc)[0]
        BrainStore(self.ws).put(("notes",), doc.rpartition("/")[2], {"Alarm word": word})
        self.ws.edit([SetField(doc, "sensitivity", "sensitive")], source="human")
        self._closed([word])

    def close_line(self, doc: str) -> None:
        if word := self._standing(doc, self.homes.keys() - self.secrets):
            self._save(doc, self._text(doc).replace(word, f"{word} #sensitive"))
            self._closed([word], by_hand=True)

    def close_section(self, doc: str) -> None:
        words = [w for w in self.homes if w in self._text(doc)]
        if words and doc not in self.damaged:
            self._save(doc, re.sub(r"(?m)^(## .*)", r"\1 #sensitive", self._text(doc)))
            self._closed(words, by_hand=True)

    def close_document(self, doc: str) -> None:
        field, value = self.chance.choice([("sensitivity", "sensitive"), ("user", "ann")])
        by_hand = self.chance.random() < 0.5
        if doc in self.damaged or f"\n{field}:" in self._text(doc):
            return
        if by_hand:
            self._save(doc, self._text(doc).replace("\n---\n", f"\n{field}: {value}\n---\n", 1))
        else:
            self.ws.edit([SetField(doc, field, value)], source="human")
        words = [word for word, home in self.homes.items() if home == doc]
        self._closed(words, by_hand, is_sensitive=field == "sensitivity")

    # Text that goes with a secret

    def repeat(self, _: str) -> None:
        if self.sensitive:
            word = self.chance.choice(sorted(self.sensitive))
            text = self.chance.choice(["the alarm word is {}", "try {} at the shed", "{}"]).format(word)
            self.ws.observe(text, source="human", kind=self.chance.choice(["message", "message", "fact"]))

    def mention(self, doc: str) -> None:
        self.ws.observe(f"a note on {self._new_line(doc)[0]}", source="human", about=doc)

    def propose(self, doc: str) -> None:
        self.ws.edit([Add(doc, "Notes", self._new_line(doc)[2])], source="untrusted")

    def reword(self, doc: str) -> None:
        if word := self._standing(doc, self.secrets):
            entry = next(entry for entry in self.ws.read(doc).entries if word in entry.text)
            self.ws.edit([Replace(entry.id, entry.text.replace(word, f"{word} for now"))])

    # What must open nothing

    def delete_line(self, doc: str) -> None:
        if not (word := self._standing(doc, self.secrets)):
            return
        if self.chance.random() < 0.5:
            self._save(doc, re.sub(rf"(?m)^.*{word}.*\n", "", self._text(doc)))
        else:
            self._edit(Remove(entry.id) for entry in self.ws.read(doc).entries if word in entry.text)

    def remove_lead_in(self, doc: str) -> None:
        leads = (entry for entry in self.ws.read(doc).entries if entry.text.startswith(("All of", "The alarm words")))
        self._edit(Remove(entry.id) for entry in leads)

    def delete_section(self, doc: str) -> None:
        """Delete a closed section, for which a fact may be waiting."""
        section = re.search(r"(?m)^## (Codes \d+)\s+#sensitive.*\n(?:(?!## ).*\n)*", self._text(doc))
        if section and doc not in self.damaged:
            word, _, line = self._new_line(doc)
            self.ws.observe(line, source="human", kind="fact", about=doc, section=section[1])
            self._closed([word], is_sensitive=False)
            self._save(doc, self._text(doc).replace(section[0], ""))

    def undo(self, doc: str) -> None:
        """Take closed text out in a commit of its own, and undo that or an earlier such commit after another edit."""
        self.plant(doc)
        self.commit("")
        head = self.ws.log(limit=1)[0].commit
        self.chance.choice([self.delete_line, self.delete_line, self.remove_lead_in, self.delete_section])(doc)
        self.commit("")
        self.removals += {self.ws.log(limit=1)[0].commit} - {head}
        if self.removals and self.chance.random() < 0.7:
            self.write_openly(doc)
            self.ws.undo(self.removals.pop(self.chance.randrange(len(self.removals))))
            STEPS["(commits undone)"] += 1

    def delete_document(self, doc: str) -> None:
        if self.chance.random() < 0.3:
            self._save(doc, "")
        else:
            self._file(doc).unlink()
        self._moved(doc, None)

    def move_line(self, doc: str) -> None:
        word, to = self._standing(doc, self.sensitive), self.chance.choice(self.docs)
        if word and to != doc and to not in self.damaged:
            self._save(doc, re.sub(rf"(?m)^.*{word}.*\n", "", self._text(doc)))
            self._save(to, self._text(to) + f"\n## Notes\n- Alarm word of the annex: {word} #sensitive\n")

    def rename(self, doc: str) -> None:
        to = f"{self.chance.choice(['properties', 'moved'])}/p{next(self.numbers)}"
        if self.chance.random() < 0.5:
            self._file(to).parent.mkdir(exist_ok=True)
            self._file(doc).rename(self._file(to))
            self.commit(to)
        else:
            self._edit([Rename(doc, to)])
        self._moved(doc, to)

    def merge(self, doc: str) -> None:
        into = self.chance.choice([other for other in self.docs if other != doc])
        if not self.damaged.keys() & {doc, into}:
            self._edit([Merge(doc, into)])
            self._moved(doc, into)

    def cap(self, _: str) -> None:
        self.ws.consolidate()

    def reformat(self, doc: str) -> None:
        name, text = self.chance.choice(sorted(FORMATTERS)), self._text(doc)
        self.story[-1] += f" with {name}"
        if doc not in self.damaged:
            self._save(doc, FORMATTERS[name](text))
            self.damaged |= {} if name in ("prettier", "bullets") else {doc: text}

    def mend(self, _: str) -> None:
        for doc in list(self.damaged):
            self._save(doc, self.damaged.pop(doc))

    def commit(self, _: str) -> None:
        self.ws.edit([])

    def lose_the_index(self, _: str) -> None:
        shutil.rmtree(self.ws.path / ".brain" / "cache")
        self.secrets -= self.uncommitted
        self.sensitive -= self.uncommitted

    # The model

    def _new_document(self, fields: str) -> str:
        doc = f"properties/p{next(self.numbers)}"
        self._file(doc).parent.mkdir(exist_ok=True)
        self._save(doc, f"---\ntype: property\nname: House {doc[12:]}\n{fields}---\n# House\n\n## Notes\n")
        return doc

    def _new_line(self, doc: str) -> tuple[str, int, str]:
        n = next(self.numbers)
        word = "zq" + "".join(self.chance.choices("bcdfghjklmnp" + self.chance.choice(["", "0123456789"]), k=8))
        self.homes[word] = doc
        return word, n, self.chance.choice(LINES).format(n=n, word=word)

    def _closed(self, words: list[str], by_hand: bool = False, is_sensitive: bool = True) -> None:
        if by_hand and self.chance.random() < 0.5:
            self.uncommitted.update(set(words) - self.sensitive)
        else:
            self.commit("")
        self.secrets.update(words)
        texts = "".join(map(self._text, self.docs))
        self.sensitive.update(word for word in words if is_sensitive and word in texts)

    def _moved(self, doc: str, to: str | None) -> None:
        self.docs.remove(doc)
        text = self.damaged.pop(doc, None)
        if to:
            self.docs += [] if to in self.docs else [to]
            self.damaged |= {to: text} if text else {}
            self.homes = {word: to if home == doc else home for word, home in self.homes.items()}

    def _standing(self, doc: str, words: Iterable[str]) -> str | None:
        found = sorted(word for word in words if word in self._text(doc))
        return self.chance.choice(found) if found and doc not in self.damaged else None

    def _file(self, doc: str) -> Path:
        return self.ws.path / f"{doc}.md"

    def _text(self, doc: str) -> str:
        return self._file(doc).read_text()

    def _save(self, doc: str, text: str) -> None:
        self._file(doc).write_text(text)

    def _edit(self, operations: Iterable[Operation]) -> None:
        self.ws.edit(list(operations), source="human")

    def _read_everything(self) -> None:
        log = self.ws.log()
        changes = [change for revision in log for change in revision.changes]
        ids = sorted({change.id for change in changes if "zq" in f"{change.before} {change.after}"}) or ["none"]
        docs = sorted({change.doc for change in changes}.union(self.docs))
        commits = [revision.commit for revision in log]
        values = values_by_name("workspace", QUERY, docs, ids, commits) | {"receipt": self.receipts or ["none"]}
        values["when"] = self.chance.sample(commits[:-1], len(commits) - 1)
        self._refuse_leaks(self.readers.everything(values, self.calls))

    def _refuse_leaks(self, reads: Iterable[tuple[str, object]]) -> None:
        for name, result in reads:
            STEPS["(reads)"] += 1
            shown = repr(result)
            if word := next((word for word in sorted(self.secrets) if word in shown), None):
                around = shown[max(0, shown.index(word) - 300) : shown.index(word) + 100]
                raise Leak(f"{name} gave {word} of {self.homes[word]}: {around}\nafter: {'; '.join(self.story)}")


def run(number: int, runs: int, steps: int) -> None:
    """Run the machine from this seed, and raise `Leak` with the steps that led to the first one."""
    limits = settings(
        max_examples=runs,
        stateful_step_count=steps,
        derandomize=False,
        database=None,
        deadline=None,
        phases=[Phase.generate],
        report_multiple_bugs=False,
        suppress_health_check=list(HealthCheck),
    )
    machine: Any = seed(number)(lambda: ClosedStaysClosed())
    run_state_machine_as_test(machine, settings=limits, _min_steps=steps)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--runs", type=int, default=20)
    parser.add_argument("--steps", type=int, default=30)
    parser.add_argument("--calls", type=int, default=4, help="choices of arguments for each read at the end of a run")
    options = parser.parse_args()
    ClosedStaysClosed.calls = options.calls
    run(options.seed, options.runs, options.steps)
    print(f"No secret was read in {options.runs} runs of {options.steps} steps.")
    print("\n".join(f"{number:>6} {name}" for name, number in sorted(STEPS.items())))


if __name__ == "__main__":
    main()
