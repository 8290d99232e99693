import pytest

from brain import Add


@pytest.mark.slow
def test_erasing_an_entry_spares_a_fact_that_differs_in_a_hash_value(workspace_with):
    ws = workspace_with()
    ws.edit([Add("workspace", "Notes", "The spare key is in locker #A1")])
    ws.observe("The spare key is in locker #B2", "human")
    ws.erase(entry=ws.read("workspace").entries[0].id)
    assert "locker #B2" in ws.export("jsonl")
