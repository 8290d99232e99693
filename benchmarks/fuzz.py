"""Fuzz a reader, look for input on which its time grows faster than its size, or time the refusals at each limit."""

import argparse
import importlib
import random
import re
import resource
import signal
import sys
import tempfile
import time
import traceback
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

MEMORY_BYTES = 3 * 2**30
SECONDS_AN_INPUT = 5
# What mutation seldom arrives at by itself.
SIGNS = [
    *(sign.encode() for sign in ("\n", "\r", "\t", " ", "\xa0", "\u2028", "\x85", "\ufeff", "ſ", "İ", "²", "٣")),
    *(sign.encode() for sign in ("\u0301\u0316", "- ", "-  ", "? ", "> ", "# a\n", "[", "{", "(", "|", '"', "'", "#")),
    *(b"\\ud800", b"\\u0000", b"\\UFFFFFFFF", b"null", b"true", b"[]", b"{}"),
    *(b"NaN", b"1e999", b"-1", b"0", b"9" * 400),
    *(b"9999-12-31", b"0001-01-01", b"\xff\xfe", b"\xe9"),
]
PIECES = (re.compile(rb"\w+|\W"), re.compile(rb'"[^"\n]*"|\[+[^][\n]*\]+|<[^<>]*>|\w+|[\x80-\xff]+|\W'))
Read = Callable[[bytes], object]


def fault_of(read: Read, data: bytes) -> str | None:
    """The kind and place of whatever is raised, other than a `BrainError`."""
    from brain.errors import BrainError

    signal.setitimer(signal.ITIMER_PROF, SECONDS_AN_INPUT)
    try:
        with suppress(BrainError):
            read(data)
    except Exception as error:
        place = [frame for frame in traceback.extract_tb(error.__traceback__) if "site-packages" not in frame.filename]
        frame = next(frame for frame in reversed(place) if frame.name != "_time_is_up")
        return f"{type(error).__name__} at {Path(frame.filename).name}:{frame.lineno}"
    finally:
        signal.setitimer(signal.ITIMER_PROF, 0)
    return None


def _time_is_up(*_: object) -> None:
    raise TimeoutError


def shrunk(read: Read, data: bytes, fault: str) -> bytes:
    for size in () if fault.startswith(("Timeout", "Memory")) else (64, 16, 4, 2, 1, 1):
        for start in reversed(range(0, len(data), size)):
            if fault_of(read, shorter := data[:start] + data[start + size :]) == fault:
                data = shorter
    return data


def respliced(data: bytes, known: list[bytes], chance: random.Random) -> bytes:
    """Insert, replace, drop or repeat whole words, signs and quoted strings, so that most of the structure stays."""
    parts = chance.choice(PIECES).findall(data)
    for _ in range(chance.choice((1, 1, 2, 4))):
        at, other = chance.randint(0, len(parts)), chance.choice(chance.choice((known, known, SIGNS)))
        run = parts[at : at + chance.randint(1, 12)]
        parts[at : at + chance.choice((0, 1))] = chance.choice(([other], [other], [other, b" "], [], run * 3))
    return b"".join(parts)


def mutate(target: str, seconds: int) -> None:
    """Coverage-guided mutation. Each kind of fault is printed once, with a short input, and the run goes on."""
    atheris = importlib.import_module("atheris")
    with atheris.instrument_imports(include=["brain"]):
        from fuzz_targets import SCRATCH, TARGETS, WORDS
    read, seeds = TARGETS[target][0], [seed.encode() for seed in TARGETS[target][1]]
    corpus, seen = Path(tempfile.mkdtemp(dir=SCRATCH.name)), set()
    for number, seed in enumerate(seeds):
        (corpus / str(number)).write_bytes(seed)
    known = sorted({piece for seed in seeds for pattern in PIECES for piece in pattern.findall(seed)})
    known += [word.encode() for word in WORDS.get(target, ())]

    def mutant(data: bytes, size: int, seed: int) -> bytes:
        return respliced(data, known, random.Random(seed))[:size] if seed % 4 else bytes(atheris.Mutate(data, size))

    def attempt(data: bytes) -> None:
        if (fault := fault_of(read, data)) and fault not in seen:
            seen.add(fault)
            print(f"FAULT {target}: {fault}: {shrunk(read, data, fault)!r}", flush=True)

    options = [f"-max_total_time={seconds}", "-max_len=2000", "-len_control=0", "-timeout=0", "-print_final_stats=1"]
    arguments = [sys.argv[0], str(corpus), "-verbosity=0", f"-artifact_prefix={corpus}/", *options]
    atheris.Setup(arguments, attempt, custom_mutator=mutant)
    atheris.Fuzz()


def grow(target: str, seconds: int) -> None:
    """Repeat one piece of a seed to 3, 12 and 48 kB. Four times as much may take at most eight times as long."""
    from fuzz_targets import TARGETS

    read, seeds = TARGETS[target][0], [seed.encode() for seed in TARGETS[target][1]]
    chance, end, tried, seen = random.Random(), time.monotonic() + seconds, 0, set[str | bytes]()

    def cost(data: bytes) -> float:
        started = time.process_time()
        if (fault := fault_of(read, data)) and fault not in seen:
            seen.add(fault)
            print(f"FAULT {target}: {fault}: {label}", flush=True)
        return time.process_time() - started

    while time.monotonic() < end:
        seed, tried = chance.choice(seeds), tried + 1
        at = chance.choice([found.start() for found in re.finditer(rb"\w+|\W", seed)])
        piece = chance.choice([seed[at : at + chance.choice((1, 2, 3, 5, 8, 13, 21, 34))], chance.choice(SIGNS)])
        rest = chance.choice([seed[at:], b"x"])
        label = f"{seed[:at][-40:]!r} + {piece[:40]!r} * n + {rest[:20]!r}"
        tiny, small, large = (seed[:at] + piece * (size // len(piece)) + rest for size in (3000, 12_000, 48_000))
        if piece in seen or (first := cost(small)) < 0.005 or first < 6 * cost(tiny):
            continue
        if (second := cost(large)) > 8 * first:
            seen.add(piece)
            print(f"SLOW {target}: {first:.2f} s, then {second:.2f} s: {label}", flush=True)
    print(f"{target}: {tried:,} inputs")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("mode", choices=("mutate", "grow", "limits"))
    parser.add_argument("target", nargs="?", default="document", help="a name in fuzz_targets.TARGETS")
    parser.add_argument("--seconds", type=int, default=120)
    options = parser.parse_args()
    resource.setrlimit(resource.RLIMIT_AS, (MEMORY_BYTES, MEMORY_BYTES))
    signal.signal(signal.SIGPROF, _time_is_up)
    if options.mode == "limits":
        importlib.import_module("fuzz_limits").main()
    else:
        (mutate if options.mode == "mutate" else grow)(options.target, options.seconds)


if __name__ == "__main__":
    main()
