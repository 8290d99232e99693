"""A bare remote and its clones."""

import subprocess

from support import git

from brain import Workspace


class Clones:
    def __init__(self, first, folder, clock):
        self.remote, self._folder, self._clock = folder / "remote.git", folder, clock
        git(folder, "init", "-q", "--bare", "-b", "master", str(self.remote))
        git(first, "remote", "add", "origin", str(self.remote))
        first.sync()
        self.all = [first]

    def another(self):
        path = self._folder / f"clone{len(self.all)}"
        git(self._folder, "clone", "-q", "--no-local", str(self.remote), str(path))
        self.all.append(Workspace.open(path, self._clock))
        return self.all[-1]

    def settle(self):
        """Sync until every clone is at one commit."""
        for workspace in (*self.all, *self.all[:-1]):
            assert workspace.sync().status == "synced"
        assert len({git(where, "rev-parse", "main") for where in (*self.all, self.remote)}) == 1
        assert [git(workspace, "status", "--porcelain") for workspace in self.all] == [""] * len(self.all)


def places_holding(where, secret):
    """Every file and git object of a clone or a bare repository that has the secret in it."""
    folder = getattr(where, "path", where)
    objects = subprocess.run(["git", "cat-file", "--batch-all-objects", "--batch"], cwd=folder, capture_output=True)
    found = [file for file in folder.rglob("*") if file.is_file() and secret.encode() in file.read_bytes()]
    return found + ["git's objects"] * (secret.encode() in objects.stdout)
