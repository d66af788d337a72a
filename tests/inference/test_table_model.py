"""A table's stored model on new rows: by the command, by `TableModel`, and as an estimator."""

import io
import json
import os
import shutil
import tracemalloc
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy.io import savemat

import lvqflow
from lvqflow.classifiers.files import CLASSIFIER
from lvqflow.storage.feature_table import FEATURE_TABLE
from tests.support.commands import call
from tests.support.data import FORMAT_1
from tests.support.files import assert_kept, file_content
from tests.support.patients import patients, stored_model
from tests.support.spellings import SPELLINGS

TABLE, NEW = patients(), patients(30, seed=1)
FEATURES = ["age", "crp", "base excess", "smoker", "sex", "ward"]


@pytest.fixture(scope="module")
def trained(tmp_path_factory):
    before, folder = Path.cwd(), tmp_path_factory.mktemp("model")
    os.chdir(folder)
    stored_model(TABLE, {"preset": "gmlvq", "class_weight": "balanced"})
    os.chdir(before)
    return folder / "model.h5"


@pytest.fixture
def model(trained, in_empty_folder):
    return shutil.copy(trained, "model.h5")


def predicted(table, *options, code=0):
    if isinstance(table, pd.DataFrame):
        table.to_csv("new.csv", index=False)
        table = "new.csv"
    return pd.DataFrame(json.loads(call("predict", "model.h5", table, "--json", *options, code=code).stdout))


@pytest.mark.parametrize("entry", ["auto_lvq", "svm", {"preset": "lmrslvq", "reduce": 4}], ids=str)
@pytest.mark.parametrize("columns", [FEATURES, FEATURES[:4]], ids=["categories", "numbers, yes and no"])
def test_the_training_file_gets_the_answers_of_python_however_it_is_written(entry, columns):
    estimator = lvqflow.load(stored_model(TABLE, entry, {"use": columns}))
    shuffled = TABLE.sample(frac=1, axis=1, random_state=0)
    shuffled.to_csv("other.csv", sep=";", decimal=",", index=False)
    answers = predicted("clinic.csv")
    pd.testing.assert_frame_equal(predicted("other.csv"), answers)
    assert answers.predicted.tolist() == estimator.predict(shuffled).tolist()
    np.testing.assert_allclose(
        answers.filter(like="probability_"), estimator.predict_proba(shuffled), rtol=0, atol=1e-12
    )
    in_python = lvqflow.TableModel.load("model.h5").predict(shuffled)
    pd.testing.assert_frame_equal(in_python, answers.drop(columns="error"), check_exact=True)
    assert estimator.score(shuffled, TABLE.label) == np.mean(answers.predicted == answers.label) > 0.7


def in_a_workbook(frame):
    with pd.ExcelWriter("new.xlsx") as writer:
        pd.DataFrame({"Name": FEATURES, "Unit": "any"}).to_excel(writer, sheet_name="Key")
        frame.to_excel(writer, sheet_name="Values", index=False, startrow=2)


def as_arff(frame):
    kinds = {name: "numeric" if frame[name].dtype.kind == "f" else "string" for name in frame}
    head = "".join(f"@attribute '{name}' {kind}\n" for name, kind in kinds.items())
    Path("new.arff").write_text(f"@relation new\n{head}@data\n{frame.to_csv(index=False, header=False, na_rep='?')}")


FORMS = {
    "new.xlsx": in_a_workbook,
    "new.parquet": lambda frame: frame.astype({"ward": "category"}).to_parquet("new.parquet"),
    "new.arff": lambda frame: as_arff(frame.drop(columns="notes").rename(columns={"seen on": "seen"})),
    "turned.csv": lambda frame: frame.set_index("id").T.to_csv("turned.csv", index_label="id"),
    "r.txt": lambda frame: frame.rename(columns=lambda title: title.replace(" ", ".")).to_csv(
        "r.txt", sep=" ", na_rep="NA", index=False
    ),
    "new.mat": lambda frame: savemat("new.mat", {name.replace(" ", "_"): frame[name].to_numpy() for name in frame}),
}


@pytest.mark.parametrize("file", FORMS)
def test_any_format_of_a_study_is_read(model, file):
    FORMS[file](NEW)
    pd.testing.assert_frame_equal(predicted(file), predicted(NEW))


@pytest.mark.parametrize("name", [name for name in SPELLINGS if name not in ("decimal commas", "words", "other names")])
def test_any_spelling_of_a_study_is_read(model, name):
    Path("spelled.csv").write_bytes(SPELLINGS[name](NEW.drop(columns="notes").to_csv(index=False)).encode())
    expected = predicted(NEW)
    pd.testing.assert_frame_equal(predicted("spelled.csv")[expected.columns], expected)


def test_missing_columns_are_named_and_doubled_ones_refused(model):
    NEW.drop(columns="ward").rename(columns={"crp": "crp2"}).to_csv("new.csv", index=False)
    result = call("predict", model, "new.csv", code=1)
    assert "'crp' (is it 'crp2'?), 'ward'" in result.stderr and not result.stdout
    with pytest.raises(ValueError, match="'ward'"):
        lvqflow.load(model).predict(NEW.drop(columns="ward"))
    NEW[[*FEATURES, "age"]].to_csv("new.csv", index=False)
    assert "1 and 7" in call("predict", model, "new.csv", code=1).stderr


def test_titles_that_differ_in_case_are_not_mixed_up():
    frame = TABLE[["age", "crp", "label"]].set_axis(["x_0", "X_0", "label"], axis=1)
    stored_model(frame, "rslvq")
    pd.testing.assert_frame_equal(predicted(frame[["X_0", "label", "x_0"]]), predicted(frame))
    estimator = lvqflow.load("model.h5")
    assert estimator.predict(frame.add_prefix(" ")).tolist() == predicted(frame).predicted.tolist()
    stored_model(frame, "rslvq", {"use": ["x_*"]})
    frame.drop(columns="x_0").to_csv("new.csv", index=False)
    assert "'x_0'" in call("predict", "model.h5", "new.csv", code=1).stderr


def test_a_code_is_its_own_number_in_an_array():
    frame = TABLE[["crp", "ward", "label"]].assign(ward=TABLE.ward.map({"east": 1, "north": 2, "west": 10}))
    estimator = lvqflow.load(stored_model(frame, "gmlvq", {"categories": ["ward"]}))
    assert estimator[-1].feature_names_in_.tolist() == ["crp", "ward = 1", "ward = 2", "ward = 10"]
    np.testing.assert_array_equal(estimator.predict_proba(frame.iloc[:, :2].to_numpy()), estimator.predict_proba(frame))


def test_new_rows_are_filled_and_renamed_as_the_studys_were():
    whole = TABLE.assign(id=TABLE.index % 30).assign(sex=lambda frame: frame.sex[frame.id].to_numpy())
    export = whole.replace({"ill": "1", "well": "0"})
    export.loc[30:, ["sex", "label"]] = None
    stored_model(export, "rslvq", {"fill": ["label", "sex"], "rename": {"1": "ill", "0": "well"}})
    expected = predicted(whole.replace({"ill": "ILL"}))
    assert expected.label.tolist() == whole.label.tolist()
    pd.testing.assert_frame_equal(predicted(export), expected)
    in_python = lvqflow.TableModel.load("model.h5").predict(export)
    assert in_python.probability.tolist() == expected.probability.tolist() and export.sex.isna().any()


def test_pandas_is_known_to_lose_the_category_none():
    estimator = lvqflow.load(stored_model(TABLE.replace({"north": "None"}), "rslvq"))
    with pytest.warns(UserWarning, match="keep_default_na"):
        estimator.predict(pd.read_csv("clinic.csv"))
    as_typed = pd.read_csv("clinic.csv", keep_default_na=False)
    np.testing.assert_allclose(estimator.predict_proba(as_typed)[:, 0], predicted("clinic.csv").probability_ill)


def test_ids_stay_text_and_other_columns_come_on_request(model):
    new = NEW[:3].assign(id=["007", "NA", "=1+1"], **{"Sample ID": "a,b", "predicted": "before", "site": "Delft"})
    new.to_csv("new.csv", index=False)
    call("predict", model, "new.csv", "--carry", "pred*", "-o", "answers.csv")
    answers = pd.read_csv("answers.csv", dtype=str, keep_default_na=False)
    assert answers.id.tolist() == ["007", "NA", "'=1+1"] and "site" not in answers
    assert (answers["Sample ID"][0], answers.input_predicted[0]) == ("a,b", "before")
    printed = pd.read_csv(io.StringIO(call("predict", model, "new.csv", "--carry", "pred*").stdout), sep="\t")
    pd.testing.assert_frame_equal(printed, pd.read_csv("answers.csv"))


def test_an_unseen_category_is_a_gap_and_is_reported(model):
    row = NEW[:1].assign(**{"base excess": 0.5})
    rows = [row.assign(ward=ward, smoker=smoker) for ward, smoker in (("south", "maybe"), (None, None), ("EAST", "y"))]
    unseen, gaps, known = predicted(pd.concat(rows)).to_dict("records")
    assert (unseen["unseen"], unseen["gaps"], gaps["unseen"]) == (["smoker = maybe", "ward = south"], 2, [])
    assert unseen["probability_ill"] == gaps["probability_ill"] < known["probability_ill"] and not known["gaps"]


def test_a_bad_row_costs_only_its_own_answer(model):
    lines = NEW[["id", *FEATURES]][:6].to_csv(index=False).splitlines()
    lines[2:6] = ["b,about 50,3,1,no,male,east", "c,,,,,,", "d,50,3", "e,50,3,5,1,no,male,east"]
    Path("bad.csv").write_text("\n".join(lines))
    answers = predicted("bad.csv", "--explain", code=3)
    assert (
        answers.error.isna().tolist() == answers.predicted.notna().tolist() == [True, False, False, False, False, True]
    )
    assert "row 3: age is 'about 50'" in answers.error[1] and answers.id[4] == "e"
    assert answers.probability[5] == pytest.approx(predicted(NEW).probability[5])


def test_no_file_is_lost_or_half_written(model):
    Path("new.csv").write_text("age;crp;base excess;smoker;sex;ward\n50;1,5;0.25;no;male;east\n")
    Path("answers.csv").write_text("earlier")
    call("predict", model, "new.csv", "-o", "answers.csv", code=1)
    NEW.to_csv("new.csv")
    call("predict", model, "new.csv", "-o", "./new.csv", code=1)
    assert (Path("answers.csv").read_text(), Path("new.csv").read_text()) == ("earlier", NEW.to_csv())


def test_a_value_in_the_wrong_unit_is_blamed_and_gets_no_confident_answer(model):
    new = NEW.assign(crp=100 * NEW.crp)
    assert lvqflow.load(model).predict_proba(new).max(axis=1).min() > 0.95
    answers = predicted(new)
    assert all("crp" in each for each in answers.unfamiliar_columns) and set(answers.probability) == {0.5}
    assert predicted(new, "--abstain-below", 0.1).predicted.isna().all()


def test_the_studys_gaps_and_detection_limits_hold_for_new_rows():
    stored_model(TABLE, "rslvq", {"missing": [-999], "detection_limits": "half"})
    row = NEW[:1].astype({"crp": object})
    typed, meant = row.assign(age=-999.0, crp="<16"), row.assign(age=np.nan, crp=8)
    pd.testing.assert_frame_equal(predicted(typed), predicted(meant))
    np.testing.assert_array_equal(*(lvqflow.load("model.h5").predict_proba(each) for each in (typed, meant)))


@pytest.mark.parametrize("preset", ["glvq", "grlvq", "gmlvq", "lgmlvq"])
@pytest.mark.parametrize("reduce", [None, 3])
def test_the_shares_sum_to_the_difference_between_the_nearest_prototypes(preset, reduce):
    stored_model(TABLE, {"preset": preset, "prototypes_per_class": 2, "reduce": reduce})
    answers = predicted(NEW, "--explain")
    lead = answers.rival_distance - answers.distance
    np.testing.assert_allclose(answers.filter(regex="^share_").sum(axis=1), lead, atol=1e-9)
    assert (lead > 0).all() and (answers.runner_up != answers.predicted).all()
    assert set(answers.prototype_ward) <= set(TABLE.ward) and answers.rival_age.between(30, 80).all()
    assert reduce or not answers["share_base excess"][NEW["base excess"].isna()].any()


def test_an_explanation_worked_on_paper():
    """With the prototypes (0, 0) and (4, 10), the row (3, 6) has 9 - 1 from u and 36 - 16 from v."""
    model = lvqflow.LVQ1(epochs=0, scale=False, initial_prototypes=[[0, 0], [4, 10]])
    lvqflow.save(model.fit(pd.DataFrame({"u": [0, 4], "v": [0, 10]}), ["low", "raised"]), "model.h5")
    Path("new.csv").write_text("v,u\n6,3\n")
    [row] = json.loads(call("predict", "--explain", "model.h5", "new.csv", "--json").stdout)
    expected = {"predicted": "raised", "distance": 17, "rival_distance": 45, "share_u": 8, "share_v": 20}
    assert row.items() >= (expected | {"prototype_v": 10, "rival_v": 0}).items() and row["because"].startswith("v 6")


def test_columns_without_titles_go_by_position():
    frame = TABLE[["label", "age", "crp"]]
    frame.to_csv("plain.data", header=False, index=False)
    stored_model(frame, "rslvq", {"path": "plain.data", "columns": {"label": 1}})
    frame[["age", "crp"]].to_csv("new.data", header=False, index=False)
    np.save("new.npy", frame[["age", "crp"]])
    expected = lvqflow.load("model.h5").predict(frame.set_axis(["#1", "#2", "#3"], axis=1)).tolist()
    assert [predicted(file).predicted.tolist() for file in ("plain.data", "new.data", "new.npy")] == [expected] * 3
    TABLE[["age", "crp", "age", "crp"]].to_csv("wide.data", header=False, index=False)
    assert "4 columns" in call("predict", "model.h5", "wide.data", code=1).stderr


@pytest.mark.parametrize("turn", [np.asarray, np.transpose])
@pytest.mark.parametrize("count", [1, 5])
def test_a_matlab_matrix_without_labels_may_lie_either_way(turn, count):
    frame = TABLE[["age", "crp", "label"]].set_axis(["X1", "X2", "label"], axis=1)
    stored_model(frame, "rslvq")
    savemat("new.mat", {"X": turn(frame.iloc[:count, :2].to_numpy())})
    assert predicted("new.mat").probability.tolist() == predicted(frame[:count]).probability.tolist()


def test_whole_number_labels_keep_their_own_weights_when_they_are_sorted_anew():
    stored_model(TABLE.replace({"ill": 10, "well": 2}), {"preset": "rslvq", "class_weight": "balanced"})
    answers, estimator = predicted(TABLE), lvqflow.load("model.h5")
    np.testing.assert_allclose(answers[["probability_2", "probability_10"]], estimator.predict_proba(TABLE))


def test_memory_does_not_grow_with_the_rows(model, monkeypatch):
    monkeypatch.setattr("lvqflow.data.cells._MOST_ROWS_AT_ONCE", 100)
    monkeypatch.setattr("lvqflow.data.files._MOST_BYTES_IN_ANY_ENCODING", 0)
    peaks = []
    for copies in (1, 10, 200):
        pd.concat([NEW] * copies).to_csv("new.csv", index=False)
        tracemalloc.start()
        call("predict", model, "new.csv", "-o", "answers.tsv")
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    answers = pd.read_csv("answers.tsv", sep="\t")
    assert answers.row.tolist() == list(range(1, 6001)) and peaks[2] < 1.5 * peaks[1]
    np.testing.assert_allclose(answers.probability, np.tile(answers.probability[:30], 200))


def test_a_loaded_model_goes_on_learning_from_a_dataframe():
    estimator = lvqflow.load(stored_model(TABLE, "rslvq", {"use": FEATURES[:4]}))
    before = estimator.prototypes_.copy()
    lvqflow.save(estimator.partial_fit(NEW, NEW.label), "model.h5")
    assert not np.array_equal(before, estimator.prototypes_) and CLASSIFIER.read("model.h5").familiarity is None
    np.testing.assert_allclose(predicted(NEW).uncalibrated_probability, estimator.confidence(NEW))


def test_tables_models_of_each_format_answer_as_they_did():
    earlier = FORMAT_1.with_name("format-2") / "classification"
    X = FEATURE_TABLE.read(earlier / "units.h5").X
    answers = lvqflow.TableModel.load(earlier / "units-model.h5").predict(X)
    assert answers.predicted.tolist() == json.loads((earlier / "answers.json").read_text())["units"]
    folder = FORMAT_1.with_name("format-3") / "clinic"
    answers = lvqflow.TableModel.load(folder / "model.h5").predict(folder / "new.csv", explain=True)
    assert_kept(json.loads((folder / "answers.json").read_text()), answers.to_dict("records"), 1e-6)
    for name, its_format in (("model.h5", CLASSIFIER), ("table.h5", FEATURE_TABLE)):
        its_format.write("again.h5", its_format.read(folder / name))
        assert_kept(file_content(folder / name), file_content("again.h5"))
