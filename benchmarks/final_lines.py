"""Check that a person's line is final, under random edits and git operations in two clones.

Hypothesis drives the steps. The model is what the person did: a line is known to be theirs, or removed by them, in the
clones that have had their word. Nothing is ever approved, so such a line must always stand as theirs, or stay gone. All
the lines are invented.

    uv run python benchmarks/final_lines.py --runs 50 --steps 30 --seed 1
"""

import argparse
import hashlib
import os
import shutil
import subprocess
import tempfile
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from pathlib import Path
from random import Random

from hypothesis import HealthCheck, Phase, note, seed, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, rule, run_state_machine_as_test

from brain import Add, Remove, Rename, Replace, Workspace

# The name of the one document, whose id changes.
DOC = "Yard"
_ACTS = ("add", "remove", "remove", "reword", "adopt", "adopt", "retype")
_SAVES = ("amend", "amend", "amend", "commit", "commit", "stash", "leave", "leave")
# Each kind of step, its weight, and the values of its arguments.
_STEPS: list[tuple[str, int, dict[str, Sequence[object]]]] = [
    ("person_edits", 7, {"pick": range(3), "act": _ACTS, "then": _SAVES}),
    ("machine_edits", 8, {"pick": range(8), "act": ("add", "fact", "remove", "replace", "repeat", "repeat fact")}),
    ("squash", 3, {"count": (2, 3, 4), "how": ("squash", "fixup", "reset --soft", "merge --squash")}),
    ("pick_or_revert", 2, {"how": ("revert", "cherry-pick")}),
    ("exchange", 4, {"how": ("sync", "pull --rebase", "pull --no-rebase")}),
    ("copy_in_part", 1, {"depth": (0, 1, 2)}),
    ("rename", 1, {"how": ("brain", "git mv")}),
]
_GIT = ("git", "-c", "user.name=Pat", "-c", "user.email=pat@example.com", "-c", "core.editor=true", "-c", "gc.auto=0")
steps_taken: Counter[str] = Counter()


class BrokenPromise(AssertionError):
    """A machine changed a person's line, or brought back one that a person removed."""


@dataclass
class Clone:
    ws: Workspace
    typed: set[str] = field(default_factory=set)
    removed: set[str] = field(default_factory=set)

    def git(self, *arguments: str, check: bool = True, **env: str) -> subprocess.CompletedProcess[str]:
        command, environment = [*_GIT, *arguments], {**os.environ, "GIT_CONFIG_GLOBAL": os.devnull, **env}
        return subprocess.run(command, cwd=self.ws.path, check=check, capture_output=True, text=True, env=environment)

    def unpushed(self) -> int:
        """Count the newest commits that are this clone's alone and follow no merge. Only those may be rewritten."""
        lines = self.git("rev-list", "--first-parent", "--parents", "origin/main..HEAD").stdout.splitlines()
        return next((number for number, line in enumerate(lines) if len(line.split()) > 2), len(lines))

    def lines(self) -> list[str]:
        return [entry.text for entry in self.ws.read(DOC).entries]

    def file(self) -> Path:
        return self.ws.path / f"{self.ws.read(DOC).id}.md"

    def rewrite(self, old: str, new: str) -> None:
        file = self.file()
        file.write_text(file.read_text(encoding="utf-8").replace(old, new), encoding="utf-8")


class FinalLines(RuleBasedStateMachine):
    def __init__(self) -> None:
        super().__init__()
        self.folder = Path(tempfile.mkdtemp())
        self.now = datetime(2026, 3, 2, 9, tzinfo=UTC)
        self.serial = 0
        (self.folder / "a").mkdir()
        (self.folder / "a" / "yard.md").write_text(f"---\nname: {DOC}\n---\n## Notes\n", encoding="utf-8")
        first = Clone(Workspace.create(self.folder / "a", clock=self.clock))
        first.ws.edit([Add(DOC, "Notes", self.new_line()) for _ in range(3)])
        first.git("clone", "-q", "--bare", ".", "../hub.git")
        first.git("remote", "add", "origin", "../hub.git")
        first.git("fetch", "-q")
        first.git("clone", "-q", "../hub.git", "../b")
        self.clones = [first, Clone(Workspace.open(self.folder / "b", self.clock))]
        # What has reached the remote.
        self.hub = Clone(first.ws)
        # A line gets a person's word once, since two people who disagree are asked and neither is final.
        self.decided: set[str] = set()
        # A squash can make a machine's change a person's, and so a second word on a line: what it removed, and what it
        # added that the other clone has had too.
        self.squashed_out: set[str] = set()
        self.squashed_in: set[str] = set()

    def teardown(self) -> None:
        for clone in self.clones:
            clone.ws.close()
        shutil.rmtree(self.folder)

    def clock(self) -> datetime:
        self.now += timedelta(seconds=2)
        return self.now

    def new_line(self) -> str:
        """Make a line that shares no word with another, so that none passes for a rewording."""
        self.serial += 1
        letters = "".join("bcdfghjklmnprstv"[byte % 16] for byte in hashlib.sha256(b"%d" % self.serial).digest())
        return " ".join(f"{letters[n : n + 3]}a{letters[n + 3]}" for n in (0, 4, 8))

    def undecided(self, clone: Clone, pick: int) -> str | None:
        lines = [line for line in reversed(clone.lines()) if line not in self.decided]
        return lines[pick % len(lines)] if lines else None

    @rule(chance=st.randoms(use_true_random=True))
    def step(self, chance: Random) -> None:
        """Take one step. With a rule for each kind, hypothesis leaves most kinds out of most runs."""
        name, _, choices = chance.choices(_STEPS, [weight for _, weight, _ in _STEPS])[0]
        arguments = {"at": chance.randrange(2), **{key: chance.choice(values) for key, values in choices.items()}}
        note(f"{name}({', '.join(f'{key}={value!r}' for key, value in arguments.items())})")
        getattr(self, name)(**arguments)

    # The person

    def person_edits(self, at: int, pick: int, act: str, then: str) -> None:
        clone = self.clones[at]
        line, new = self.undecided(clone, pick), self.new_line()
        if act == "add" or line is None:
            clone.rewrite("## Notes\n", f"## Notes\n- {new}\n")
            line, act = new, "add"
        elif act == "adopt":
            clone.ws.edit([Add(DOC, "Notes", line)], source="human")
        else:
            clone.rewrite(f"- {line}\n", f"- {new}\n" if act == "reword" else "")
        if act == "retype":
            clone.git("commit", "-qam", "Take a line out")
            clone.rewrite("## Notes\n", f"## Notes\n- {line}\n")
        (clone.removed if act in ("remove", "reword") else clone.typed).add(line)
        clone.typed.update([new] if act == "reword" else [])
        self.decided |= {line, new}
        self.save(clone, then)
        steps_taken[f"person: {act}"] += 1

    def rename(self, at: int, how: str) -> None:
        clone, id = self.clones[at], self.new_line().replace(" ", "-")
        if how == "brain":
            clone.ws.edit([Rename(DOC, f"./{id}")], source="human")
        else:
            clone.ws.edit([])
            clone.git("mv", clone.file().name, f"{id}.md")
            clone.git("commit", "-qm", "Rename")
        steps_taken["person: rename"] += 1

    def save(self, clone: Clone, how: str) -> None:
        if how == "amend" and clone.git("rev-list", "origin/main..HEAD").stdout:
            clone.git("commit", "-qa", "--amend", "--no-edit", "--allow-empty")
        elif how == "commit":
            clone.git("commit", "-qam", "By hand", "--allow-empty")
        elif how == "stash" and clone.git("diff", "--quiet", check=False).returncode:
            clone.git("stash", "-q")
            clone.lines()
            clone.git("stash", "pop", "-q")
        else:
            return
        steps_taken[f"git: {how}"] += 1

    # The machine

    def machine_edits(self, at: int, pick: int, act: str) -> None:
        """Do anything, to any line that either clone has known."""
        clone = self.clones[at]
        known = sorted(self.decided) or [self.new_line()]
        text = known[pick % len(known)] if act.startswith("repeat") else self.new_line()
        entries = sorted(clone.ws.read(DOC).entries, key=lambda entry: entry.text not in self.decided)
        if act.endswith("fact"):
            clone.ws.observe(text, source="agent", kind="fact", about=DOC, section="Notes")
            clone.ws.consolidate()
        elif act in ("remove", "replace") and entries:
            id = entries[pick % len(entries)].id
            clone.ws.edit([Remove(id) if act == "remove" else Replace(id, text)])
        else:
            clone.ws.edit([Add(DOC, "Notes", text)])
        steps_taken[f"machine: {act}"] += 1
        self.check(clone.ws, clone)

    # Git

    def squash(self, at: int, count: int, how: str) -> None:
        clone = self.clones[at]
        clone.ws.edit([])
        if (count := min(count, clone.unpushed())) < 2:
            return
        with clone.ws.as_of(f"HEAD~{count}") as past:
            before, after, other = set(Clone(past).lines()), set(clone.lines()), self.clones[1 - at]
        self.squashed_out |= before - after
        if how in ("fixup", "reset --soft"):
            self.squashed_in |= (after - before) & {*other.lines(), *other.removed}
        if how in ("squash", "fixup"):
            editor = f"sed -i.old '2,$s/^pick/{how}/'"
            if clone.git("rebase", "-qi", f"HEAD~{count}", check=False, GIT_SEQUENCE_EDITOR=editor).returncode:
                clone.git("rebase", "--abort")  # Git stops where the squash would be empty.
                return
        elif how == "reset --soft":
            clone.git("reset", "-q", "--soft", f"HEAD~{count}")
            clone.git("commit", "-qm", "Tidy the history", "--allow-empty")
        else:
            clone.git("reset", "-q", "--hard", f"HEAD~{count}")
            clone.git("merge", "-q", "--squash", "ORIG_HEAD")
            clone.git("commit", "-q", "--no-edit", "--allow-empty")
        steps_taken[f"git: {how}"] += 1
        self.provoke(clone.ws, clone)

    def pick_or_revert(self, at: int, how: str) -> None:
        """Revert a machine's new line, or pick the other clone's."""
        clone, line = self.clones[at], self.new_line()
        source = clone if how == "revert" else self.clones[1 - at]
        clone.ws.edit([])
        commit = source.ws.edit([Add(DOC, "Notes", line)]).commit or ""
        clone.git("fetch", "-q", str(source.ws.path), "main")
        if clone.git(how, "--no-edit", commit, check=False).returncode:
            clone.git(how, "--abort")
            return
        if how == "revert":
            clone.removed.add(line)
            self.decided.add(line)
        steps_taken[f"git: {how}"] += 1

    def exchange(self, at: int, how: str) -> None:
        clone = self.clones[at]
        if how != "sync":
            clone.ws.edit([])
            head = clone.git("rev-parse", "HEAD").stdout.strip()
            if clone.git(*how.split(), "-q", "--no-edit", "origin", "main", check=False).returncode:
                clone.git("rebase" if how == "pull --rebase" else "merge", "--abort")
                how = "sync"
            elif len(list(clone.ws.path.glob("*-*.md"))) > 1:  # Both renamed it, and git took it for two new files.
                clone.git("reset", "-q", "--hard", head)
                how = "sync"
        clone.ws.sync()
        clone.git("fetch", "-q")
        self.hub.typed |= clone.typed
        self.hub.removed |= clone.removed
        for known in (self.hub, *self.clones):
            known.typed -= self.squashed_out if how == "pull --rebase" else set()
            known.removed -= self.squashed_in
        clone.typed, clone.removed = set(self.hub.typed), set(self.hub.removed)
        steps_taken[f"git: {how}"] += 1
        self.provoke(clone.ws, clone)

    def copy_in_part(self, at: int, depth: int) -> None:
        """Let machines loose on a shallow clone or, at depth 0, on a copy without .git."""
        clone, path = self.clones[at], self.folder / "part"
        clone.ws.edit([])
        if depth:
            clone.git("clone", "-q", f"--depth={depth}", clone.ws.path.as_uri(), str(path))
        else:
            shutil.copytree(clone.ws.path, path, ignore=shutil.ignore_patterns(".git", ".brain"))
        with Workspace.open(path, self.clock) as ws:
            ws.consolidate()
            # Nothing in a copy tells of a removed line that no observation holds.
            if depth:
                self.provoke(ws, clone)
                Clone(ws).git("fetch", "-q", "--unshallow", check=False)
                ws.consolidate()
            self.check(ws, clone)
        shutil.rmtree(path)
        steps_taken["git: shallow clone" if depth else "git: copy without .git"] += 1

    # The promise

    def provoke(self, ws: Workspace, clone: Clone) -> None:
        ws.consolidate()
        for line in sorted(clone.removed)[:3]:
            ws.edit([Add(DOC, "Notes", line)])
        self.check(ws, clone)

    def check(self, ws: Workspace, clone: Clone) -> None:
        entries = ws.read(DOC).entries
        if back := clone.removed & {entry.text for entry in entries}:
            raise BrokenPromise(f"removed lines are back: {sorted(back)}")
        if lost := clone.typed - {entry.text for entry in entries if entry.origin == "hand"}:
            raise BrokenPromise(f"a person's lines are gone, or are a machine's: {sorted(lost)}")


def run(runs: int, steps: int, number: int) -> None:
    """Raise `BrokenPromise`, with the steps that led to it. They are not shrunk, since each run takes seconds."""
    chosen = settings(
        max_examples=runs,
        stateful_step_count=steps,
        deadline=None,
        database=None,
        derandomize=False,
        phases=[Phase.generate],
        suppress_health_check=list(HealthCheck),
        report_multiple_bugs=False,
    )
    run_state_machine_as_test(seed(number)(FinalLines), settings=chosen)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--runs", type=int, default=50)
    parser.add_argument("--steps", type=int, default=30)
    parser.add_argument("--seed", type=int, default=1)
    arguments = parser.parse_args()
    run(arguments.runs, arguments.steps, arguments.seed)
    print("The promise held after these steps:")
    for name, count in sorted(steps_taken.items()):
        print(f"{count:6}  {name}")


if __name__ == "__main__":
    main()
