"""The error that users can mend themselves. It is shown without a traceback."""

from collections.abc import Iterable, Sequence
from difflib import get_close_matches

MOST_PROBLEMS_SHOWN = 50


class InputError(ValueError):
    """A config, table, image or stored file cannot be used. The message says why, and what to do."""


def refuse(problems: Sequence[str]) -> None:
    """Raise one error that lists the problems, if there are any."""
    if problems:
        shown = list(problems[:MOST_PROBLEMS_SHOWN])
        if len(problems) > len(shown):
            shown.append(f"... and {len(problems) - len(shown)} more problems.")
        raise InputError("\n".join(shown))


def suggest(word: object, valid: Iterable[str]) -> str:
    """A sentence that names the valid word nearest to a mistyped one, or else all of them."""
    by_lower_case = {choice.lower(): choice for choice in valid}
    nearest = get_close_matches(str(word).strip().lower(), by_lower_case, n=1)
    if nearest:
        return f"Did you mean {by_lower_case[nearest[0]]!r}?"
    return f"Use one of: {', '.join(by_lower_case.values())}."
