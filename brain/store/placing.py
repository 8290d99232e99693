"""Putting committed bytes into a working file that a person may be saving at the same moment."""

import os
from contextlib import suppress
from pathlib import Path

from brain.documents.merge import merge
from brain.errors import Busy
from brain.store import files

_MAX_RACES = 50


def place(file: Path, staged: Path, base: bytes | None, wanted: bytes | None) -> bool:
    """Turn `base` into `wanted`, which `staged` holds. False if a save meanwhile overrides some of that.

    Afterwards `staged` holds the displaced file, which an editor may still have open, or is gone.
    """
    if wanted is None:
        return _delete(file, staged, base)
    if base is None:
        files.make_folders(file.parent)
        created = files.move_if_absent(staged, file)
        staged.unlink(missing_ok=True)
        return created or files.read(file) == wanted
    clean, raced = True, False
    for _ in range(_MAX_RACES):
        if files.read(file) != base:
            saved = files.read_settled(file)
            if saved is None:
                staged.unlink(missing_ok=True)
                return False
            wanted, fits = merge(base, wanted, saved)
            base, clean, raced = saved, clean and fits, True
        if raced:
            files.write_synced(staged, wanted, like=file)
        try:
            files.exchange(staged, file)
        except FileNotFoundError:
            raced = True
            continue
        if files.read(staged) == base:
            if raced:
                staged.unlink()
            return clean
        merged, fits = merge(base, wanted, files.read_settled(staged) or b"")
        base, wanted, clean, raced = wanted, merged, clean and fits, True
    raise Busy(f"{file.name} keeps changing", "stop the program that writes it, then run `brain doctor`")


def _delete(file: Path, staged: Path, base: bytes | None) -> bool:
    with suppress(FileNotFoundError):
        os.replace(file, staged)
    saved = files.read(staged)
    return saved in (base, None) or not files.move_if_absent(staged, file)


def restore_save(file: Path, staged: Path, base: bytes) -> None:
    """Bring a person's save, which landed in the displaced file `staged`, into the real one."""
    saved, current = files.read_settled(staged) or b"", files.read(file)
    wanted = saved if current is None else merge(base, current, saved)[0]
    if wanted != current:
        again = staged.with_name(staged.name + ".again")
        files.write_synced(again, wanted, like=staged)
        place(file, again, current, wanted)
        files.sync_folder(file.parent)
    staged.unlink()
