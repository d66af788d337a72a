"""The error that users can mend themselves. It is shown without a traceback."""

from collections.abc import Collection, Iterable, Sequence
from difflib import get_close_matches

MOST_PROBLEMS_SHOWN = 20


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
