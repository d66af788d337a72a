"""A file of corrections on top of a layout, and the crops that it places."""

import html
import re
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from lvqflow.core.errors import InputError
from lvqflow.core.preprocessing import Registration
from lvqflow.core.samples import Placement
from lvqflow.data.corrections import as_corrections, marks_that_tell
from lvqflow.data.layouts import LAYOUTS
from lvqflow.vision.faces import EyeSource, Framing, framed_faces, placed_face
from lvqflow.vision.reading import read_image
from lvqflow.vision.warping import register
from lvqflow.workflow.classification.crops import read_pixels
from tests.support.data import REAL_DATA, landmark_file, write_noise
from tests.support.photographs import group, portrait
from tests.support.project import Project, read_tsv

HEADER = "path,left_eye_x,left_eye_y,right_eye_x,right_eye_y,turn,exclude\n"
FRAMING = Framing.of(Registration())


def corrected(text, **settings):
    write_noise(*(f"set/{label}/{name}.png" for label in ("joy", "fear") for name in ("a", "b", "é")), "set/=1/c.png")
    Path("fix.csv").write_text(text, encoding="utf-8")
    return LAYOUTS.read(
        {"layout": "folders", "path": "set", "no_subjects": True, "corrections": "fix.csv"} | settings
    ).read()


@pytest.mark.parametrize(
    "text",
    [
        HEADER + "joy/a.png,10,20.5,30,21,,\nfear/é.png,,,,,,yes\n",
        HEADER + "./set/joy/a.png,10,20.5,30,21,0,no\nfear\\e\u0301.png,exclude\n",
        HEADER + "joy/a.png,10,20.5,30,21\n" + HEADER + "joy/a.png,10,20.5,30,21\nfear/é.png,1,2,9,2,0,X\njoy/b.png\n",
        "My fixes\n\nFile;Left eye x;Left eye y;Right eye x;Right eye y;Exclude\n"
        "fear/é.png;;;;;TRUE\njoy/a.png;10;20,5;30;21;",
    ],
)
def test_it_is_read_as_people_type_it(text):
    listing = corrected(text)
    assert listing.problems == [] and listing.excluded == 1
    assert {entry.path for entry in listing.entries} == {
        "=1/c.png",
        "fear/a.png",
        "fear/b.png",
        "joy/a.png",
        "joy/b.png",
        "joy/é.png",
    }
    assert listing.samples().placed == {"joy/a.png": Placement([10, 20.5, 30, 21])}
    assert listing.samples().eyes is None


@pytest.mark.parametrize(
    ("row", "words"),
    [
        ("joy/aa.png,,,,,,yes", "Did you mean 'joy/a.png'"),
        ("joy/a.png,10,20,30,,,", "all four"),
        ("joy/a.png,30,20,10,20,,", "swapped"),
        ("joy/a.png,10,20,30,20,180,", "swapped"),
        ("joy/a.png,10,20,48,20,,", "outside the image of 48x48"),
        ("joy/a.png,0.2,0.4,0.6,0.4,,", "fractions"),
        ("joy/a.png,10,20,12,20,,", "pixels apart"),
        ("joy/a.png,10,20,30,20,45,", "turn is '45'"),
        ("joy/a.png,,,,,90,", "needs the eyes"),
        ("joy/a.png,,,,,,maybe", "exclude is 'maybe'"),
        ("joy/a.png,10,20,30,20,,\njoy/a.png,,,,,,yes", "differently"),
    ],
)
def test_mistakes_are_named_with_their_row(row, words):
    [problem] = corrected(HEADER + row).problems
    assert "fix.csv, row 2" in problem and words in problem


def test_eyes_are_refused_where_they_would_have_no_effect_and_a_lost_file_is_named():
    assert "only resized" in corrected(HEADER + "joy/a.png,10,20,30,20,,", cropped=True).problems[0]
    with pytest.raises(InputError, match=r"no file lost\.csv"):
        corrected("", corrections="lost.csv")


def test_a_header_alone_and_a_remark_change_nothing():
    for text in (HEADER, "path,exclude,remark\njoy/a.png,no,exclude\n"):
        listing = corrected(text)
        assert (len(listing.entries), listing.problems) == (7, [])


def test_they_fill_in_and_mend_the_eyes_of_a_manifest():
    write_noise("a.png", "b.png", "c.png")
    eyes = HEADER.removesuffix(",turn,exclude\n")
    Path("all.csv").write_text(f"{eyes},subject,label\na.png,9,9,30,9,a,x\nb.png,30,9,9,9,b,y\nc.png,,,,,c,y\n")
    Path("fix.csv").write_text(f"{eyes}\nb.png,9,9,31,9\nc.png,9,9,32,9\n")
    layout = LAYOUTS.read({"layout": "manifest", "path": "all.csv", "corrections": "fix.csv"})
    assert not layout.preview().needs_detection
    assert layout.read().samples().eyes[:, 2].tolist() == [30, 31, 32]


def test_the_reports_lines_can_be_read_back_and_stay_text():
    lines = as_corrections([("=1/c.png", Placement([20, 30, 20, 10], 270), "a, b"), ("joy/a.png", None, "")], True)
    assert lines.splitlines()[1].startswith("'=")
    assert corrected(lines).samples().placed == {"=1/c.png": Placement([20, 30, 20, 10], 270)}


@given(st.sampled_from([0, 90, 180, 270]), st.integers(0, 29), st.integers(0, 19))
def test_a_mark_turns_with_its_pixel(turn, x, y):
    image = Image.new("L", (30, 20))
    image.putpixel((x, y), 255)
    eyes = Placement([x, y, 0, 0], turn).turned(30, 20)
    assert image.rotate(turn, expand=True).getpixel(tuple(eyes[0].astype(int).tolist())) == 255
    assert Placement.before_turning(eyes, turn, 30, 20) == Placement([x, y, 0, 0], turn)


def placed(image, eyes, turn=0):
    return placed_face(image, FRAMING, Placement(np.ravel(eyes).tolist(), turn), str(landmark_file()))


def test_marks_near_the_detected_eyes_give_the_detectors_own_crop():
    image, _ = portrait()
    [usual] = framed_faces(image, FRAMING, None, str(landmark_file()))
    marks = usual.eyes - (0, 0.05 * np.ptp(usual.eyes[:, 0]))
    on_its_side = Placement.before_turning(marks, 90, *image.size[::-1])
    for face, source in (placed(image, marks), placed(image.rotate(-90, expand=True), on_its_side.eyes, 90)):
        np.testing.assert_array_equal(face.crop, usual.crop)
        assert source == EyeSource.USUAL


def test_marks_choose_the_smaller_face_and_find_a_tilted_one():
    (large, _), (small, eyes) = portrait(0), portrait(1, size=(200, 153))
    eyes = np.reshape(eyes, (2, 2))
    face, source = placed(group((small, (60, 200)), (large, (400, 50))), np.add(eyes, (60, 200)))
    assert source == EyeSource.FOUND_AT_MARKS and np.abs(face.eyes - eyes - (60, 200)).max() < 5

    centre, turn = 99.5 + 76j, np.exp(-1j * np.radians(65))
    marks = centre + (eyes @ (1, 1j) - centre) * turn
    face, source = placed(small.rotate(65), np.column_stack([marks.real, marks.imag]))
    assert source == EyeSource.FOUND_AT_MARKS and 0 < np.abs(face.eyes @ (1, 1j) - marks).max() < 5


def test_marks_are_used_as_they_are_where_no_face_is_found_at_them():
    image, marks = portrait()[0], np.array([[20.0, 30], [60, 34]])
    face, source = placed(image, marks)
    assert source == EyeSource.MARKS
    np.testing.assert_array_equal(face.crop, register(np.asarray(image), marks, FRAMING.eyes, FRAMING.size))


@pytest.mark.parametrize(
    ("counts", "tells"), [((3, 0), False), ((20, 14), False), ((12, 0), True), ((100, 100), False)]
)
def test_marks_that_follow_a_class_are_refused(counts, tells):
    as_marked = np.concatenate([np.arange(100) < count for count in counts])
    assert bool(list(marks_that_tell(np.repeat(["a", "b"], 100), as_marked))) == tells


@pytest.mark.realdata
def test_londons_own_eyes_leave_no_trace_in_the_crops():
    rows = [row for row in read_csv(REAL_DATA / "london/manifest_some_eyes.csv") if row["left_eye_x"]][::8]
    for row in rows:
        image = read_image(REAL_DATA / "london" / row["path"], "L")
        face, _ = placed(image, [float(row[column]) for column in HEADER.split(",")[1:5]])
        np.testing.assert_array_equal(face.crop, framed_faces(image, FRAMING, None, str(landmark_file()))[0].crop)
    assert len(rows) == 13


def read_csv(path):
    import csv

    return list(csv.DictReader(path.read_text().splitlines()))


@pytest.mark.slow
def test_from_the_reports_lines_to_a_rerun_of_those_images_alone():
    project = Project("study").with_faces(features=["hog"])
    rows = read_tsv("study/data/manifest.tsv")
    Path("study/data/manifest.tsv").write_text(
        "path,subject,label\n" + "".join(f"{row['path']},{row['subject']},{row['label']}\n" for row in rows)
    )
    (lost, two, sideways), folder = (row["path"] for row in rows[:3]), Path("study/data")
    Image.open(folder / lost).point(lambda value: 128 + (value > 250)).save(folder / lost)
    group((Image.open(folder / two), (0, 0)), (portrait(9, size=(220, 168))[0], (170, 0)), size=(400, 200)).save(
        folder / two
    )
    Image.open(folder / sideways).rotate(90, expand=True).save(folder / sideways)
    project.run()
    crops = project.folder / "results/expression/own/work/crops.h5"
    before = read_pixels(crops, np.arange(27))

    lines = html.unescape(
        re.search(r'<pre class="corrections">(.*?)</pre>', project.text("results/report.html"), re.S)[1]
    )
    assert {lost, two, sideways} <= {line.partition(",")[0] for line in lines.splitlines()}
    Path("study/fix.csv").write_text(lines)
    project.config["expression"]["datasets"]["own"]["corrections"] = "fix.csv"
    project.run()
    np.testing.assert_array_equal(read_pixels(crops, np.arange(27)), before)
    assert "marked by hand" not in project.text("results/report.html")

    eyes = ",".join(list(rows[1].values())[3:])
    Path("study/fix.csv").write_text(f"{HEADER}{lost},exclude\n{two},{eyes}\n")
    project.run()
    assert "registration: computed 1 of 27" in project.text("logs/expression/own/register.log")
    assert "computed 1 of 27" in project.text("logs/expression/own/features/hog.log")
    assert (read_pixels(crops, np.arange(27)) != before).any(axis=(1, 2)).tolist() == [True] + 26 * [False]
    assert read_tsv("study/results/expression/own/rejected.tsv") == []
    assert "1 further image(s) were excluded by hand" in project.text("results/report.html")
    assert "The eyes of 1 image(s) were marked by hand" in project.text("results/report.html")
    Path("study/fix.csv").write_text(f"{HEADER}{lost},exclude\n{sideways},5,5,25,5\n")
    project.run("expression_crops")
    assert "no face found at the marks" in project.output
