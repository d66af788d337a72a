"""`lvqflow predict`: a model's answers as a table or as JSON."""

import json
from collections.abc import Sequence

import numpy as np

from lvqflow.images.inputs import Options, Row
from lvqflow.images.model import ImageModel
from lvqflow.store.tsv import format_tsv

_ONLY_IN_JSON = ("scores", "margins", "isolated", "deciding_colours", "features")


def predict_images(path: str, images: Sequence[str], masks: Sequence[str], options: Options) -> list[Row]:
    return ImageModel.load(path)._rows(images, masks or None, options)


def as_json(rows: Sequence[Row], with_features: bool) -> str:
    lines = []
    for row in rows:
        shown = {key: value for key, value in row.items() if with_features or key != "features"}
        lines.append(json.dumps(shown, default=np.ndarray.tolist))
    return "[\n" + ",\n".join(lines) + "\n]\n"


def as_table(rows: Sequence[Row]) -> str:
    errors_last = sorted(rows, key=lambda row: "error" in row)
    columns = dict.fromkeys(key for row in errors_last for key in row if key not in _ONLY_IN_JSON)
    cells = [
        {key: ", ".join(value) if isinstance(value, list) else value for key, value in row.items()} for row in rows
    ]
    return format_tsv(cells, list(columns))
