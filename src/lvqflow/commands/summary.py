"""What `lvqflow predict` says after its rows: the errors, the flagged rows and the scores."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

from lvqflow.commands.tally import Tally
from lvqflow.core.errors import MOST_PROBLEMS_SHOWN
from lvqflow.images.inputs import Row

_FLAGS = {"unfamiliar": "are unlike the training images", "doubtful": "may show no face"}


class Summary:
    """It keeps counts and no rows. `labels` are those that the model can give."""

    def __init__(self, labels: Sequence[str]) -> None:
        self._counts, self._first_errors, self._tally = Counter[str](), list[str](), Tally(labels)

    @property
    def all_usable(self) -> bool:
        return not self._counts["error"]

    def watching(self, rows: Iterable[Row]) -> Iterator[Row]:
        for row in rows:
            yield row
            self._tally.add(row)
            self._counts.update(["rows", *(key for key in ("error", *_FLAGS) if row.get(key))])
            if "error" in row and len(self._first_errors) < MOST_PROBLEMS_SHOWN:
                moment = f" at {row['time']} s" if "time" in row else ""
                self._first_errors.append(f"Error: {row['path']}{moment}: {row['error']}")

    def lines(self) -> list[str]:
        lines, counts = list(self._first_errors), self._counts
        if counts["error"] > len(lines):
            lines.append(f"Error: in all, {counts['error']:,} images are unusable. Their rows give the reasons.")
        for flag, meaning in _FLAGS.items():
            if counts[flag]:
                lines.append(f"Note: {counts[flag]:,} of {counts['rows']:,} row(s) {meaning}. See the column {flag}.")
        return lines + self._tally.lines()
