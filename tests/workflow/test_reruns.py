import os
import shutil

import pytest

from lvqflow.data.layouts.demo import DemoFaces
from tests.support.project import Project

pytestmark = pytest.mark.slow

REPORTS = {"expression/own/report", "report"}


def jobs(*names):
    return {f"expression/own/{name}" for name in (*names, "aggregate", "diagnose")} | REPORTS


def training(classifier="rslvq"):
    return f"folds/lbp/{classifier}/0", f"folds/lbp/{classifier}/1", f"models/lbp/{classifier}"


def images_computed(project):
    return [
        int(project.text(f"logs/expression/own/{log}.log").split("computed ")[1].split()[0])
        for log in ("register", "features/lbp")
    ]


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("built")).with_faces()
    project.run()
    return project


@pytest.fixture
def project(built):
    return built.copy("project")


def test_classifier_changed_and_added(project):
    project.config["expression"]["classifiers"] = [{"preset": "rslvq", "softness": 0.5}]
    assert project.run() == jobs(*training())
    project.config["expression"]["classifiers"].append({"preset": "lvq1", "tune": True})
    project.config["dask"] = {"timeout": 5}
    assert project.run() == jobs(*training("lvq1"))
    project.assert_equals_clean_build()


def test_feature_setting_changed(project):
    project.config["expression"]["features"] = [{"preset": "lbp", "radius": 2}]
    assert project.run() == jobs("features/lbp", "splits/lbp", "gram/lbp", *training())
    project.assert_equals_clean_build()


def test_label_corrected(project):
    project.edit("data/manifest.tsv", "\tanger\t", "\tfear\t")
    assert project.run() == jobs("index", "register", "features/lbp", "splits/lbp", "gram/lbp", *training())
    assert images_computed(project) == [0, 0]
    project.assert_equals_clean_build()


def test_images_added_removed_and_replaced_by_an_older_file(project):
    DemoFaces(subjects=5, images=35, size=[160, 120]).render("more", 0, 1)
    shutil.copytree("more", project.folder / "data", dirs_exist_ok=True)
    project.edit("data/manifest.tsv", project.text("data/manifest.tsv").splitlines(keepends=True)[3], "")
    project.run("expression_features")
    assert images_computed(project) == [7, 7]
    assert not (project.folder / "results/report.html").exists()

    DemoFaces(subjects=1, images=2, size=[160, 120]).render("other", 9, 1)
    os.utime("other/s001_01_anger.jpg", (0, 0))
    shutil.copy2("other/s001_01_anger.jpg", project.folder / "data")
    project.run()
    assert images_computed(project) == [1, 1]
    project.assert_equals_clean_build()


def test_source_changed(project, tmp_path):
    source = project.with_own_source(tmp_path / "checkout")
    source.edit("core/errors.py", "MOST_PROBLEMS_SHOWN = 20", "# A remark.\nMOST_PROBLEMS_SHOWN = (20)")
    source.edit("core/errors.py", "Mistakes that users", "What users")
    assert project.run() == set()
    source.edit("report/templates/classification.html", "Confusion matrices", "Confusions")
    assert project.run() == REPORTS
    source.edit("evaluation/comparison.py", '"; ".join', '", ".join')
    assert project.run("expression") == jobs("models/lbp/rslvq") - REPORTS  # a model's card has its scores
    project.run()
    source.edit("classifiers/svm.py", "self.C)", "2 * self.C)")
    assert project.run() == set()
    source.edit("vision/features/lbp.py", "crop[None]", "crop[None, ::-1]")
    assert project.run() == jobs("features/lbp", "splits/lbp", "gram/lbp", *training())
    assert images_computed(project)[1] == 28
    project.assert_equals_clean_build()


def test_data_set_and_classifier_removed(project):
    study = project.config["expression"]
    study["datasets"]["second"], study["classifiers"] = study["datasets"]["own"], ["rslvq", "grlvq"]
    project.run()
    assert "second" in project.text("results/report.html")
    del study["datasets"]["second"], study["classifiers"][1]
    own_figure = project.folder / "results/figures/mine.txt"
    own_figure.touch()
    assert project.run() == jobs()
    assert own_figure.exists()
    assert "grlvq" not in project.text("results/report.html")
    project.assert_equals_clean_build()
