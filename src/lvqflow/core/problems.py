"""Mistakes in settings, each with its place. They travel through pydantic, which gathers them from nested settings."""

from collections.abc import Iterable
from dataclasses import dataclass

from pydantic import ValidationError
from pydantic_core import ErrorDetails, InitErrorDetails, PydanticCustomError

_TYPE = "lvqflow_problem"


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
