"""`lvqflow predict`: a model's answers, written as they come, and then errors and scores."""

import sys
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

import click
import numpy as np

from lvqflow.classifiers.trained import TrainedClassifier
from lvqflow.cli.output import Output
from lvqflow.core.errors import MOST_PROBLEMS_SHOWN, InputError, listed
from lvqflow.core.objects import category_names
from lvqflow.core.progress import progress
from lvqflow.data.files import VIDEO_SUFFIXES
from lvqflow.inference.describing import load_model, reads_tables
from lvqflow.inference.inputs import Options, Row
from lvqflow.inference.tables.answering import TableClassifier
from lvqflow.inference.tables.columns import TableOptions
from lvqflow.inference.tables.files import from_file
from lvqflow.lifelong.categoriser import Categoriser

_OF_IMAGES = {"unfamiliar": "are unlike the training images", "doubtful": "may show no face"}
_OF_OBJECTS = {"unfamiliar": "are unlike all that was taught"}
_OF_ROWS = {
    "unfamiliar": "are unlike the training rows",
    "unseen": "have a category that training did not see, which counts as a gap",
}
_IMAGE_SUFFIXES = (".png", ".jpg", ".jpeg", ".tif", ".tiff", ".bmp", ".gif", ".webp", ".heic", ".avif", ".pgm")
_LEAST_ROWS_TO_DOUBT_A_COLUMN = 5


class Request(NamedTuple):
    model: str
    inputs: Sequence[str]
    masks: Sequence[str]
    options: Options
    table_options: TableOptions
    explains: bool
    with_features: bool


def answer(request: Request, output: Output) -> bool:
    """Whether all images or rows were usable. All but the answers goes to the standard error."""
    if not request.model.endswith(".h5") and (models := [each for each in request.inputs if each.endswith(".h5")]):
        raise InputError(f"The model comes first, as in: lvqflow predict {models[0]} {request.model}")
    model = load_model(request.model)
    return (_on_a_table(model, request, output) if reads_tables(model) else _on_images(model, request, output)).close()


def _on_images(model: TrainedClassifier | Categoriser, request: Request, output: Output) -> "ClosingRemarks":
    from lvqflow.inference.predicting import Predictor, inputs_of  # a table needs none of their libraries

    _refuse_options("a table", {f"--{name}": value for name, value in request.table_options._asdict().items()})
    predictor, options = Predictor.of(model, request.model), request.options
    if request.explains and (not options.explain or options.explain.is_file()):
        raise click.UsageError("For images, --explain needs a folder for its pictures.")
    inputs = inputs_of(request.inputs, request.masks or None, options)
    columns, rows = predictor.answers(inputs, options)
    if output.file or not sys.stdout.isatty():  # else the rows show the progress
        rows = iter(progress("predicting", inputs.row_count(options), rows))
    remarks = ClosingRemarks(predictor.labels, "images", _OF_OBJECTS if isinstance(model, Categoriser) else _OF_IMAGES)
    left_out = () if request.with_features else ("features",)
    output.write(([{key: row[key] for key in row if key not in left_out}] for row in remarks.watching(rows)), columns)
    return remarks


def _on_a_table(model: TrainedClassifier, request: Request, output: Output) -> "ClosingRemarks":
    file, options = Path(request.inputs[0]), request.options
    if file.suffix.lower() in (*_IMAGE_SUFFIXES, *VIDEO_SUFFIXES) or file.is_dir():
        raise InputError(
            f"{request.model} was fitted on a table or on arrays, so it cannot read images. Give it a table."
        )
    if len(request.inputs) > 1:
        raise InputError("A model of a table takes one table at a time. Call it once for each.")
    of_faces = {"--eyes": options.eyes, "--all-faces": options.all_faces, "--detect": options.detect}
    _refuse_options("images", of_faces | {"--features": request.with_features, "--mask": request.masks})
    if options.explain:
        click.echo(f"Note: a table's explanations are among its answers, so {options.explain} is not used.", err=True)
    if not model.familiarity:
        click.echo(
            "Note: this model cannot tell whether a row is unfamiliar. One that a study trains now can.", err=True
        )
    classifier = TableClassifier(model, request.explains, options.abstain_below)
    remarks = ClosingRemarks(list(map(str, model.classes)), "rows", _OF_ROWS)
    pieces = classifier.answers(from_file(classifier.columns, file, request.table_options))
    as_rows = ((dict(zip(piece, row, strict=True)) for row in zip(*piece.values(), strict=True)) for piece in pieces)
    output.write(list(remarks.watching(rows)) for rows in as_rows)
    return remarks


def _refuse_options(kind: str, options: Mapping[str, object]) -> None:
    if given := [name for name, value in options.items() if value]:
        raise InputError(f"{given[0]} is for a model of {kind}. Leave it out.")


class ClosingRemarks:
    """It keeps counts and no rows. `labels` are those that the model can give, and `flags` the columns to count."""

    def __init__(self, labels: Sequence[str], unit: str, flags: Mapping[str, str]) -> None:
        self._counts, self._first_errors, self._tally = Counter[str](), list[str](), Tally(labels)
        self._unit, self._flags, self._blamed = unit, flags, Counter[str]()

    def watching(self, rows: Iterable[Row]) -> Iterator[Row]:
        for row in rows:
            yield row
            self._tally.add(row)
            self._counts["rows"] += 1
            for key in filter(row.get, ("error", *self._flags)):
                self._counts[key] += 1
            if blamed := row.get("unfamiliar_columns"):
                assert isinstance(blamed, list)
                self._blamed.update(blamed)
            if row.get("error") and len(self._first_errors) < MOST_PROBLEMS_SHOWN:
                moment = f" at {row['time']} s" if "time" in row else ""
                place = f"{row['path']}{moment}: " if "row" not in row else ""
                self._first_errors.append(f"Error: {place}{row['error']}")

    def close(self) -> bool:
        """Print them. Returns whether all rows were usable."""
        for line in self._lines():
            click.echo(line, err=True)
        return not self._counts["error"]

    def _lines(self) -> list[str]:
        lines, counts = list(self._first_errors), self._counts
        if counts["error"] > len(lines):
            lines.append(f"Error: in all, {counts['error']:,} {self._unit} are unusable. The column error says why.")
        for flag, meaning in self._flags.items():
            if counts[flag]:
                lines.append(f"Note: {counts[flag]:,} of {counts['rows']:,} row(s) {meaning}. See the column {flag}.")
        most_blamed = [f"{name} in {count:,}" for name, count in self._blamed.most_common()]
        lines += listed("The columns to blame", most_blamed)
        if any(count >= max(counts["rows"] / 4, _LEAST_ROWS_TO_DOUBT_A_COLUMN) for count in self._blamed.values()):
            lines.append("Warning: a column that is to blame so often may be in another unit. See `lvqflow show`.")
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
        if row.get("error"):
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
