"""One data set's part of the report."""

from lvqflow.config.lifelong import ObjectDataset
from lvqflow.evaluation.stream import StreamResult
from lvqflow.evaluation.stream_scores import StreamScores, runs_by_learner
from lvqflow.formats.object_table import CHOSEN_PARTS, OBJECT_TABLE
from lvqflow.lifelong import AnyLearner
from lvqflow.report.lifelong import LifelongResults, lifelong_section
from lvqflow.store import work_files
from lvqflow.studies.lifelong.claims import scaling_note, verdicts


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
    whole = OBJECT_TABLE.read(table)
    streams = (work_files.read(file, StreamResult) for file in results)
    shown = LifelongResults(
        name,
        dataset,
        learners,
        rows=whole.rows,
        parts=parts,
        runs=runs_by_learner(streams, [learner.name for learner in learners]),
        scores=found,
        verdicts=verdicts(found.summary, learners, parts.detectors.n_features),
        scaling=scaling_note(learners, whole.X[whole.rows.training], parts.detectors),
        photographs=photographs,
    )
    work_files.write(section, lifelong_section(shown))
