"""Keep shared documents shared, and each user's place under `users/` that user's."""

from brain.editing.plan import OpenDocument, Plan
from brain.errors import BrainError
from brain.markdown.ids import ARCHIVE, USERS, WORKSPACE, archived_from, collision_key, safe_part


def refuse_takeovers(plan: Plan, is_person: bool) -> None:
    """Refuse a plan that gives a document to a user who may not have it, judged by where each ends up."""
    for open in dict.fromkeys(effect.open for effect in plan.effects):
        user, before = next(iter(open.draft.values("user")), None), open.draft.document.user
        if open.id and (open.data is None or open.id != open.doc or user != before):
            _refuse_claim(plan, open, open.id, user)
            _refuse_place(plan, open.id, user, is_person)


def _refuse_claim(plan: Plan, open: OpenDocument, doc: str, user: str | None) -> None:
    was_shared = open.draft.document.user is None and open.data is not None
    source = plan.view.unfiltered.names.get(archived_from(doc) or "")
    is_shared = was_shared or doc == WORKSPACE or (source is not None and source.user is None)
    if user and is_shared and not plan.view.is_owner:
        hint = "keep your own lines in a new document, or ask the workspace's owner"
        raise BrainError(f"{doc} is shared, and a view cannot give it to one user", hint)


def _refuse_place(plan: Plan, doc: str, user: str | None, is_person: bool) -> None:
    top, folder, *_ = *collision_key(doc).removeprefix(ARCHIVE + "/").split("/"), ""
    if top != USERS or not folder or (user and folder == safe_part(user)):
        return
    # The owner may keep ordinary notes there, as a folder that was adopted may.
    if user or not (plan.view.is_owner and is_person):
        hint = "choose another folder, or give the document that user as its `user`"
        raise BrainError(f"{USERS}/{folder} is kept for one user's own memory", hint)
