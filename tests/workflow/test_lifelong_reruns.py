import pytest
from PIL import Image

from tests.support.project import Project, read_tsv

pytestmark = pytest.mark.slow

RESULTS = "results/lifelong/own"


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("built")).with_objects()
    project.run()
    return project


def learned(project):
    return {
        path.name: content for path, content in project.results().items() if path.name in ("detectors.h5", "clvq.h5")
    }


def test_test_objects_change_no_detector_and_no_model(built):
    project = built.copy("project")
    project.edit("data/labels.tsv", "test001\ttest\t-1\t-1\t-1\t1\t-1\t1\t-1", "test001\ttest\t1\t1\t0\t-1\t-1\t-1\t1")
    for view in (project.folder / "data").glob("test002__*"):
        Image.open(view).rotate(90).save(view)
    project.run("lifelong")
    assert "computed 3 of 45" in project.text("logs/lifelong/own/features.log")
    clean = project.copy("clean", only_data=True)
    clean.run("lifelong")
    unchanged = learned(clean) == learned(project) == learned(built)
    assert unchanged
    assert len(learned(clean)) == 2
    assert (
        project.text(f"{RESULTS}/curves.tsv")
        == clean.text(f"{RESULTS}/curves.tsv")
        != built.text(f"{RESULTS}/curves.tsv")
    )


def test_learners_added(built):
    project, added = built.copy("project"), ["clvq_star", "clvq_plus", "slp", "streaming_lda", "offline"]
    project.config["lifelong"]["learners"] += added
    expected = {f"lifelong/own/{job}" for job in ("aggregate", "report", *(f"streams/{name}/0" for name in added))}
    assert project.run() == expected | {"report"}
    project.assert_equals_clean_build()


def test_shape_label_of_a_training_object_reselects_the_detectors(built):
    project = built.copy("project")
    row = project.text("data/labels.tsv").splitlines()[1]
    project.edit("data/labels.tsv", row, row.removesuffix("-1") + "1")
    project.run("lifelong_features")
    assert "computed 45 of 45" in project.text("logs/lifelong/own/features.log")


def test_category_without_a_positive_test_view_is_unscored(built):
    rows = {row["category"]: row for row in read_tsv(built.folder / RESULTS / "categories.tsv")}
    assert (rows["tool"]["positive_test_objects"], rows["tool"]["balanced_accuracy"]) == ("0", "")
    assert "unscored" in built.text("results/report.html")


def test_colours_alone_need_no_detectors():
    project = Project("project").with_objects()
    table = project.folder / "data/labels.tsv"
    table.write_text("".join("\t".join(line.split("\t")[:7]) + "\n" for line in table.read_text().splitlines()))
    project.run()
    assert [row["group"] for row in read_tsv(project.folder / RESULTS / "summary.tsv")] == ["colour"]
    assert "0 parts detectors" in project.text("results/report.html")
