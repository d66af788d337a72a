"""What a taught model says of objects that are unlike its lessons. All objects are synthetic."""

from copy import copy
from functools import cache

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lvqflow import ImageModel
from lvqflow.lifelong.familiarity import TaughtViews
from lvqflow.vision.objects.pretrained import ColourAndDinov2
from lvqflow.vision.synthetic_faces import render_face
from tests.support.data import FORMAT_1, REAL_DATA
from tests.support.lessons import LEARNERS, empty
from tests.support.scenes import labels_of, mask_of, views_of

PAINTS = {
    "red": (220, 40, 35),
    "blue": (45, 80, 220),
    "green": (45, 175, 65),
    "yellow": (230, 205, 45),
    "grey": (150,) * 3,
}
SHAPES = {labels_of(number)[0]: number for number in range(10)}


@cache
def thing(shape, which=0, colour=None, start=0.0):
    views = views_of(SHAPES[shape] + 10 * which, 8, start)
    if colour is None:
        return views
    shades = [view.max(axis=2, keepdims=True) / view.max() for view in views]
    return [
        np.where(mask_of(view)[..., None], shade * PAINTS[colour], view).astype(np.uint8)
        for view, shade in zip(views, shades, strict=True)
    ]


def share(model, views, categories):
    return np.mean([found == categories for found in model.predict(views).categories])


def of_shapes(model, deny=False):
    names = {"cup", "car", "box"}
    for name in sorted(names):
        for which in range(3):
            model.teach(thing(name, which), yes=name, no=names - {name} if deny else ())
    return model


@pytest.mark.parametrize("learner", LEARNERS)
@pytest.mark.parametrize("names", [("red", "blue"), ("rot", "blau")])
@pytest.mark.parametrize("shapes", ["cup car box duck tool can", "cup cup cup cup cup cup"])
def test_other_colours_are_neither_red_nor_blue(learner, names, shapes):
    model = empty(learner)
    for which, shape in enumerate(shapes.split()):
        model.teach(thing(shape, which, ("red", "blue")[which % 2]), yes=names[which % 2], no=names[1 - which % 2])
    others = [
        view for colour in ("green", "yellow", "grey") for view in thing("cup", 0, colour) + thing("car", 7, colour)
    ]
    found = model.predict(others)
    assert found.categories.tolist() == [[]] * len(others)
    assert found.unfamiliar.all()
    assert share(model, thing("cup", 8, "red"), [names[0]]) > 0.8


def test_a_red_thing_of_unknown_shape_is_still_red_and_a_green_cup_a_cup():
    model = empty(exclusive=(("red", "blue"), ("cup", "car")))
    for which in range(6):
        shape, colour = ("cup", "car")[which // 3], ("red", "blue")[which % 2]
        model.teach(thing(shape, which, colour), yes=[shape, colour])
    for views, categories, aspects in (
        (thing("tool", 0, "red"), ["red"], ["shape"]),
        (thing("cup", 7, "green"), ["cup"], ["colour"]),
        (thing("tool", 0, "green"), [], ["colour", "shape"]),
    ):
        found = model.predict(views)[["categories", "unfamiliar", "unfamiliar_in"]].values.tolist()
        assert found.count([categories, not categories, aspects]) >= 6


@pytest.mark.parametrize("learner", LEARNERS)
def test_an_exclusive_model_names_no_face_and_no_other_shape(learner):
    model = of_shapes(empty(learner, exclusive=True))
    faces = [render_face(0, person, 0, "joy", [320, 245])[0] for person in range(4)]
    found = model.predict([*faces, *thing("tool"), *thing("brush"), *thing("animal")])
    assert found.unfamiliar.mean() > 0.85
    assert not any(found.categories[found.unfamiliar])
    assert np.mean([share(model, thing(name, which), [name]) for name in ("cup", "car") for which in (4, 5, 6)]) > 0.75


@pytest.mark.parametrize(("exclusive", "deny"), [(True, False), (False, True), (False, False)])
def test_a_car_that_is_taught_as_a_cup_gets_a_remark(exclusive, deny):
    model = of_shapes(empty(exclusive=exclusive), deny)
    assert "took" not in " ".join(copy(model).teach(thing("car", 4), yes="car"))
    assert ("took" in " ".join(copy(model).teach(thing("car", 4), yes="toy"))) == exclusive
    assert "took this object for 'car'" in " ".join(model.teach(thing("car", 4), yes="cup"))


def test_a_new_name_that_leaves_the_old_answer_gets_a_remark():
    model = of_shapes(empty())
    assert "also" not in " ".join(copy(model).teach(thing("car", 4), yes="red"))
    assert "also takes it for 'car'" in " ".join(model.teach(thing("car", 4), yes="cat"))
    assert "If you meant" not in " ".join(model.teach(thing("can"), yes="can"))


@pytest.mark.parametrize("learner", LEARNERS)
def test_one_view_corrects_the_answer_for_the_next_frame(learner):
    model, [view, *_], [next_view, *_] = of_shapes(empty(learner, True)), thing("car", 1), thing("car", 1, start=0.004)
    assert share(model, next_view, ["car"]) == 1
    model.teach(views_of(SHAPES["car"] + 10, 1, start=0.002), yes="box")
    assert share(model, [view, next_view], ["box"]) == 1
    assert share(model, thing("car", 2), ["car"]) == 1


def test_a_look_alike_that_is_only_denied_is_refused_from_other_sides():
    model, others = of_shapes(empty(exclusive=True)), thing("cup", 4, "grey", start=0.06)
    assert share(model, others, ["cup"]) > 0.7
    model.teach(thing("cup", 4, "grey")[::3], no="cup")
    assert share(model, others, []) == 1
    assert share(model, thing("cup", 5), ["cup"]) > 0.7


def test_an_object_that_is_taught_again_does_not_narrow_its_category():
    once, thrice = empty(exclusive=True), empty(exclusive=True)
    for name in ("cup", "car", "box"):
        once.teach(thing(name), yes=name)
        for start in (0.0, 0.01, 0.02):
            thrice.teach(thing(name, start=start), yes=name)
    limits = [[reach.limit for [reach] in model._predictor.model.reaches.values()] for model in (once, thrice)]
    np.testing.assert_allclose(*limits, atol=0.02)


def test_the_limit_on_paper():
    """Three examples at -30, 0 and 30 degrees, and another object at 90."""
    angles = np.radians([-30, 0, 30, 90])
    directions = {"shape": np.column_stack([np.cos(angles), np.sin(angles)]), "colour": np.ones((4, 1))}
    taught = TaughtViews(ColourAndDinov2(), directions, np.arange(4), np.array([[1], [1], [1], [-1]]))
    [reach] = taught.reaches({0: "cup"}, [])[0]
    held_out, between = np.cos(np.radians(45)), 0.45 * (1 + 3**0.5) / 3
    assert reach.aspect == "shape"
    np.testing.assert_allclose(reach.prototype, [1, 0], atol=1e-6)
    assert reach.limit == pytest.approx((held_out + between) / 2)


@settings(max_examples=15)
@given(
    exclusive=st.booleans(),
    lessons=st.lists(
        st.tuples(st.sampled_from(sorted(SHAPES)), st.permutations(["a", "b", "red"])), min_size=1, max_size=5
    ),
)
def test_the_last_lesson_holds_for_its_views_and_the_unfamiliar_gets_no_category(exclusive, lessons):
    model = empty(exclusive=exclusive)
    for shape, (yes, no, _) in lessons:
        model.teach(thing(shape)[:2], yes, no)
    found = model.predict([*thing(shape)[:2], *(thing(other, 1)[0] for other in SHAPES)])
    assert all(yes in granted and no not in granted for granted in found.categories[:2])
    assert not any(found.categories[found.unfamiliar])
    assert not exclusive or max(map(len, found.categories)) == 1
    assert all(abs(margin) <= 1 for margins in found.margins for margin in margins.values())


def test_only_a_model_that_holds_all_its_lessons_tells_what_is_unfamiliar():
    assert empty().predict(thing("cup")).unfamiliar.all()
    assert "unfamiliar" not in ImageModel.load(FORMAT_1 / "models/clvq_plus.h5").predict(thing("cup"))
    stored = ImageModel.load(FORMAT_1.with_name("format-2") / "taught/model.h5")
    assert stored.predict([views_of(2)[1], thing("tool", 0, "red")[0]]).unfamiliar.tolist() == [False, True]


def test_the_reason_names_the_lesson_or_the_limit():
    model = of_shapes(empty(exclusive=True))
    taught, strange = model.predict([thing("car", 1)[0], thing("tool")[0]], explain="why").because
    assert taught[0].startswith("car: lesson 5 ")
    assert strange[0].startswith("not ") and "limit" in strange[0]


@pytest.mark.deep
@pytest.mark.realdata
def test_real_objects_with_dinov2():
    def views(*numbers, start=10):
        return [
            REAL_DATA / f"coil100/obj{number}__{angle}.png" for number in numbers for angle in range(start, 360, 60)
        ]

    shapes, colours = ImageModel.new("dinov2", exclusive=True), ImageModel.new("dinov2")
    for name, numbers in {"cup": (10, 11, 16), "car": (8, 19, 23), "box": (31, 39, 84)}.items():
        for number in numbers:
            shapes.teach(views(number, start=0), name)
    fruit_and_animals, faces = views(2, 4, 63, 82, 14, 17, 74), sorted((REAL_DATA / "london").rglob("*.jpg"))[:4]
    assert shapes.predict([*fruit_and_animals, *faces]).unfamiliar.mean() > 0.95
    assert share(shapes, views(43, 45, 59), ["cup"]) > 0.8
    assert "for 'car'" in " ".join(shapes.teach(views(15), "cup"))

    for yes, no, numbers in (("red", "blue", (4, 19, 47)), ("blue", "red", (36, 42, 88))):
        for number in numbers:
            colours.teach(views(number, start=0), yes, no)
    assert share(colours, views(28, 34, 82, 3, 74, 83, 35, 85), []) == 1  # green, yellow and grey
    assert share(colours, views(38, 63), ["red"]) > 0.9
