"""Connect a coding agent to a project's workspace, and disconnect it."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from brain import config
from brain.editing.handle import plain_errors
from brain.editing.setup import workspace_root
from brain.errors import BrainError
from brain.integrations.coding_agents import claude, uncommitted
from brain.integrations.coding_agents.clients import CLAUDE_CODE, CLIENTS
from brain.integrations.coding_agents.offers import Offer, offers
from brain.integrations.coding_agents.projects import (
    checkout_of,
    checkouts_of,
    project_of,
    registry_file,
    user_folder,
    workspace_for,
)
from brain.integrations.coding_agents.registry import Registry
from brain.integrations.coding_agents.setup import Setup
from brain.store.locks import locked
from brain.text.normalize import short_hash
from brain.workspace import Workspace


@dataclass(frozen=True)
class Connection:
    """`changed` holds the files that were written or removed, and `notes` what the person should know."""

    workspace: Path | None
    created: bool
    changed: tuple[Path, ...]
    notes: tuple[str, ...]
    offers: tuple[Offer, ...] = ()


def connect(client: str, folder: Path, given: str | None = None) -> Connection:
    """Use the workspace given, else the one that the project has already, else a new one of its own."""
    with plain_errors():
        folder = folder.resolve()
        project = project_of(folder)
        if project == Path.home().resolve() != folder and checkout_of(folder):
            hint = "make this folder a repository of its own, with `git init`"
            raise BrainError("this folder is part of a repository that holds your whole home folder", hint)
        known = _known_workspaces(folder)
        root = workspace_root(given or next(iter(known), None) or _default_workspace(project))
        _refuse_unfit(root, [folder, project, *checkouts_of(folder)])

        def plan(registry: Registry) -> list[Setup]:
            moved_from = registry.follow_move(project, root) if root in known else None
            earlier, clients = registry.connection(project)
            registry.set_connection(project, root, list(dict.fromkeys([*clients, client])))
            # Of the clients' settings, only Claude Code's name the workspace and the project.
            follows = [CLAUDE_CODE] if (earlier != root or moved_from) and CLAUDE_CODE in clients else []
            names = dict.fromkeys([client, *follows])
            return [_edited(Setup(name, folder, root, registry.earlier, moved_from)) for name in names]

        # A file that cannot be extended stops everything, before a workspace is made.
        _changed_files(plan(Registry()))
        created = not (root / config.FILE).is_file()
        with Workspace.create(root) if created else Workspace.open(root) as workspace:
            # Builds the index, for which the first hook has no time.
            workspace.documents()
            offered = tuple(offers(workspace, folder)) if client == CLAUDE_CODE else ()
        changed, notes = _carry_out(plan)
    title = CLIENTS[client].title
    news = f"Start {title} here or in any worktree. Your prompts will be kept in the workspace."
    notes = (news if changed else f"{title} is connected already.", CLIENTS[client].note, *notes)
    others = [f"Another memory of this project stays in {path}. -w PATH connects it." for path in known if path != root]
    return Connection(root, created, changed, (*notes, *others), offered)


def disconnect(client: str, folder: Path) -> Connection:
    """Take out what `connect` put in. The workspace stays."""
    with plain_errors():
        folder = folder.resolve()
        project, known = project_of(folder), _known_workspaces(folder)

        def plan(registry: Registry) -> list[Setup]:
            workspace, clients = registry.connection(project)
            registry.set_connection(project, workspace, [name for name in clients if name != client])
            is_needed = CLIENTS[client].is_global and registry.uses(client)
            return [] if is_needed else [_edited(Setup(client, folder, None, registry.earlier))]

        if client not in Registry().connection(project)[1] and not _changed_files(plan(Registry())):
            return Connection(None, False, (), (f"{CLIENTS[client].title} is not connected in this folder.",))
        changed, notes = _carry_out(plan)
        if CLIENTS[client].is_global and Registry().uses(client):
            notes += (f"{CLIENTS[client].title}'s own settings stay, for your other projects.",)
    return Connection(next(iter(known), None), False, changed, notes)


def connected_to(folder: Path) -> Path | None:
    """Return the workspace of the project that holds the folder."""
    top = checkout_of(folder) or folder
    named = {outer: claude.workspace_named_in(outer) for outer in (folder, *folder.parents)}
    # A connection of version 0.1 holds in its own folder, whatever the rest of the repository is connected to.
    own = (path for outer, path in named.items() if path and outer.is_relative_to(top) and path.exists())
    found = next(own, None) or workspace_for(folder, registry_file()) or next(filter(None, named.values()), None)
    return Path(found) if found else None


def _edited(setup: Setup) -> Setup:
    CLIENTS[setup.client].edit(setup)
    return setup


def _changed_files(setups: list[Setup]) -> list[Path]:
    return [path for setup in setups for path, file in setup.files.items() if file.is_changed()]


def _carry_out(plan: Callable[[Registry], list[Setup]]) -> tuple[tuple[Path, ...], tuple[str, ...]]:
    """Read the files afresh and write them at once, since a running client writes some of them too."""
    registry_file().parent.mkdir(parents=True, exist_ok=True)
    with locked(registry_file().with_suffix(".lock")):
        registry = Registry()
        setups = plan(registry)
        changed = registry.save(setups)
    return changed, tuple(note for setup in setups for note in (*setup.notes, *uncommitted.warnings(setup.private)))


def _known_workspaces(folder: Path) -> list[Path]:
    """List the workspace that the project is connected to, then those that settings in its worktrees name."""
    listed = Registry().connection(project_of(folder))[0]
    named = filter(None, map(claude.workspace_named_in, claude.folders_with_settings(folder)))
    # Settings that came with a clone name a folder of another machine.
    return list(dict.fromkeys([*filter(None, [listed]), *(path for path in named if (path / config.FILE).is_file())]))


def _default_workspace(project: Path) -> Path:
    return user_folder("XDG_DATA_HOME", ".local/share") / "brain" / f"{project.name}-{short_hash(str(project))[:6]}"


def _refuse_unfit(root: Path, folders: list[Path]) -> None:
    if any(folder.is_relative_to(root) for folder in folders):
        hint = "name a folder of its own with -w PATH"
        raise BrainError(f"{root} holds the project, so memory would be committed to the project's repository", hint)
    if not (root / config.FILE).is_file() and root.exists() and any(root.iterdir()):
        hint = f"name a new folder, or adopt this one with `brain init {root}` first"
        raise BrainError(f"{root} is neither a workspace nor empty", hint)
