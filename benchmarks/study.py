"""Whole runs through Snakemake on two cores."""

import re

import numpy as np

from benchmarks import plain_study
from benchmarks.common import compare, fresh, rendered_faces, seconds, show
from tests.support.project import read_tsv


def main():
    manifest = rendered_faces()
    config = {"expression": {"datasets": {"set": {"path": str(manifest)}}, "sweeps": False}}
    fresh("warm-up").with_faces().run("expression")

    project, accuracies = fresh("study", config), []
    ours = seconds(lambda: project.run("--cores", "2"))
    baseline = seconds(lambda: accuracies.extend(plain_study.study(manifest)))
    accuracy = np.mean(
        [float(row["accuracy_mean"]) for row in read_tsv(project.folder / "results/expression/set/summary.tsv")]
    )
    compare("whole study", baseline, ours, f"accuracy {np.mean(accuracies):.3f} and ours {accuracy:.3f}")
    show("share of start-up and scheduling", 1 - sum(work_seconds(project)) / (2 * ours))


def work_seconds(project):
    """The core-seconds that each job logged for its own function. All else is start-up, scheduling, or an idle core."""
    for log in (project.folder / "logs").rglob("*.log"):
        time, threads = re.search(r"done in (\S+) s on (\d+)", log.read_text()).groups()
        yield float(time) * int(threads)


def demo():
    project, theory, faces = (
        fresh("demo"),
        fresh("demo-theory", {"theory": {}}),
        fresh("demo-faces", {"expression": {}}),
    )
    for name, each in (("all three studies", project), ("expression alone", faces), ("theory alone", theory)):
        show(f"demo, {name}: seconds", seconds(lambda each=each: each.run("--cores", "2")))
