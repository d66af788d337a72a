"""Mistakes that users can mend themselves, in their files or their settings. They are shown without a traceback."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from difflib import get_close_matches

from pydantic import ValidationError
from pydantic_core import ErrorDetails, InitErrorDetails, PydanticCustomError

MOST_PROBLEMS_SHOWN = 20
_TYPE = "lvqflow_problem"
_MOST_EXAMPLES = 5


class InputError(ValueError):
    """A config, table, image or stored file cannot be used. The message says why, and what to do."""


def problem_list(problems: Sequence[str]) -> InputError:
    shown = list(problems[:MOST_PROBLEMS_SHOWN])
    if len(problems) > len(shown):
        shown.append(f"... and {len(problems) - len(shown):,} more problems.")
    return InputError("\n".join(shown))


def refuse(problems: Sequence[str]) -> None:
    """Raise one error that lists the problems, if there are any."""
    if problems:
        raise problem_list(problems)


def listed(title: str, items: Sequence[str]) -> list[str]:
    """A note with the number of items and the first few, or no note if there are none."""
    if not items:
        return []
    more = "; ..." if len(items) > _MOST_EXAMPLES else "."
    return [f"{title} ({len(items)}): {'; '.join(items[:_MOST_EXAMPLES])}{more}"]


def nearest(word: object, valid: Iterable[str]) -> str | None:
    """The valid word that a mistyped one was probably meant to be."""
    by_lower_case = {choice.lower(): choice for choice in valid}
    matches = get_close_matches(str(word).strip().lower(), by_lower_case, n=1)
    return by_lower_case[matches[0]] if matches else None


def suggest(word: object, valid: Collection[str]) -> str:
    """A sentence that names the valid word nearest to a mistyped one, or else all of them."""
    if meant := nearest(word, valid):
        return f"Did you mean {meant!r}?"
    return f"Use one of: {', '.join(valid)}."


@dataclass(frozen=True)
class Problem:
    text: str  # the cause and the remedy
    place: tuple[str | int, ...] = ()  # keys, and positions in lists

    def inside(self, *keys: str | int) -> "Problem":
        return Problem(self.text, (*keys, *self.place))

    def __str__(self) -> str:
        if not self.place:
            return f"Config: {self.text}"
        steps = [step if isinstance(step, str) else f"entry {step + 1}" for step in self.place]
        return f"Config, {'.'.join(steps)}: {self.text}"


def invalid(*problems: Problem) -> ValidationError:
    """The error for a validator to raise."""
    details = []
    for problem in problems:
        kind = PydanticCustomError(_TYPE, "{text}", {"text": problem.text})
        details.append(InitErrorDetails(type=kind, loc=problem.place, input=None))
    return ValidationError.from_exception_data("settings", details)


def is_explained(detail: ErrorDetails) -> bool:
    """Whether it is a Problem already, or still in pydantic's words."""
    return detail["type"] == _TYPE


def problems_in(details: Iterable[ErrorDetails]) -> list[Problem]:
    return [Problem(detail["msg"], detail["loc"]) for detail in details]
