"""Gathering the streams of one data set into its result tables."""

from lvqflow.evaluation.stream import StreamResult
from lvqflow.evaluation.stream_scores import (
    CategoryScore,
    CurvePoint,
    GroupSummary,
    StreamScores,
    category_scores,
    curve_points,
    group_summaries,
    runs_by_learner,
)
from lvqflow.formats.object_table import read_view_rows
from lvqflow.store import work_files
from lvqflow.store.tsv import write_records


def aggregate_streams(
    table: str,
    results: list[str],
    summary: str,
    curves: str,
    categories: str,
    scores: str,
    learner_names: list[str],
    seed: int,
) -> None:
    rows, found, points = read_view_rows(table), StreamScores([], []), list[CurvePoint]()
    for runs in runs_by_learner((work_files.read(file, StreamResult) for file in results), learner_names).values():
        found.summary.extend(group_summaries(runs, rows))
        found.categories.extend(category_scores(runs, rows, seed))
        for run in runs:
            points.extend(curve_points(run, rows.categories))
    write_records(summary, GroupSummary, found.summary)
    write_records(categories, CategoryScore, found.categories)
    write_records(curves, CurvePoint, points)
    work_files.write(scores, found)
