"""Lessons and the user's own files, under the commands that delete."""

import shutil
from pathlib import Path

import pytest

from lvqflow import ImageModel
from lvqflow.cli.teach import teach_object
from lvqflow.inference.describing import load_model
from tests.support.project import Project, is_kept

pytestmark = pytest.mark.slow
MODEL = "results/lifelong/own/models/clvq.h5"


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("built")).with_objects()
    project.run()
    return project


@pytest.fixture
def project(built):
    return built.copy("project")


def view(project):
    return str(min((project.folder / "data").glob("*.png")))


def lessons(project):
    """By file, the categories that were taught."""
    files = (project.folder / MODEL).parent.glob("*.h5")
    return {file.name: [lesson.yes[0] for lesson in load_model(file).lessons] for file in files}


def test_lessons_outlast_a_forced_run_that_they_overlap_and_the_deletion_of_all_output(project, built):
    teach_object(str(project.folder / MODEL), [view(project)], "first", "")
    slow_teacher = ImageModel.load(project.folder / MODEL)
    slow_teacher.teach(view(project), "second")
    project.run("lifelong", "--forcerun", "first_stream")
    assert "clvq.taught-1.h5" in project.output
    assert (project.folder / MODEL).read_bytes() == (built.folder / MODEL).read_bytes()
    slow_teacher.save(project.folder / MODEL)
    project.run("--delete-all-output")
    both = ["first", "second"]
    assert lessons(project) == {"clvq.h5": both, "clvq.taught-1.h5": ["first"], "clvq.taught-2.h5": both}


@pytest.mark.parametrize("has_receipts", [True, False])
def test_model_that_holds_the_only_copy_of_its_lessons(project, has_receipts):
    shutil.copy(project.folder / MODEL, "mine.h5")
    teach_object("mine.h5", [view(project)], "only", "")
    shutil.copy("mine.h5", project.folder / MODEL)
    if has_receipts:
        project.run("--delete-all-output")
        assert project.files() == {MODEL}
    else:
        shutil.rmtree(project.folder / "results/work")
    project.run("lifelong")
    assert lessons(project) == {"clvq.h5": [], "clvq.taught-1.h5": ["only"]}
    assert not list(project.folder.glob("results/lifelong/own/features.kept*"))  # it came out the same


def test_own_files_before_a_first_run_and_edited_results_are_kept(built):
    project = built.copy("project", only_data=True)
    figure = min(built.folder.glob("results/figures/*.svg")).relative_to(built.folder)
    names = ["references.bib", "methods.tex", "report.html", "report.outdated.html", "lifelong/own/summary.tsv"]
    own = {str(figure), "logs/report.log", *(f"results/{name}" for name in names)}
    for name in own:
        (project.folder / name).parent.mkdir(parents=True, exist_ok=True)
        (project.folder / name).write_text(name)
    project.run("--delete-all-output")
    assert project.files() == own

    project.run()
    assert project.results() == built.results()
    assert "references.kept-1.bib" in project.output
    table = min(project.folder.glob("results/tables/*.tex"))
    table.write_text(edited := table.read_text() + "% my remark")
    assert project.run() == {"report"}
    project.run("--delete-all-output")
    assert all(map(is_kept, project.files()))
    assert sorted(map(project.text, project.files())) == sorted([*own, edited])


def test_deleting_all_output_leaves_nothing_even_of_an_earlier_config(project):
    project.config["lifelong"]["learners"] = ["slp"]
    project.run("lifelong")
    before = {name for name in project.files() if not name.startswith(".lvqflow-cache")}
    project.run("--delete-all-output", "--dry-run")
    assert project.files() >= before
    project.run("--delete-all-output")
    assert {file.name for file in Path(project.folder).iterdir()} == {"data", "config.yaml", ".snakemake"}
