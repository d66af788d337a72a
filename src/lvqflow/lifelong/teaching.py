"""Adding a lesson to a life-long model, taking one back, and what the model tells its teacher.

Each step gives a new model, so a failure changes nothing.
"""

import unicodedata
from bisect import bisect
from collections.abc import Iterator, Sequence
from copy import deepcopy
from dataclasses import replace

import numpy as np

from lvqflow.core.errors import InputError, nearest
from lvqflow.core.objects import MAX_CATEGORIES
from lvqflow.lifelong.categoriser import Categoriser, Checkpoint, Labels, Lesson, labels_of
from lvqflow.lifelong.familiarity import MUCH_THE_SAME
from lvqflow.vision.objects.base import ViewExtractor

_MOST_DOUBTS = 2
_SHORT_WORD = 3  # letters; can, car and cat are no typing errors
_NEARLY_IDENTICAL = 0.9  # on the scale of `ViewExtractor.likeness`


def check_names(model: Categoriser, yes: Sequence[str], no: Sequence[str]) -> None:
    """Refuse a lesson that cannot be learned, before its images are read."""
    named, both = {*yes, *no}, sorted(set(yes) & set(no))
    if not named:
        raise InputError("Name at least one category that the object belongs to, or does not.")
    if both:
        raise InputError(f"A category either holds or does not. Name it only once. Under both: {', '.join(both)}.")
    if odd := sorted(name for name in named if any(unicodedata.category(letter) == "Cc" for letter in name)):
        raise InputError(f"The name {odd[0]!r} has a control character. Leave that out.")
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
    checkpoint = model.checkpoint or Checkpoint(model.state, model.categories, len(model.lessons))
    before, model = model.labels, replace(model, lessons=[*model.lessons, lesson], checkpoint=checkpoint)
    if model.labels[:-1] == before:
        return _learned_from(Checkpoint(model.state, model.categories, len(before)), model)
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
    return dict(enumerate(model.lessons[model.checkpoint.lessons :], model.checkpoint.state.epoch + 1))


def _learned_from(start: Checkpoint, model: Categoriser) -> Categoriser:
    """With the learner that comes of the model's lessons after `start`."""
    state, categories = deepcopy(start.state), list(start.categories)
    lessons = model.lessons[start.lessons :]
    all_labels = labels_of(model.lessons, model.exclusion, categories)[start.lessons :]
    # Categories stay sorted, so that the result does not depend on when each was first named.
    new = sorted(set().union(*all_labels) - set(categories))
    positions = [bisect(categories, name) for name in new]
    state.insert_categories(positions)
    categories = np.insert(np.array(categories, object), positions, new).tolist()
    objects = []
    for lesson, labels in zip(lessons, all_labels, strict=True):
        targets = [labels.get(name, 0) for name in categories]
        objects.append((model.prepared(lesson.X), np.tile(targets, (len(lesson.X), 1))))
    state.learn_all(objects)
    return replace(model, state=state, categories=categories)


def distinct_views(X: np.ndarray, extractor: ViewExtractor) -> list[int]:
    """Of a camera's frames, those that are not nearly the same as one that is kept before them."""
    directions, kept = extractor.directions(X), [0]
    likeness = extractor.likeness(directions, directions).min(axis=0)
    for view in range(1, len(X)):
        if likeness[view, kept].max() < _NEARLY_IDENTICAL:
            kept.append(view)
    return kept


def lacks(model: Categoriser) -> dict[str, str]:
    """By category, in words."""
    found = {}
    for name, wanted in model.objects_wanted().items():
        kinds = zip(wanted, ("example(s)", "counter-example(s)"), strict=True)
        found[name] = " and ".join(f"{count} {kind}" for count, kind in kinds if count)
    return found


def after_lesson(before: Categoriser, after: Categoriser) -> list[str]:
    return [
        *_on_new_names(before, after),
        *_on_corrections(before, after),
        *_on_doubts(after),
        *_on_beliefs(before, after),
        *_on_errors(after),
    ]


def _on_new_names(before: Categoriser, after: Categoriser) -> Iterator[str]:
    new = [name for name in after.lessons[-1].named if name not in before.categories]
    if new:
        yield f"New categories: {', '.join(new)}."
    known = set(before.categories).union(*before.exclusion.named_groups)
    for name in new:
        meant = None if name in known else nearest(name, sorted(known))
        if meant and max(len(name), len(meant)) > _SHORT_WORD:
            yield f"{name!r} is new. If you meant {meant!r}, `undo` takes this lesson back."


def _on_corrections(before: Categoriser, after: Categoriser) -> Iterator[str]:
    numbers = list(open_lessons(before))
    if not numbers:
        return
    pairs = list(zip(before.labels, after.labels, strict=False))[-len(numbers) :]
    for number, (old, new) in zip(numbers, pairs, strict=True):
        if changed := sorted(name for name in old if old[name] != new[name]):
            yield f"Lesson {number} had the same view(s), so this one corrects it on: {', '.join(changed)}."


def _on_doubts(model: Categoriser) -> Iterator[str]:
    """Earlier lessons that said the opposite of what may be the same object, in other views."""
    lessons, all_labels = open_lessons(model), model.labels
    likenesses = model.taught.lesson_likeness(model.lessons[-1].X).max(axis=0)
    *earlier, (_, labels, _) = zip(lessons, all_labels[-len(lessons) :], likenesses[-len(lessons) :], strict=True)
    doubts = []
    for number, its_labels, likeness in earlier:
        if likeness > MUCH_THE_SAME and (opposite := _opposite(labels, its_labels)):
            doubts.append((likeness, number, opposite))
    for _, number, opposite in sorted(doubts, reverse=True)[:_MOST_DOUBTS]:
        yield (
            f"Lesson {number} said the opposite on {', '.join(opposite)}, of an object that looks much the same. "
            f"If that was wrong, `undo` lesson {number}: the model still learns from it."
        )


def _opposite(labels: Labels, others: Labels) -> list[str]:
    return sorted(name for name, label in labels.items() if others.get(name) == -label)


def _on_beliefs(before: Categoriser, after: Categoriser) -> Iterator[str]:
    """Where the model had said otherwise of most of the lesson's views."""
    lesson, labels, lacking = after.lessons[-1], after.labels[-1], lacks(before)
    shares = (before.scores(lesson.X) > 0).mean(axis=0)
    believed = [name for name, share in zip(before.categories, shares, strict=True) if share >= 0.5]
    missed = [name for name in lesson.yes if name in before.categories and name not in believed]
    instead = [
        name
        for name in believed
        if labels.get(name) == -1 or (name not in labels and any(_are_rivals(before, name, other) for other in missed))
    ]
    advice = "If it was right, `undo` takes this lesson back."
    if instead:
        rather = f", and not for {_quoted(missed)}" if missed else ""
        yield f"The model took this object for {_quoted(instead)}{rather}. {advice}"
    elif missed := [name for name in missed if not lacking[name]]:
        yield f"The model did not take this object for {_quoted(missed)}. {advice}"
    limited = [name for name in lesson.yes if after.about(name)]
    left = [name for name in believed if name not in (*labels, *instead) and after.about(name)]
    if also := [name for name in left if any(_are_rivals(after, name, other) for other in limited)]:
        yield f"The model also takes it for {_quoted(also)}. If that is wrong, teach it as not that."


def _are_rivals(model: Categoriser, one: str, other: str) -> bool:
    """They are not known to be about different aspects, and no object has had both."""
    own, its = set(model.about(one)), set(model.about(other))
    shared = not own or not its or bool(own & its)
    return shared and not any(labels.get(one) == labels.get(other) == 1 for labels in model.labels)


def _quoted(names: Sequence[str]) -> str:
    return " and ".join(map(repr, names))


def _on_errors(model: Categoriser) -> Iterator[str]:
    """Where most of the lesson's own views get the other answer, as they may for a category of a data set."""
    lesson = model.lessons[-1]
    granted = model.scores(lesson.X) > 0
    for name in lesson.named:
        wrong = int((granted[:, model.categories.index(name)] != (name in lesson.yes)).sum())
        if 2 * wrong >= len(lesson.X):
            said = f"not {name}" if name in lesson.yes else name
            yield (
                f"The model still says {said!r} for {wrong} of these {len(lesson.X)} view(s). "
                "Teach it more such objects, or `undo` a lesson that was wrong."
            )


def still_needed(model: Categoriser) -> Iterator[str]:
    """For the categories of the last lesson."""
    lesson, lacking = model.lessons[-1], lacks(model)
    if needs := [f"{lacking[name]} for {name}" for name in lesson.named if lacking[name]]:
        yield f"Still needed: {'; '.join(needs)}. A counter-example is an object that is taught as not that."
