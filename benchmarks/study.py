"""Whole runs through Snakemake on two cores."""

from functools import partial

import numpy as np

from benchmarks import plain_study
from benchmarks.common import compare, fresh, rendered_faces, seconds, show
from tests.support.project import read_tsv


def main():
    manifest = rendered_faces()
    config = {"expression": {"datasets": {"set": {"path": str(manifest)}}, "sweeps": False}}
    fresh("warm-up").with_faces(classifiers=["rslvq", "lvq21"]).run("expression")

    def from_scratch():
        return seconds(partial(fresh("study", config).run, "--cores", "2"))

    # The baseline lasts through the machine's quick and slow spells, so ours is timed on both sides of it.
    project, accuracies, times = fresh("study", config), [], [from_scratch(), from_scratch()]
    baseline = seconds(lambda: accuracies.extend(plain_study.study(manifest)))
    ours = float(np.median([*times, from_scratch(), from_scratch()]))
    accuracy = np.mean(
        [float(row["accuracy_mean"]) for row in read_tsv(project.folder / "results/expression/set/summary.tsv")]
    )
    compare("whole study", baseline, ours, f"accuracy {np.mean(accuracies):.3f} and ours {accuracy:.3f}")

    # With next to no data, the same jobs are all start-up and scheduling.
    config["expression"]["datasets"]["set"]["path"] = str(rendered_faces("few", subjects=10, images=30))
    idle = seconds(lambda: fresh("idle", config).run("--cores", "2"))
    show("start-up and scheduling", f"{idle:.0f} s", f"{idle / ours:.0%} of the whole")
