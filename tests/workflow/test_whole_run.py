import re
import shutil
import subprocess
import sys

import h5py
import pytest

import lvqflow
from tests.release.comparing import assert_kept, recorded
from tests.release.observations import run_results
from tests.support.project import TINY, Project, read_tsv


@pytest.fixture(scope="module")
def tiny(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("tiny"), TINY)
    project.run("--cores", "2")
    return project


def test_result_files_have_their_published_columns(tiny):
    for path, columns in {
        "expression/demo/summary.tsv": "features classifier accuracy_mean accuracy_sd balanced_accuracy",
        "expression/demo/predictions.tsv": "features classifier fold path subject label predicted",
        "expression/demo/rejected.tsv": "path reason",
        "lifelong/demo/summary.tsv": "learner group balanced_accuracy_mean balanced_accuracy_sd nodes "
        "features_per_category train_seconds",
        "lifelong/demo/curves.tsv": "learner run epoch category balanced_accuracy nodes features",
        "theory/curves.tsv": "scenario rule alpha error",
    }.items():
        assert tiny.text(f"results/{path}").split()[: len(columns.split())] == columns.split()
    with h5py.File(tiny.folder / "results/expression/demo/features/lbp.h5") as file:
        assert (set(file), file["X"].shape) == ({"X", "label", "subject", "path", "digest"}, (42, 2478))
    for path in tiny.folder.rglob("*.h5"):
        with h5py.File(path) as file:
            is_internal = "work" in path.relative_to(tiny.folder).parts or ".lvqflow-cache" in path.parts
            assert file.attrs["format_version"] == (1 if is_internal else 2), path


def test_summary_follows_from_predictions_on_shared_disjoint_folds(tiny):
    predictions = read_tsv(tiny.folder / "results/expression/demo/predictions.tsv")
    assert len({(row["subject"], row["fold"]) for row in predictions}) == 6
    for summary in read_tsv(tiny.folder / "results/expression/demo/summary.tsv"):
        hits = [row["label"] == row["predicted"] for row in predictions if row["classifier"] == summary["classifier"]]
        assert len(hits) == 42
        assert 1 / 7 < float(summary["accuracy_mean"]) == pytest.approx(sum(hits) / 42)


def test_saved_models_are_the_estimators_and_run_0(tiny):
    with h5py.File(tiny.folder / "results/expression/demo/features/lbp.h5") as file:
        fitted = lvqflow.RSLVQ(random_state=0).fit(file["X"][()].astype("float32"), file["label"].asstr()[()])
    stored = lvqflow.load(tiny.folder / "results/expression/demo/models/lbp/rslvq.h5")
    assert stored.prototypes_ == pytest.approx(fitted.prototypes_, abs=1e-3)

    with h5py.File(tiny.folder / "results/lifelong/demo/features.h5") as file:
        X, T = (file[name][()][~file["training"][()]] for name in ("X", "T"))
    last = [
        row
        for row in read_tsv(tiny.folder / "results/lifelong/demo/curves.tsv")
        if (row["run"], row["epoch"]) == ("0", "10")
    ]
    scores = [float(row["balanced_accuracy"]) for row in last if row["balanced_accuracy"]]
    assert lvqflow.load(tiny.folder / "results/lifelong/demo/models/clvq.h5").score(X, T) == pytest.approx(
        sum(scores) / len(scores)
    )


def test_second_run_does_nothing(tiny):
    assert tiny.run() == set()
    assert "Nothing to be done" in tiny.output


@pytest.mark.slow
def test_one_core_gives_the_same_results(tiny):
    serial = Project("serial", TINY)
    serial.run("--cores", "1")
    same = serial.results() == tiny.results()
    assert same


def test_predictions_tables_and_files_are_those_of_the_release(tiny):
    record, results = recorded("tiny"), run_results(tiny)
    assert record["config"] == TINY
    for name, table in record["results"].items():
        if name.endswith(".tsv"):
            assert results[name]["header"].startswith(table.pop("header")), name
    assert_kept(record["results"], results, 1e-3)


def test_report_is_offline_and_calls_the_demo_synthetic(tiny):
    page = tiny.text("results/report.html")
    assert set(re.findall(r'(?:src|href)="(#|data:|.)', page)) == {"#", "data:"}
    assert page.count("These images are synthetic") == 2
    assert page.index("This run: accuracy") < page.index("Published, on Cohn-Kanade") < page.index("Paired differences")


@pytest.mark.skipif(not shutil.which("chromium"), reason="needs Chromium")
def test_report_opens_without_console_errors(tiny, tmp_path):
    # The page's security policy turns any request into a console error.
    flags = "--headless --no-sandbox --disable-gpu --disable-quic --no-first-run --disable-background-networking"
    flags += " --disable-component-update --disable-sync --enable-logging=stderr --dump-dom"
    command = [
        "chromium",
        *flags.split(),
        f"--user-data-dir={tmp_path}",
        (tiny.folder / "results/report.html").as_uri(),
    ]
    shown = subprocess.run(command, capture_output=True, text=True, timeout=120, check=True)
    assert "Config and versions" in shown.stdout
    assert "CONSOLE" not in shown.stderr


@pytest.mark.slow
def test_snakemakes_own_report_graph_and_targets(tiny):
    tiny.run("--report", "provenance.html")
    assert "summary.tsv" in tiny.text("provenance.html")
    tiny.run("--dag")
    assert "digraph" in tiny.output
    targets = ["expression", "expression_crops", "expression_features", "lifelong", "lifelong_features", "theory"]
    assert tiny.run(*targets) == set()


def test_lvq_jobs_do_not_import_scikit_learn():
    code = "import sys, lvqflow.studies.classification.classify, lvqflow.learners.training;"
    code += "import lvqflow.studies.lifelong.stream;"
    assert subprocess.run([sys.executable, "-c", code + "sys.exit('sklearn' in sys.modules)"]).returncode == 0


@pytest.mark.parametrize(
    ("code", "heavy"),
    [
        (
            "import lvqflow.studies.classification.plan, lvqflow.studies.lifelong.plan; "
            "lvqflow.config.resolve.resolve({})",
            {"numba", "sklearn", "scipy", "matplotlib", "pandas", "dask", "h5py"},
        ),
        ("import lvqflow.studies.classification.classify; lvqflow.classifiers.CLASSIFIERS.read('svm')", {"numba"}),
    ],
    ids=["the plan", "an SVM job"],
)
def test_heavy_libraries_are_loaded_only_where_needed(code, heavy):
    loaded = subprocess.check_output([sys.executable, "-c", f"import sys; {code}; print(*sys.modules)"], text=True)
    assert heavy & set(loaded.split()) == set()
