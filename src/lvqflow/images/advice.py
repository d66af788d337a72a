"""What an object model tells its teacher: what a category still lacks, and what went wrong with a lesson."""

from collections.abc import Iterator

from lvqflow.core.errors import nearest
from lvqflow.models.categoriser import Categoriser
from lvqflow.models.teaching import open_lessons

_MOST_DOUBTS = 2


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
        *_on_errors(after),
        *_on_needs(after),
    ]


def _on_new_names(before: Categoriser, after: Categoriser) -> Iterator[str]:
    new = [name for name in after.lessons[-1].named if name not in before.categories]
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
    pairs = list(zip(before.labels, after.labels, strict=False))[-len(numbers) :]
    for number, (old, new) in zip(numbers, pairs, strict=True):
        if changed := sorted(name for name in old if old[name] != new[name]):
            yield f"Lesson {number} had the same view(s), so this one corrects it on: {', '.join(changed)}."


def _on_doubts(model: Categoriser) -> Iterator[str]:
    """Earlier lessons that said the opposite of what may be the same object, in other views."""
    lessons, all_labels = open_lessons(model), model.labels
    *earlier, ((_, lesson), labels) = zip(lessons.items(), all_labels[-len(lessons) :], strict=True)
    doubts = []
    for (number, other), its_labels in earlier:
        if opposite := sorted(name for name, label in labels.items() if its_labels.get(name) == -label):
            likeness = model.likeness(lesson.X, other.X).min(axis=0).max()
            doubts.append((likeness, number, opposite))
    for likeness, number, opposite in sorted(doubts, reverse=True)[:_MOST_DOUBTS]:
        if likeness > 0:
            yield (
                f"Lesson {number} said the opposite on {', '.join(opposite)}, of an object that looks much the same. "
                f"If that was wrong, `undo` lesson {number}: the model still learns from it."
            )


def _on_errors(model: Categoriser) -> Iterator[str]:
    """Where most of the lesson's own views get the other answer."""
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


def _on_needs(model: Categoriser) -> Iterator[str]:
    lesson, lacking = model.lessons[-1], lacks(model)
    if needs := [f"{lacking[name]} for {name}" for name in lesson.named if lacking[name]]:
        yield f"Still needed: {'; '.join(needs)}. A counter-example is an object that is taught as not that."
