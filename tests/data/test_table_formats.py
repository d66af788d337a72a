"""Tables as other programs write them. Where a message gives a setting, that setting is tried."""

import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.io import savemat
from scipy.sparse import csc_array

from lvqflow.core.errors import InputError
from lvqflow.data.formats import records
from tests.support.numbers import table_of
from tests.support.patients import advice_on, studied

RNG = np.random.default_rng(0)
X, LABELS = RNG.normal(size=(12, 2)).round(3), list("aabbab" * 2)
FRAME = pd.DataFrame(X, columns=["u", "v"]).assign(label=LABELS)


def assert_read(path, names=("u", "v"), labels=LABELS, **given):
    table = studied(path, **given)[0]
    np.testing.assert_array_equal(table.X, X)
    assert (table.feature_names, table.rows.label.tolist()) == (list(names), labels)
    return table


def written(text, name="t.txt"):
    Path(name).write_text(text)
    return name


@pytest.mark.parametrize(("separator", "mark"), [(" ", "."), (" ", ","), ("\t", "."), (",", "."), (";", ",")])
def test_rs_write_table_has_a_header_that_is_one_cell_short(separator, mark):
    lines = [['"u"', '"v"', '"label"']]
    lines += [[f'"s{n}"', *(str(x).replace(".", mark) for x in row), f'"{LABELS[n]}"'] for n, row in enumerate(X)]
    assert assert_read(written("\n".join(map(separator.join, lines)))).rows.path[1] == "s1"


def test_columns_that_are_lined_up_by_spaces():
    assert_read(written("Our measurements of label noise\n\n" + FRAME.to_string(index=False)))


def test_decimal_commas_among_commas_are_no_row_names():
    with pytest.raises(InputError, match="more cells"):
        table_of("id,label,u\nr1,a,1,5\nr2,b,2,5\n")


@pytest.mark.parametrize("separator", [",", " ", "\t", ";"])
def test_without_a_header_a_last_column_of_text_is_the_label(separator):
    assert_read(written(FRAME.to_csv(header=False, index=False, sep=separator)), ["#1", "#2"])


def test_without_a_header_the_label_is_given_by_its_position():
    numbers = [str("ab".index(label)) for label in LABELS]
    path = written(FRAME.assign(label=numbers).to_csv(header=False, index=False))
    assert_read(path, ["#1", "#2"], numbers, **advice_on(path)[0])
    assert_read(
        written(FRAME[["label", "u", "v"]].to_csv(header=False, index=False)), ["#2", "#3"], columns={"label": 1}
    )
    assert_read(written(FRAME.rename(columns={"label": "outcome"}).to_csv(index=False)), columns={"label": -1})


def test_a_header_of_numbers_is_not_taken_for_a_sample():
    path = written(FRAME.set_axis([850, 852, "fat"], axis=1).to_csv(index=False))
    has_one, _ = advice_on(path, columns={"label": 3})
    assert_read(path, ["850", "852"], columns={"label": 3}, **has_one)
    assert studied(path, columns={"label": "fat"}, use=[852])[0].feature_names == ["852"]


@pytest.mark.parametrize("order", [["label", "u", "v"], ["u", "v", "label"]])
@pytest.mark.parametrize("corner", ["Sample", "", False])
def test_samples_in_columns(order, corner, monkeypatch):
    monkeypatch.setattr(records, "_CELLS_AT_ONCE", 20)
    path = written(FRAME[order].rename(index="s{}".format).T.to_csv(index_label=corner))
    assert assert_read(path, **advice_on(path)[-1]).rows.path[1] == "s1"


def test_a_fault_in_a_transposed_table_is_named_by_its_column():
    with pytest.raises(InputError, match="column 3: u is 'x'"):
        table_of("id,s1,s2,s3\nlabel,a,b,a\nu,1,x,3\n", transposed=True)


def test_two_sheets():
    with pd.ExcelWriter("t.xlsx") as writer:
        pd.DataFrame({"Name": ["u", "v"], "Label": ["one", "two"]}).to_excel(writer, sheet_name="Key", index=False)
        FRAME.to_excel(writer, sheet_name="Values, 2026", index=False)
    assert_read("t.xlsx", **advice_on("t.xlsx")[1])
    assert_read("t.xlsx", sheet=2)
    with pytest.raises(InputError, match=r"no visible sheet 'Keys'.*'Key'"):
        studied("t.xlsx", sheet="Keys")


def test_arff_with_all_its_types_and_a_sparse_row():
    head = """% by Weka
        @RELATION 'our data'
        @attribute name string
        @attribute 'seen on' date "yyyy-MM-dd"
        @attribute dose integer
        @attribute ward {3,1,2}
        @attribute outcome {bénin,'very ill'}
        @data
    """
    rows = ["'a, b',2024-01-01,1.5,1,bénin", "c,2024-01-02,?,2,'very ill'", "{0 d, 1 2024-01-03, 2 7}"]
    table = studied(written(head + "\n".join(rows * 2), "t.arff"), ignore=["name"])[0]
    np.testing.assert_array_equal(table.X, [[1.5, 1], [np.nan, 2], [7, 3]] * 2)
    assert (table.schema.categories, table.rows.label.tolist()) == (
        {"ward": ["", "1", "2", "3"]},
        ["bénin", "very ill", "bénin"] * 2,
    )
    with pytest.raises(InputError, match="row 2 below @data"):
        studied(written(head + f"{rows[0]}\nc,2024-01-02,1,9,bénin", "t.arff"))


@pytest.mark.parametrize("matrix", [X, X.T, csc_array(X)], ids=["rows", "columns", "sparse"])
@pytest.mark.parametrize("labels", [np.array(LABELS), np.array(LABELS, object)[:, None]], ids=["chars", "cells"])
def test_matlab(matrix, labels):
    savemat("t.mat", {"X": matrix, "Y": labels, "rate": 250, "about": {"by": "us"}})
    assert_read("t.mat", ["X1", "X2"])
    assert "rate" in studied("t.mat")[1][0]


def test_parquet_with_an_index_and_without_its_extra(monkeypatch):
    FRAME.assign(tube=pd.Categorical(list("ABCDEFGHIJKL"))).rename(index="s{}".format).to_parquet("t.parquet")
    assert assert_read("t.parquet").rows.path[1] == "s1"
    monkeypatch.setitem(sys.modules, "pyarrow", None)
    with pytest.raises(InputError, match=r"lvqflow\[parquet\]"):
        studied("t.parquet")


@pytest.mark.parametrize("name", ["t.mat", "t.parquet", "t.arff", "t.rds", "t.csv.gz"])
def test_a_file_that_is_not_what_its_name_says_is_refused(name):
    with pytest.raises(InputError, match=name):
        studied(written(FRAME.to_csv(), name))


@settings(max_examples=40, derandomize=True, deadline=None)
@given(
    st.lists(st.integers(-(10**9), 10**9), max_size=4),
    st.sampled_from([",.", ".,", " ,", "\u00a0,", "'."]),
)
def test_thousands_are_read_once_a_number_shows_their_mark(whole_numbers, marks):
    values = [*whole_numbers, 12500.25]
    cells = [f"{value:,}".translate(str.maketrans(",.", marks)) for value in values]
    assert table_of("label;pay\n" + "".join(f"a;{cell}\n" for cell in cells)).X[:, 0].tolist() == values


def test_units_totals_and_an_accountants_negative_numbers():
    table = table_of("id,u,v,label\n,mg/l,-,\nr1,(3.5),1,a\nr2,2-,2,b\nTotal,-5.5,3,\n")
    assert table.X.tolist() == [[-3.5, 1], [-2, 2]]
    assert table_of("label,u\ntotal,1\npartial,2\ntotal,3\n").X.tolist() == [[1], [2], [3]]
