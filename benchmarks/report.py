"""The report's size and its share of a run, with 100 classes, and with five data sets."""

import pandas as pd

from benchmarks.common import fresh, has_real_data, job_usage, seconds, show
from tests.support.data import REAL_DATA


def main():
    datasets = {name: {"layout": "demo"} for name in "abcde"}
    measure("five synthetic face sets", fresh("report-five", {"expression": {"datasets": datasets}}))
    if has_real_data():
        dataset = {"path": "manifest.csv", "no_subjects": True}
        project = fresh("report-classes", {"classification": {"datasets": {"coil": dataset}, "folds": 3}})
        views = pd.read_csv(REAL_DATA / "coil100/views.csv")
        paths = [REAL_DATA / "coil100" / path for path in views["path"]]
        pd.DataFrame({"path": paths, "label": views["object"]}).to_csv(project.folder / "manifest.csv", index=False)
        measure("COIL-100's objects as 100 classes", project)


def measure(work, project):
    whole, logs = seconds(project.run), project.folder / "logs"
    jobs = [log.relative_to(logs).with_suffix("") for log in logs.rglob("report.log")]
    drawing = sum(job_usage(project, job)[0] for job in jobs)
    megabytes = (project.folder / "results/report.html").stat().st_size / 1e6
    lines = len(project.output.splitlines())
    show(work, f"{megabytes:.1f} MB", f"its jobs {drawing:.0f} s, in a run of {whole:.0f} s", f"{lines} lines printed")
