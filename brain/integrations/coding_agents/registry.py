"""Keep the list of connected projects, and save clients' files together with what undoing needs to know."""

from contextlib import suppress
from pathlib import Path

from brain.errors import BrainError
from brain.integrations.coding_agents.projects import REGISTRY_HINT, registry_file
from brain.integrations.coding_agents.settings import Json
from brain.integrations.coding_agents.setup import Setup


class Registry:
    """`projects` has each project's workspace and clients, and `files` each connected file's earlier values.

    `folders` lists those that were made for a client's files, which go again once they are empty.
    """

    def __init__(self) -> None:
        self._file = Json(registry_file())
        self._projects, self.earlier = self._file.part(("projects",), {}), self._file.part(("files",), {})

    def connection(self, project: Path) -> tuple[Path | None, list[str]]:
        """Return the project's workspace and clients."""
        match self._projects.get(str(project)):
            case None:
                return None, []
            case {"workspace": str(workspace), "clients": [*clients]}:
                return Path(workspace), clients
        raise BrainError(f"the entry for {project} cannot be read", REGISTRY_HINT, str(self._file.path))

    def set_connection(self, project: Path, workspace: Path | None, clients: list[str]) -> None:
        self._projects[str(project)] = {"workspace": str(workspace), "clients": clients}
        if not clients:
            del self._projects[str(project)]

    def follow_move(self, project: Path, workspace: Path) -> Path | None:
        """Give an unlisted project the entry of a vanished one with its workspace, and return where that was."""
        gone = (old for old in self.projects_of(workspace) if not old.exists())
        if str(project) in self._projects or not (old := next(gone, None)):
            return None
        self._projects[str(project)] = self._projects.pop(str(old))
        for path in [path for path in map(Path, self.earlier) if path.is_relative_to(old)]:
            self.earlier[str(project / path.relative_to(old))] = self.earlier.pop(str(path))
        return old

    def projects_of(self, workspace: Path) -> list[Path]:
        return [project for project in map(Path, self._projects) if self.connection(project)[0] == workspace]

    def uses(self, client: str) -> bool:
        """Tell whether a project that still exists is connected to the client."""
        return any(project.exists() and client in self.connection(project)[1] for project in map(Path, self._projects))

    def save(self, setups: list[Setup]) -> tuple[Path, ...]:
        """Write the files that changed, and return their paths. If this is cut short, the same command finishes it."""
        files = [file for setup in setups for file in setup.files.values()]
        changed = [file for file in files if file.is_changed()]
        missing = {str(folder) for file in changed for folder in file.path.parents if not folder.exists()}
        made = sorted({*self._file.part(("folders",), []), *missing}, reverse=True)
        self.earlier |= {str(file.path): file.earlier for file in files if file.is_connected()}
        if any(setup.workspace for setup in setups):
            self._write(made)
        for file in changed:
            file.save()
        for file in files:
            if not file.is_connected():
                self.earlier.pop(str(file.path), None)
        # Version 0.1 made this folder without a record.
        for folder in (*made, *(file.path.parent for file in changed if file.path.parent.name == ".claude")):
            with suppress(OSError):
                Path(folder).rmdir()
        self._write([folder for folder in made if self._projects and Path(folder).exists()])
        is_relisted = self._projects != self._file.part(("projects",), {})
        return (*(file.path for file in changed), *([self._file.path] if is_relisted else []))

    def _write(self, folders: list[str]) -> None:
        file = Json(self._file.path)
        for name, value in {"projects": self._projects, "files": self.earlier, "folders": folders}.items():
            file.put((name,), value)
        if file.is_changed():
            file.save()
