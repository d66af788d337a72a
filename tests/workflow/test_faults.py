import base64
import io
import re
import resource
import shutil

import pytest
from PIL import Image

from tests.support.project import Project, read_tsv


@pytest.fixture
def project():
    return Project("project").with_faces()


@pytest.mark.slow
def test_bad_config_and_too_few_subjects_stop_before_any_job(project):
    project.config["expression"]["fodls"] = 10
    assert "Did you mean 'folds'" in project.fail()
    project.config["expression"]["folds"] = project.config["expression"].pop("fodls")
    assert "4 subjects, too few for 10 folds" in project.fail()
    assert not (project.folder / "logs").exists()


@pytest.mark.slow
def test_rejected_images_are_listed_and_too_many_stop_the_run(project):
    files = sorted((project.folder / "data").glob("*_fear.jpg"))
    for file in files[:2]:
        file.write_bytes(b"")
    project.run("expression_crops")
    rejected = read_tsv(project.folder / "results/expression/own/rejected.tsv")
    assert [(row["path"], row["reason"][:10]) for row in rejected] == [(file.name, "unreadable") for file in files[:2]]
    Image.new("L", (2, 2)).save(files[2])
    output = project.fail()
    assert "3 of 28 images are rejected" in output.splitlines()[-4]
    assert f"{files[2].name}: its size of 2x2 is too small" in output


def test_one_picture_in_two_formats_under_two_subjects_is_refused(project):
    project.config["expression"]["registration"] = {"cropped": True}
    Image.open(project.folder / "data/s001_01_anger.jpg").save(project.folder / "data/s002_01_disgust.jpg", "PNG")
    assert "same image stands under two subjects" in project.fail()


@pytest.mark.slow
def test_writes_that_fail_leave_no_result_and_inputs_untouched(project):
    inputs = {file: file.stat().st_ctime_ns for file in (project.folder / "data").iterdir()}
    project.run("results/expression/own/work/samples.h5")
    output = project.fail(preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (300_000, 300_000)))
    assert "Cannot write" in output
    assert not [*project.folder.rglob("crops.h5"), *project.folder.rglob("*.partial")]
    project.run()
    project.assert_equals_clean_build()
    assert inputs == {file: file.stat().st_ctime_ns for file in (project.folder / "data").iterdir()}


@pytest.mark.slow
def test_users_text_stays_text_and_photographs_can_be_left_out():
    project = Project("a folder's name").with_faces(sweeps={"softness": [0.1, 1]})
    study, manifest = project.config["expression"], project.folder / "data/manifest.tsv"
    study["datasets"] = {"../x": study["datasets"]["own"] | {"note": "<script>{x}", "cropped": True}}
    study["features"] = [{"name": "a b;c $(touch made) {x}", "preset": "hog"}]
    study["classifiers"] = [{"name": "<script> $\\frac$", "preset": "rslvq"}, {"name": "=1+1", "preset": "lfm"}]
    project.config["photographs"] = False
    shutil.move(project.folder / "data/s001_01_anger.jpg", project.folder / "data/=a b;c é.jpg")
    project.edit(manifest, "s001_01_anger.jpg\ts001\tanger", "=a b;c é.jpg\ts001\t=1+1")
    manifest.write_text(manifest.read_text().replace("\tjoy\t", "\t<script>\t"))
    project.run()

    page = project.text("results/report.html")
    assert "<script" not in page
    assert "&lt;script&gt;" in page
    assert "has only one subject" in page
    assert set(re.findall(r"data:image/(\w+)", page)) == {"svg"}
    [prototypes] = (project.folder / "results/figures").glob("*-prototypes-*.svg")
    pictures = re.findall(r"data:image/png;base64,([^\"]+)", prototypes.read_text())
    ranges = [Image.open(io.BytesIO(base64.b64decode(picture))).convert("RGB").getextrema() for picture in pictures]
    assert len(ranges) == 8 and all(red[1] > 250 for red, _, _ in ranges)  # a face would darken them
    [folder] = (project.folder / "results/expression").iterdir()
    cells = {cell for row in read_tsv(folder / "predictions.tsv") for cell in row.values()}
    assert {"'=1+1", "<script>", "'=a b;c é.jpg"} <= cells
    assert not list(project.folder.rglob("made"))
