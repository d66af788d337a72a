"""From the user's table of numbers to a feature table."""

import logging

from lvqflow.core.errors import refuse
from lvqflow.core.samples import Rejection
from lvqflow.formats.feature_table import FEATURE_TABLE
from lvqflow.leaks.check import without_leaks
from lvqflow.sources import AnySource
from lvqflow.sources.base import require_planned
from lvqflow.sources.number_table import NumberTable
from lvqflow.store import work_files
from lvqflow.store.tsv import write_records
from lvqflow.studies.classification.notes import intake_of_numbers

log = logging.getLogger(__name__)


def read_numbers(table: str, intake: str, rejected: str, source: AnySource, content: str) -> None:
    """`content` is the digest that the plan found. A bad row is an error, so none is rejected."""
    assert isinstance(source, NumberTable)
    listing = source.read()
    refuse(listing.problems)
    features, on_leaks = without_leaks(source, listing)
    preview = source.preview_of(listing)
    require_planned(preview.content, content)
    found = intake_of_numbers(features, listing.notes + on_leaks)
    if counters := len(preview.columns) - features.X.shape[1]:
        found.treatment.append(f"{counters} column(s) only numbered the rows, and were left out")
    for note in found.notes:
        log.warning(note)
    FEATURE_TABLE.write(table, features)
    work_files.write(intake, found)
    write_records(rejected, Rejection, [])
