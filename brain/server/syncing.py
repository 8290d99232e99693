"""Sync the served workspaces in the background. It has a thread of its own, so that no model holds it up."""

from collections.abc import Iterator
from contextlib import closing, suppress

from brain.editing.handle import Handle
from brain.maintenance.scheduler import Background
from brain.server.tenants import Tenants
from brain.workspace import Workspace, owners_handle

_LOOK_SECONDS = 1.0


def syncing(tenants: Tenants) -> "closing[Background]":
    roots = tenants.roots()

    def handles() -> Iterator[Handle]:
        roots[:] = tenants.roots()
        for root in roots:
            # Opened apart from those in use, which it would push out of the cache. Requests report what stops that.
            with suppress(Exception), Workspace.open(root, tenants.clock) as workspace:
                yield owners_handle(workspace)

    # The more workspaces, the longer the pause: reading their settings must not keep the server busy.
    return closing(Background(("sync",), handles, lambda: _LOOK_SECONDS * (1 + len(roots) / 100)))
