"""Seeded random sequences of edits, copies, restores, deletions and kills. Each has to end equal to a clean build.

python -m benchmarks.sequences COUNT makes fewer than the hundred, and COUNT FIRST starts at another seed.
"""

import shutil
import sys
from concurrent.futures import ThreadPoolExecutor

from benchmarks.common import WORK, fresh, show
from benchmarks.handling import Handling
from tests.support.project import TINY

_ROUNDS = 2
_SMALL_THEORY = TINY["theory"] | {"rules": ["lvq21"], "runs": 2}


def built_projects():
    faces, both = fresh("sequences/faces").with_faces(), fresh("sequences/all", {"theory": _SMALL_THEORY})
    for project in (faces, both.with_faces().with_objects()):
        project.run()
    return [faces, faces, both]


def ends_clean(seed, built):
    folder = WORK / f"sequences/{seed}"
    shutil.rmtree(folder, ignore_errors=True)
    handling = Handling(built[seed % len(built)].copy(folder / "first"), seed)
    for _ in range(_ROUNDS):
        handling.keep_something()
        handling.edit_something()
        handling.run_somehow()
        handling.disturb_something()
        handling.disturb_something()
    handling.project.run(*handling.some_options())
    differing = handling.project.differences_from_clean_build()
    show(seed, "; ".join(handling.story), f"differs in {differing}" if differing else "equal")
    if not differing:
        shutil.rmtree(folder)
    return not differing


def main(count=100, first=0):
    built = built_projects()
    with ThreadPoolExecutor(2) as pool:
        verdicts = list(pool.map(lambda seed: ends_clean(seed, built), range(first, first + count)))
    print(f"{sum(verdicts)} of {count} sequences end equal to a clean build.")
    if not all(verdicts):
        sys.exit(1)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
