"""Schemathesis, briefly and with a fixed seed; and many clients at once."""

import os
import subprocess
import sys
from pathlib import Path

import pytest
from server_support import serving
from support import FILES

pytestmark = pytest.mark.slow

# The schema cannot say which names exist or which text is a time, so a request that fits it may still be refused.
_UNCHECKED = "positive_data_acceptance"
# A generated name finds nothing, and the request would end before the rest of it is looked at.
_HOOKS = """
import schemathesis

@schemathesis.hook
def map_body(context, body):
    if isinstance(body, dict):
        operations = body.get("operations")
        for fields in (body, *(operations if isinstance(operations, list) else ())):
            for name in ("doc", "at") if isinstance(fields, dict) else ():
                if isinstance(fields.get(name), str) and len(fields[name]) < 100:
                    fields[name] = "Alder"
    return body
"""


def test_generated_requests_get_the_answers_that_the_schema_promises(workspace_with, clock, tmp_path):
    ws = workspace_with(FILES)
    (tmp_path / "hooks.py").write_text(_HOOKS)
    environment = os.environ | {"no_proxy": "*", "SCHEMATHESIS_HOOKS": "hooks"}
    with serving(ws.path, clock, rate=1_000_000) as served:
        command = [
            *(sys.executable, "-m", "schemathesis.cli", "run", f"{served.url}/openapi.json"),
            *("--header", f"Authorization: Bearer {served.secret(ws, owner=True)}", "--exclude-checks", _UNCHECKED),
            *("--seed", "1", "--generation-database", "none", "--suppress-health-check", "all"),
            *os.environ.get("SCHEMATHESIS_ARGUMENTS", "--phases fuzzing --max-examples 4").split(),
        ]
        run = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True)
    print(run.stdout)
    assert run.returncode == 0, run.stderr


def test_32_clients_over_two_workspaces_lose_nothing_and_leak_nothing():
    script = Path(__file__).parents[2] / "benchmarks" / "serving.py"
    run = subprocess.run([sys.executable, script, "--requests", "7"], capture_output=True, text=True)
    assert run.returncode == 0, run.stdout + run.stderr
    assert "224 requests from 32 clients" in run.stdout
