"""Time every public call at a usual size and at ten times that, and flag what grows faster than its job.

A time is CPU time, git's included. It exits 1 if a call is flagged. A call that fails is an error.
"""

import argparse
import cProfile
import gc
import logging
import os
import pstats
import resource
import sys
import tempfile
import time
from collections.abc import Sequence
from pathlib import Path

from growth_calls import CASES, Case, methods_without_a_case
from growth_data import AXES, Site, open_site

FACTOR, USUAL_BATCH = 10, 20
# How much slower the large call may be, for a job that stays the same and for one that grows tenfold.
SAME_JOB, TENFOLD_JOB = 3, 20
# In seconds: a smaller difference is noise, and a longer call is not repeated.
NOISE, LONG = 0.03, 0.3


def cpu_seconds() -> float:
    children = resource.getrusage(resource.RUSAGE_CHILDREN)
    return time.process_time() + children.ru_utime + children.ru_stime


def cost(case: Case, site: Site, runs: int) -> float:
    """Return the least time of some runs."""
    times: list[float] = []
    while len(times) < runs and sum(times) < LONG:
        call = case.prepare(site)
        start = cpu_seconds()
        call()
        times.append(cpu_seconds() - start)
    return min(times)


def is_flagged(usual: float, large: float, job_grows: bool) -> bool:
    return large - usual > NOISE and large > usual * (TENFOLD_JOB if job_grows else SAME_JOB)


def measure(axis: str, size: int, cases: Sequence[Case], runs: int, profile: bool = False) -> int:
    """Print a row for each case, and return how many are flagged."""
    flagged = 0
    with tempfile.TemporaryDirectory() as folder:
        sites = [open_site(Path(folder, str(n)), axis, size * n, USUAL_BATCH * n) for n in (1, FACTOR)]
        print(f"{axis}: {size:,} and {size * FACTOR:,}", flush=True)
        for case in cases:
            # A full collection costs what the whole process holds, whichever call it falls in.
            gc.freeze()
            usual, large = (cost(case, site, runs) for site in sites)
            job_grows = axis in case.grows_with
            flagged += (flag := is_flagged(usual, large, job_grows))
            times = f"{usual * 1000:8.1f} ms {large * 1000:8.1f} ms {large / max(usual, 1e-6):6.1f}x"
            print(f"  {case.name:36}{times}  job {FACTOR if job_grows else 1:2}x{'  FLAGGED' * flag}", flush=True)
            if profile:
                (profiler := cProfile.Profile()).runcall(case.prepare(sites[-1]))
                pstats.Stats(profiler).strip_dirs().sort_stats("cumulative").print_stats(35)
        for site in sites:
            site.workspace.close()
    return flagged


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--axis", action="append", choices=AXES, help="only this axis; may be repeated")
    names = sorted({name for case in CASES for name in (case.name, case.method)})
    parser.add_argument("--call", action="append", choices=names, metavar="NAME", help="only this method or case")
    parser.add_argument("--size", type=int, help="the usual size, instead of each axis's own")
    parser.add_argument("--runs", type=int, default=2, help="how often a short call is timed")
    parser.add_argument("--profile", action="store_true", help="also show where each large call spends its time")
    options = parser.parse_args()
    if missing := methods_without_a_case():
        parser.error(f"growth_calls.py has no case for {', '.join(sorted(missing))}")
    os.environ.pop("BRAIN_REDIS_URL", None)
    logging.getLogger("brain").setLevel(logging.CRITICAL)
    cases = [case for case in CASES if not options.call or {case.name, case.method} & set(options.call)]
    flagged = sum(
        measure(axis, options.size or AXES[axis][0], cases, max(options.runs, 1), options.profile)
        for axis in options.axis or AXES
    )
    print(f"{flagged} flagged")
    return int(flagged > 0)


if __name__ == "__main__":
    sys.exit(main())
