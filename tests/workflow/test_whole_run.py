import re
import subprocess
import sys

import h5py
import pytest

import lvqflow
from tests.support.browser import assert_fits_everywhere, needs_chromium
from tests.support.project import TINY, Project, read_tsv


@pytest.fixture(scope="module")
def tiny(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("tiny"), TINY)
    project.run("--cores", "2")
    project.first_output = project.output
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
        assert (set(file), file["X"].shape) == ({"X", "label", "subject", "path", "digest", "family"}, (42, 2478))
    for path in tiny.folder.rglob("*.h5"):
        with h5py.File(path) as file:
            is_internal = "work" in path.relative_to(tiny.folder).parts or ".lvqflow-cache" in path.parts
            assert file.attrs["format_version"] == (1 if is_internal else 3), path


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


def test_console_is_short_and_ends_on_the_results(tiny):
    lines = tiny.first_output.splitlines()
    assert len(lines) < 50
    assert lines[-1] == f"Report: {tiny.folder / 'results/report.html'}"
    rslvq = read_tsv(tiny.folder / "results/expression/demo/summary.tsv")[0]
    cell = f"{100 * float(rslvq['accuracy_mean']):.1f} ± {100 * float(rslvq['accuracy_sd']):.1f}"
    assert ["RSLVQ", *cell.split()] in [line.split() for line in lines]
    assert "RSLVQ & " + cell.replace("±", r"$\pm$") in tiny.text("results/tables/expression-demo-accuracy.tex")


def test_report_is_offline_and_calls_the_demo_synthetic(tiny):
    page = tiny.text("results/report.html")
    assert set(re.findall(r'src="(data:|.)', page)) == {"data:"}
    assert page.count("These images are synthetic") == 2
    parts = ["What this run found", "This run: accuracy", "Published, on Cohn-Kanade", "Paired differences"]
    assert sorted(parts, key=page.index) == parts


def test_report_links_to_each_figure_and_table_and_to_nothing_else(tiny):
    page, results = tiny.text("results/report.html"), tiny.folder / "results"
    links = set(re.findall(r'<a [^>]*href="([^"]*)"', page))
    anchors = {link for link in links if link.startswith("#")}
    assert anchors <= {f"#{name}" for name in re.findall(r' id="([^"]*)"', page)}
    files = [*results.glob("figures/*"), *results.glob("tables/*"), results / "methods.tex", results / "references.bib"]
    assert links - anchors == {file.relative_to(results).as_posix() for file in files}
    assert len(list(results.glob("figures/*.pdf"))) == page.count('<figure class="plot">') > 10


def test_report_counts_each_classifiers_errors(tiny):
    answers = read_tsv(tiny.folder / "results/expression/demo/predictions.tsv")
    page = tiny.text("results/report.html")
    for classifier in ("rslvq", "svm"):
        wrong = sum(row["label"] != row["predicted"] for row in answers if row["classifier"] == classifier)
        assert re.search(rf"{classifier.upper()} on LBP\D*{wrong} errors in 42", re.sub("<[^>]*>", "", page))


@needs_chromium
def test_nothing_overflows_on_a_desktop_a_phone_or_a4(tiny):
    assert_fits_everywhere(tiny.text("results/report.html"))


@pytest.mark.slow
def test_snakemakes_own_report_graph_and_targets(tiny):
    tiny.run("--report", "provenance.html")
    assert "summary.tsv" in tiny.text("provenance.html")
    tiny.run("--dag")
    assert "digraph" in tiny.output
    targets = ["expression", "expression_crops", "expression_features", "lifelong", "lifelong_features", "theory"]
    assert tiny.run(*targets) == set()


@pytest.mark.parametrize(
    ("code", "heavy"),
    [
        (
            "import lvqflow.workflow.classification.plan, lvqflow.workflow.lifelong.plan; "
            "import lvqflow.components; lvqflow.config.resolve.resolve({})",
            {"numba", "sklearn", "scipy", "matplotlib", "pandas", "dask", "h5py", "PIL"},
        ),
        (
            "import lvqflow.workflow.classification.train, lvqflow.workflow.lifelong.stream; "
            "lvqflow.classifiers.CLASSIFIERS.read('svm')",
            {"numba", "sklearn"},
        ),
    ],
    ids=["the plan", "a training job, before its fit"],
)
def test_heavy_libraries_are_loaded_only_where_needed(code, heavy):
    loaded = subprocess.check_output([sys.executable, "-c", f"import sys; {code}; print(*sys.modules)"], text=True)
    assert heavy & set(loaded.split()) == set()
