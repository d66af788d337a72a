"""Whether a column's values bear out the role that its title suggests."""

from collections import Counter
from collections.abc import Sequence
from itertools import pairwise

from lvqflow.sources.numbers import plain_numbers

SAMPLE = 1000  # the first rows, from which the roles are judged
_MOST_SPLITS, _LEAST_POSITIONS = 10, 20


def holds_measurements(role: str, cells: Sequence[str]) -> bool:
    """Of a column that is titled as a subject, split, id, path or index."""
    values = plain_numbers(cells)
    if not values:
        return False
    distinct, steps = set(values), [second - first for first, second in pairwise(values)]
    if any(value % 1 for value in distinct):
        return not _are_numbered_in_parts(values)
    if role == "split":
        return len(distinct) > _MOST_SPLITS
    if role == "id":
        return distinct == {0, 1} and (len(cells) < SAMPLE or len(steps) - steps.count(0) > 1)
    if role == "index":
        return len(distinct) < 0.8 * len(values) and not _are_positions(values, steps)
    return False


def _are_numbered_in_parts(values: list[float]) -> bool:
    """As 1.1, 1.2, 2.1 are, for a site and its patients: the second part is counted from 1 again and again."""
    by_whole: dict[float, set[float]] = {}
    for value in values:
        by_whole.setdefault(value // 1, set()).add(round(value % 1, 6))
    firsts = Counter(min(parts) for parts in by_whole.values())
    first, times = firsts.most_common(1)[0]
    return first in (0.1, 0.01, 0.001, 0.0001) and times >= 0.8 * len(by_whole) > 1


def _are_positions(values: list[float], steps: list[float]) -> bool:
    """Tables that were put below one another, and perhaps shuffled, repeat their rows' numbers."""
    if steps.count(1) > len(steps) / 2:
        return True
    counts = [count for _, count in sorted(Counter(values).items())]
    is_gapless = min(values) in (0, 1) and max(values) - min(values) + 1 == len(counts)
    return is_gapless and len(counts) >= _LEAST_POSITIONS and counts == sorted(counts, reverse=True)
