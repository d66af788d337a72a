"""Kill runs at seeded random moments, resume them as the manual says, and compare each with a clean run.

python -m benchmarks.kills COUNT makes fewer than the twenty.
"""

import os
import random
import signal
import subprocess
import sys
import time
from contextlib import suppress

import psutil

from benchmarks.common import fresh, seconds, show
from tests.support.project import TINY

CONFIG = TINY | {
    "expression": TINY["expression"] | {"classifiers": ["rslvq"]},
    "lifelong": TINY["lifelong"] | {"runs": 1},
}


def kill_jobs(process):
    """Snakemake's children alone, as the kernel does when memory runs out."""
    while process.poll() is None and not (jobs := psutil.Process(process.pid).children(recursive=True)):
        time.sleep(0.02)
    for job in jobs if process.poll() is None else ():
        with suppress(psutil.NoSuchProcess):
            job.kill()


def kill_all(process):
    with suppress(ProcessLookupError):
        os.killpg(process.pid, signal.SIGKILL)


def main(count=20):
    fresh("kills", CONFIG).run()  # compiles the kernels, which would make the timed run too long
    clean, rng, verdicts = fresh("kills-clean", CONFIG), random.Random(0), []
    duration, expected = seconds(clean.run), clean.results()
    while len(verdicts) < count:
        project, kill = fresh("kills", CONFIG), (kill_all, kill_all, kill_jobs)[len(verdicts) % 3]
        process = project.start(start_new_session=True, stdout=subprocess.DEVNULL)
        time.sleep(moment := rng.uniform(0.1, 0.85) * duration)
        kill(process)
        code = process.wait()
        project.run("--unlock")
        redone = project.run()
        same = project.results() == expected and "Learning dynamics" in project.text("results/report.html")
        if same and not redone:
            duration = moment  # the run had ended: this kill does not count, and the next comes sooner
            continue
        verdicts.append(same)
        show(kill.__name__, f"at {moment:.1f} s", f"exit code {code}", f"{len(redone)} jobs resumed", f"equal: {same}")
    print(f"{sum(verdicts)} of {count} resumed runs equal the clean one.")
    if not all(verdicts):
        sys.exit(1)


if __name__ == "__main__":
    main(int(sys.argv[1]))
