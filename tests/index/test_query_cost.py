"""Reads ask the index no more than they need."""

from brain.workspace import owners_handle, read_view


def test_a_search_asks_once_what_was_made_from_a_message(workspace_with):
    ws = workspace_with({"notes/a.md": "- A line.\n"})
    ws.observe("The boiler leaks.", "human")
    ws.search("boiler")
    statements = []
    owners_handle(ws).index.db._connection.set_trace_callback(statements.append)
    assert [hit.text for hit in ws.search("boiler")] == ["The boiler leaks."]
    assert sum("FROM citations JOIN claims" in statement for statement in statements) == 1


def test_the_first_pending_observation_is_read_without_the_rest(workspace_with):
    ws = workspace_with({"notes/a.md": "- A line.\n"})
    ws.observe_many([{"text": f"Message {number}", "source": "human"} for number in range(50)])
    rows = []

    def first_pending(view):
        view.index.db._connection.row_factory = lambda _, row: rows.append(row) or row
        return next(view.observations.pending())

    assert read_view(ws, first_pending).text == "Message 0"
    assert len(rows) == 1


def test_a_fact_judged_by_a_view_does_not_end_the_one_read_of_a_digest(workspace_with):
    ws = workspace_with({"notes/a.md": "- A line.\n"})
    for number in range(20):
        ws.observe(f"Boiler {number} leaks.", "human", kind="fact", about="notes/a")
    ws.digest("boiler")
    statements = []
    owners_handle(ws).index.db._connection.set_trace_callback(statements.append)
    assert "Boiler 19 leaks." in ws.digest("boiler").text
    last = max(place for place, statement in enumerate(statements) if "closed_lines" in statement)
    assert [statement for statement in statements[:last] if statement in ("BEGIN", "COMMIT")][-1] == "BEGIN"
