"""Find the project that a folder belongs to, and the workspace that it is connected to.

Hooks call this at every event, so it reads git's own files and starts no process.
"""

import json
import os
from pathlib import Path

REGISTRY_HINT = "mend it, or delete it and connect each project again"


def user_folder(variable: str, default: str) -> Path:
    """Return the folder that the variable names, or else the one below the home folder."""
    # A relative folder could lie in a clone.
    folder = Path(os.path.expanduser(os.environ.get(variable, "")))
    return folder if folder.is_absolute() else Path.home() / default


def registry_file() -> Path:
    """The file that lists each connected project with its workspace and clients, and what undoing restores."""
    return user_folder("XDG_CONFIG_HOME", ".config") / "brain" / "connections.json"


def checkout_of(folder: Path) -> Path | None:
    """Return the top of the git worktree that holds the folder."""
    return next((top for top in (folder, *folder.parents) if os.path.isfile(_git_folder(top) / "HEAD")), None)


def project_of(folder: Path) -> Path:
    """Return the folder that all worktrees of a repository have in common; outside git, the folder itself.

    That is the main checkout, or else git's own folder, as for a bare repository.
    """
    checkout = checkout_of(folder.resolve())
    if checkout is None:
        return folder.resolve()
    common = common_git_folder(checkout)
    return common.parent if common.name == ".git" else common


def common_git_folder(checkout: Path) -> Path:
    own = _git_folder(checkout)
    return (own / _line(own / "commondir")).resolve()


def checkouts_of(folder: Path) -> list[Path]:
    """List the repository's worktrees that exist, the main one first."""
    checkout = checkout_of(folder)
    if checkout is None:
        return []
    links = sorted(common_git_folder(checkout).glob("worktrees/*/gitdir"))
    found = [project_of(checkout), checkout, *((link.parent / _line(link)).resolve().parent for link in links)]
    return [top for top in dict.fromkeys(found) if checkout_of(top) == top]


def workspace_for(folder: Path, registry: Path, client: str | None = None) -> str | None:
    """Return the workspace of the project that holds the folder, if the client, or any, is connected there."""
    try:
        projects = json.loads(registry.read_bytes()).get("projects", {})
        folder = folder.resolve()
        # A repository that was cloned into a connected folder is a project of its own.
        for project in [project_of(folder)] if checkout_of(folder) else [folder, *folder.parents]:
            if (entry := projects.get(str(project))) and (client is None or client in entry["clients"]):
                return str(entry["workspace"])
    except (FileNotFoundError, NotADirectoryError):
        pass
    except (OSError, ValueError, LookupError, TypeError, AttributeError) as error:
        from brain.errors import BrainError  # Its imports would cost a hook more than all the rest.

        raise BrainError("the list of connected projects cannot be read", REGISTRY_HINT, str(registry)) from error
    return None


def _git_folder(top: Path) -> Path:
    link = _line(top / ".git")
    return top / (link.removeprefix("gitdir:").strip() or ".git")


def _line(file: Path) -> str:
    try:
        return os.fsdecode(file.read_bytes()).strip()
    except OSError:
        return ""
