"""Files that could be read in a wrong way are read in the right one, or refused."""

import re
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from openpyxl import Workbook
from PIL import Image

from lvqflow.core.errors import InputError
from lvqflow.data.layouts.folders import Folders
from lvqflow.data.layouts.table import NumberTable
from tests.support.data import write_noise
from tests.support.numbers import table_of

RNG = np.random.default_rng(0)
FRAME = pd.DataFrame({"label": ["a", "b"] * 30, "u": RNG.normal(size=60).round(2)})


def with_column(title, values, **settings):
    return table_of(FRAME.assign(**{title: values}).to_csv(index=False), **settings)


@pytest.mark.parametrize(
    "text",
    [
        "label;pay\na;12.500\nb;903\n",
        "label;pay;age\na;12.500;30\nb;3.200;41\n",
        "label\tpay\tu\na\t12.500\t0.5\nb\t903\t1.25\n",
    ],
)
def test_points_that_may_mark_thousands_are_refused(text):
    with pytest.raises(InputError, match=r"row 2: '12.500' in pay is ambiguous"):
        table_of(text)
    assert table_of(text.replace("12.500", "12.5000")).X[0, 0] == 12.5


@pytest.mark.parametrize("text", ["label,u\na,12.500\nb,3.201\n", "label;u;v\na;12.500;0.25\nb;3.201;1\n"])
def test_three_decimals_are_no_cause_for_doubt(text):
    assert table_of(text).X[:, 0].tolist() == [12.5, 3.201]


@pytest.mark.parametrize(
    ("title", "values"),
    [
        ("Index", RNG.uniform(1.3, 1.6, 60).round(3)),
        ("index", 5 * RNG.integers(10, 21, 60)),
        ("ID", RNG.uniform(20, 30, 60).round(1)),
        ("ID", RNG.integers(0, 2, 60)),
        ("path", RNG.uniform(0, 9, 60).round(2)),
        ("Split", RNG.integers(200, 400, 60)),
    ],
)
def test_a_measurement_is_a_feature_whatever_its_title(title, values):
    table = with_column(title, values)
    assert table.feature_names == ["u", title] and table.X[:, 1].tolist() == values.tolist()


@pytest.mark.parametrize(
    ("title", "values"),
    [
        ("index", RNG.permutation(500)[:60]),
        ("index", np.tile(np.arange(30), 2)),
        ("index", RNG.permutation(np.tile(np.arange(30), 2))),
        ("id", [f"{row // 6 + 1}.{row % 6 + 1}" for row in range(60)]),
        ("subject", [f"{row // 12 + 1}.0{row % 4 + 1}" for row in range(60)]),
    ],
)
def test_an_index_or_id_is_no_feature(title, values):
    assert with_column(title, values).feature_names == ["u"]
    assert with_column(title, values, keep=[title]).feature_names == ["u", title]


def test_subjects_with_fractions_need_a_word():
    values = RNG.uniform(0.5, 1, 60).round(3)
    with pytest.raises(InputError, match=r"columns: \{subject: Identity\}.*keep: \[Identity\]"):
        with_column("Identity", values)
    assert with_column("Identity", values, keep=["Identity"]).feature_names == ["u", "Identity"]
    assert with_column("Identity", values, columns={"subject": "Identity"}).rows.has_subjects


@pytest.mark.parametrize("label", ["#N/A", "NA", "?", "NaN"])
def test_an_unknown_label_is_no_class_unless_it_is_meant(label):
    labels = [label, "a", "b"] * 20
    with pytest.raises(InputError, match=r"row 2.*rename"):
        with_column("label", labels)
    assert set(with_column("label", labels, rename={label: None}).rows.label) == {"a", "b"}
    assert set(with_column("label", labels, rename={label: label}).rows.label) == {"a", "b", label}


def test_labels_that_differ_in_zeros_are_one_or_two_as_the_user_says():
    labels = ["1", "01", "2"] * 20
    with pytest.raises(InputError, match="differ only in zeros"):
        with_column("label", labels)
    assert set(with_column("label", labels, rename={"01": "1"}).rows.label) == {"1", "2"}
    assert set(with_column("label", labels, rename={"01": "01"}).rows.label) == {"1", "01", "2"}


def workbook_with_formulas(stored, calculated, **settings):
    book = Workbook()
    for row in (["label", "u", "double"], ["a", 1, None], ["a", 0, "=2*B3"], ["b", 0, "=2*B4"]):
        book.active.append(row)
    book.save("plain.xlsx")
    with zipfile.ZipFile("plain.xlsx") as plain, zipfile.ZipFile("t.xlsx", "w") as changed:
        for name in plain.namelist():
            content = re.sub(rb"</f><v ?/>|</f><v></v>", b"</f><v>" + stored + b"</v>", plain.read(name))
            changed.writestr(name, content.replace(b'fullCalcOnLoad="1"', b"") if calculated else content)
    layout = NumberTable(path="t.xlsx", **settings)
    return layout.feature_table(layout.read()).X


@pytest.mark.parametrize("stored", [b"", b"0"], ids=["as openpyxl writes it", "as XlsxWriter does"])
def test_formulas_without_values_are_refused_where_they_are_used(stored):
    with pytest.raises(InputError, match=r"row 3: double .* spreadsheet program"):
        workbook_with_formulas(stored, calculated=False)
    assert workbook_with_formulas(stored, calculated=False, ignore=["double"]).tolist() == [[1], [0], [0]]


def test_calculated_formulas_are_read():
    np.testing.assert_array_equal(workbook_with_formulas(b"0", calculated=True)[:, 1], [np.nan, 0, 0])


def roboflow(lines):
    for shade, split in enumerate(("train", "valid", "test")):
        Path("set", split).mkdir(parents=True)
        for number in range(2):
            Image.new("L", (16, 16), 10 * shade + number).save(f"set/{split}/{number}.png")
        if lines:
            Path("set", split, "_classes.csv").write_text("\n".join(["filename, Green, red", *lines]))
    return Folders(path="set", no_subjects=True).read().rows()


def test_a_roboflow_export_has_its_labels_and_its_split():
    rows = roboflow(["0.png, 1, 0", "1.png, 0, 1"])
    assert (rows.label.tolist(), rows.split[::2].tolist()) == (["Green", "red"] * 3, ["test", "train", "validation"])


def test_within_a_split_a_class_may_be_called_train():
    write_noise(*(f"set/{split}/{label}/0.png" for split in ("train", "test") for label in ("bus", "train")))
    rows = Folders(path="set", no_subjects=True).read().rows()
    assert (rows.label.tolist(), rows.split.tolist()) == (["bus", "train"] * 2, ["test"] * 2 + ["train"] * 2)


@pytest.mark.parametrize(
    ("lines", "message"),
    [
        ([], "name a split, not classes"),
        (["0.png, 1, 1", "1.png, 0, 1"], "marks 2"),
        (["0.png, 1, 0"], r"1\.png is not in"),
    ],
)
def test_the_folders_of_a_split_are_no_classes(lines, message):
    with pytest.raises(InputError, match=message):
        roboflow(lines)
