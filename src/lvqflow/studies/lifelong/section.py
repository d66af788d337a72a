"""One data set's part of the report."""

from lvqflow.config.lifelong import ObjectDataset
from lvqflow.evaluation.stream import StreamResult
from lvqflow.evaluation.stream_scores import StreamScores, runs_by_learner
from lvqflow.formats.object_table import CHOSEN_PARTS, read_view_rows
from lvqflow.lifelong import AnyLearner
from lvqflow.report.lifelong import LifelongResults, lifelong_section
from lvqflow.store import work_files
from lvqflow.studies.lifelong.claims import verdicts


def write_section(
    table: str,
    detectors: str,
    scores: str,
    results: list[str],
    section: str,
    name: str,
    dataset: ObjectDataset,
    learners: list[AnyLearner],
    photographs: bool,
) -> None:
    parts, found = CHOSEN_PARTS.read(detectors), work_files.read(scores, StreamScores)
    streams = (work_files.read(file, StreamResult) for file in results)
    n_features = parts.detectors.extractor.colour_count + len(parts.patches)
    shown = LifelongResults(
        name,
        dataset,
        learners,
        rows=read_view_rows(table),
        parts=parts,
        runs=runs_by_learner(streams, [learner.name for learner in learners]),
        scores=found,
        verdicts=verdicts(found.summary, learners, n_features),
        photographs=photographs,
    )
    work_files.write(section, lifelong_section(shown))
