import pytest

from tests.support.data import REAL_DATA
from tests.support.project import Project, read_tsv

pytestmark = [pytest.mark.realdata, pytest.mark.slow]


@pytest.mark.parametrize(("name", "least"), [("london", 0.85), ("yale", 0.68)])
def test_faces(name, least):
    datasets = {name: {"path": str(REAL_DATA / name / "manifest.csv")}}
    project = Project(
        "project",
        {"expression": {"datasets": datasets, "features": ["lbp_overlap"], "classifiers": ["rslvq"], "sweeps": False}},
    )
    results = project.folder / "results/expression" / name
    project.run(f"results/expression/{name}/summary.tsv")
    assert read_tsv(results / "rejected.tsv") == []
    assert float(read_tsv(results / "summary.tsv")[0]["accuracy_mean"]) >= least


def test_objects():
    datasets = {"coil": {name: str(REAL_DATA / f"coil100/{name}.csv") for name in ("views", "labels")}}
    project = Project("project", {"lifelong": {"datasets": datasets, "learners": ["clvq", "clvq_plus"]}})
    project.run("lifelong")
    rows = read_tsv(project.folder / "results/lifelong/coil/summary.tsv")
    # cLVQ's scores of 0.93 and 0.56 move by 0.05 and 0.02 with the order of objects, and so with a CPU's rounding.
    for row, least in zip(rows, (0.87, 0.52, 0.95, 0.75), strict=True):
        assert float(row["balanced_accuracy_mean"]) >= least
        assert float(row["features_per_category"]) < 0.05 * 716


def test_london_to_yale_and_back():
    datasets = {
        "london": {"path": str(REAL_DATA / "london/manifest.csv"), "rename": {"smiling": "happy"}, "test_on": ["yale"]},
        "yale": {"path": str(REAL_DATA / "yale/manifest.csv"), "rename": {"normal": "neutral"}, "test_on": ["london"]},
    }
    project = Project("project", {"expression": {"datasets": datasets, "features": ["best"], "classifiers": ["rslvq"]}})
    tables = [f"results/expression/{name}/transfer.tsv" for name in datasets]
    project.run(*tables)
    centred = [row for table in tables for row in read_tsv(project.folder / table) if row["adaptation"] == "centre"]
    assert sum(float(row["balanced_accuracy"]) for row in centred) / 2 >= 0.85
