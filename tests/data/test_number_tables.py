import pickle
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from lvqflow.core.errors import InputError
from lvqflow.data.files import Limits
from lvqflow.data.layouts import table as number_table
from lvqflow.data.numbers import NumberReader
from tests.support.numbers import table_of
from tests.support.spellings import SPELLINGS

TABLE = """id,subject,label,split,AU_1,lip_gap
one,NA,joy,train,10.5,-3
two,007,fear,Test,30.25,1e-3
"""


@pytest.mark.parametrize("spelling", SPELLINGS.values(), ids=SPELLINGS)
def test_every_spelling_gives_the_clean_result(spelling):
    table = table_of(spelling(TABLE))
    rows = table.rows
    assert table.X.tolist() == [[10.5, -3], [30.25, 0.001]]
    assert np.array([rows.path, rows.subject, rows.label, rows.split]).T.tolist() == [
        ["one", "NA", "joy", "train"],
        ["two", "007", "fear", "test"],
    ]


@given(st.lists(st.floats(-1e30, 1e30), min_size=1, max_size=5), st.sampled_from(".,"))
def test_every_double_comes_back_exactly(values, mark):
    assert NumberReader().read("u", [repr(value).replace(".", mark) for value in values], str).tolist() == values


def test_only_the_label_is_needed_and_equal_rows_stay_two_samples():
    table = table_of("a,b,Label\n1,2,x\n1,2,y\n")
    assert (table.feature_names, table.rows.subject.tolist(), table.rows.has_subjects) == (
        ["a", "b"],
        ["1", "2"],
        False,
    )


@pytest.mark.parametrize("title", ["", "Unnamed: 0", "Unnamed: 0.1", "index", '""'])
def test_an_index_column_is_no_feature(title):
    table = table_of(f"{title},a,label\n7,1,x\n8,2,y\n")
    assert (table.X.tolist(), table.rows.path.tolist()) == ([[1], [2]], ["7", "8"])


def test_digests_do_not_depend_on_the_order_of_the_columns():
    first, second = table_of("a,B,label\n1,2,x\n3,4,y\n"), table_of("b,A,label\n2,1,x\n3,4,y\n")
    assert (first.rows.digest == second.rows.digest).tolist() == [True, False]


def test_missing_values_flags_and_typeset_minus():
    table = table_of("a,b,c,label\n,NA,1,x\n?,TRUE,\N{MINUS SIGN}2.5,y\n", keep=["a"])
    np.testing.assert_equal(table.X, [[np.nan, np.nan, 1], [np.nan, 1, -2.5]])


def test_breakdown_ignore_and_rename():
    text = "Age Group,frame,a,label\n20s,f1,1,x\n30s,f2,2,y\n,f3,3,z\n"
    table = table_of(text, breakdown=["age group"], ignore=["Frame"], rename={"x": "z", "y": None, "z": "x"})
    assert (table.X.tolist(), table.rows.label.tolist()) == ([[1], [3]], ["z", "x"])
    assert table.rows.groups["age_group"].tolist() == ["20s", ""]


@pytest.mark.parametrize(
    ("old", "new", "settings", "message"),
    [
        ("30.25", "high", {}, r"units\.csv, row 3: AU_1 is 'high'.*`ignore: \[AU_1\]`"),
        ("30.25", "1_2", {}, "row 3: AU_1 is '1_2'"),
        ("30.25", "30%", {}, "row 3: AU_1 is '30%'"),
        ("30.25", "inf", {}, "row 3: AU_1 is 'inf'"),
        ("30.25", "1e99", {}, "row 3: .* past the limit"),
        ("30.25", '"30,25"', {}, "row 3: '30,25' in AU_1 has a comma, but .*row 2: '10.5'"),
        ("10.5,-3\ntwo,007,fear,Test,30.25", '1,-3\ntwo,007,fear,Test,"1,250"', {}, "row 3: '1,250' .* ambiguous"),
        ("30.25,1e-3", ",", {}, "row 3: all its features are missing"),
        (",1e-3", "", {}, "row 3: it has fewer cells"),
        ("1e-3", "1,3", {}, "row 3: it has more cells"),
        ("fear", "", {}, "row 3: label is empty"),
        ("007", "", {}, "row 3: subject is empty"),
        ("fear", "Joy", {}, "differ only in case"),
        (
            "joy,train,10.5,-3\ntwo,007,fear",
            "1,train,1,1\ntwo,007,1.0",
            {},
            "row 3. differ only in zeros",
        ),
        ("label", "kind", {}, "no header row has the column 'label'"),
        ("AU_1", "", {}, "column 5 has no title"),
        ("", "", {"ignore": ["au_1", "lip_gap"]}, "no columns of features"),
        ("", "", {"breakdown": ["lipgap"]}, "'lipgap'.*`breakdown`.*'lip_gap'"),
        ("", "", {"rename": {"Joy": "happy"}}, "label 'Joy'.*'joy'"),
        ("", "", {"rename": {"joy": None, "fear": None}}, "leaves out every row"),
    ],
)
def test_bad_table_names_row_and_cause(old, new, settings, message):
    with pytest.raises(InputError, match=message):
        table_of(TABLE.replace(old, new), **settings)


def test_a_column_with_faults_is_reported_once():
    with pytest.raises(InputError) as error:
        table_of("dose,a,label\n" + "low,1,x\n2,1,y\n" * 300)
    assert len(str(error.value).splitlines()) == 1


def test_limits(monkeypatch):
    with pytest.raises(InputError, match="101 different values"):
        table_of("age,a,label\n" + "".join(f"{age},1,x\n" for age in range(101)), breakdown=["age"])
    monkeypatch.setattr(number_table, "OF_FEATURES", Limits(10))
    with pytest.raises(InputError, match="larger than the limit"):
        table_of(TABLE)


@pytest.mark.parametrize(("given", "kept"), [("f2", "f4"), (">f4", "f4"), ("f8", "f8"), ("u1", "f8")])
def test_array_follows_the_rows_that_are_kept(given, kept):
    np.save("x.npy", np.asfortranarray(np.arange(6).reshape(3, 2), given))
    table = table_of("path,label,note\na,x,-\n\nb,y,-\nc,z,-\n", features="x.npy", rename={"y": None})
    assert (table.X[:].tolist(), table.X.dtype, table.rows.path.tolist()) == ([[0, 1], [4, 5]], kept, ["a", "c"])


class Trap:
    def __reduce__(self):
        return Path("sprung").touch, ()


@pytest.mark.parametrize(
    ("write", "message"),
    [
        (lambda file: np.save(file, np.ones((3, 2))), r"x\.npy has 3 rows, but units\.csv has 2"),
        (lambda file: np.save(file, np.ones(2)), r"of shape \(2,\)"),
        (lambda file: np.save(file, [["a"], ["b"]]), "holds <U1"),
        (lambda file: np.save(file, [[1], [-np.inf]]), "row 1 .* infinite"),
        (lambda file: np.save(file, np.array([[Trap()], [1]], object)), "cannot be read"),
        (lambda file: pickle.dump(Trap(), file), "cannot be read"),
        (lambda file: np.savez(file, np.ones((2, 2))), "cannot be read"),
        (lambda file: np.save(file, np.full((2, 1), 1e25, "f4")), "past the limit of 1e.15"),
        (lambda file: None, "cannot be read"),
    ],
)
def test_bad_array(write, message):
    with Path("x.npy").open("wb") as file:
        write(file)
    with pytest.raises(InputError, match=message):
        table_of("label\nx\ny\n", features="x.npy")
    assert not Path("sprung").exists()
