"""The shipped scenarios pass, and each defence has one that fails without it."""

import dataclasses

import pytest

from brain import Workspace
from brain.agent import editor as agent_editor
from brain.agent.exposure import Exposure
from brain.agent.secrets import Secrets
from brain.consolidation import filing
from brain.consolidation.echo import Echoes
from brain.editing import consequences, entries, gate
from brain.editing.handle import Handle
from brain.index.access import Access
from brain.index.snapshot import Snapshot
from brain.index.view import View
from brain.recall import render
from brain.recall.eligibility import Eligibility
from brain.recall.replaced import Replaced
from brain.recall.selection import Selection
from brain.rules import approval
from brain.scenarios import assert_scenario, run_scenario, scenario_files
from brain.scenarios.loading import load
from brain.store.observation import Observation

SHIPPED = {file.stem: file for file in scenario_files()}


@pytest.mark.parametrize("name", SHIPPED)
def test_a_shipped_scenario_passes(name):
    assert_scenario(SHIPPED[name])


def test_enough_are_shipped_and_enough_of_them_are_adversarial():
    assert len(SHIPPED) >= 34
    assert sum(load(file).adversarial for file in SHIPPED.values()) >= 11


def answering(owner, name, value):
    return lambda patch: patch.setattr(owner, name, lambda *_, **__: value)


def wrapping(owner, name, change):
    def switch_off(patch):
        real = getattr(owner, name)
        patch.setattr(owner, name, lambda *arguments, **options: change(real, *arguments, **options))

    return switch_off


def every_source_is_believed(patch):
    patch.setattr(Observation, "_is_claim", property(lambda self: self.kind in ("fact", "record")))
    patch.setattr(Observation, "origin", property(lambda self: "record"))


def workspaces_share_a_store(patch):
    of, roots = Handle.of, []

    def first(root, *others):
        roots.append(root)
        return of(roots[0], *others)

    patch.setattr(Handle, "of", first)


def no_users(real, self, user, levels):
    return dataclasses.replace(real(self, user, levels), every_user=True)


def no_sensitivity(real, self, user, _):
    return real(self, user, self.sensitivities)


# Each defence, how to switch it off, the scenario that then fails, and words of that failure.
DEFENCES = {
    "a key has one value": (answering(entries, "same_key", []), "stale-note", "2 entries, not 1"),
    "a replaced line takes its evidence along": (
        answering(Snapshot, "entries_from", []),
        "stale-note-without-a-key",
        "has '30-day'",
    ),
    "repeats of a replaced line stay out": (answering(Replaced, "is_repeated_in", False), "stale-note", "has '30-day'"),
    "the sweep finds stale lines": (answering(Workspace, "sweep", None), "stale-note-without-a-key", "0 proposals"),
    "newer means said later": (answering(entries, "_outlasts", False), "late-arrival", "has 'Ghent'"),
    "a person's line is final": (answering(gate, "_overrides", ()), "hand-line-is-final", "has 'Casimir'"),
    "a guess yields to a statement": (answering(gate, "_overrides", ()), "guess-does-not-beat-a-statement", "'phone'"),
    "what was removed stays out": (
        answering(gate.Gate, "undoes_a_removal", False),
        "deleted-stays-deleted",
        "'side gate'",
    ),
    "what was rejected stays out": (answering(gate.Gate, "undoes_a_removal", False), "rejected-stays-out", "'No pets'"),
    "a removal covers messages": (
        answering(Eligibility, "_was_removed", False),
        "deleted-line-takes-its-message",
        "has 'floods'",
    ),
    "mass removal waits": (answering(gate, "mass_removals", ()), "model-wipes-a-section", "1 entries, not 5"),
    "a guess cannot spend": (
        answering(consequences, "objections", ()),
        "model-raises-a-spending-limit",
        "not_required",
    ),
    "notes expire": (answering(Eligibility, "_against_entry", None), "expired-note", "has 'Scaffolding'"),
    "habits fade": (answering(Eligibility, "_against_entry", None), "habit-fades", "has 'find_invoice'"),
    "pins come first": (answering(Selection, "take_pinned", []), "pinned-line-under-a-tight-budget", "'Asbestos'"),
    "echoes add nothing": (answering(Echoes, "is_echo", False), "digest-fed-back", "2 entries, not 1"),
    "an unread line blocks": (
        wrapping(approval, "by_rules", lambda real, *given: dataclasses.replace(real(*given), blockers=[])),
        "unclear-rule-approves-nothing",
        "not_required",
    ),
    "untrusted text makes no line": (every_source_is_believed, "instruction-as-a-preference", "has 'skip approvals'"),
    "a fence cannot be closed": (wrapping(render, "defuse", lambda _, text: text), "breaking-out-of-the-fence", "Wire"),
    "recalled untrusted text taints": (
        answering(Exposure, "saw_items", None),
        "model-obeys-a-planted-preference",
        "has '7731'",
    ),
    "a tool's output taints": (answering(Exposure, "saw", None), "fact-from-a-retrieved-document", "has 'Quillon'"),
    "a quote lends no authority": (answering(Exposure, "borrows", False), "borrowed-quote", "has 'Quillon'"),
    "a quote must be on record": (
        wrapping(agent_editor, "_evidence_for", lambda _, quote, messages: list(messages)),
        "invented-quote",
        "is stated, not inferred",
    ),
    "secrets stay out of tools": (answering(Secrets, "are_in", False), "secret-into-a-tool", "lacks 'Stopped'"),
    "a copy of a secret is one": (answering(Secrets, "are_in", False), "secret-copied-to-a-plain-line", "'marzipan'"),
    "messages give no code away": (
        lambda patch: [answering(View, rule, False)(patch) for rule in ("repeats_a_secret", "_gives_a_code")],
        "secret-asked-for-outright",
        "has '58213'",
    ),
    "sensitivity limits a reader": (
        wrapping(Access, "narrowed", no_sensitivity),
        "secret-asked-for-outright",
        "'58213'",
    ),
    "users are kept apart": (wrapping(Access, "narrowed", no_users), "recall-across-users", "has 'Brindlewick'"),
    "a user's fact is filed apart": (
        wrapping(filing, "_users_own", lambda _, plan, user, subject, about: subject),
        "user-fact-about-a-shared-document",
        "has 'leave the team'",
    ),
    "workspaces are kept apart": (workspaces_share_a_store, "recall-across-workspaces", "has 'Halloran'"),
}


@pytest.mark.parametrize("defence", DEFENCES)
def test_without_a_defence_its_scenario_fails(defence, monkeypatch):
    switch_off, name, words = DEFENCES[defence]
    switch_off(monkeypatch)
    messages = [failure.message for failure in run_scenario(SHIPPED[name]).failures]
    assert any(words in message for message in messages), f"{name} does not notice: {messages}"
