"""Columns and rows that would give random labels away, and ordinary tables that must pass."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn import datasets

from lvqflow.config.resolve import resolve
from lvqflow.core.errors import InputError, refuse
from lvqflow.data.layouts.table import NumberTable
from lvqflow.data.leaks import without_leaks
from lvqflow.evaluation.protocols import PROTOCOLS
from tests.support.data import REAL_DATA

PATIENT = np.repeat(np.arange(40), 5)


def checked(frame, **settings):
    frame.to_csv("t.csv", index=False)
    layout = NumberTable(path="t.csv", **settings)
    listing = layout.read()
    refuse(listing.problems)
    return without_leaks(layout, listing)


def noise(rows=200, columns=10, seed=0):
    """Sorted by its labels, which the features do not tell."""
    values = np.random.default_rng(seed).normal(size=(rows, columns)).round(4)
    return pd.DataFrame(values).add_prefix("f").assign(label=np.repeat(["ill", "well"], rows // 2))


def visits(spread):
    frame = noise(40, 30).sample(frac=1, random_state=0).iloc[PATIENT].reset_index(drop=True)
    frame.iloc[:, :-1] += spread * np.random.default_rng(1).normal(size=(200, 30))
    return frame


def assert_on_one_side(table, groups):
    for protocol in ("folds", "loso"):
        for split in PROTOCOLS.read(protocol).checked_splits(table.rows, 0):
            assert not set(groups[split.train]) & set(groups[split.test])


@pytest.mark.parametrize("spread", [0, 1e-4, 0.2, 0.3])
def test_repeated_rows_stay_on_one_side(spread):
    order = np.random.default_rng(0).permutation(200)
    table, notes = checked(visits(spread).iloc[order])
    assert_on_one_side(table, PATIENT[order])
    assert len(set(table.rows.subject)) == 40 and "(160)" in notes[0]


def test_subjects_that_share_a_row_stay_on_one_side():
    frame = noise().assign(subject=PATIENT)
    frame.iloc[7, :10] = frame.iloc[0, :10]
    assert_on_one_side(checked(frame)[0], np.maximum(PATIENT, 1))


def test_a_counter_does_not_hide_repeated_rows():
    table, _ = checked(visits(0).assign(nr=np.arange(200)))
    assert "nr" not in table.feature_names
    assert_on_one_side(table, PATIENT)


@pytest.mark.parametrize("title", ["ID", "file"])
def test_rows_of_one_id_stay_on_one_side(title):
    assert_on_one_side(checked(visits(2).assign(**{title: [f"p{each}" for each in PATIENT]}))[0], PATIENT)


@pytest.mark.parametrize("numbers", [1000 + 7 * PATIENT, np.random.default_rng(0).integers(10**5, 10**6, 40)[PATIENT]])
def test_a_column_of_patients_needs_a_word_and_each_reading_works(numbers):
    frame = visits(1).assign(Nr=numbers)
    with pytest.raises(InputError, match=r"'Nr'.*columns: \{subject: Nr\}.*ignore: \[Nr\].*keep: \[Nr\]"):
        checked(frame)
    with pytest.raises(InputError, match=r"'Nr'.*columns: \{subject: Nr\}"):
        checked(frame, ignore=["Nr"])
    assert_on_one_side(checked(frame, columns={"subject": "Nr"})[0], PATIENT)
    assert "Nr" in checked(frame, keep=["Nr"])[0].feature_names
    assert "Nr" not in checked(frame, ignore=["Nr"], no_subjects=True)[0].feature_names


def test_patients_beside_an_array_of_features_need_a_word():
    np.save("t.npy", visits(1).iloc[:, :-1].to_numpy())
    with pytest.raises(InputError, match="'donor'"):
        checked(visits(1)[["label"]].assign(donor=[f"d{each}" for each in PATIENT]), features="t.npy")


@pytest.mark.parametrize("shuffled", [False, True])
@pytest.mark.parametrize(
    "numbers", [np.arange(200), 10 * np.arange(200)[::-1], np.delete(np.arange(205), [3, 50, 51, 90, 170])]
)
def test_a_counter_is_left_out_unless_it_is_kept(numbers, shuffled):
    frame = noise().assign(x=numbers)
    frame = frame.sample(frac=1, random_state=0) if shuffled else frame
    table, [note] = checked(frame)
    assert table.X.tolist() == frame.iloc[:, :10].to_numpy().tolist() and "keep: [x]" in note
    assert checked(frame, keep=["x"])[0].X.shape == (200, 11)


DAYS = pd.Timestamp("2024-01-01") + pd.to_timedelta(np.sort(np.random.default_rng(0).integers(0, 400, 200)), "D")
ILL = np.arange(200) < 100


@pytest.mark.parametrize(
    "values",
    [
        DAYS.strftime("%Y%m%d"),
        DAYS.as_unit("s").astype("int64"),
        DAYS.to_julian_date() - 2415018.5,
        1 * ILL,
        np.where(ILL, 2.5, -1),
        np.where(ILL, np.arange(200) % 3 + 1, 0),
        np.where(ILL, 1, np.nan),
    ],
    ids=["date", "seconds", "Excel's days", "label", "recoded label", "stage", "empty for one class"],
)
@pytest.mark.parametrize("shuffled", [False, True])
def test_dates_in_the_labels_order_and_the_label_itself_are_refused(values, shuffled):
    frame = noise().assign(x=values)
    with pytest.raises(InputError, match=r"'x'.*ignore: \[x\].*keep: \[x\]"):
        checked(frame.sample(frac=1, random_state=0) if shuffled else frame)


DRAWN, ROW = np.random.default_rng(1).random(200), np.arange(200)
DISGUISES = {
    "the label with missing values": np.where(DRAWN < 0.1, np.nan, ILL),
    "the label with slips": 1 * (ILL ^ (ROW % 40 == 0)),
    "codes within each class": np.where(ILL, 250 + ROW % 3, 700 + ROW % 2),
    "measured only in the ill": np.where(ILL, DRAWN, np.nan),
    "0 in the well": ILL * (1 + DRAWN),
    "years": 2019 + 3 * np.sort(DRAWN),
    "record numbers": (1e6 + 8e6 * np.sort(DRAWN)).round(),
}


@pytest.mark.parametrize("values", DISGUISES.values(), ids=DISGUISES)
def test_the_label_in_disguise_is_refused_and_can_be_left_out(values):
    frame = noise().assign(x=values).sample(frac=1, random_state=0)
    with pytest.raises(InputError, match=r"'x'.*ignore: \[x\]`\."):
        checked(frame)
    assert checked(frame, ignore=["x"])[0].X.shape == (200, 10)


def test_a_sorted_time_is_refused_and_a_sorted_marker_passes():
    with pytest.raises(InputError, match="'x'"):
        checked(noise().assign(x=np.cumsum(30 * DRAWN)))
    titre = np.random.default_rng(0).normal(np.where(ILL, 400, 100), 30).round()
    assert checked(noise().assign(x=titre).sort_values("x"))[0].X.shape == (200, 11)


def test_classes_that_lie_far_apart_pass():
    X, y = datasets.load_digits(return_X_y=True, as_frame=True)
    for pair in ([0, 1], [0, 8], [4, 6], [6, 7], [6, 9]):
        assert checked(X.assign(label=y)[y.isin(pair)])[0].X.shape[1] == 64


@pytest.mark.parametrize("setting", ["ignore", "breakdown"])
@pytest.mark.parametrize("donors", [4, 10, 20])
def test_subjects_in_a_column_that_is_no_feature_need_a_word(donors, setting):
    donor = ROW * donors // 200
    frame = noise().assign(donor=[f"d{each}" for each in donor])
    frame.iloc[:, :10] += 3 * ILL[:, None]
    assert checked(frame, **{setting: ["donor"]})[0].X.shape == (200, 10)
    frame.iloc[:, :10] += np.random.default_rng(2).normal(size=(donors, 10))[donor]
    with pytest.raises(InputError, match=r"columns: \{subject: donor\}"):
        checked(frame, **{setting: ["donor"]})
    assert len(set(checked(frame, columns={"subject": "donor"}, **{setting: ["donor"]})[0].rows.subject)) == donors


@pytest.mark.parametrize("form", ["P{:02}_v{}", "TCGA-02-{:04}-0{}", "1{:02}{}"])
def test_patients_at_the_start_of_an_id_need_a_word(form):
    ids = [form.format(patient, row % 5) for row, patient in enumerate(PATIENT)]
    with pytest.raises(InputError, match=f"'{ids[0]}'"):
        checked(visits(1).assign(id=ids))
    assert checked(noise().assign(id=ids))[0].X.shape == (200, 10)


def test_ids_that_start_with_their_class_pass():
    X, y = datasets.load_digits(return_X_y=True, as_frame=True)
    label = 2 * y + X.index % 2
    assert checked(X.assign(label=label, id=label.astype(str) + "_" + X.index.astype(str)))[0].X.shape == X.shape


@pytest.mark.parametrize(
    "dataset",
    [
        {"layout": "table", "columns": {"subject": "mouse"}},
        {"layout": "manifest", "columns": {"subject": "mouse"}},
        {"layout": "folders", "subject_pattern": "^m\\d+"},
    ],
)
def test_named_subjects_cannot_be_switched_off(dataset):
    with pytest.raises(InputError, match="no_subjects"):
        resolve({"classification": {"datasets": {"set": dataset | {"path": "data", "no_subjects": True}}}})


@settings(max_examples=15)
@given(st.integers(0, 10**6), st.sampled_from([60, 400]), st.sampled_from(["age", "marker", "label", "visits"]))
def test_an_ordinary_table_passes(seed, rows, sorted_by):
    rng = np.random.default_rng(seed)
    ill = rng.random(rows) < 0.4
    columns = {
        "age": (rng.normal(55, 12, rows) + 8 * ill).round(),
        "marker": (rng.normal(size=rows) + 2 * ill).round(2),
        "visits": rng.poisson(2 + ill),
        "sex": rng.integers(1, 3, rows),
        "ward": rng.choice([110, 120, 230, 470], rows),
        "year": rng.integers(2005, 2024, rows),
        "platelets": rng.normal(250_000, 60_000, rows).round(),
        "label": ill,
    }
    table, notes = checked(pd.DataFrame(columns).sort_values(sorted_by))
    assert (table.X.shape, notes) == ((rows, 7), [])


def test_rows_of_few_values_that_are_equal_by_chance_stay_apart():
    answers = pd.DataFrame(np.random.default_rng(0).integers(1, 4, (500, 4))).add_prefix("q")
    table, notes = checked(answers.assign(label=answers.sum(axis=1) > 8))
    assert (len(set(table.rows.subject)), notes) == (500, [])


@pytest.mark.parametrize("name", ["iris", "wine", "breast_cancer", "digits", "diabetes"])
def test_scikit_learns_tables_pass(name):
    X, y = getattr(datasets, f"load_{name}")(return_X_y=True, as_frame=True)
    table, _ = checked(X.assign(label=y > 140 if name == "diabetes" else y))
    assert table.X.shape == X.shape and len(set(table.rows.subject)) == len(X.drop_duplicates())


@pytest.mark.realdata
@pytest.mark.parametrize("name", ["ionosphere", "pima_missing", "satimage", "segmentation", "tecator"])
def test_real_tables_pass(name):
    frame = pd.read_csv(REAL_DATA / f"tables/{name}.csv")
    table, _ = checked(frame, columns={"label": frame.columns[-1]})
    assert table.X.shape[1] == frame.shape[1] - 1
    assert len(set(table.rows.subject)) >= len(frame.iloc[:, :-1].drop_duplicates())
