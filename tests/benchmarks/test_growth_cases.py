"""The benchmark of growth covers every public method, and flags only what outgrows its job."""

import growth
import growth_calls
import pytest

from brain import Workspace


def test_every_public_method_has_a_case(monkeypatch):
    assert growth_calls.methods_without_a_case() == set()
    monkeypatch.setattr(Workspace, "tidy", lambda self: None, raising=False)
    assert growth_calls.methods_without_a_case() == {"tidy"}


@pytest.mark.parametrize(
    ("usual", "large", "job_grows", "is_flagged"),
    [(0.1, 1.0, True, False), (0.1, 8.0, True, True), (0.1, 1.0, False, True), (0.001, 0.01, False, False)],
)
def test_a_call_is_flagged_if_it_outgrows_its_job(usual, large, job_grows, is_flagged):
    assert growth.is_flagged(usual, large, job_grows) == is_flagged
