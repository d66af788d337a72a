"""`lvqflow predict`: a model's answers as a table or as JSON, printed as they come."""

import json
import sys
from collections.abc import Iterable, Iterator, Sequence

import click
import numpy as np

from lvqflow.commands.summary import Summary
from lvqflow.core.errors import InputError
from lvqflow.core.progress import progress
from lvqflow.images.inputs import Options, Row
from lvqflow.images.predicting import Predictor, inputs_of
from lvqflow.store.tsv import tsv_line

_ONLY_IN_JSON = ("scores", "margins", "isolated", "deciding_colours", "features")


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
    summary = Summary(predictor.labels)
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
