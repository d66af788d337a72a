"""Whole runs of the protocol `incremental`, and of the life-long study on embeddings."""

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_digits

import lvqflow
from lvqflow.core.errors import InputError
from lvqflow.data.layouts.embeddings import Embeddings
from tests.support.commands import call
from tests.support.data import object_stream
from tests.support.patients import patients
from tests.support.project import Project, read_tsv


def test_a_table_in_steps_gives_its_files_its_report_and_the_model_that_was_tested():
    digits = load_digits(as_frame=True).frame.rename(columns={"target": "label"})[:600]
    digits["split"] = np.where(digits.index % 3, "train", "test")
    protocol = {"preset": "incremental", "first": 4, "step": 3, "orders": 2}
    dataset = {"layout": "table", "path": "data.csv", "protocol": protocol, "published": {"streaming_lda": 12.3}}
    project = Project("study", {"classification": {"datasets": {"digits": dataset}, "importances": False}})
    digits.to_csv("study/data.csv", index=False)
    project.run()
    results = project.folder / "results/classification/digits"
    steps = pd.read_csv(results / "incremental.tsv", sep="\t")
    assert list(steps)[:6] == ["features", "classifier", "order", "step", "classes", "accuracy"]
    assert steps["classes"].tolist() == [4, 7, 10] * 8
    summary = {row["classifier"]: row for row in read_tsv(results / "incremental_summary.tsv")}
    assert [name for name, row in summary.items() if row["refitted"] == "1"] == ["logistic_regression"]
    for row in read_tsv(results / "summary.tsv"):
        assert float(row["accuracy"]) == pytest.approx(float(summary[row["classifier"]]["final_accuracy"]))
    assert len(read_tsv(results / "incremental_matrix.tsv")) == 8 * 6

    model, test = lvqflow.load(results / "models/table/subspace_lvq.h5"), digits[digits.split == "test"]
    answers = pd.read_csv(results / "predictions.tsv", sep="\t").query("classifier == 'subspace_lvq' and fold == 0")
    assert model.predict(test).tolist() == answers["predicted"].tolist()
    assert model.partial_fit(16 - test.iloc[:20, :64], [10] * 20).predict(16 - test.iloc[20:, :64]).mean() > 9

    table = project.text("results/tables/classification-digits-incremental.tex")
    assert "12.3" in table and "Logistic regression (refitted)" in table
    assert (project.folder / "results/figures/classification-digits-incremental_state-table.pdf").is_file()
    assert "@inproceedings{rebuffi2017" in project.text("results/references.bib")


def test_the_column_that_makes_the_steps_is_no_feature():
    table = patients(200).assign(Year=lambda frame: 2021 - frame.index % 3)
    dataset = {"layout": "table", "path": "data.csv", "protocol": {"preset": "incremental", "by": "year"}}
    study = {"datasets": {"clinic": dataset}, "classifiers": ["subspace_lvq", "gmlvq"]}
    project = Project("study", {"classification": study})
    table.to_csv("study/data.csv", index=False)
    project.run()
    results = project.folder / "results/classification/clinic"
    assert [row["brought"] for row in read_tsv(results / "incremental.tsv")] == ["2019", "2020", "2021"] * 2
    for name in ("subspace_lvq", "gmlvq"):
        assert "Year" not in lvqflow.load(results / f"models/table/{name}.h5").feature_names_in_


def write_embeddings():
    """Returns the views' features, targets and objects. The first twelve objects are for training."""
    objects = list(object_stream(0, objects=18, views=6))
    X, names = np.vstack([X for X, _ in objects]) - 0.1, np.repeat([f"thing {n:02}" for n in range(18)], 6)
    T = pd.DataFrame([np.sign(T.sum(axis=0)) for _, T in objects], columns=["a", "b", "c", "red"])
    T.assign(object=names[::6], split=["train"] * 12 + ["test"] * 6).to_csv("labels.csv", index=False)
    views = pd.DataFrame(X).add_prefix("e")
    views.assign(Object=names, view=np.arange(108) % 6, red=T["red"].repeat(6).values).to_csv("views.csv", index=False)
    return views, T.loc[T.index.repeat(6)], names


def test_the_life_long_study_on_embeddings_learns_as_the_estimators_do():
    X, T, names = write_embeddings()
    np.save("X.npy", X)
    tables = {"layout": "embeddings", "views": "views.csv", "labels": "labels.csv"}
    datasets = {"columns": tables, "array": tables | {"features": "X.npy"}}
    project = Project(".", {"lifelong": {"datasets": datasets, "learners": ["clvq", "clvq_plus", "streaming_lda"]}})
    project.config["lifelong"]["runs"] = 2
    project.run()
    first, second = (read_tsv(f"results/lifelong/{name}/categories.tsv") for name in datasets)
    assert first == second
    for preset, kind in (("clvq_plus", lvqflow.CLVQPlus), ("streaming_lda", lvqflow.StreamingLDA)):
        model = lvqflow.load(f"results/lifelong/columns/models/{preset}.h5")
        assert type(model) is kind and model.feature_names_in_.tolist() == list(X)
        expected = kind().fit(X[:72], T[:72], objects=names[:72]).decision_function(X[72:])
        np.testing.assert_allclose(model.decision_function(X[72:]), expected, atol=1e-5)
    assert "108 views of 12 train and 6 test objects" in call("check").stdout


@pytest.mark.parametrize(("file", "column"), [("views.csv", "e3"), ("labels.csv", "red")])
def test_embeddings_that_changed_after_planning_are_refused(file, column):
    write_embeddings()
    layout = Embeddings(views="views.csv", labels="labels.csv")
    planned = layout.preview(0).content
    assert len(layout.read(0, planned)[1]) == 108
    table = pd.read_csv(file)
    table.assign(**{column: table[column].to_numpy()[::-1]}).to_csv(file, index=False)
    with pytest.raises(InputError, match="changed after"):
        layout.read(0, planned)


def test_a_column_that_could_be_an_id_or_a_label_is_pointed_out():
    write_embeddings()
    pd.read_csv("views.csv").assign(serial=np.arange(108) // 6, label="x").to_csv("views.csv", index=False)
    objects, X, _ = Embeddings(views="views.csv", labels="labels.csv").read(0)
    assert X.shape == (108, 26)
    assert {note.rpartition(": ")[2] for note in objects.notes} >= {"serial.", "label.", "red.", "view."}


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda views: views.assign(e3=views.e3.mask(views.index == 4)), "row 6: a feature is missing"),
        (lambda views: views.assign(camera=["left", "right"] * 54), "'camera' holds text"),
        (lambda views: views.assign(split="train"), "objects are split, not views"),
        (lambda views: views.replace({"thing 17": "other"}), "'other' is not in"),
        (lambda views: pd.concat([views, views[:1].assign(Object="thing 17")]), "under two objects"),
        (lambda views: views.assign(Object=views.Object.mask(views.index == 0)), "row 2: object is empty"),
        (lambda views: views.drop(columns="Object"), "object"),
    ],
)
def test_faulty_embeddings_are_refused_with_their_place(change, message):
    write_embeddings()
    change(pd.read_csv("views.csv")).to_csv("views.csv", index=False)
    with pytest.raises(InputError, match=message):
        Embeddings(views="views.csv", labels="labels.csv").read(0)
