"""The examples beside the productions, and the notation that they are written in. All names are invented."""

import re

import pytest

from brain import Workspace
from brain.markdown.sections import SectionKind
from brain.rules.grammar.notation import Grammar
from brain.rules.grammar.parse import parse
from brain.rules.grammar.productions import PRODUCTIONS
from brain.rules.grammar.reader import Reader
from brain.rules.grammar.tokens import Token, vocabulary_of
from brain.rules.grammar.words import Symbol

VERBS = {name: {name} for name in ("ban", "nobody", "only", "send", "always", "never")}
VERBS |= {"limit": {"over", "from"}, "unless": {"over", "from", "always"}, "backs_up": {"send"}}
VERBS |= {"allowance": {"over", "from"}, "both_sides": {"over", "from"}}


def alternatives():
    name = None
    for line in PRODUCTIONS.splitlines():
        if line and not line.startswith("#"):
            head, body, example = re.fullmatch(r"(\w*) *[=|] ([^#]+)#? ?(.*)", line).groups()
            name = head or name
            yield name, body.strip(), example


def tokens(names):
    return [Token(Symbol[name], name, 0, 0) for name in names.split()]


@pytest.fixture(scope="module")
def readers(tmp_path_factory):
    def names(key):
        return ((Symbol.PLACE, "owners/okafor") if key == "okafor" else None), False

    with Workspace.create(tmp_path_factory.mktemp("productions"), "property") as ws:
        return [Reader(kind, vocabulary_of(ws.config), names) for kind in (SectionKind.ROUTING, SectionKind.APPROVAL)]


@pytest.mark.parametrize(("name", "body", "example"), list(alternatives()))
def test_each_alternative_matches_its_example_and_gives_its_verb(readers, name, body, example):
    grammar = Grammar(f"{PRODUCTIONS}\nalternative = {body}")
    said = {r.kind: [token for token in r.tokens(example) if token.symbol is not Symbol.FILLER] for r in readers}
    kinds = [kind for kind in said if grammar.matches("alternative", said[kind])]
    assert example and kinds
    if name in VERBS:
        verbs = {rule.verb for rule in parse(said[kinds[0]], kinds[0])}
        assert verbs and verbs <= VERBS[name]


@pytest.mark.parametrize(
    ("names", "is_match"),
    [
        ("VENDOR", True),
        ("TOPIC COLON VENDOR COMMA AND VENDOR COMMA VENDOR", True),
        ("NEVER PHONE", True),
        ("", False),
        ("VENDOR VENDOR", False),
        ("VENDOR COMMA", False),
        ("TOPIC COLON TOPIC COLON VENDOR", False),
    ],
)
def test_a_production_must_match_every_token(names, is_match):
    grammar = Grammar("label = TOPIC COLON\nrule = label? VENDOR ((COMMA | AND)+ VENDOR)*  # a | b\n  | NEVER ANY")
    assert grammar.matches("rule", tokens(names)) == is_match


@pytest.mark.parametrize(
    "text",
    ["rule = VENDRO", "rule = VENDOR rule?", "rule = (VENDOR", "rule = VENDOR |", "rule = VENDOR\nrule = TOPIC"],
)
def test_a_mistake_in_a_production_is_reported_with_its_name(text):
    with pytest.raises(ValueError, match="the production rule"):
        Grammar(text).matches("rule", [])


def test_an_ambiguous_production_does_not_backtrack():
    grammar = Grammar("rule = (VENDOR* | VENDOR VENDOR?)* STOP")
    assert not grammar.matches("rule", tokens("VENDOR " * 20_000))
    assert grammar.matches("rule", tokens("VENDOR " * 20_000 + "STOP"))


@pytest.mark.parametrize(("count", "is_understood"), [(20, True), (21, False)])
def test_a_rule_ranks_at_most_twenty_vendors(readers, count, is_understood):
    reading = readers[0].read("plumbing: " + ", then ".join(f"[[Firm {n}]]" for n in range(count)))
    assert bool(reading.rules) == is_understood
