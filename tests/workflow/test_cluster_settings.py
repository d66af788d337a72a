"""What a cluster is asked for. No cluster is needed."""

import re
from pathlib import Path
from types import SimpleNamespace

import pytest
import yaml
from dask_jobqueue.slurm import SLURMJob

from lvqflow.config.files import read_config
from lvqflow.config.resolve import resolve
from lvqflow.core.errors import InputError
from lvqflow.workflow.snakemake import load_config
from tests.support.data import ROOT
from tests.support.numbers import number_frame
from tests.support.project import Project


def as_snakemake_loads(text, overrides):
    Path("own.yaml").write_text(text)
    workflow = SimpleNamespace(
        modifier=SimpleNamespace(is_main_snakefile=lambda: True),
        overwrite_configfiles=["own.yaml"],
        config=yaml.safe_load(text),
        config_settings=SimpleNamespace(config=overrides),
    )
    return load_config(workflow)


@pytest.mark.parametrize("walltime", ["2:00:00", "02:00:00", "30:00", "1-12:00:00", "90"])
def test_a_walltime_reaches_slurm_as_it_was_typed(walltime):
    config = as_snakemake_loads(f"dask: {{workers: 2, jobqueue: {{walltime: {walltime}}}}}", {"dask": {"workers": 3}})
    job = SLURMJob(cores=1, memory="1GB", **config.dask.jobqueue)
    assert f"#SBATCH -t {walltime}" in job.job_header.splitlines()
    assert config.dask.workers == 3


def test_a_walltime_that_another_reader_has_spoilt_is_refused():
    with pytest.raises(InputError, match=r"walltime.*quotes"):
        resolve(yaml.safe_load("dask: {jobqueue: {walltime: 2:00:00}}"))


def test_no_text_becomes_a_number_in_another_base():
    Path("own.yaml").write_text("rename: {1:20: 010, 007: 1:30.5}\nplain: [0, 10, -3, 0.5, 1.0e+3]\n")
    assert read_config("own.yaml") == {"rename": {"1:20": "010", "007": "1:30.5"}, "plain": [0, 10, -3, 0.5, 1000]}
    assert as_snakemake_loads("seed: 010", {}).seed == 10


@pytest.mark.slow
@pytest.mark.parametrize("wish", ["gpu=1", "slurm_partition=gpu", "gres=gpu:1"])
def test_a_rule_with_a_gpu_shares_no_allocation(wish):
    project = Project("project").with_faces(features=["lbp", "hog", "best"], robustness={"resolution": [0.5]})
    project.run("--dry-run", "--profile", str(ROOT / "profiles/slurm"), "--set-resources", f"face_features:{wish}")
    groups = [re.findall(r"^    rule (\w+):", text, re.M) for text in project.output.split("Group job ")[1:]]
    assert [rules for rules in groups if "face_features" in rules] == 3 * [["face_features"]]
    assert any({"index_faces", "register"} <= set(rules) for rules in groups)
    assert 6 * ["classify"] in groups


@pytest.mark.parametrize("left_out", ["nothing", "diagnose|gather_"])
def test_a_tables_evidence_shares_the_allocations_also_if_a_profile_does_not_name_it(left_out):
    study = {"datasets": {"own": {"layout": "table", "path": "own.csv"}}, "permutations": 9, "learning_curve": True}
    project = Project("project", {"classification": study | {"folds": 2}})
    number_frame().to_csv(project.folder / "own.csv", index=False)
    profile = re.sub(rf"  - ({left_out}).*\n", "", (ROOT / "profiles/slurm/config.yaml").read_text())
    (project.folder / "profile").mkdir()
    (project.folder / "profile/config.yaml").write_text(profile)
    project.run("--dry-run", "--profile", "profile", "--cores", "32")
    groups = [set(re.findall(r"^    rule (\w+):", text, re.M)) for text in project.output.split("Group job ")[1:]]
    assert len(groups) == 3 and {"permute", "train_on_fewer", "classify"} in groups
    assert any({"diagnose", "gather_learned", "gather_permutations", "report"} <= rules for rules in groups)
