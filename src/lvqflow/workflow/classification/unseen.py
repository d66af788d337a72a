"""A trained network may give features only to a study that tests on other images than the network's own."""

from dataclasses import dataclass

import numpy as np

from lvqflow.core.errors import refuse
from lvqflow.evaluation.protocols import AnyProtocol
from lvqflow.storage import work_files
from lvqflow.vision.features import AnyExtractor
from lvqflow.vision.trained.seen import leaks
from lvqflow.workflow.classification.crops import Crops, likenesses
from lvqflow.workflow.classification.split import tested_rows, usable_splits


@dataclass(frozen=True)
class Unseen:
    images: int  # that were looked at


def require_unseen(
    samples: str, crops: str, unseen: str, name: str, extractor: AnyExtractor, protocol: AnyProtocol | None, seed: int
) -> None:
    """Without a protocol, all images are tested. The plan has compared their files, and this their crops too."""
    rows = work_files.read(crops, Crops).rows
    tested = tested_rows(usable_splits(protocol, rows, seed)) if protocol else np.arange(len(rows))
    refuse(list(leaks(name, extractor.trained_networks(), rows.path[tested], *likenesses(samples, crops, tested))))
    work_files.write(unseen, Unseen(len(tested)))
