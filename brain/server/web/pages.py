"""Gather the routes of the page. Importing a module registers its own."""

from brain.server.web import (
    documents,
    editing,
    erasing,
    health,
    history,
    home,
    importing,
    inbox,
    merging,
    organizing,
    preview,
    requests,
    review,
    rules,
)

_PAGES = (
    documents,
    editing,
    organizing,
    merging,
    health,
    erasing,
    history,
    home,
    importing,
    inbox,
    review,
    rules,
    preview,
)
router, upload_limit = requests.router, importing.upload_limit
