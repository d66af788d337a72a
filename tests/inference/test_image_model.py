"""What ImageModel and its commands take, and what they give."""

import json
import re
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from lvqflow import ImageModel
from lvqflow.core.errors import InputError
from lvqflow.vision.features import weights
from tests.support.commands import call
from tests.support.data import FORMAT_1
from tests.support.project import Project, read_tsv
from tests.support.scenes import clutter, framed, labels_of, mask_of, pasted, views_of

COLOURS = {"red", "green", "blue", "yellow", "white"}
RED = views_of(0, 1, start=0.1)[0]


@pytest.fixture(scope="module")
def model():
    model = ImageModel.new("colour_and_parts")
    for number in range(20):
        own = set(labels_of(number)[1:])
        model.teach(views_of(number, 3), yes=own, no=COLOURS - own)
    return model


@pytest.fixture
def without_the_extra(monkeypatch):
    monkeypatch.setattr(weights, "find_spec", lambda name: None)


def test_every_kind_of_image_gives_the_commands_row(model):
    model.save("model.h5")
    Image.fromarray(RED).save("red.png")
    [row] = json.loads(call("predict", "model.h5", "red.png", "--json").stdout)
    assert model.predict("red.png").to_dict("records") == [row]
    turned = Image.fromarray(RED).rotate(90)
    turned.getexif()[0x0112] = 6
    with Image.open("red.png") as opened:
        kinds = [
            Path("red.png"),
            opened,
            turned,
            RED,
            RED / 255,
            RED * 1.0,
            RED.astype(np.int64),
            RED[..., ::-1][..., ::-1],
        ]
        for images in (*kinds, kinds, iter(kinds), np.stack([RED, RED])):
            found = model.predict(images)
            assert list(found) == list(row)
            assert all(scores == pytest.approx(row["scores"]) for scores in found.scores)


def test_an_unusable_image_costs_its_own_row(model):
    images = [np.zeros((60, 60, 3), np.uint8), "absent.png", np.zeros((60, 60, 2)), np.full((60, 60), np.nan), RED]
    found = model.predict(images)
    assert found.categories.tolist() == [[], [], [], [], ["red"]]
    for error, cause in zip(found.error, ("no object", "unreadable", "channels last", "from 0 to 1"), strict=False):
        assert cause in error
    for images, message in (
        (np.moveaxis(RED, 2, 0), "channels first"),
        (RED.tolist(), "of type list"),
        (None, "NoneType"),
    ):
        with pytest.raises(InputError, match=message):
            model.predict(images)


@pytest.mark.parametrize("name", ["clvq", "clvq_star", "clvq_plus", "slp", "streaming_lda", "offline"])
def test_a_released_model_gives_graded_margins_and_finds_no_object_in_the_dark(name):
    model = ImageModel.load(FORMAT_1 / f"models/{name}.h5")
    found = model.predict([views_of(number, 1)[0] for number in range(10)])
    scores, margins = (np.array([list(row.values()) for row in column]) for column in (found.scores, found.margins))
    assert len(np.unique(margins)) > 20
    assert np.abs(margins).max() <= 1
    assert (scores * margins >= 0).all()
    assert "no object" in model.predict(np.zeros((128, 128, 3), np.uint8)).error[0]


def test_colour_is_answered_on_other_grounds_and_through_a_mask(model):
    assert (
        model.predict([pasted(RED), framed(pasted(RED, (0, 0, 220)), (0, 0, 220))]).categories.tolist() == [["red"]] * 2
    )
    model.save("model.h5")
    Image.fromarray(pasted(RED, clutter())).save("cluttered.png")
    Image.fromarray(mask_of(RED)).save("mask.png")
    assert call("predict", "model.h5", "cluttered.png", "--mask", "mask.png").stdout.endswith("\tred\tFalse\t\t\n")
    assert not model.predict("cluttered.png").isolated[0]


def test_abstaining_withholds_what_is_below_the_margin(model):
    margins = model.predict(RED).margins[0]
    for limit, granted in ((0, ["red"]), (margins["red"] - 0.01, ["red"]), (margins["red"] + 0.01, [])):
        close = [name for name, margin in margins.items() if abs(margin) < limit]
        found = model.predict(RED, abstain_below=limit).loc[0, ["categories", "unsure", "abstained"]]
        assert found.tolist() == [granted, close, bool(close)]


def test_fractions_that_resampling_has_pushed_past_white_are_still_fractions(model):
    assert model.predict(pasted(RED) / 255 * 1.02 - 0.01).categories[0] == ["red"]


def test_explaining_names_a_colour_of_the_category(model):
    [row] = model.predict(RED, explain="why").to_dict("records")
    red, green, blue = bytes.fromhex(row["deciding_colours"]["red"][0][1:])
    assert red > 2 * max(green, blue)
    assert Path(row["explanation"]) == Path("why/1-image.png")
    assert np.ptp(np.asarray(Image.open(row["explanation"]), int)[..., :3], axis=2).max() > 50


def test_a_face_model_takes_arrays_and_no_lessons():
    project = Project(".").with_faces()
    path, _, _, *eyes = read_tsv("data/manifest.tsv")[0].values()
    file, model = project.folder / "data" / path, ImageModel.load(FORMAT_1 / "models/rslvq.h5")
    [row] = json.loads(call("predict", FORMAT_1 / "models/rslvq.h5", file, "--json", "--eyes", *eyes).stdout)
    found = model.predict(np.asarray(Image.open(file)), eyes=np.array(eyes, float))
    assert found.to_dict("records") == [row | {"path": None}]
    assert "Classes: anger, disgust" in model.show()
    with pytest.raises(InputError, match="not an object model"):
        model.teach(file, yes="red")


def test_from_new_to_undo_on_the_command_line(without_the_extra):
    for name, number in (("animal", 0), ("box", 2)):
        Image.fromarray(views_of(number, 1)[0]).save(f"{name}.png")
    assert "clvq_plus on colour_and_parts" in call("new", "models/new.h5", "--one-of", "animal,box").stdout
    empty = Path("models/new.h5").read_bytes()
    assert "exists already" in call("new", "models/new.h5", code=1).stderr
    assert (
        call("predict", "models/new.h5", "box.png", "--explain", "why").stdout.splitlines()[1].startswith("box.png\t\t")
    )
    for name in ("animal", "box"):
        call("teach", "models/new.h5", f"{name}.png", "--is", name)
    assert call("predict", "models/new.h5", "box.png", "animal.png").stdout.split()[5:] == [
        *("box.png", "box", "False", "animal.png", "animal", "False")
    ]
    assert re.search(r"Lesson 2: box.*1 view.*box\.png", call("show", "models/new.h5").stdout)
    assert "1 to 2" in call("undo", "models/new.h5", "--lesson", 3, code=1).stderr
    call("undo", "models/new.h5", "--lesson", 1)
    call("undo", "models/new.h5")
    assert Path("models/new.h5").read_bytes() == empty


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--features dinov2", 'pip install ".[deep]"'),
        ("--features dino", "Did you mean 'dinov2'"),
        ("--features {size:", "Cannot read"),
        ("--learner offline", "all its data at once"),
        ("--one-of cup", "at least two"),
        ("--one-of cup,can --one-of can,box", "can is in two groups"),
    ],
)
def test_new_says_what_is_wrong_and_writes_nothing(without_the_extra, options, message):
    assert message in call("new", "model.h5", *options.split(), code=1).stderr
    assert not list(Path().iterdir())


def test_check_names_the_missing_extra(without_the_extra):
    Path("config.yaml").write_text("lifelong: {features: dinov2}\nexpression: {features: [{join: [hog, dinov2]}]}")
    assert call("check", code=1).stderr.count('pip install ".[deep]"') == 1
