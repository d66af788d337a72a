"""Handling of a folder that defeats time stamps and Snakemake's records."""

import os
import shutil
import signal
from pathlib import Path

import pytest

from tests.support.probe import with_probe
from tests.support.project import Project

pytestmark = pytest.mark.slow
OWN = "results/expression/own"
SOFTER = [{"preset": "rslvq", "softness": 0.5}]


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("built")).with_faces()
    project.run()
    return project


@pytest.fixture
def project(built):
    return built.copy("project")


def equals(project, built):
    return project.results() == built.results()


def test_time_stamps_and_records_alone_rerun_nothing(project):
    shutil.rmtree(project.folder / ".snakemake")
    shutil.rmtree(project.folder / ".lvqflow-cache")
    for age, file in enumerate(sorted(project.folder.glob("results/**/*.*"), reverse=True)):
        os.utime(file, (1e9 - age, 1e9 - age))
    assert project.run() == set()
    assert project.run("--forcerun", "all") == set()
    assert (project.folder / "results/report.html").exists()


def test_relabelled_half_built_and_copied_under_a_profile_that_trusts_time_stamps(project):
    project.edit("data/manifest.tsv", "\tanger\t", "\tcontempt\t")
    project.run("expression_features", "--rerun-triggers=mtime")
    shutil.copytree(project.folder, "copy", copy_function=shutil.copy)
    copy = Project("copy", project.config)
    assert "expression/own/register" not in copy.run("--rerun-triggers=mtime", "-p")
    assert "Changed input files" in copy.output
    copy.assert_equals_clean_build()


def test_old_results_put_back(project):
    (project.folder / "results").rename("old")
    project.config["expression"]["classifiers"] = SOFTER
    project.run()
    expected = project.results()
    shutil.rmtree(project.folder / "results")
    Path("old").rename(project.folder / "results")
    assert "expression/own/models/lbp/rslvq" in project.run()
    same = project.results() == expected
    assert same


@pytest.mark.parametrize("name", ["models/lbp/rslvq.h5", "summary.tsv", "features/lbp.h5", "rejected.tsv"])
def test_deleted_result_is_due_again(project, name):
    (project.folder / OWN / name).unlink()
    project.run("--dry-run")
    assert f"Missing output files: {OWN}/{name}" in project.output


def test_a_deleted_figure_is_due_again(project):
    (project.folder / "results/figures/expression-own-confusions-lbp-rslvq.pdf").unlink()
    project.run("--dry-run")
    assert "rule report:" in project.output


def test_deleted_and_damaged_results_are_rebuilt(project, built):
    (project.folder / OWN / "models/lbp/rslvq.h5").unlink()
    table = project.folder / OWN / "predictions.tsv"
    status = table.stat()
    project.edit(table, "anger", "anher")
    os.utime(table, ns=(status.st_atime_ns, status.st_mtime_ns))
    assert project.run("expression") == {
        f"expression/own/{job}" for job in ("models/lbp/rslvq", "aggregate", "diagnose")
    }
    assert equals(project, built)


def test_forced_job_takes_all_that_follows_along(project):
    assert project.run("--forcerun", "final_model") == {
        "expression/own/models/lbp/rslvq",
        "expression/own/report",
        "report",
    }


def test_change_that_was_interrupted_and_taken_back(project, built):
    project.config["expression"]["features"] = [{"preset": "lbp", "radius": 2}]
    process = project.start(start_new_session=True)
    while (project.folder / OWN / "features/lbp.h5").exists():
        assert process.poll() is None
    os.killpg(process.pid, signal.SIGINT)
    process.communicate(timeout=30)
    project.config = built.config
    project.run("--workflow-profile=none")
    assert equals(project, built)


def test_job_whose_code_is_edited_while_it_runs_is_repeated(project):
    with_probe(project, editing="open('probe_helper.py', 'w').write('fits = [0]')")
    fold = f"{OWN}/work/folds/lbp/editing/0.h5"
    project.run(fold)
    assert "probe_helper.py was edited during this run" in project.output
    with_probe(project, editing="open('probe_helper.py', 'w').write('fits = [0]')")
    assert project.run(fold) == {"expression/own/folds/lbp/editing/0"}


def test_data_that_changes_before_it_is_indexed_stops_the_run(project):
    project.edit("data/manifest.tsv", "\tanger\t", "\tfear\t")
    project.snakefile = project.folder / "Snakefile"
    edit = "Path('data/manifest.tsv').write_text(Path('data/manifest.tsv').read_text().replace('joy\\t', 'fun\\t'))"
    project.snakefile.write_text(f"include: {str(project.root / 'Snakefile')!r}\nonstart:\n    {edit}\n")
    assert "The data set changed after the run began" in project.fail("expression")


def test_touch_after_an_edit_is_refused_and_changes_nothing(project, built):
    project.run("--touch")
    project.config["expression"]["classifiers"] = SOFTER
    assert "Run without --touch" in project.fail("--touch")
    assert equals(project, built) and project.text("results/report.html") == built.text("results/report.html")
    assert "expression/own/aggregate" in project.run("expression")
    assert [file.name for file in project.folder.glob("results/*.html")] == ["report.outdated.html"]
