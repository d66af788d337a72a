"""The places and ways in which lvqflow gets installed and started."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import yaml

from tests.support.commands import LVQFLOW
from tests.support.data import ROOT
from tests.support.numbers import number_frame
from tests.support.project import TINY, Project

THEORY = {"theory": TINY["theory"] | {"rules": ["lvq21"]}}


def test_spaces_in_the_paths_of_python_and_lvqflow():
    project = Project("my study", THEORY)
    project.with_own_source("my tools/lvqflow")
    Path("my tools/env").symlink_to(sys.prefix)
    project.python = Path("my tools/env/bin/python").absolute()
    assert "theory/aggregate" in project.run("theory", "--workflow-profile=none")


@pytest.mark.slow
def test_neither_the_package_nor_home_is_writable():
    """Files stand where folders would be made, which stops root too."""
    project = Project("project", THEORY)
    package = project.with_own_source("checkout").folder
    for folder in [file.parent for file in package.rglob("__init__.py")]:
        shutil.rmtree(folder / "__pycache__", ignore_errors=True)
        (folder / "__pycache__").touch()
    Path("home").touch()
    (project.folder / "config.yaml").write_text(yaml.safe_dump(THEORY))
    environment = {"HOME": str(Path("home").absolute()), "PYTHONPATH": str(package.parent)}
    for code in ("import lvqflow; lvqflow.RSLVQ().fit([[0], [1]], [0, 1])", "from lvqflow.cli import main; main()"):
        subprocess.run([sys.executable, "-c", code, "run"], cwd=project.folder, env=environment, check=True)
    assert "Learning dynamics" in project.text("results/report.html")


@pytest.mark.slow
def test_without_dlib_all_runs_but_detection():
    project = Project("project").with_faces()
    Path("absent").mkdir()
    Path("absent/dlib.py").write_text("raise ModuleNotFoundError('No module named dlib')")
    project.environment = {"PYTHONPATH": str(Path("absent").absolute())}
    assert "expression/own/register" in project.run("expression_crops")

    table = project.folder / "data/manifest.tsv"
    table.write_text("".join("\t".join(line.split("\t")[:3]) + "\n" for line in table.read_text().splitlines()))
    assert "Finding faces needs dlib" in project.fail()
    check = [*LVQFLOW, "check"]
    checked = subprocess.run(check, cwd=project.folder, env=project.environment, capture_output=True, text=True)
    assert "pip install dlib-bin" in checked.stderr


@pytest.mark.slow
def test_cores_come_from_the_users_profile_or_else_are_all():
    project = Project("project").with_faces()
    project.run("results/expression/own/work/samples.h5", "-p")
    assert f"Provided cores: {len(os.sched_getaffinity(0))}" in project.output
    (project.folder / "mine").mkdir()
    (project.folder / "mine/config.yaml").write_text("cores: 1")
    project.run("expression_crops", "--profile", "mine")
    assert "on 1 thread(s)" in project.text("logs/expression/own/register.log")


@pytest.mark.parametrize("directive", ["shell: 'cp {input} {output}'", "run: shell('cp {input} {output}')"])
@pytest.mark.slow
def test_as_a_module_with_a_prefix(directive):
    project = Project("project").with_faces()
    number_frame().to_csv(project.folder / "t.csv", index=False)
    table = {"layout": "table", "path": "t.csv", "protocol": "holdout"}
    if directive.startswith("shell"):  # under the other, each job takes seconds
        datasets = {"a": table | {"test_on": ["b"]}, "b": table}
        project.config["classification"] = {"datasets": datasets, "classifiers": ["rslvq"]}
    study, project.config = project.config, {"a key of the host": 1}
    project.snakefile = project.folder / "Snakefile"
    project.snakefile.write_text(f"""
module lvq:
    snakefile: {str(ROOT / "Snakefile")!r}
    config: {study!r}
    prefix: "faces"

use rule * from lvq as lvq_*

rule mine:
    input: "faces/results/expression/own/summary.tsv"
    output: "mine.tsv"
    {directive}
""")
    project.run("mine", "lvq_all", "--cores=2")
    assert project.text("mine.tsv").startswith("features\tclassifier")
    assert "rslvq" in project.text("faces/results/report.html")
    assert not (project.folder / "results").exists()
    project.run("mine", "lvq_all", "--cores=2")
    assert "Nothing to be done" in project.output
    (project.folder / "faces/results/expression/own/predictions.tsv").unlink()
    project.run("mine", "--dry-run")
    assert "rule lvq_aggregate_expression:" in project.output and "rule mine:" in project.output


def test_a_snakemake_without_lvqflow_says_so():
    Path("site").mkdir()
    Path("site/sitecustomize.py").write_text("import sys; sys.modules['lvqflow'] = None")
    project = Project("project")
    project.environment = {"PYTHONPATH": str(Path("site").absolute())}
    assert "where lvqflow is not installed" in project.fail()


@pytest.mark.slow
def test_as_a_module_below_the_hosts_first_rule():
    project = Project("project")

    def host(study):
        project.snakefile = project.folder / "Snakefile"
        project.snakefile.write_text(f"""
rule all:
    input: "mine.tsv"

module lvq:
    snakefile: {str(ROOT / "Snakefile")!r}
    config: {study!r}
    prefix: "work"

use rule * from lvq as lvq_*

rule mine:
    input: "work/results/theory/curves.tsv"
    output: "mine.tsv"
    shell: "cp {{input}} {{output}}"
""")

    host(THEORY)
    project.run("all", "lvq_all", "--cores=2")
    before, report = project.text("mine.tsv"), project.text("work/results/report.html")
    (project.folder / "work/results/theory/priors.tsv").write_text("edited")
    host(THEORY | {"seed": 5})
    project.run("--cores=2")
    assert project.text("mine.tsv") != before
    assert not (project.folder / "work/results/report.html").exists()
    assert project.text("work/results/report.outdated.html") == report
    project.run("all", "lvq_all", "--delete-all-output", "--cores=1")
    assert project.files() == {"Snakefile", "work/results/theory/priors.kept-1.tsv"}


@pytest.mark.parametrize(
    "change",
    [
        "import snakemake; snakemake.__version__ = '9.99.0'",
        "from snakemake.dag import DAG; del DAG.register_running",
        "import snakemake.workflow, snakemake.jobs; del snakemake.jobs.Reason",
        "import snakemake.workflow as w, types; f = w.Workflow._prepare_dag; "
        "w.Workflow._prepare_dag = types.FunctionType(f.__code__, dict(vars(w)), argdefs=f.__defaults__)",
    ],
)
@pytest.mark.slow
def test_a_snakemake_whose_internals_have_moved_is_refused(change):
    Path("site").mkdir()
    Path("site/sitecustomize.py").write_text(f"import snakemake.api; {change}")
    project = Project("project", THEORY)
    project.environment = {"PYTHONPATH": str(Path("site").absolute())}
    assert "pip install 'snakemake" in project.fail()
    assert not (project.folder / "results").exists()


_STORAGE_PLUGIN = """
from snakemake_interface_storage_plugins import storage_object, storage_provider

class StorageProvider(storage_provider.StorageProviderBase):
    @classmethod
    def is_valid_query(cls, query):
        return storage_provider.StorageQueryValidationResult(query, valid=True)

class StorageObject(storage_object.StorageObjectRead, storage_object.StorageObjectWrite):
    pass

StorageProvider.__abstractmethods__ = frozenset()
"""


@pytest.mark.slow
def test_a_storage_plugin_is_refused():
    Path("site/snakemake_storage_plugin_mock").mkdir(parents=True)
    Path("site/snakemake_storage_plugin_mock/__init__.py").write_text(_STORAGE_PLUGIN)
    project = Project("project", THEORY)
    project.environment = {"PYTHONPATH": str(Path("site").absolute())}
    storage = ["--default-storage-provider=mock", "--default-storage-prefix=store", "--shared-fs-usage=none"]
    assert "need a shared file system" in project.fail(*storage)
