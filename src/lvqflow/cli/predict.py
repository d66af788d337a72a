"""`lvqflow predict`: a model's answers as a table or as JSON, printed as they come, and then errors and scores."""

import json
import sys
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

import click
import numpy as np

from lvqflow.core.errors import MOST_PROBLEMS_SHOWN, InputError, listed
from lvqflow.core.objects import category_names
from lvqflow.core.progress import progress
from lvqflow.inference.inputs import Options, Row
from lvqflow.inference.predicting import Predictor, inputs_of
from lvqflow.storage.tsv import tsv_line

_ONLY_IN_JSON = ("scores", "margins", "isolated", "deciding_colours", "features")
_FLAGS = {"unfamiliar": "are unlike the training images", "doubtful": "may show no face"}


def predict_images(
    path: str, images: Sequence[str], masks: Sequence[str], options: Options, as_json: bool, with_features: bool
) -> bool:
    """Whether all images were usable. Rows go to the standard output, and all else to the standard error."""
    if not path.endswith(".h5") and (models := [image for image in images if image.endswith(".h5")]):
        raise InputError(f"The model comes first, as in: lvqflow predict {models[0]} {path}")
    predictor = Predictor.load(path)
    inputs = inputs_of(images, masks or None, options)
    columns, rows = predictor.answers(inputs, options)
    if not sys.stdout.isatty():  # else the rows show the progress
        rows = iter(progress("predicting", inputs.row_count(options), rows))
    summary = ClosingRemarks(predictor.labels)
    rows = summary.watching(rows)
    for text in _json(rows, with_features) if as_json else _table(rows, columns):
        click.echo(text.encode(errors="surrogateescape"), nl=False)  # a file's name need not be UTF-8
    for line in summary.lines():
        click.echo(line, err=True)
    return summary.all_usable


def _json(rows: Iterable[Row], with_features: bool) -> Iterator[str]:
    opening = "[\n"
    for row in rows:
        shown = {key: value for key, value in row.items() if with_features or key != "features"}
        yield opening + json.dumps(shown, default=np.ndarray.tolist)
        opening = ",\n"
    yield "\n]\n"


def _table(rows: Iterable[Row], columns: Sequence[str]) -> Iterator[str]:
    """The header waits for the first row, so that a model that cannot answer prints nothing."""
    shown = [column for column in columns if column not in _ONLY_IN_JSON]
    header = tsv_line(shown)
    for row in rows:
        values = map(row.get, shown)
        yield header + tsv_line(", ".join(value) if isinstance(value, list) else value for value in values)
        header = ""


class ClosingRemarks:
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


class Tally:
    """It counts as the rows pass. `known` are the model's classes or categories."""

    def __init__(self, known: Sequence[str]) -> None:
        self._known = set(known)
        self._scored, self._right = Counter[str](), Counter[str]()  # by label
        self._unscored, self._unknown = Counter[str](), set[str]()  # the first by reason

    def add(self, row: Row) -> None:
        """Of several faces, the largest has the label. An object has to get just the categories of its label."""
        if not row.get("label") or row.get("face", 1) != 1:
            return
        label, granted = str(row["label"]), row.get("categories")
        expected = set(category_names(label)) if isinstance(granted, list) else {label}
        if "error" in row:
            self._unscored["unusable"] += 1
        elif not expected <= self._known:
            self._unscored["with a label that the model does not know"] += 1
            self._unknown.add(label)
        elif row.get("abstained"):
            self._unscored["abstained on"] += 1
        else:
            self._scored[label] += 1
            self._right[label] += expected == (set(granted) if isinstance(granted, list) else {str(row["predicted"])})

    def lines(self) -> list[str]:
        lines = []
        if self._scored:
            right, scored = self._right.total(), self._scored.total()
            balanced = np.mean([self._right[label] / count for label, count in self._scored.items()])
            lines.append(f"Accuracy {right / scored:.3f} ({right} of {scored}), balanced accuracy {balanced:.3f}.")
        if self._unscored:
            lines.append(f"Not scored: {', '.join(f'{count} {why}' for why, count in self._unscored.items())}.")
        if self._unknown:
            lines += listed("Unknown labels", sorted(self._unknown)) + listed("The model's", sorted(self._known))
        return lines
