"""What each column of a table is taken for."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import yaml

from lvqflow.core.errors import InputError
from tests.support.commands import call
from tests.support.patients import advice_on, patients, studied

RNG = np.random.default_rng(0)
TABLE = patients(120)
PLAIN = TABLE[["age", "crp", "label"]]


def saved(frame):
    frame.to_csv("clinic.csv", index=False)
    return "clinic.csv"


def with_column(values, title="extra", **settings):
    return studied(saved(PLAIN.assign(**{title: np.resize(np.array(values, object), len(PLAIN))})), **settings)


def shuffled(values):
    return RNG.choice(np.array(values, object), len(PLAIN))


def test_check_tells_each_columns_role_and_kind():
    dataset = {"layout": "table", "path": saved(TABLE), "ignore": ["age"], "breakdown": ["sex"]}
    Path("config.yaml").write_text(yaml.safe_dump({"classification": {"datasets": {"clinic": dataset}}}))
    lines = call("check").stdout.splitlines()
    parts = [
        "id",
        "dates",
        "`ignore`",
        "numbers",
        "numbers",
        "yes or no",
        "breakdown",
        "east, north, west",
        "free text",
    ]
    for title, part in zip(TABLE, [*parts, "label"], strict=True):
        assert any(line.strip().startswith(f"{title}  ") and part in line[4 + len(title) :] for line in lines), title


def test_text_becomes_numbers_that_name_it_again():
    table = studied(saved(TABLE))[0]
    assert table.feature_names == ["age", "crp", "base excess", "smoker", "sex", "ward"]
    assert table.X[:, 3].tolist() == (TABLE.smoker == "Yes").tolist()
    assert [table.schema.categories["ward"][int(number)] for number in table.X[:, 5]] == TABLE.ward.tolist()


@pytest.mark.parametrize(
    ("values", "categories"),
    [
        (["east", "east", "east", "East ", "EAST.", "west", "NA"], ["east", "west"]),
        (["AA", "Aa", "aa"], ["AA", "Aa", "aa"]),
        (["None", "mild", "severe"], ["mild", "None", "severe"]),
        (["<30", "30-50", ">50"], ["30-50", "<30", ">50"]),
        (["T", "N", "F"], ["F", "N", "T"]),
        (["5 mg", "10 mg"], ["10 mg", "5 mg"]),
    ],
)
def test_categories(values, categories):
    assert with_column(shuffled(values))[0].schema.categories == {"extra": categories}


@pytest.mark.parametrize(
    "values",
    [
        [f"MRN{number}" for number in range(120)],
        [f"{number:04}.png" for number in range(120)],
        [f"felt fine on day {number}" for number in range(120)],
        [f"{day % 28 + 1} Mar 2024" for day in RNG.integers(100, size=120)],
        ["same"],
        [""],
    ],
    ids=lambda values: values[0],
)
def test_other_text_is_left_out_with_a_note(values):
    table, notes = with_column(values)
    assert table.feature_names == ["age", "crp"] and "'extra'" in notes[0]


def test_a_spreadsheets_days_are_dates_only_under_such_a_title():
    days = RNG.integers(45000, 45060, 120)
    assert with_column(days, "VisitDate")[0].feature_names == ["age", "crp"]
    assert with_column(days, "update_count")[0].feature_names[-1] == "update_count"
    assert with_column(days, "VisitDate", keep=["VisitDate"])[0].X[:, -1].tolist() == days.tolist()


def test_a_name_that_only_one_subject_has_is_no_category():
    subjects = np.arange(120) % 6
    frame = PLAIN.assign(
        subject=subjects, name=np.array(list("uvwxyz"))[subjects], sex=np.array(list("fm"))[subjects % 2]
    )
    assert studied(saved(frame.assign(label=shuffled(["a", "b"]))))[0].feature_names == ["age", "crp", "sex"]


@pytest.mark.parametrize(
    "values", [[f"{n}%" for n in range(60)], [f"{n}.5 kg" for n in range(60)], ["neg", "neg", "neg", *"1234"]]
)
def test_measurements_with_words_are_not_dropped(values):
    with pytest.raises(InputError, match="no number"):
        with_column(values)


def test_each_reading_of_a_word_among_numbers_works():
    path = saved(PLAIN.assign(stage=shuffled(["1", "2", "2.0", "3a"])))
    as_a_gap, as_categories, left_out = (studied(path, **each)[0] for each in advice_on(path))
    assert set(np.nan_to_num(as_a_gap.X[:, 2])) == {0, 1, 2} and left_out.feature_names == ["age", "crp"]
    assert as_categories.schema.categories == {"stage": ["1", "2", "3a"]}


@pytest.mark.parametrize(
    ("choice", "values"), [("half", [1, 90]), ("limit", [2, 90]), ("zero", [0, 90]), ("missing", [np.nan] * 2)]
)
def test_detection_limits(choice, values):
    path = saved(PLAIN.assign(crp=["<2.0", "> 90", *PLAIN.crp[2:]]))
    assert advice_on(path) == [{"detection_limits": "half"}]
    np.testing.assert_array_equal(studied(path, detection_limits=choice)[0].X[:2, 1], values)


def test_patterns_choose_among_openfaces_titles():
    titles = ["frame", "x_0", "X_0", "x_1", "X_1", "AU01_r", "AU02_r", "AU01_c"]
    frame = pd.DataFrame(RNG.normal(size=(120, 8)), columns=titles).assign(label=PLAIN.label)
    Path("clinic.csv").write_text(frame.to_csv(index=False).replace(",", ", "))
    assert studied()[0].feature_names == titles
    assert studied(use=["au0[1-9]_r", "X_*"], ignore=["X_1"])[0].feature_names == ["X_0", "AU01_r", "AU02_r"]
    with pytest.raises(InputError, match=r"no column 'gaze\*', which `use` names"):
        studied(use=["gaze*"])


JUNK = {
    "notes": '"Big" Joe',
    "Notes": "x" * 200_000,
    "": "1.5",
    "class": "1e99",
    "file": "a\0b",
    "image": "#DIV/0!",
    "Identity": "{}.37",
    "dose": "12.500",
    "dose ": "1;5",
}


@pytest.mark.parametrize(
    "settings", [{"use": ["age", "crp"]}, {"ignore": [4, 5, 6, 7, 9, 10, 11, 12], "no_subjects": True}], ids=str
)
def test_an_unused_column_stops_nothing(settings):
    header, *lines = PLAIN[:20].to_csv(index=False).splitlines()
    junk = [",".join(JUNK.values()).format(f"{n}") for n in range(20)]
    Path("clinic.csv").write_text(
        "\n".join([f"{header},{','.join(JUNK)}", *map(",".join, zip(lines, junk, strict=True))])
    )
    np.testing.assert_array_equal(studied(**settings)[0].X, PLAIN[:20][["age", "crp"]])


def test_a_used_title_that_stands_twice_is_asked_about():
    path = saved(TABLE[["age", "crp", "label"]].set_axis(["u", "u", "label"], axis=1))
    assert studied(path, **advice_on(path)[0])[0].X[:, 0].tolist() == TABLE.age.tolist()


def test_rows_without_a_label_are_left_out_on_request_whatever_else_they_hold():
    frame = PLAIN.assign(subject=np.arange(120), label=["", "a", "b"] * 40).astype(object)
    frame.loc[0, ["subject", "age"]] = "", "unknown"
    assert (
        studied(saved(frame), **advice_on(saved(frame))[0])[0].X[:, 0].tolist() == frame.age[frame.label != ""].tolist()
    )


@pytest.mark.parametrize("gap", ["", "NA"])
@pytest.mark.parametrize(("title", "merged"), [("subject", False), ("record_id", False), ("subject", True)])
def test_a_label_that_stands_in_one_of_a_patients_rows(title, merged, gap):
    patient, is_first = np.arange(120) // 4, np.arange(120) % 4 == 0
    labels = np.array(["a", "b"])[patient % 2]
    names = np.where(is_first | (not merged), np.char.add("p", patient.astype(str)), "")
    path = saved(
        PLAIN.assign(label=np.where(is_first | (np.arange(120) == 5) & (not merged), labels, gap), **{title: names})
    )
    table = studied(path, **{key: value for each in advice_on(path) for key, value in each.items()})[0]
    assert (table.rows.label.tolist(), table.rows.subject.tolist()) == (
        labels.tolist(),
        [f"p{each}" for each in patient],
    )


def test_filling_leaves_out_a_row_of_the_diagnosis_alone_and_refuses_two_diagnoses():
    text = "subject,label,sex,u\np,,,1\np,ill,f,\nq,well,m,2\nq,,,3\n"
    Path("clinic.csv").write_text(text)
    table = studied(fill=["label", "sex"], categories=["sex"])[0]
    assert (table.X.tolist(), table.rows.label.tolist()) == ([[0, 1], [1, 2], [1, 3]], ["ill", "well", "well"])
    Path("clinic.csv").write_text(text + "q,ill,m,4\n")
    with pytest.raises(InputError, match="'q' has both 'well' and 'ill'"):
        studied(fill=["label"])


def test_text_that_repeats_the_label_is_a_leak():
    path = saved(PLAIN.assign(treatment=np.where(PLAIN.label == "ill", shuffled(["drug", "surgery"]), "none")))
    left_out, kept = (studied(path, **each)[0].feature_names for each in advice_on(path))
    assert (left_out, kept) == (["age", "crp"], ["age", "crp", "treatment"])


@pytest.mark.parametrize(("count", "visits"), [(12, 10), (40, 5), (60, 2), (150, 4)])
def test_patients_in_a_column_of_text_are_a_leak(count, visits):
    patient = np.repeat(np.arange(count), visits)
    frame = pd.DataFrame(RNG.normal(size=(count, 20))[patient] + RNG.normal(size=(len(patient), 20)) / 2).add_prefix(
        "f"
    )
    path = saved(frame.assign(label=RNG.permutation(count)[patient] % 2, who=[f"name{each}x" for each in patient]))
    assert advice_on(path)[0] == {"columns": {"subject": "who"}}


@pytest.mark.parametrize("tick", ["x", "Yes"])
def test_beside_ticks_an_empty_cell_is_a_no(tick):
    np.testing.assert_array_equal(with_column([tick, "", "NA", ""])[0].X[:4, 2], [1, 0, np.nan, 0])


def test_a_roles_title_alone_stops_nothing():
    assert with_column(shuffled(["benign", "atypical", "cis"]), "path")[0].feature_names[-1] == "path"
    assert not with_column([""], "subject", ignore=["subject"])[0].rows.has_subjects


@pytest.mark.parametrize("order", [["label", "note", "age"], ["label", "age", "note"]])
@pytest.mark.parametrize("closing", ['nail 5"', "none", '"a, b"'])
def test_stray_quotation_marks_swallow_no_rows(order, closing):
    frame = PLAIN[:8].assign(note=["a", '"big one', "b", "c", closing, "d", "e", "f"])[order].astype(str)
    Path("clinic.csv").write_text("\n".join(map(",".join, [order, *frame.to_numpy()])))
    assert studied(ignore=["note"])[0].X[:, 0].tolist() == PLAIN.age[:8].tolist()


def test_a_note_of_several_lines_stays_one_cell():
    frame = PLAIN[:4].assign(note="one\nred, green, blue, and grey\n\nend")
    assert studied(saved(frame))[0].X[:, 0].tolist() == PLAIN.age[:4].tolist()


@pytest.mark.parametrize("use", [["f*"], ["f?", "f??"]], ids=["as a feature", "unused"])
def test_frames_that_start_again_with_each_video_are_a_leak(use):
    video, frame = np.divmod(np.arange(600), 20)
    own = RNG.normal(size=(600, 20))
    for X, is_leak in ((RNG.normal(size=(30, 20))[video] + own / 2, True), (own, False)):
        path = saved(pd.DataFrame(X).add_prefix("f").assign(frame=frame + 1, label=RNG.permutation(30)[video] % 2))
        assert advice_on(path, use=use) == [{"no_subjects": True}] if is_leak else studied(path, use=use)
