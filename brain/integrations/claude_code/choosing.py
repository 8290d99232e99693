"""Choose the few lines that are worth staying in a coding agent's context for the rest of its conversation."""

from collections.abc import Callable, Sequence

from brain.index.view import View
from brain.markdown.ids import CLAUDE_CODE_NOTES
from brain.recall.eligibility import Eligibility, is_past_request
from brain.recall.items import Candidate
from brain.recall.scope import find_scope
from brain.store.observation import Observation
from brain.text.requests import is_worth_reading
from brain.text.telling import only_tells
from brain.text.terms import terms

Choose = Callable[[list[Candidate]], list[Candidate]]
# Claude Code gave this index of its own notes at every start, until connecting switched them off.
IMPORTED_INDEX = f"{CLAUDE_CODE_NOTES}/MEMORY"
_BRIEFED_CONCLUSIONS = 2
_FEWEST_MATCHES, _MOST_MATCHES = 5, 10
# A longer prompt asks about more, and gets one more match for each so many terms.
_TERMS_A_MATCH = 10
_SHARE_OF_BEST = 1 / 2


def for_briefing(ranked: list[Candidate]) -> list[Candidate]:
    """Keep the entries and, of what was said lately, the person's statements and the last trusted conclusions."""
    said = {line: source for line in ranked if not line.doc and isinstance(source := line.source, Observation)}
    trusted = {line: source for line, source in said.items() if source.source != "untrusted"}
    conclusions = [line for line, source in trusted.items() if source._is_conclusion]
    kept = {line for line, source in trusted.items() if _is_news(source)}
    kept.difference_update(conclusions[_BRIEFED_CONCLUSIONS:])
    # The index stands for the notes that it lists, which would all count as recent after their import.
    has_index = any(line.doc == IMPORTED_INDEX for line in ranked)
    return [line for line in ranked if line in kept or (line.doc and not (has_index and _is_listed(line.doc)))]


def _is_news(said: Observation) -> bool:
    """Most prompts ask for work, in more ways than can be listed, so one has to show that it does not."""
    is_prompt = said.kind == "message" and said.source == "human"
    return is_worth_reading(said.text) and (not is_prompt or only_tells(said.text))


def _is_listed(doc: str) -> bool:
    return doc.startswith(f"{CLAUDE_CODE_NOTES}/") and doc != IMPORTED_INDEX


def for_prompt(view: View, query: str, about: Sequence[str], session: str) -> Choose:
    """Keep the pinned lines, the rules, the documents that are named, and only the best of the matches."""
    limit = min(_MOST_MATCHES, _FEWEST_MATCHES + len(terms(query)) // _TERMS_A_MATCH)

    def choose(ranked: list[Candidate]) -> list[Candidate]:
        subjects, eligibility = find_scope(view, query, about).subjects, Eligibility(view)
        kept = {line for line in ranked if line.doc in subjects or line.kind(view) in ("pinned", "rules")}
        matches = [line for line in ranked if line.score and line not in kept]
        entries = _best([line for line in matches if line.doc], limit, eligibility)
        said = [line for line in matches if not line.doc and not _is_idle(line, session)]
        kept.update(entries, _best(said, limit, eligibility))
        # One step of a procedure misleads without the others.
        if entries and (best := entries[0]).step:
            kept.update(
                steps := [line for line in ranked if line.step and _list_of(line, view) == _list_of(best, view)]
            )
            for step in steps:
                step.score = step.score or best.score * _SHARE_OF_BEST
        return [line for line in ranked if line in kept]

    return choose


def _best(matches: list[Candidate], limit: int, eligibility: Eligibility) -> list[Candidate]:
    best: list[Candidate] = []
    for line in matches:
        if len(best) == limit or (best and line.score < best[0].score * _SHARE_OF_BEST):
            break
        if not eligibility.objection(line.source):
            best.append(line)
    return best


def _is_idle(line: Candidate, session: str) -> bool:
    """A conversation gains nothing from its own requests, nor from a bare question."""
    if is_past_request(line.source):
        return line.session == session
    return not is_worth_reading(line.text)


def _list_of(line: Candidate, view: View) -> tuple[object, ...]:
    return line.doc, getattr(line.source, "_headings", ()), line.lead_in(view)
