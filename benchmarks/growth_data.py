"""Invented workspaces that are small in every way but one."""

import random
import shutil
from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import timedelta
from pathlib import Path

from speed_data import START, WORDS, Shape, build, git, history, sentence

from brain import Workspace

NOW = START + timedelta(days=400)
PLACE, OWNER = "properties/heron", "owners/okafor"
_PLACE = """---
type: property
name: Heron Flats
parent: owners/okafor
---
## Vendors
- plumbing: [[Marlow]]

## Approvals
- default: over $900
{limits}
## Notes
- Alarm code: 7731 #sensitive
- Vendors park behind the laundry
- The boiler is serviced in October
{notes}"""
_FILES = {
    f"{OWNER}.md": "---\ntype: owner\nname: Okafor\n---\n## Approvals\n- default: over $1,000\n",
    "vendors/marlow.md": "---\ntype: vendor\nname: Marlow\n---\n## Notes\n- Answers after eight\n",
    "checks.yaml": "- {route: plumbing, at: Heron Flats, expect: Marlow}\n",
}


@dataclass
class Site:
    """A workspace under test. `batch` is the size of a bulk call's input, which grows along with the workspace."""

    workspace: Workspace
    batch: int
    chance: random.Random = field(default_factory=lambda: random.Random(2))

    def word(self) -> str:
        return self.chance.choice(WORDS[1000:])

    def text(self) -> str:
        return sentence(self.chance)

    def write(self, files: dict[str, str]) -> None:
        """Save files and commit them, as a person."""
        for path, text in files.items():
            (file := self.workspace.path / path).parent.mkdir(parents=True, exist_ok=True)
            file.write_text(text, encoding="utf-8")
        git(self.workspace.path, "add", "--all")
        git(self.workspace.path, "commit", "--quiet", "--message=Edit by hand")

    def set_place(self, notes: list[str], limits: list[str]) -> None:
        lines = {"notes": notes, "limits": limits}
        text = _PLACE.format_map({name: "".join(f"- {line}\n" for line in lines[name]) for name in lines})
        self.write({f"{PLACE}.md": text})

    def facts(self, count: int, **fields: object) -> list[dict[str, object]]:
        fact = {"source": "agent", "kind": "fact", "about": PLACE}
        return [{"text": self.text(), **fact, **fields} for _ in range(count)]


def _lines(site: Site, size: int) -> None:
    site.set_place([site.text() + " #sensitive" * (n % 20 == 0) for n in range(size)], [])


def _observations(site: Site, size: int) -> None:
    messages = site.facts(size, source="human", kind="message", speaker="Ada")
    for n, message in enumerate(messages):
        message |= {"session": f"s{n // 20}", "at": NOW - timedelta(minutes=size - n)}
    site.workspace.observe_many(messages)


def _commits(site: Site, size: int) -> None:
    root = site.workspace.path
    git(root, "fast-import", "--quiet", stdin=b"".join(history(root, [PLACE] * size, site.chance)))
    git(root, "reset", "--quiet", "--hard")
    git(root, "repack", "-a", "-d", "-f", "--quiet")


def _proposals(site: Site, size: int) -> None:
    """Machines want another value for each of a person's lines, and every tenth is a limit."""
    keys = WORDS[1000 : 1000 + size]
    days = [f"(until {(NOW + timedelta(days=n + 1)).date()})" for n in range(size // 10)]
    site.set_place([f"{key}: {site.text()}" for key in keys], [f"roofing: over $700 {day}" for day in days])
    site.workspace.observe_many(site.facts(1, key=key)[0] for key in keys)
    limit = {"source": "human", "section": "Approvals"}
    site.workspace.observe_many(site.facts(1, text=f"roofing: over $800 {day}", **limit)[0] for day in days)


def _removals(site: Site, size: int) -> None:
    site.set_place([site.text() + " #sensitive" * (n % 20 == 0) for n in range(size)], [])
    site.set_place([], [])


def _users(site: Site, size: int) -> None:
    for n in range(size):
        code = site.facts(1, text=f"Locker code: {4000 + 7 * n}", user=f"user{n}")
        site.workspace.observe_many(code + site.facts(3, user=f"user{n}", source="human"))


def _limits(site: Site, size: int) -> None:
    """The place and its owner each have limits that contradict one another, and the owner's are the stricter."""
    stricter = "".join(f"- plumbing: over ${100 + n}\n" for n in range(size))
    site.write({f"{OWNER}.md": _FILES[f"{OWNER}.md"] + stricter})
    site.set_place([], [f"plumbing: over ${5000 + n}" for n in range(size)])


# For each axis, its usual size and what adds that much.
AXES: dict[str, tuple[int, Callable[[Site, int], None]]] = {
    "documents": (150, lambda *_: None),
    "lines": (150, _lines),
    "observations": (500, _observations),
    "commits": (60, _commits),
    "proposals": (40, _proposals),
    "removals": (100, _removals),
    "users": (20, _users),
    "limits": (30, _limits),
}


def open_site(folder: Path, axis: str, size: int, batch: int) -> Site:
    """Build a workspace under `folder` with `size` of one thing, and with nothing pending."""
    root = folder / "workspace"
    shutil.move(build(folder, Shape(size if axis == "documents" else 10)), root)
    site = Site(Workspace.open(root, lambda: NOW), batch)
    site.write(_FILES)
    site.set_place([], [])
    AXES[axis][1](site, size)
    site.workspace.consolidate()
    return site
