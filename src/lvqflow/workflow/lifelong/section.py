"""One data set's part of the report."""

from dataclasses import replace

from lvqflow.config.resolve import ObjectDataset
from lvqflow.core.objects import Views
from lvqflow.evaluation.lifelong_claims import verdicts
from lvqflow.evaluation.stream import StreamResult
from lvqflow.evaluation.stream_scores import StreamScores, runs_by_learner
from lvqflow.lifelong import AnyLearner
from lvqflow.report.content import terms_of
from lvqflow.report.lifelong import LifelongResults, lifelong_section
from lvqflow.report.lifelong_features import ViewPixels
from lvqflow.storage import work_files
from lvqflow.vision.objects.base import Detectors
from lvqflow.vision.objects.files import OBJECT_TABLE
from lvqflow.vision.objects.parts import PartSelection
from lvqflow.workflow.lifelong.extract import read_view


def write_section(
    table: str,
    scores: str,
    results: list[str],
    section: str,
    name: str,
    dataset: ObjectDataset,
    learners: list[AnyLearner],
    window: int,
    selection: PartSelection,
    photographs: bool,
    seed: int,
    views: str = "",
) -> None:
    whole, found = OBJECT_TABLE.read(table), work_files.read(scores, StreamScores)
    printed = {learner.name: learner.as_printed() for learner in learners}
    streams = (work_files.read(file, StreamResult) for file in results)
    runs = {printed[key].name: own for key, own in runs_by_learner(streams, list(printed)).items()}
    shown = list(printed.values())
    everything = LifelongResults(
        name,
        dataset,
        shown,
        window,
        selection,
        whole,
        runs,
        scores=StreamScores(
            [replace(row, learner=printed[row.learner].name) for row in found.summary],
            [replace(row, learner=printed[row.learner].name) for row in found.categories],
        ),
        verdicts=verdicts(runs, shown, whole.rows, whole.X.shape[1], seed),
        views=_view_pixels(views, whole.detectors) if photographs and whole.detectors else None,
        seed=seed,
    )
    work_files.write(section, lifelong_section(everything, terms_of(learners)))


def _view_pixels(views: str, detectors: Detectors) -> ViewPixels:
    given = work_files.read(views, Views)
    return lambda row: read_view(detectors.extractor, given.files(row, detectors.whites)).pixels
