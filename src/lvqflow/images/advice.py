"""What an object model tells its teacher: what a category still lacks, and what went wrong with a lesson."""

from collections import Counter
from collections.abc import Iterator

from lvqflow.core.errors import nearest
from lvqflow.models.categoriser import Categoriser
from lvqflow.models.teaching import open_lessons

_ENOUGH_OBJECTS = 3
NO_COUNTER_EXAMPLE = "a counter-example"


def lesson_counts(model: Categoriser) -> Counter[tuple[str, int]]:
    """By category and label."""
    return Counter(label for labels in model.labels() for label in labels.items())


def lacks(model: Categoriser) -> dict[str, list[str]]:
    """By category. The objects of a data set are not counted, so their categories are taken to have enough."""
    counts, can_deny, found = lesson_counts(model), model.learner.can_deny(), {}
    of_data_set = model.checkpoint.categories if model.checkpoint else model.categories
    for c, name in enumerate(model.categories):
        lacking, counted = [], name not in of_data_set
        if not model.learner.introduced[c]:
            lacking.append("an example")
        elif counted and counts[name, 1] < _ENOUGH_OBJECTS:
            lacking.append(f"{_ENOUGH_OBJECTS - counts[name, 1]} more example(s)")
        if not can_deny[c] and model.learner.introduced[c]:
            lacking.append(NO_COUNTER_EXAMPLE)
        elif counted and counts[name, -1] < _ENOUGH_OBJECTS:
            lacking.append(f"{_ENOUGH_OBJECTS - counts[name, -1]} more counter-example(s)")
        found[name] = lacking
    return found


def after_lesson(before: Categoriser, after: Categoriser) -> list[str]:
    return [*_on_new_names(before, after), *_on_corrections(before, after), *_on_errors(after), *_on_needs(after)]


def _on_new_names(before: Categoriser, after: Categoriser) -> Iterator[str]:
    lesson = after.lessons[-1]
    new = sorted({*lesson.yes, *lesson.no} - set(before.categories))
    if new:
        yield f"New categories: {', '.join(new)}."
    known = set(before.categories).union(*before.exclusion.named_groups)
    for name in new:
        if name not in known and (meant := nearest(name, sorted(known))):
            yield f"{name!r} is new. If you meant {meant!r}, `undo` takes this lesson back."


def _on_corrections(before: Categoriser, after: Categoriser) -> Iterator[str]:
    numbers = list(open_lessons(before))
    if not numbers:
        return
    pairs = list(zip(before.labels(), after.labels(), strict=False))[-len(numbers) :]
    for number, (old, new) in zip(numbers, pairs, strict=True):
        if changed := sorted(name for name in old if old[name] != new[name]):
            yield f"Lesson {number} had the same view(s), so this one corrects it on: {', '.join(changed)}."


def _on_errors(model: Categoriser) -> Iterator[str]:
    """Where the lesson's own views get the other answer."""
    lesson, lessons = model.lessons[-1], open_lessons(model)
    granted = model.scores(lesson.X) > 0
    earlier = list(zip(lessons.items(), model.labels()[-len(lessons) :], strict=True))[:-1]
    for name in sorted({*lesson.yes, *lesson.no}):
        label = 1 if name in lesson.yes else -1
        wrong = int((granted[:, model.categories.index(name)] != (label > 0)).sum())
        if not wrong:
            continue
        doubts = {}  # by lesson that said the opposite, how like this object its own is
        for (number, other), labels in earlier:
            if labels.get(name) == -label:
                doubts[number] = model.familiarity(lesson.X, other.X).mean()
        said = f"not {name}" if label > 0 else name
        text = f"The model still says {said!r} for {wrong} of these {len(lesson.X)} view(s)."
        if max(doubts.values(), default=0) > 0:
            number = max(doubts, key=doubts.__getitem__)
            yield f"{text} Lesson {number} said so of a like object. If that was wrong, `undo` lesson {number}."
        elif 2 * wrong >= len(lesson.X):
            yield f"{text} Teach it more such objects, or `undo` a lesson that was wrong."


def _on_needs(model: Categoriser) -> Iterator[str]:
    lacking = lacks(model)
    if undenied := [name for name in model.lessons[-1].yes if NO_COUNTER_EXAMPLE in lacking[name]]:
        yield (
            f"Still needed for {', '.join(undenied)}: a counter-example, which is an object taught as not that. "
            "Until then, only objects much like the examples get that answer."
        )
