"""A case for each public method: what it is called with, and the axes along which its job grows."""

import inspect
import threading
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from growth_data import AXES, PLACE, Site
from speed_data import git

from brain import Add, Create, Remove, Workspace

Call = Callable[[], object]
EVERY_AXIS = frozenset(AXES)
# The axes that lengthen the place's file, which a call that reads or rewrites it must go through.
FILE = frozenset({"lines", "commits", "proposals", "limits"})
# A line that is written there is also compared with each that a person removed.
WRITE = FILE | {"removals"}
ALL_FILES = FILE | {"documents", "users"}
HISTORY = ALL_FILES | {"removals"}
ORDER = "Faucet dripping at Heron Flats, where do vendors park?"


@dataclass(frozen=True)
class Case:
    """`prepare` does what is not timed, and returns the call. A name is the method's, and then any variant."""

    name: str
    prepare: Callable[[Site], Call]
    grows_with: frozenset[str] = frozenset()

    @property
    def method(self) -> str:
        return self.name.split()[0]


def _plain(name: str, grows_with: frozenset[str], *args: object, **kwargs: object) -> Case:
    def prepare(site: Site) -> Call:
        reader = site.workspace.view("user1") if name.endswith(" in a view") else site.workspace
        return partial(getattr(reader, name.split()[0]), *args, **kwargs)

    return Case(name, prepare, grows_with)


def _both(name: str, grows_with: frozenset[str], *args: object, **kwargs: object) -> list[Case]:
    return [_plain(name + reader, grows_with, *args, **kwargs) for reader in ("", " in a view")]


def _newest(site: Site) -> str:
    return site.workspace.view().read(PLACE).entries[-1].id


def _added(site: Site) -> str:
    site.workspace.edit([Add(PLACE, "Notes", f"{site.word()} {site.word()} {site.word()}")], "human")
    return _newest(site)


def _removed(site: Site) -> str:
    site.workspace.edit([Remove(id := _added(site))], "human")
    return id


def _proposed(site: Site) -> str:
    return site.workspace.edit([Remove(_added(site))]).proposal or ""


def _last_commit(site: Site) -> str:
    return site.workspace.log(limit=1)[0].commit


def _undo(site: Site) -> Call:
    _added(site)
    return partial(site.workspace.undo, _last_commit(site))


def _pinned(site: Site) -> str:
    site.workspace.pin(_added(site))
    return _newest(site)


def _input(site: Site, name: str, text: str) -> str:
    (file := site.workspace.path.parent / name).write_text(text, encoding="utf-8")
    return str(file)


def _import_memory(site: Site) -> Call:
    notes = "# Heron Flats\n\n" + "".join(f"- {site.text()}\n" for _ in range(site.batch))
    return partial(site.workspace.import_memory, _input(site, f"{site.word()}.md", notes))


def _import_jobs(site: Site) -> Call:
    rows = "".join(f"{site.word()}{n},2025-06-01,plumbing,Heron Flats,Marlow\n" for n in range(site.batch))
    return partial(site.workspace.import_jobs, _input(site, "jobs.csv", "id,date,category,property,vendor\n" + rows))


def _backlog(site: Site) -> Call:
    site.workspace.observe_many(site.facts(site.batch))
    return site.workspace.consolidate


def _disputes(site: Site) -> Call:
    """Each pending fact is another value for a person's line, and so becomes a proposal."""
    keys = [f"{site.word()} {site.word()}" for _ in range(site.batch)]
    site.workspace.edit([Add(PLACE, "Notes", site.text(), key) for key in keys], "human")
    site.workspace.observe_many(site.facts(1, key=key)[0] for key in keys)
    return site.workspace.consolidate


def _inferred_bans(site: Site) -> Call:
    bans = (site.facts(1, text=f"never [[{site.word()}]]", section="Vendors")[0] for _ in range(site.batch))
    site.workspace.observe_many(bans)
    return site.workspace.consolidate


def _proposed_limits(site: Site) -> Call:
    """A proposal waits for each of a document's many dated limits."""
    doc, days = f"properties/{site.word()}", [f"(until {2030 + n}-01-01)" for n in range(site.batch)]
    site.write({f"{doc}.md": "## Approvals\n" + "".join(f"- roofing: over $700 {day}\n" for day in days)})
    limit = {"source": "human", "section": "Approvals", "about": doc}
    site.workspace.observe_many(site.facts(1, text=f"roofing: over $800 {day}", **limit)[0] for day in days)
    site.workspace.consolidate()
    return site.workspace.proposals


def _merge(site: Site) -> Call:
    doc = f"properties/{site.word()}"
    site.workspace.edit([Create(doc), Add(doc, "Notes", site.text())], "human")
    return partial(site.workspace.merge, doc, PLACE)


def _fix(site: Site) -> Call:
    doc = f"properties/{site.word()}.md"
    typos = "".join(f"- plumbng: over $300 (until {2030 + n}-01-01)\n" for n in range(site.batch))
    site.write({doc: f"## Approvals\n{typos}"})
    return partial(site.workspace.fix, [p for p in site.workspace.lint() if p.path == doc and p.fix])


def _lift(site: Site) -> Call:
    site.workspace.feedback(site.workspace.digest(ORDER).receipt, cross_user=True)
    return partial(site.workspace.lift, "cross-user")


def _bisect(site: Site) -> Call:
    doc, text = f"properties/{site.word()}", "## Vendors\n- plumbing: [[Marlow]]\n"
    site.write({f"{doc}.md": text, "checks.yaml": f"- {{route: plumbing, at: {doc}, expect: Marlow}}\n"})
    site.write({f"{doc}.md": text.replace("Marlow", "Quickdrain")})
    return site.workspace.bisect


def _sync(site: Site) -> Call:
    if not (remote := site.workspace.path.parent / "remote.git").exists():
        git(remote.parent, "init", "--quiet", "--bare", str(remote))
        site.workspace.sync(str(remote))
    _added(site)
    return partial(site.workspace.sync, str(remote))


def _watch(site: Site) -> Call:
    (stop := threading.Event()).set()
    return lambda: list(site.workspace.watch(stop))


def _as_of(site: Site) -> Call:
    commit = _last_commit(site)

    def read_the_past() -> object:
        with site.workspace.as_of(commit) as past:
            return past.read(PLACE)

    return read_the_past


NONE = frozenset[str]()
# The reads come first, and then the writes from the smallest, since they all share one workspace.
CASES = [
    Case("open", lambda s: lambda: Workspace.open(s.workspace.path).close()),
    Case("create", lambda s: lambda: Workspace.create(s.workspace.path.parent / s.word()).close()),
    _plain("close", NONE),
    _plain("view", NONE, "user1"),
    *_both("read", FILE, PLACE),
    *_both("documents", frozenset({"documents", "users"})),
    _plain("digest", FILE, ORDER),
    _plain("digest in a session", FILE, ORDER, session="one"),
    _plain("digest in a view", FILE, ORDER, user="user1"),
    *_both("search", NONE, ORDER),
    _plain("mentions", NONE, ORDER),
    *_both("inspect", FILE, PLACE),
    _plain("tool_affinities", NONE),
    _plain("export", ALL_FILES | {"observations"}),
    _plain("export as AGENTS.md", ALL_FILES, "agents"),
    *_both("inbox", FILE, 20),
    *_both("proposals", frozenset({"proposals"})),
    _plain("route", FILE, "plumbing", PLACE),
    *_both("approval", FILE, "plumbing", PLACE, 50),
    _plain("approval beside proposals", FILE, "roofing", PLACE, 50),
    _plain("approval beside stricter limits", FILE, "plumbing", PLACE, 800),
    _plain("triage", FILE, ORDER, amount=50),
    _plain("rules", FILE, PLACE),
    *_both("log", HISTORY),
    *_both("log of a document", WRITE, PLACE),
    *_both("log of one commit", HISTORY, limit=1),
    *_both("diff", HISTORY, "HEAD~2"),
    *_both("blame", WRITE, PLACE),
    Case("why", lambda s: partial(s.workspace.why, _newest(s)), WRITE),
    Case("why in a view", lambda s: partial(s.workspace.view().why, s.workspace.read(PLACE).entries[0].id), WRITE),
    Case("as_of", _as_of, EVERY_AXIS),
    Case("receipt", lambda s: partial(s.workspace.receipt, s.workspace.digest(ORDER).receipt), FILE),
    Case("feedback", lambda s: partial(s.workspace.feedback, s.workspace.digest(ORDER).receipt)),
    _plain("check", FILE),
    _plain("lint", ALL_FILES),
    _plain("stats", EVERY_AXIS),
    _plain("health", EVERY_AXIS),
    _plain("doctor", EVERY_AXIS),
    _plain("prune", frozenset({"observations", "proposals"})),
    _plain("consolidate with nothing to do", frozenset({"proposals"})),
    Case("watch", _watch),
    Case("observe", lambda s: partial(s.workspace.observe, s.text(), "agent", "event")),
    Case("dismiss", lambda s: partial(s.workspace.dismiss, s.workspace.observe(s.text(), "human").id)),
    Case("edit", lambda s: partial(s.workspace.edit, [Add(PLACE, "Notes", s.text())]), WRITE),
    Case("edit elsewhere", lambda s: partial(s.workspace.edit, [Add("vendors/marlow", "Notes", s.text())])),
    Case(
        "edit of a rule", lambda s: partial(s.workspace.edit, [Add(PLACE, "Vendors", f"hvac: [[{s.word()}]]")]), WRITE
    ),
    Case(
        "edit of a limit",
        lambda s: partial(s.workspace.edit, [Add(PLACE, "Approvals", f"pest: over ${s.chance.randrange(800)}")]),
        WRITE,
    ),
    Case("pin", lambda s: partial(s.workspace.pin, _added(s)), FILE),
    Case("unpin", lambda s: partial(s.workspace.unpin, _pinned(s)), FILE),
    Case("approve", lambda s: partial(s.workspace.approve, _proposed(s)), FILE),
    Case("reject", lambda s: partial(s.workspace.reject, _proposed(s)), FILE),
    Case("undo", _undo, FILE),
    Case("why of a removed line", lambda s: partial(s.workspace.why, _removed(s)), WRITE),
    Case("merge", _merge, ALL_FILES),
    Case("configure", lambda s: partial(s.workspace.configure, "digest.budget", str(s.chance.randrange(1500, 2500)))),
    _plain("log_job", NONE, "plumbing", PLACE, "Marlow"),
    _plain("sweep", EVERY_AXIS),
    Case("sync", _sync, FILE),
    Case("lift", _lift),
    Case("observe_many", lambda s: partial(s.workspace.observe_many, s.facts(s.batch, kind="event")), EVERY_AXIS),
    Case("consolidate", _backlog, EVERY_AXIS),
    Case(
        "edit in bulk",
        lambda s: partial(s.workspace.edit, [Add(PLACE, "Notes", s.text()) for _ in range(s.batch)]),
        EVERY_AXIS,
    ),
    Case("consolidate into proposals", _disputes, EVERY_AXIS),
    Case("import_memory", _import_memory, EVERY_AXIS),
    Case("import_jobs", _import_jobs, EVERY_AXIS),
    Case("bisect", _bisect, EVERY_AXIS),
    Case("erase", lambda s: partial(s.workspace.erase, entry=_added(s)), EVERY_AXIS),
    Case("fix", _fix, EVERY_AXIS),
    Case("consolidate of inferred bans", _inferred_bans, EVERY_AXIS),
    Case("proposals for many limits", _proposed_limits, EVERY_AXIS),
]
NOT_TIMED = {"embed": "it needs a model, which is then nearly all of its time"}


def methods_without_a_case() -> set[str]:
    public = {name for name, _ in inspect.getmembers(Workspace, inspect.isroutine) if not name.startswith("_")}
    return public - {case.method for case in CASES} - set(NOT_TIMED)
