"""What a paper takes from the report: LaTeX, BibTeX and figures."""

import shutil
import subprocess
from collections import Counter
from pathlib import Path

import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

from lvqflow.classifiers import CLASSIFIERS
from lvqflow.lifelong import LEARNERS
from lvqflow.report import plots
from lvqflow.report.comparison_plots import confusion_plot, error_shares
from lvqflow.report.content import ReportTable, Sentence, described, file_stem
from lvqflow.report.latex import methods_latex, table_latex
from lvqflow.report.page import bibliography
from lvqflow.report.references import WORKS
from lvqflow.storage.keeping import write_listed
from lvqflow.vision.features import EXTRACTORS
from tests.support.data import ROOT

needs_latex = pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs LaTeX")
LATEX = ["pdflatex", "-halt-on-error", "-interaction=nonstopmode", "paper"]
LABELS = ["a_b & 50%", "[x] *y", r"\input{none} $1^2$", '#{~} <|> "q" `z\'', "café ≥5 ± 1† λ a\n\nb"]


@needs_latex
def test_tables_methods_and_references_compile_with_any_label():
    wide = ReportTable(LABELS[0], LABELS * 3, [[label] * 15 for label in LABELS], " ".join(LABELS), name="t")
    methods = [(LABELS[0], [Sentence(label) for label in LABELS] + [Sentence("All", list(WORKS))])]
    Path("references.bib").write_text(bibliography(methods), encoding="ascii")
    body = table_latex(wide) + methods_latex(methods) + r"\bibliographystyle{plain}\bibliography{references}"
    Path("paper.tex").write_text(rf"\documentclass{{article}}\begin{{document}}{body}\end{{document}}", "utf-8")
    for command in (LATEX, ["bibtex", "paper"], LATEX):
        done = subprocess.run(command, capture_output=True, text=True, errors="replace", timeout=60)
        assert done.returncode == 0 and "Warning--" not in done.stdout, done.stdout
    assert Path("paper.bbl").read_text().count(r"\bibitem") == len(WORKS)


@needs_latex
@pytest.mark.parametrize("options", ["a4paper", "a4paper,twocolumn"])
def test_wide_and_long_tables_fit_the_page(options):
    learners = ["cLVQ", "cLVQ*", "SLP", "cLVQ+", "Streaming LDA", "Offline"]
    rows = [[f"category {number}", "10 / 12", *["100.0 (100\N{EN DASH}100)†"] * 6] for number in range(60)]
    long = ReportTable("Long", ["Category", "Objects", *learners], rows, "A note. " * 40, 2, "long")
    wordy = ReportTable(
        "Wordy", ["Classifier", "LBP with overlap"], [["a name of many words " * 4, "81.9 ± 8.1"]], name="wordy"
    )
    body = table_latex(long) + table_latex(wordy)
    assert body.count("100.0") == 360
    Path("paper.tex").write_text(
        rf"\documentclass[{options}]{{article}}\begin{{document}}{body}\end{{document}}", "utf-8"
    )
    log = subprocess.check_output(LATEX, text=True, errors="replace", timeout=60)
    assert "Overfull" not in log and "too large" not in log


def test_a_wide_table_keeps_every_cell_and_repeats_its_labels():
    pieces = ReportTable("", ["name", *"abcdefghi"], [["x", *"123456789"]]).pieces(lambda column: 1, widest=8)
    assert [piece.rows for piece in pieces] == [[["x", *"1234567"]], [["x", "8", "9"]]]
    assert r"a\_b \& 50\% & 1 \\" in table_latex(ReportTable("", ["", ""], [[LABELS[0], "1"]]))


@given(st.lists(st.lists(st.text("a-_ /", min_size=1, max_size=3), min_size=1, max_size=3).map(tuple), unique=True))
def test_different_names_give_different_files(names):
    stems = [file_stem(*parts) for parts in names]
    assert len(set(stems)) == len(names) and not any("/" in stem for stem in stems)


def test_our_earlier_files_make_way_even_without_their_listing_and_the_users_stay():
    plot, listing = plots.line_plot(plots.new_axes("x", "y"), "old", ""), Path("results/work/report.listing")
    table = table_latex(ReportTable("", ["a", "b"], [["c", "1"]], name="old"))
    files = {
        "figures/old.svg": plot.svg.encode(),
        "figures/old.pdf": plot.pdf.tobytes(),
        "tables/old.tex": table.encode(),
    }
    write_listed(listing, files)
    shutil.copy("results/figures/old.pdf", "results/figures/old-copy.pdf")
    Path("results/tables/mine.tex").touch()
    listing.unlink()
    Path("results/figures/new.svg").write_text("mine")
    write_listed(listing, {"figures/new.svg": b""})
    kept = {"old.kept-1.svg", "old.kept-1.pdf", "old.kept-1.tex", "new.kept-1.svg", "old-copy.pdf", "mine.tex"}
    assert {file.name for file in Path("results").glob("*/*")} == kept | {"new.svg", listing.name}
    assert Path("results/figures/new.kept-1.svg").read_text() == "mine"


def test_no_two_of_forty_curves_look_alike_in_grey():
    assert len({(style["dashes"], style["marker"]) for style in map(plots.style, range(40))}) == 40


def test_a_matrix_of_many_classes_shows_the_worst_confusion_and_shades_no_right_answer():
    classes = [f"c{number:02}" for number in range(100)]
    counts = Counter({(label, label): 30 for label in classes}) + Counter({("c77", "c91"): 10})
    assert error_shares(counts) == {("c77", "c91"): 0.25}
    plot = confusion_plot(counts, classes, 0.25, "name")
    assert (plot.svg.count(">c77<"), plot.svg.count(">c50<"), plot.svg.count("fill: #67000d")) == (2, 0, 1)
    assert plot.pdf.tobytes().startswith(b"%PDF") and b"/Type3" not in plot.pdf.tobytes()


@pytest.mark.parametrize(
    ("entry", "said", "unsaid"),
    [
        ({"preset": "rslvq", "softness": 0.2}, ["softness = 0.2", "epochs = 40"], ["max_iter", "tune"]),
        ({"preset": "rslvq", "tune": {"softness": [1, 2]}}, ["learning_rate = 0.05"], ["softness"]),
        ("gmlvq", ["solver = batch", "penalty = 1.5", "rank = 16"], ["epochs", "schedule"]),
        ({"preset": "gmlvq", "epochs": 3}, ["solver = online", "epochs = 3", "learning_rate = 0.02"], ["penalty"]),
        ({"sklearn": "sklearn.svm.SVC", "params": {"C": 7}, "scale": True}, ["SVC(C=7)", "scale = true"], ["params"]),
    ],
)
def test_methods_give_the_settings_that_were_used(entry, said, unsaid):
    text = described("It", CLASSIFIERS.read(entry)).text
    assert [words for words in said + unsaid if words in text] == said


def test_every_method_is_described_and_every_work_is_in_the_manual():
    needed = {"sklearn": {"sklearn": "sklearn.svm.SVC"}, "join": {"join": ["lbp", "hog"]}, "pretrained": {"model": "m"}}
    needed["deep_lvq"] = {"model": "m"}
    for registry in (CLASSIFIERS, EXTRACTORS, LEARNERS):
        for kind in registry:
            description = registry.read({"preset": kind.preset} | needed.get(kind.preset, {})).own_description()
            assert "study's own" not in description.phrase and set(description.works) <= set(WORKS), kind
    manual = " ".join((ROOT / "docs/methods/references.md").read_text().split())
    assert [key for key, work in WORKS.items() if work.in_full not in manual] == []
    citation = yaml.safe_load((ROOT / "CITATION.cff").read_text())
    assert f'version = "{citation["version"]}"' in (ROOT / "pyproject.toml").read_text()
    assert {each["title"] for each in citation["references"]} <= {work.title for work in WORKS.values()}


@pytest.mark.parametrize(
    "names",
    [
        [f"serum_concentration_{what}_baseline_visit" for what in ("sodium", "ferritin", "albumin")],
        [f"a long name of a column, {number} of them, and more" for number in (1, 11, 111)],
        ["W" * 50, "W" * 51, "W" * 25 + "M" + "W" * 25],
    ],
)
def test_shortened_names_stay_apart_and_fit(names):
    labels = plots.shortened_apart([*names, "short"], 0.95)
    assert len(set(labels)) == 4 and labels[-1] == "short"
    assert max(map(plots.text_width, labels)) <= 0.95
