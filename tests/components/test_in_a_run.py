"""The manual's example of components from outside the package, run through the workflow."""

import json
import sys
from pathlib import Path

import numpy as np
import pytest
import yaml
from click.testing import CliRunner
from sklearn.neighbors import KNeighborsClassifier

import lvqflow
from lvqflow.cli import main
from lvqflow.config.dask import Dask
from lvqflow.core.plugins import Plugin, load_plugins
from lvqflow.vision.features import EXTRACTORS
from lvqflow.workflow.sharing import Grant
from lvqflow.workflow.workers import Workers
from tests.support.data import code_blocks
from tests.support.files import arrays_of
from tests.support.project import Project, read_tsv

PLUGIN, CONFIG = (code_blocks("docs/how-to/plugins.md", language)[0] for language in ("python", "yaml"))
RESULTS = "results/expression/demo"


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("plugins"), yaml.safe_load(CONFIG))
    project.config["expression"]["datasets"]["demo"] |= {"subjects": 6, "images": 42, "size": [160, 120]}
    project.config["expression"]["sweeps"] = False
    (project.folder / "my_methods.py").write_text(PLUGIN)
    project.run()
    return project


def test_predictions_are_those_of_a_plain_script(built):
    table, rng = arrays_of(built.folder / RESULTS / "features/thumbnail.h5"), np.random.default_rng(0)
    assert table["X"].shape == (42, 37 * 27)
    summary = read_tsv(built.folder / RESULTS / "summary.tsv")[1]
    expected, accuracies = [], []
    for fold, k in enumerate(summary["tuned"].removeprefix("k: ").split()):
        tested = np.isin(table["subject"], rng.choice(np.unique(table["subject"]), 2, replace=False))
        model = KNeighborsClassifier(int(k)).fit(table["X"][~tested], table["label"][~tested])
        answers = model.predict(table["X"][tested])
        expected += [(str(fold), *pair) for pair in zip(table["path"][tested], answers, strict=True)]
        accuracies.append(np.mean(answers == table["label"][tested]))
    predictions = [row for row in read_tsv(built.folder / RESULTS / "predictions.tsv") if row["classifier"] != "rslvq"]
    assert [(row["fold"], row["path"], row["predicted"]) for row in predictions] == expected
    assert len(expected) == 28
    assert float(summary["accuracy_mean"]) == pytest.approx(np.mean(accuracies))


def test_report_shows_all_three(built):
    page = built.text("results/report.html")
    for part in ("<th>thumbnail</th>", "neighbours (tuned)", "2 split", "random_subjects"):
        assert part in page
    assert "RSLVQ − neighbours" in page  # noqa: RUF001
    assert [file.name for file in (built.folder / RESULTS / "models/thumbnail").iterdir()] == ["rslvq.h5"]


def test_model_of_outside_features_needs_the_plugin_for_images_only(built):
    model, table = (
        built.folder / RESULTS / "models/thumbnail/rslvq.h5",
        built.folder / RESULTS / "features/thumbnail.h5",
    )
    X = arrays_of(table)["X"]
    path, _, _, *eyes = read_tsv(built.folder / RESULTS / "images/manifest.tsv")[0].values()
    command = ["predict", str(model), str(built.folder / RESULTS / "images" / path), "--eyes", *eyes, "--features"]
    [expected] = lvqflow.load(model).predict(X[:1])
    assert "--plugin" in CliRunner().invoke(main, command).stderr

    command += ["--plugin", str(built.folder / "my_methods.py")]
    [row] = json.loads(CliRunner().invoke(main, command).stdout)
    assert (row["features"], row["predicted"]) == (X[0].tolist(), expected)
    assert "Leave out --explain" in CliRunner().invoke(main, [*command, "--explain", "why"]).stderr


@pytest.mark.slow
def test_editing_the_plugin_redoes_its_work_and_no_registration(built):
    project = built.copy("project")
    assert project.run() == set()
    project.edit("my_methods.py", "return pixels - pixels.mean()", "from helper import VALUE; return [VALUE]")
    for value in (1, 22):
        (project.folder / "helper.py").write_text(f"VALUE = {value}")
        assert project.run("expression_features") == {"expression/demo/features/thumbnail"}
        assert arrays_of(project.folder / RESULTS / "features/thumbnail.h5")["X"][0].tolist() == [value]

    model, image = built.folder / RESULTS / "models/thumbnail/rslvq.h5", next(built.folder.rglob("*.jpg"))
    command = ["predict", model, image, "--eyes", 60, 50, 90, 50, "--plugin", project.folder / "my_methods.py"]
    assert "takes 999 features, but thumbnail now gives 1" in CliRunner().invoke(main, list(map(str, command))).stderr


@pytest.mark.parametrize("scheduler", ["processes", "local"])
def test_other_processes_can_run_an_outside_extractor(scheduler):
    Path(f"beside_{scheduler}.py").write_text("OFFSET = 3")
    helper = f"import functools, beside_{scheduler}\n@functools.cache\ndef offset(): return beside_{scheduler}.OFFSET\n"
    Path("my_methods.py").write_text(helper + PLUGIN.replace("pixels - pixels.mean()", "pixels + offset()"))
    load_plugins(["my_methods.py"])
    crops = np.random.default_rng(0).integers(0, 256, (3, 6, 6))
    with Workers(Dask(scheduler=scheduler), Grant(1)) as workers:
        found = workers.map(EXTRACTORS.read("thumbnail").checked_features, list(crops))
    np.testing.assert_array_equal(found, crops[:, 0, :1] + 3)


def test_worker_that_lives_on_can_serve_an_edited_plugin():
    versions = [Plugin(Path("my_methods.py").absolute(), (PLUGIN + f"VERSION = {n}").encode()) for n in (1, 2)]
    for plugin in versions:
        plugin.define()
    assert [sys.modules[plugin.module_name].VERSION for plugin in versions] == [1, 2]
    assert "thumbnail" not in EXTRACTORS
