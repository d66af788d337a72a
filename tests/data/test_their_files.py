"""Encodings, workbooks, other names for the columns, and the mistakes that a warning has to name."""

import re
import shutil
from pathlib import Path

import openpyxl
import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st

from lvqflow.core.errors import InputError
from lvqflow.data.files import files_under
from lvqflow.data.header import Wanted
from lvqflow.data.layouts.manifest import Manifest
from lvqflow.data.layouts.objects import ObjectTables
from lvqflow.data.layouts.table import NumberTable
from lvqflow.data.table import read_table
from tests.support.commands import call
from tests.support.data import write_noise

HEADER = ["path", "subject", "label"]
ROWS = [["a.png", "s1", "gêne"], ["b.png", "s1", "colère"], ["c.png", "s2", "gêne"], ["d.png", "s2", "colère"]]


@pytest.fixture(autouse=True)
def images(in_empty_folder):
    write_noise("a.png", "b.png", "c.png", "d.png")


def write_csv(rows, name="set.csv", encoding="utf-8", separator=","):
    Path(name).write_text("".join(separator.join(row) + "\r\n" for row in rows), encoding, newline="")
    return name


def write_workbook(**sheets):
    workbook = openpyxl.Workbook()  # its first sheet stays empty
    for title, rows in sheets.items():
        sheet = workbook.create_sheet(title)
        for row in rows:
            sheet.append(row)
    workbook.save("set.xlsx")
    return workbook


def entries(path, **options):
    listing = Manifest(path=path, **options).read()
    assert listing.problems == []
    return [[entry.path, entry.subject, entry.label] for entry in listing.entries]


def check(dataset, code=0, **study):
    Path("config.yaml").write_text(
        yaml.safe_dump({"classification": {"datasets": {"set": dataset}, "folds": 2} | study})
    )
    return call("check", code=code).output


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-32", "cp1252"])
def test_encodings_and_only_a_guess_is_noted(encoding):
    write_csv([HEADER, *ROWS], "set.txt", encoding, "\t")
    assert entries("set.txt") == ROWS
    notes = Manifest(path="set.txt").read().notes
    assert ["windows-1252" in note and "gêne" in note for note in notes] == [True] * (encoding == "cp1252")


@settings(max_examples=60, derandomize=True, deadline=None)
@given(st.text(st.characters(categories=["L", "Sc", "So"]), min_size=1, max_size=4))
def test_utf_8_is_never_taken_for_another_encoding(text):
    table = read_table(Path(write_csv([["path", "x"], [text, "1"]])), Wanted(("path",)))
    assert table.rows[0]["path"] == text


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("set.csv", "path,subject,label\n".encode("utf-16-le"), "byte order mark.*CSV UTF-8"),
        ("set.xlsx", b"path,subject,label\n", "cannot be read as a workbook.*CSV UTF-8"),
        ("set.ods", b"", "Save it as .xlsx"),
        ("set.csv", b"", "no header row"),
    ],
)
def test_what_cannot_be_read_names_the_cause(name, content, cause):
    Path(name).write_bytes(content)
    with pytest.raises(InputError, match=cause):
        entries(name)


def test_workbook_with_a_title_empty_rows_and_a_sheet_of_notes():
    write_workbook(
        notes=[["Taken in 2024"]], faces=[["Our faces"], [], ["Filename", "Participant", "Emotion"], [], *ROWS]
    )
    assert entries("set.xlsx") == ROWS


def test_numbers_in_a_workbook_are_read_as_they_are_shown():
    workbook = write_workbook(faces=[HEADER, ["a.png", 7, 1.0], ["b.png", 12, 2.5]])
    workbook["faces"]["B2"].number_format = "000"
    workbook.save("set.xlsx")
    assert entries("set.xlsx") == [["a.png", "007", "1"], ["b.png", "12", "2.5"]]


def test_workbook_of_features_with_an_empty_last_cell():
    write_workbook(units=[["class", "x", "y"], ["a", 0.1, 1e-30], ["b", 1250, None]])
    layout = NumberTable(path="set.xlsx", no_subjects=True)
    assert str(layout.feature_table(layout.read()).X.tolist()) == "[[0.1, 1e-30], [1250.0, nan]]"


def test_two_sheets_that_fit_are_asked_about_until_one_is_hidden():
    workbook = write_workbook(old=[HEADER, ROWS[0]], new=[HEADER, *ROWS])
    with pytest.raises(InputError, match="'old' and 'new' could each be meant"):
        entries("set.xlsx")
    workbook["old"].sheet_state = "hidden"
    workbook.save("set.xlsx")
    assert entries("set.xlsx") == ROWS


def test_two_columns_that_fit_are_asked_about_and_the_config_settles_it():
    write_csv([["file", "Person", "Class", "Emotion"], *([*row[:2], "x", row[2]] for row in ROWS)])
    with pytest.raises(InputError, match=r"'Class' and 'Emotion' could each be the label.*columns: {label: Class}"):
        entries("set.csv")
    assert entries("set.csv", columns={"label": "emotion"}) == ROWS
    with pytest.raises(InputError, match="no header row has the column 'Mood'"):
        entries("set.csv", columns={"label": "Mood"})
    with pytest.raises(InputError, match="no column 'Part'"):
        entries("set.csv", columns={"label": "emotion", "split": "Part"})
    assert "Did you mean 'label'" in check({"path": "set.csv", "columns": {"lable": "Emotion"}}, code=1)


def test_the_usual_name_wins_unless_the_config_names_another():
    write_csv([[*HEADER, "emotion"], *([*row, row[2].upper()] for row in ROWS)])
    assert entries("set.csv") == ROWS
    assert entries("set.csv", columns={"label": "emotion"})[0][2] == "GÊNE"
    write_csv([["label", "truth", "Patient", "x"], ["0", "a", "1", "5"], ["1", "b", "2", "6"]])
    layout = NumberTable(path="set.csv", columns={"label": "truth"})
    table = layout.feature_table(layout.read())
    assert (table.feature_names, table.rows.label.tolist(), table.rows.has_subjects) == (["x"], ["a", "b"], True)


def test_a_label_that_is_also_a_name_for_its_column_stays_a_row():
    write_csv([["id", "class", "x"], ["r1", "target", "low"], ["r2", "other", "high"]])
    assert [row["label"] for row in read_table(Path("set.csv"), Wanted(("label",))).rows] == ["target", "other"]


def test_a_column_of_ones_and_zeros_is_named_and_zero_stays_unknown():
    write_csv([["path", "object"], ["a.png", "mug"], ["b.png", "toy"]], "views.csv")
    write_csv([["object", "red", "round"], ["mug", "1", "1"], ["toy", "-1", "0"]])
    objects = ObjectTables(views="views.csv", labels="set.csv").read(0)
    [problem] = objects.problems
    assert "'round'" in problem and "'red'" not in problem
    assert objects.targets["toy"] == [-1, 0]


@pytest.mark.parametrize("copy", ["a.png", "copy.png"])
def test_one_image_under_two_labels_names_both(copy):
    shutil.copy("a.png", "copy.png")
    output = check({"path": write_csv([HEADER, *ROWS, [copy, "s1", "colère"]])})
    assert re.search("several labels.*'gêne'.*row 2.*'colère'.*row 6", output)


@pytest.mark.parametrize(
    ("first", "second", "alike"), [("001", "1", True), ("s01", "s1", True), ("1.0", "1", True), ("101", "11", False)]
)
def test_subjects_that_differ_in_zeros(first, second, alike):
    listing = Manifest(path=write_csv([HEADER, ["a.png", first, "x"], ["b.png", second, "y"]])).read()
    assert [entry.subject for entry in listing.entries] == [first, first if alike else second]
    assert any(f"'{second}' (set.csv, row 3)" in note for note in listing.notes) == alike


def test_home_folder_in_the_config_and_in_a_cell(monkeypatch):
    monkeypatch.setenv("HOME", str(Path.cwd()))
    Path("tables").mkdir()
    write_csv([HEADER, *([f"~/{path}", *rest] for path, *rest in ROWS)], "tables/set.csv")
    assert "4 images, 2 subjects" in check({"path": "~/tables/set.csv"})


@pytest.mark.parametrize(
    ("row", "count"), [(["in/{}.png", "s{}", "x"], "2,000 of its 2,000"), (["", "s{}", "x"], "more")]
)
def test_a_mistake_in_every_row_gives_the_first_few_and_a_count(row, count):
    rows = [[cell.format(number) for cell in row] for number in range(2000)]
    output = check({"path": write_csv([HEADER, *rows])}, code=1)
    assert count in output and "row 2:" in output
    assert len(output.splitlines()) < 30


def test_a_wide_header_gives_a_short_note():
    write_csv([[*HEADER, *(f"c{n}" for n in range(60_000))], *ROWS])
    [rest] = Manifest(path="set.csv").read().unused[5:]
    assert "59,995" in rest and len(rest) < 100


@pytest.mark.parametrize("setting", [{"prototypes_per_class": 10**6}, {"tune": {"prototypes_per_class": [1, 10**6]}}])
def test_more_prototypes_than_samples_are_refused_by_check(setting):
    output = check({"path": write_csv([HEADER, *ROWS])}, code=1, classifiers=[{"preset": "glvq"} | setting])
    assert "prototypes_per_class is 1,000,000" in output


def test_litter_is_skipped():
    litter = ["a.png:Zone.Identifier", "a.png\uf03aZone.Identifier", "THUMBS.DB", "@eaDir/a.png/thumb.jpg", "._a.png"]
    for name in [*litter, "#recycle/a.png", "$RECYCLE.BIN/a.png", "a.png", "12:30.png", "@home.png"]:
        Path("set/joy", name).parent.mkdir(parents=True, exist_ok=True)
        Path("set/joy", name).touch()
    assert {file.name for file in files_under(Path("set"))} == {"a.png", "12:30.png", "@home.png"}


@pytest.mark.parametrize("width", [1, 3])
def test_two_tables_in_one_file_lose_no_rows(width):
    rows = [row[:width] for row in (HEADER, *ROWS[:2])] + [[*HEADER, "note"]] + [[*row, "x"] for row in ROWS[2:]]
    with pytest.raises(InputError, match="rows 1 and 4 could each be the header"):
        read_table(Path(write_csv(rows)), Wanted(HEADER[:width]))


def test_tables_of_r():
    assert entries(write_csv([["File.Name", "Subject.ID", "Label"], *ROWS])) == ROWS
    named_rows = [[str(number), *row] for number, row in enumerate(ROWS)]
    with pytest.raises(InputError, match="begin the header with `index`"):
        entries(write_csv([HEADER, *named_rows]))
    assert entries(write_csv([["index", *HEADER], *named_rows])) == ROWS


@pytest.mark.parametrize("row", [["d.png", "s2", "#N/A"], ["d.png", "#REF!", "x"]])
def test_a_failed_formula_is_refused(row):
    [problem] = Manifest(path=write_csv([HEADER, *ROWS[:3], row])).read().problems
    assert "row 5" in problem
