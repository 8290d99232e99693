"""Put committed bytes into a working file that a person may be saving at the same moment.

A staged file is swapped with the real one, so whatever was saved up to the last instant is still in hand. Each save
that turns up is merged in by one more swap. Those further swaps are recorded first, so that after a kill at any
point no change is lost and none is applied twice.
"""

import json
import os
from dataclasses import dataclass
from pathlib import Path

from brain.errors import Busy
from brain.markdown.merge import merge
from brain.store import files

_MAX_RACES = 50


@dataclass(frozen=True)
class _Swap:
    """The staged file `name` holds `wanted`, and is to take the place of `base`; `None` for no file."""

    name: str
    base: bytes | None
    wanted: bytes | None


def place(file: Path, staged: Path, base: bytes | None, wanted: bytes | None) -> bool:
    """Turn `base` into `wanted`, which `staged` holds. False if a save meanwhile overrides some of that.

    Called again, it goes on from wherever it was cut short.
    """
    placing = _FileSwap(file, staged, _Swap(staged.name, base, wanted), {})
    placing.run()
    return placing.clean


def restore_save(file: Path, staged: Path, base: bytes) -> bool:
    """Bring a save that landed in a displaced file into the real one, and say whether there was any."""
    placing = _FileSwap(file, staged, None, {staged.name: base})
    placing.run()
    return placing.changed


def was_raced(staged: Path) -> bool:
    return _record_of(staged).exists()


def _record_of(staged: Path) -> Path:
    return staged.with_name(staged.name + ".swaps")


class _FileSwap:
    def __init__(self, file: Path, staged: Path, swap: _Swap | None, displaced: dict[str, bytes]) -> None:
        self.clean = True
        self.changed = False
        self._file, self._staged, self._folder = file, staged, staged.parent
        self._swap = swap
        # For each displaced file, the content of it that the real file has taken in.
        self._displaced = displaced
        if record := files.read(_record_of(staged)):
            swapping, seen = json.loads(record)
            self._swap = swapping and _Swap(swapping[0], *map(_from_text, swapping[1:]))
            self._displaced = {name: text.encode("latin-1") for name, text in seen.items()}

    def run(self) -> None:
        for _ in range(_MAX_RACES):
            if self._swap:
                self._advance(self._swap)
            elif not self._take_in_a_save():
                return
        raise Busy(f"{self._file.name} keeps changing", "stop the program that writes it, then try again")

    def _advance(self, swap: _Swap) -> None:
        staged = self._folder / swap.name
        files.finish_exchange(staged)
        # A staged file that no longer holds the new bytes has been swapped in.
        if files.read(staged) != swap.wanted:
            self._swap = None
            if swap.base is not None:
                self._displaced[swap.name] = swap.base
            return
        current = files.read(self._file)
        if current != swap.base:
            current = files.read_settled(self._file)
        if current == swap.wanted:
            self._record(None)
        # An empty file is one that an editor has opened for writing. Its text will arrive in the displaced file.
        elif current == swap.base or (current == b"" and swap.base and swap.wanted is not None):
            self._carry_out(swap, staged)
        elif current is None or swap.base is None or swap.wanted is None:
            self._give_way()
        else:
            wanted, fits = merge(swap.base, swap.wanted, current)
            self.clean &= fits
            self._stage(current, wanted, like=self._file)

    def _carry_out(self, swap: _Swap, staged: Path) -> None:
        try:
            if swap.wanted is None:
                os.replace(self._file, staged)
            elif swap.base is None:
                files.make_folders(self._file.parent)
                if not files.move_if_absent(staged, self._file):
                    return self._give_way()
            else:
                files.exchange(staged, self._file)
        except FileNotFoundError:
            return None
        except (FileExistsError, NotADirectoryError):  # A person's file stands where the folder would be.
            return self._give_way()
        self.changed = True
        return None

    def _give_way(self) -> None:
        self.clean = False
        self._record(None)

    def _take_in_a_save(self) -> bool:
        for name, seen in self._displaced.items():
            displaced = self._folder / name
            if files.read(displaced) != seen and (saved := files.read_settled(displaced)) and saved != seen:
                current = files.read(self._file) or files.read_settled(self._file)
                wanted, fits = merge(seen, current, saved) if current else (saved, False)
                self.clean &= fits
                self._displaced[name] = saved
                self._stage(current, wanted, like=displaced)
                return True
        return False

    def _stage(self, base: bytes | None, wanted: bytes, like: Path) -> None:
        if wanted == base:
            self._record(None)
            return
        name = f"{self._staged.name}-{os.urandom(4).hex()}"
        files.write_synced(self._folder / name, wanted, like)
        self._record(_Swap(name, base, wanted))

    def _record(self, swap: _Swap | None) -> None:
        swapping = swap and [swap.name, _to_text(swap.base), _to_text(swap.wanted)]
        seen = {name: _to_text(data) for name, data in self._displaced.items()}
        files.write_synced(_record_of(self._staged), json.dumps([swapping, seen]).encode())
        files.sync_folder(self._folder)
        self._swap = swap


def _to_text(data: bytes | None) -> str | None:
    return None if data is None else data.decode("latin-1")


def _from_text(text: str | None) -> bytes | None:
    return None if text is None else text.encode("latin-1")
