"""From a data set's layout to checked samples, or for a table of numbers straight to its features."""

import logging
from dataclasses import dataclass, replace

import numpy as np

from lvqflow.core.blocks import Blocks
from lvqflow.core.errors import refuse
from lvqflow.core.samples import Rejection
from lvqflow.data.checks import header_problems
from lvqflow.data.layouts import AnyLayout
from lvqflow.data.layouts.base import FileLayout, ImageLayout, require_planned
from lvqflow.data.layouts.table import NumberTable
from lvqflow.data.leaks import without_leaks
from lvqflow.storage import work_files
from lvqflow.storage.feature_table import FEATURE_TABLE, write_in_blocks
from lvqflow.storage.tsv import write_records
from lvqflow.workflow.classification.checks import intake_of_numbers
from lvqflow.workflow.classification.crops import Crops

log = logging.getLogger(__name__)


def render_faces(folder: str, layout: AnyLayout, seed: int, threads: int) -> None:
    layout.render(folder, seed, threads)


def index_images(samples: str, layout: AnyLayout, content: str, rendered: str = "") -> None:
    """`content` is the digest that the plan found, and `rendered` the folder of a synthetic set."""
    assert isinstance(layout, ImageLayout)
    files = layout.on_disk(rendered)
    listing = files.read()
    refuse(listing.problems)
    require_planned(listing.content(), content)
    eyes_outside, _ = header_problems([entry for entry in listing.entries if entry.eyes])
    refuse(eyes_outside)
    for note in listing.notes:
        log.warning(note)
    work_files.write(samples, listing.samples(files.pixels(listing)))


def read_numbers(
    table: str, intake: str, rejected: str, layout: AnyLayout, content: str, breakdown: list[str] | None = None
) -> None:
    """`content` is the digest that the plan found. A bad row is an error, so none is rejected.

    `breakdown` is the one that was taken from the layout. Its columns are no features, and are not stored.
    """
    assert isinstance(layout, NumberTable)
    layout = layout.changed(breakdown=breakdown) if breakdown else layout
    listing = layout.read()
    refuse(listing.problems)
    features, on_leaks = without_leaks(layout, listing)
    preview = layout.preview_of(listing)
    require_planned(preview.content, content)
    found = intake_of_numbers(features, listing.notes + on_leaks)
    if counters := len(preview.columns) - features.X.shape[1]:
        found.treatment.append(f"{counters} column(s) only numbered the rows, and were left out")
    for note in found.notes:
        log.warning(note)
    if breakdown:
        features = replace(features, rows=replace(features.rows, groups={}))
    X = Blocks.of(features.X)
    if X.in_memory:
        FEATURE_TABLE.write(table, features)
    else:
        write_in_blocks(table, (X[rows] for rows in X.slices), features.rows, None)
    work_files.write(intake, found)
    write_records(rejected, Rejection, [])


@dataclass(frozen=True)
class BreakdownCells:
    by_column: dict[str, np.ndarray]  # for each row of the feature tables


def read_breakdown(groups: str, layout: AnyLayout, content: list[str], crops: str = "") -> None:
    """Apart from the features, so that another breakdown trains nothing. `content` has the plan's digests."""
    assert isinstance(layout, FileLayout | NumberTable)
    preview = layout.preview()
    for found, planned in zip((preview.content, preview.groups), content, strict=True):
        require_planned(found, planned)
    rows = preview.rows.take(work_files.read(crops, Crops).sample) if crops else preview.rows
    work_files.write(groups, BreakdownCells(rows.groups))
