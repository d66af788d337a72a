"""Adding a lesson to a life-long model, and taking one back. Each gives a new model, so a failure changes nothing."""

from bisect import bisect
from collections.abc import Sequence
from copy import deepcopy
from dataclasses import replace

import numpy as np

from lvqflow.core.errors import InputError
from lvqflow.core.objects import MAX_CATEGORIES
from lvqflow.models.categoriser import Categoriser, Checkpoint
from lvqflow.models.lessons import Lesson, labels_of


def check_names(model: Categoriser, yes: Sequence[str], no: Sequence[str]) -> None:
    """Refuse a lesson that cannot be learned, before its images are read."""
    named, both = {*yes, *no}, sorted(set(yes) & set(no))
    if not named:
        raise InputError("Name at least one category that the object belongs to, or does not.")
    if both:
        raise InputError(f"Name each category under either --is or --is-not. Under both: {', '.join(both)}.")
    count = len(named.union(model.categories))
    if count > max(MAX_CATEGORIES, len(model.categories)):
        raise InputError(
            f"This lesson would make {count} categories, and the limit is {MAX_CATEGORIES}. "
            "Name fewer, or spread them over several models."
        )
    for group in model.exclusion.groups(yes):
        if len(group) > 1:
            raise InputError(f"In this model, {' and '.join(group)} exclude each other. Name one of them as true.")


def with_lesson(model: Categoriser, lesson: Lesson) -> Categoriser:
    checkpoint = model.checkpoint or Checkpoint(model.learner, model.categories, len(model.lessons))
    before, model = model.labels, replace(model, lessons=[*model.lessons, lesson], checkpoint=checkpoint)
    if model.labels[:-1] == before:
        return _learned_from(Checkpoint(model.learner, model.categories, len(before)), model)
    return _learned_from(checkpoint, model)


def without_lesson(model: Categoriser, number: int | None) -> tuple[Categoriser, int]:
    """The model as it would be had it never had that lesson, by default the last. Returns its number too."""
    numbers = list(open_lessons(model))
    if not model.checkpoint:
        raise InputError("This model has no lesson to take back. Only what `teach` added can be undone.")
    number = numbers[-1] if number is None else number
    if number not in numbers:
        raise InputError(f"There is no lesson {number!r} to take back. Name one from {numbers[0]} to {numbers[-1]}.")
    lessons = list(model.lessons)
    del lessons[model.checkpoint.lessons + numbers.index(number)]
    remaining = replace(model, lessons=lessons, checkpoint=model.checkpoint if len(numbers) > 1 else None)
    return _learned_from(model.checkpoint, remaining), number


def open_lessons(model: Categoriser) -> dict[int, Lesson]:
    """Those that can be taken back. A lesson's number is its object's place among all that the model has learned."""
    if not model.checkpoint:
        return {}
    return dict(enumerate(model.lessons[model.checkpoint.lessons :], model.checkpoint.learner.epoch + 1))


def _learned_from(start: Checkpoint, model: Categoriser) -> Categoriser:
    """With the learner that comes of the model's lessons after `start`."""
    learner, categories = deepcopy(start.learner), list(start.categories)
    lessons = model.lessons[start.lessons :]
    all_labels = labels_of(model.lessons, model.exclusion, categories)[start.lessons :]
    # Categories stay sorted, so that the result does not depend on when each was first named.
    for name in sorted(set().union(*all_labels) - set(categories)):
        position = bisect(categories, name)
        categories.insert(position, name)
        learner.insert_category(position)
    objects = []
    for lesson, labels in zip(lessons, all_labels, strict=True):
        targets = [labels.get(name, 0) for name in categories]
        objects.append((model.prepared(lesson.X), np.tile(targets, (len(lesson.X), 1))))
    learner.learn_all(objects)
    return replace(model, learner=learner, categories=categories)
