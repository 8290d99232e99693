"""The tokens here are invented, and put together at run time so that no scanner takes them for real."""

import pytest

from brain.text.secrets import blanked, looks_secret

BODY = "a1b2c3" * 6


@pytest.mark.parametrize(
    "token",
    [
        *(
            prefix + BODY
            for prefix in ("github_pat_", "ghp_", "glpat-", "hf_", "npm_", "sk-", "xoxb-", "pypi-", "AIza")
        ),
        "ASIA" + "A1" * 8,
        ".".join(("eyJ" + BODY, "eyJ" + BODY, BODY)),
    ],
)
def test_a_token_is_both_detected_and_blanked(token):
    assert looks_secret(f"deploy with {token} today")
    assert blanked(f"deploy with {token} today") == "deploy with [blanked] today"


@pytest.mark.parametrize(
    "text", ["Set npm_config_fetch_retry_timeout", "Run pypi-publish-on-every-tag", "Ask AsiaPacificOperations"]
)
def test_a_name_with_a_tokens_prefix_is_no_secret(text):
    assert (looks_secret(text), blanked(text)) == (False, text)


def test_a_password_after_a_user_name_is_blanked():
    assert (
        blanked("log in to the panel w/ ines / Tul1p!42 and look") == "log in to the panel w/ ines / [blanked] and look"
    )
    assert blanked("creds: ines/tulip42") == "creds: ines/[blanked]"
    for text in ("login fails in src/OAuth2Client", "the login / logout flow", "sign in gives 401 / 4030"):
        assert blanked(text) == text


def test_a_door_code_is_detected_but_kept():
    assert (looks_secret("Gate code: 4471"), blanked("Gate code: 4471")) == (True, "Gate code: 4471")


def test_a_bare_label_is_blanked_but_hides_no_line():
    assert (looks_secret("token: abc"), blanked("token: abc")) == (False, "token: [blanked]")
