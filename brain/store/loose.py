"""Read a commit's trees and write a few loose objects in this process, which saves starting git.

Dulwich reads and encodes the objects. The files are placed here, since Dulwich's own way takes a lock that a kill would
leave, and on macOS syncs no further than the drive's cache.
"""

import os
import re
import stat
from bisect import bisect_left, insort
from collections.abc import Collection, Iterator, Mapping
from contextlib import ExitStack, closing, contextmanager, suppress
from pathlib import Path

from dulwich.object_store import DiskObjectStore
from dulwich.objects import Blob, Commit, ObjectID, ShaFile, Tree

from brain.store import files
from brain.store.git import PARTIAL, Git

# These change nothing in how objects are stored.
_KNOWN_EXTENSIONS = {"extensions.refstorage", "extensions.worktreeconfig", "extensions.relativeworktrees"}
_Entry = tuple[int, ObjectID]
_TREE_LINE = re.compile(rb"[0-7]+ [^\0]+\0.{20}", re.DOTALL)


class Unsupported(Exception):
    """The repository's format or settings, or an object that cannot be read, call for git itself."""


class _RawTree(Blob):
    """A tree that is given as its bytes."""

    type_name, type_num = Tree.type_name, Tree.type_num


class _Folder:
    """A tree's entries as they are stored. Dulwich's `Tree` would decode, sort and encode them all to change one."""

    def __init__(self, lines: list[bytes]) -> None:
        self.lines = lines

    def get(self, name: bytes) -> _Entry | None:
        if (place := self._find(name)) is None:
            return None
        return int(self.lines[place].partition(b" ")[0], 8), ObjectID(self.lines[place][-20:].hex().encode())

    def put(self, name: bytes, entry: _Entry | None) -> None:
        if (place := self._find(name)) is not None:
            del self.lines[place]
        if entry:
            insort(self.lines, b"%o %b\0%b" % (entry[0], name, bytes.fromhex(entry[1].decode())), key=_sort_key)

    def _find(self, name: bytes) -> int | None:
        for key in (name, name + b"/"):
            place = bisect_left(self.lines, key, key=_sort_key)
            if place < len(self.lines) and _sort_key(self.lines[place]) == key:
                return place
        return None


class Objects:
    """The objects of a repository, with the new ones held in memory until `save`."""

    def __init__(self, store: DiskObjectStore, level: int) -> None:
        self._store, self._level = store, level
        self._folders: dict[ObjectID, _Folder] = {}
        self._new: dict[ObjectID, ShaFile] = {}

    def root(self, commit: str) -> ObjectID:
        """Return the id of a commit's tree."""
        return ObjectID(self._read(ObjectID(commit.encode()), Commit).split(maxsplit=2)[1])

    def blob_at(self, tree: ObjectID | None, path: str) -> str | None:
        """Return the id of the regular file at a path below a tree."""
        entry = (stat.S_IFDIR, tree) if tree else None
        for name in os.fsencode(path).split(b"/"):
            entry = self._folder(entry).get(name)
        return entry[1].decode() if entry and stat.S_ISREG(entry[0]) else None

    def add_tree(
        self, base: ObjectID | None, contents: Mapping[str, bytes | None], executable: Collection[str]
    ) -> ObjectID:
        """Lay files over a tree, where `None` deletes one. A file replaces a folder of its name, and the reverse."""
        changes: dict[bytes, _Entry | None] = {}
        for path, data in contents.items():
            mode = 0o100755 if path in executable else 0o100644
            changes[os.fsencode(path)] = None if data is None else (mode, self._add(Blob.from_string(data)))
        laid = self._lay_over((stat.S_IFDIR, base) if base else None, changes)
        return laid[1] if laid else self._add(Tree())

    def add_commit(self, text: bytes) -> str:
        return self._add(Commit.from_string(text)).decode()

    def save(self) -> None:
        """Write the new objects, each synced to disk before it has its name."""
        folder = Path(os.fsdecode(self._store.path))
        targets = {folder / id[:2].decode() / id[2:].decode(): made for id, made in self._new.items()}
        parts = {target: folder / f"{PARTIAL}{os.urandom(6).hex()}" for target in targets if not _freshen(target)}
        try:
            with ExitStack() as stack:
                streams = [stack.enter_context(open(part, "xb", opener=_read_only)) for part in parts.values()]
                for stream, target in zip(streams, parts, strict=True):
                    stream.write(targets[target].as_legacy_object(self._level))
                    stream.flush()
                    files.start_sync(stream.fileno())
                for stream in streams:
                    files.sync(stream.fileno())
            for target, part in parts.items():
                target.parent.mkdir(exist_ok=True)
                os.replace(part, target)
        except OSError:
            for part in parts.values():
                with suppress(OSError):
                    part.unlink()
            raise

    def _lay_over(self, base: _Entry | None, changes: Mapping[bytes, _Entry | None]) -> _Entry | None:
        """Return the entry of the changed folder; `None` if it is left empty."""
        folder = _Folder(self._folder(base).lines.copy())
        below: dict[bytes, dict[bytes, _Entry | None]] = {}
        for path, entry in changes.items():
            name, _, rest = path.partition(b"/")
            if rest:
                below.setdefault(name, {})[rest] = entry
            else:
                folder.put(name, entry)
        for name, inner in below.items():
            present = folder.get(name)
            if any(inner.values()) or (present and stat.S_ISDIR(present[0])):
                folder.put(name, self._lay_over(present, inner))
        return (stat.S_IFDIR, self._add(_RawTree.from_string(b"".join(folder.lines)))) if folder.lines else None

    def _folder(self, entry: _Entry | None) -> _Folder:
        if entry is None or not stat.S_ISDIR(entry[0]):
            return _Folder([])
        if entry[1] not in self._folders:
            data = self._read(entry[1], Tree)
            folder = self._folders[entry[1]] = _Folder(_TREE_LINE.findall(data))
            if sum(map(len, folder.lines)) != len(data):
                raise Unsupported
        return self._folders[entry[1]]

    def _read(self, id: ObjectID, kind: type[ShaFile]) -> bytes:
        try:
            number, data = self._store.get_raw(id)
        except Exception as error:  # Damage shows as any of a dozen kinds. Git will fetch the object or name the fault.
            raise Unsupported from error
        if number != kind.type_num:
            raise Unsupported
        return data

    def _add(self, made: ShaFile) -> ObjectID:
        self._new[made.id] = made
        return made.id


@contextmanager
def opened(git: Git) -> Iterator[Objects]:
    """Open the objects for a moment: an open pack could not be deleted on Windows. Raises `Unsupported`."""
    settings = git.settings()
    extensions = {name for name in settings if name.startswith("extensions.")}
    level = settings.get("core.loosecompression", settings.get("core.compression", "1"))
    if extensions - _KNOWN_EXTENSIONS or "core.sharedrepository" in settings or level not in map(str, range(-1, 10)):
        raise Unsupported
    with closing(DiskObjectStore(git.common / "objects")) as store:
        yield Objects(store, int(level))


def _sort_key(line: bytes) -> bytes:
    """Git sorts a folder as if its name ended with a slash."""
    mode, _, name = line[:-21].partition(b" ")
    return name + b"/" * stat.S_ISDIR(int(mode, 8))


def _freshen(file: Path) -> bool:
    """Tell whether the object is there, and renew its time so that `git gc` does not take it for old litter."""
    try:
        os.utime(file)
        return file.stat().st_size > 0  # A power cut can leave one of git's unsynced objects empty.
    except OSError:
        return False


def _read_only(path: str, flags: int) -> int:
    return os.open(path, flags, 0o444)
