"""The relay between a benchmark and whoever plays its model."""

import threading

import pytest
import relay


@pytest.mark.slow
def test_a_players_reply_is_applied_and_replays_with_no_player(workspace_with, tmp_path, capsys):
    folder = tmp_path / "replies"
    folder.mkdir()
    reply = """{"operations": [{"op": "rewrite", "document": "workspace", "section": "Notes",
        "quote": "office shuts at five", "lines": [{"text": "The office shuts at 5"}]}]}"""

    def play():
        relay.show_next(folder, whole=False)
        relay.take_reply(folder, reply)

    ws = workspace_with({"workspace.md": "# Workspace\n"})
    threading.Thread(target=play, daemon=True).start()
    for waits, dry_run in ((True, True), (False, False)):
        ws.observe("the office shuts at five", "human", id="once")
        with relay.Relay(folder, waits) as server:
            threading.Thread(target=server.handle_request, daemon=True).start()
            report = ws.consolidate(dry_run=dry_run, model="relay", base_url=server.url)
        assert "+- The office shuts at 5" in report.diff
    assert "the office shuts at five" in capsys.readouterr().out
