"""Teaching an object model, and taking lessons back. The paper's features need no extra."""

import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import lvqflow
from lvqflow import ImageModel
from lvqflow.core.errors import InputError
from lvqflow.lifelong.categoriser import Exclusion, Lesson, labels_of
from tests.support.data import FORMAT_1
from tests.support.files import arrays_of, assert_kept, metadata_of
from tests.support.lessons import LEARNERS, empty
from tests.support.scenes import views_of

RED_ANIMAL, GREEN_BOTTLE, BLUE_BOX, YELLOW_BRUSH, DUCK = (views_of(number) for number in (0, 1, 2, 3, 7))
OTHERS = [views[0] for views in (RED_ANIMAL, GREEN_BOTTLE, YELLOW_BRUSH)]


def released(name):
    return ImageModel.load(FORMAT_1 / f"models/{name}.h5")


def answers(model, images):
    return model.predict(images).categories.tolist()


def content(model):
    model.save("content.h5")
    return {name: (array.shape, array.tobytes()) for name, array in arrays_of("content.h5").items()}, metadata_of(
        "content.h5"
    )


@pytest.mark.parametrize("start", [empty, released])
@pytest.mark.parametrize("name", LEARNERS)
def test_a_category_with_few_counter_examples_is_not_granted_to_everything(start, name):
    model = start(name)
    notes = model.teach(DUCK, yes="toy")
    assert ["toy" in found for found in answers(model, [*DUCK, *OTHERS])] == [True] * 4 + [False] * 3
    assert re.search(r"2 example\D+3 counter-example\D+toy", notes[-1])
    model.teach(DUCK[:1], yes="toy")
    model.teach(views_of(13), no="toy")
    assert ["toy" in found for found in answers(model, OTHERS)] == [False] * 3
    [line] = [line for line in model.show().splitlines() if line.startswith("toy ")]
    assert re.search(r"2 example\D+2 counter-example\D*$", line)


@pytest.mark.parametrize("start", [empty, released])
@pytest.mark.parametrize("name", LEARNERS)
def test_the_opposite_lesson_on_the_same_views_corrects_the_first(start, name):
    model, careful = start(name), start(name)
    model.teach(BLUE_BOX, yes="red,box")
    assert re.search(r"corrects[^.]*: red\.", " ".join(model.teach(BLUE_BOX, no="red")))
    careful.teach(BLUE_BOX, yes="box", no="red")
    careful.teach(BLUE_BOX, no="red")
    pd.testing.assert_frame_equal(model.predict([*BLUE_BOX, *OTHERS]), careful.predict([*BLUE_BOX, *OTHERS]))
    assert not any("red" in found for found in answers(model, BLUE_BOX))


def test_the_opposite_lesson_on_other_views_points_to_undo():
    model = empty()
    model.teach(views_of(1, 12), no="red")
    model.teach(views_of(2, 12), yes="red")
    assert "undo" not in " ".join(model.teach(YELLOW_BRUSH, no="red"))
    assert "`undo` lesson 2" in model.teach(views_of(2, start=0.01), no="red")[0]
    model.undo(2)
    assert answers(model, BLUE_BOX) == [[]] * 4


def test_a_mistyped_name_is_told_the_nearest_and_can_be_taken_back():
    model = released("clvq")
    assert "If you meant 'green'" in model.teach(GREEN_BOTTLE, yes="gren")[1]
    assert re.search("lesson 11.*gren.*4 view", model.undo())
    assert "gren" not in model.show()


@pytest.mark.parametrize("name", LEARNERS)
def test_undo_gives_back_every_byte_also_after_saving(name):
    model, states = released(name), []
    for views, yes, no in ((DUCK, "toy,aaa", "red"), (BLUE_BOX, "blue", "toy"), (DUCK, "red", "aaa")):
        states.append(content(model))
        model.teach(views, yes, no)
        assert content(model) != states[-1]
        model = ImageModel.load("content.h5")
    for state in reversed(states):
        model.undo()
        assert content(model) == state
    with pytest.raises(InputError, match="no lesson to take back"):
        model.undo()


@settings(max_examples=12)
@given(
    name=st.sampled_from(["clvq", "clvq_plus"]),
    exclusive=st.booleans(),
    lessons=st.lists(st.tuples(st.integers(0, 2), st.permutations("abc")), min_size=2, max_size=4),
    data=st.data(),
)
def test_undoing_any_lesson_equals_never_having_given_it(name, exclusive, lessons, data):
    left_out = data.draw(st.integers(1, len(lessons)))
    model, other = empty(name, exclusive), empty(name, exclusive)
    for number, (thing, (yes, no, _)) in enumerate(lessons, 1):
        for pupil in [model] if number == left_out else [model, other]:
            pupil.teach(OTHERS[thing], yes, no)
    model.undo(left_out)
    assert content(model) == content(other)


def test_labels_on_paper():
    def lesson(view, yes, no=""):
        return Lesson(np.empty(0), [view], yes.split(), no.split(), "")

    lessons = [lesson("x", "cup red"), lesson("y", "can", "red"), lesson("z", "blue"), lesson("x", "box")]
    assert labels_of(lessons, Exclusion(named_groups=[["box", "can", "cup", "pot"]]), []) == [
        {"cup": -1, "can": -1, "box": 1, "red": 1},
        {"cup": -1, "can": 1, "box": -1, "red": -1},
        {"blue": 1},
        {"cup": -1, "can": -1, "box": 1},
    ]


@pytest.mark.parametrize("name", LEARNERS)
def test_exclusive_categories_deny_each_other_and_at_most_one_is_answered(name):
    model, explicit = empty(name, exclusive=True), empty(name)
    things = {"animal": RED_ANIMAL, "bottle": GREEN_BOTTLE, "box": BLUE_BOX}
    for thing, views in things.items():
        model.teach(views, yes=thing)
        explicit.teach(views, yes=thing, no=things.keys() - {thing})
    assert content(model)[0] == content(explicit)[0]
    assert answers(model, [views[0] for views in things.values()]) == [[thing] for thing in things]
    assert {len(found) for found in answers(model, DUCK + YELLOW_BRUSH + views_of(10) + views_of(12))} == {0, 1}
    with pytest.raises(InputError, match="animal and box exclude each other"):
        model.teach(DUCK, yes="box,animal")


@pytest.mark.parametrize("groups", [("Box", "bottle"), "box, bottle", (("box", "bottle"), ("x", "y"))])
def test_a_group_leaves_the_other_categories_free(groups):
    model = empty(exclusive=groups)
    model.teach(GREEN_BOTTLE, yes="bottle,green", no="blue")
    model.teach(BLUE_BOX, yes="box,blue", no="green")
    assert answers(model, [GREEN_BOTTLE[0], BLUE_BOX[0]]) == [["bottle", "green"], ["blue", "box"]]


@pytest.mark.parametrize(
    ("lesson", "message"),
    [
        ({"yes": [f"c{number}" for number in range(300)]}, "302 categories, and the limit is 200"),
        ({"yes": "red", "no": "RED"}, "Under both: red"),
        ({}, "at least one category"),
        ({"yes": "red", "images": []}, "at least one image"),
        ({"yes": "red", "images": [DUCK[0], np.zeros((50, 50, 3), np.uint8)]}, "image 2: no object"),
        ({"yes": "red", "masks": OTHERS}, "3 masks for 4 images"),
    ],
)
def test_a_refused_lesson_changes_nothing(lesson, message):
    model = empty()
    model.teach(RED_ANIMAL, yes="a", no="b")
    before = content(model)
    with pytest.raises(InputError, match=message):
        model.teach(**{"images": DUCK} | lesson)
    assert content(model) == before


def test_the_estimator_answers_alike_and_its_own_lessons_are_never_undone_away():
    model = empty()
    model.teach(DUCK, yes="toy")
    model.save("model.h5")
    X = np.stack(model.predict([DUCK[0], *OTHERS], features=True).features)
    estimator = lvqflow.load("model.h5")
    assert estimator.predict(X).ravel().tolist() == [1, -1, -1, -1]
    lvqflow.save(estimator.partial_fit(X[1:], [[-1]] * 3), "model.h5")
    with pytest.raises(InputError, match="no lesson to take back"):
        ImageModel.load("model.h5").undo()


def test_format_2_opens_whole_and_can_still_be_undone():
    folder = Path(FORMAT_1).with_name("format-2") / "taught"
    model = ImageModel.load(folder / "model.h5")
    model.save("again.h5")
    np.testing.assert_equal(arrays_of("again.h5"), arrays_of(folder / "model.h5"))
    assert_kept(metadata_of(folder / "model.h5"), metadata_of("again.h5"))
    assert answers(model, [GREEN_BOTTLE[1], BLUE_BOX[1]]) == [["bottle"], ["blue", "box"]]
    model.undo()
    assert answers(model, [GREEN_BOTTLE[1], BLUE_BOX[1]]) == [["bottle"], []]


def test_format_3_keeps_its_thumbnail():
    file = Path(FORMAT_1).with_name("format-3") / "taught/model.h5"
    model = ImageModel.load(file)
    model.save("again.h5")
    np.testing.assert_equal(arrays_of("again.h5"), arrays_of(file))
    assert [lesson.thumbnail[:2] for lesson in model._predictor.model.lessons] == [b"", b"\xff\xd8"]
    assert answers(model, [GREEN_BOTTLE[1], BLUE_BOX[1]]) == [["bottle"], ["box"]]
