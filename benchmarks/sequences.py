"""Seeded random sequences of edits, lessons and commands. Each has to end equal to a clean build, with nothing lost.

python -m benchmarks.sequences [COUNT [FIRST [AT_ONCE]]]: by default 100, from seed 0, two at once.
"""

import shutil
import sys
import time
import traceback
from concurrent.futures import ProcessPoolExecutor
from itertools import repeat

from benchmarks.common import WORK, fresh, show
from benchmarks.handling import Handling
from tests.support.project import TINY

_ROUNDS = 2
_SMALL_THEORY = TINY["theory"] | {"rules": ["lvq21"], "runs": 2}


def built_projects(first):
    """One for each remainder of a seed by 5."""
    faces, objects = fresh(f"sequences/faces-{first}").with_faces(), fresh(f"sequences/objects-{first}").with_objects()
    everything = fresh(f"sequences/all-{first}", {"theory": _SMALL_THEORY}).with_faces().with_objects()
    return [objects, faces, everything, objects, objects]


def ends_clean(seed, built):
    folder, started = WORK / f"sequences/{seed}", time.perf_counter()
    shutil.rmtree(folder, ignore_errors=True)
    handling = Handling(built[seed % len(built)].copy(folder / "first"), seed)
    try:
        for _ in range(_ROUNDS):
            handling.keep_something()
            handling.edit_something()
            handling.teach_something()
            handling.run_somehow()
            handling.disturb_something()
            handling.disturb_something()
        handling.project.run(*handling.some_options())
        faults = [f"differs in {name}" for name in handling.project.differences_from_clean_build()]
        faults += [f"lost {name}" for name in handling.losses()] + handling.faults
    except Exception:  # the other sequences go on
        faults = [traceback.format_exc()]
    verdict = "; ".join(faults) or f"equal, with {len(handling.lessons)} lesson(s)"
    show(seed, "; ".join(handling.story), verdict, f"{time.perf_counter() - started:.0f} s")
    if not faults:
        shutil.rmtree(folder)
    return not faults, len(handling.lessons)


def main(count=100, first=0, at_once=2):
    built, seeds = built_projects(first), range(first, first + count)
    for project in {built[seed % len(built)] for seed in seeds}:
        project.run()
    with ProcessPoolExecutor(at_once) as pool:
        verdicts, lessons = zip(*pool.map(ends_clean, seeds, repeat(built)), strict=True)
    print(f"{sum(verdicts)} of {count} sequences end equal to a clean build, with nothing lost.")
    print(f"They gave {sum(lessons)} lessons.")
    if not all(verdicts):
        sys.exit(1)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
