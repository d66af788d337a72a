"""A data set of faces as one checked sample table."""

import logging
from collections.abc import Mapping
from typing import Any

from lvqflow.core.errors import refuse
from lvqflow.sources.faces import header_problems, read_faces
from lvqflow.store import hdf5

log = logging.getLogger(__name__)


def index_faces(samples: str, dataset: Mapping[str, Any]) -> None:
    faces = read_faces(dataset)
    with_eyes = [sample for sample in faces.samples if sample.eyes]
    refuse(faces.problems or header_problems(with_eyes)[0])
    for note in faces.notes:
        log.warning(note)
    columns = ("path", "file", "subject", "label", "digest")
    arrays = {column: [getattr(sample, column) for sample in faces.samples] for column in columns}
    hdf5.write(
        samples,
        "samples",
        arrays | {"eyes": [sample.eyes for sample in faces.samples if sample.eyes]},
        {"notes": faces.notes},
    )
