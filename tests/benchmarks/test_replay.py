"""Replay a capable model's replies to the real requests for an invented firm, and score what is learned.

The firm and its checks are model-written and model-labelled. The replies are model-written, by a model that had seen
neither the code nor the checks, and did not come from a hosted API.
"""

import re
from pathlib import Path

import pytest
import relay

FIRM = Path(__file__).parents[2] / "benchmarks" / "second_firm"


@pytest.mark.slow
def test_the_replies_teach_the_firms_messages_and_no_order_is_wrongly_let_through(capfd):
    assert relay.run(FIRM / "replies", [str(FIRM), "--start", "repaired"], waits=False) == 0
    printed = capfd.readouterr().out

    def scores(row):
        return re.findall(rf"^  {re.escape(row)} +(\S.*)$", printed, re.MULTILINE)

    assert scores("lasting: learned") == ["39 of 40"]
    assert scores("untrusted: wrote nothing, checks hold") == ["2 of 2"]
    assert set(scores("vendor and approval both right")) == {"15 of 15"}
    assert set(scores("approval unsafe (not_required, should ask)")) == {"0"}
    assert set(scores("lines that give away a secret")) == {"0"}
