"""What every walk does."""

import re

TECHNICAL = re.compile(
    r"`|\.toml|\.md\b|/tmp|properties/|owners/|127\.0\.0\.1|\bp?(?=[a-f]*\d)[0-9a-f]{7,}\b|--\w"
    r"|criterion|hold-out|\b(commit|clone|digest|inference|consolidation|assistant)"
)


def press(within, name, role="button", exact=False):
    """Work a control by the keyboard, and return the next page's words."""
    control = within.get_by_role(role, name=name, exact=exact).first
    with control.page.expect_navigation():
        control.press("Enter")
    return said(control.page)


def said(page, path=None):
    """Return what the page says, which is never in the words of the machinery."""
    if path:
        page.goto(path)
    text = " ".join(page.inner_text("main").split())
    assert not TECHNICAL.search(text), text
    return text
