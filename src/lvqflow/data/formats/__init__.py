"""The file formats of tables. Each gives the ways in which a file can be read as rows of cells."""

from pathlib import Path

from lvqflow.core.errors import InputError
from lvqflow.data.files import Limits, require_within, text_lines
from lvqflow.data.formats.records import Reading
from lvqflow.data.formats.text import text_readings
from lvqflow.data.formats.typed import arff_reading, matlab_readings, parquet_reading
from lvqflow.data.formats.workbooks import SAVE_AGAIN, sheets_of

_WORKBOOKS, _PARQUET = (".xlsx", ".xlsm"), (".parquet", ".pq")
_NOT_READ = {
    **dict.fromkeys((".xls", ".xlsb", ".ods", ".numbers"), ("a kind of workbook", SAVE_AGAIN)),
    **dict.fromkeys((".rds", ".rda", ".rdata"), ("R's own format", "Save it with write.csv.")),
    **dict.fromkeys((".sav", ".dta", ".sas7bdat", ".xpt"), ("a statistics program's format", "Export it as CSV.")),
    **dict.fromkeys((".pkl", ".pickle", ".feather", ".json", ".jsonl"), ("a format", "Save it as CSV or Parquet.")),
    **dict.fromkeys((".gz", ".bz2", ".xz", ".zip"), ("an archive", "Unpack it.")),
}
TABLE_SUFFIXES = (".csv", ".tsv", ".txt", ".xls", ".xlsb", ".ods", ".numbers", *_WORKBOOKS, *_PARQUET)  # of manifests


def readings(file: Path, limits: Limits, notes: list[str]) -> list[Reading]:
    suffix = file.suffix.lower()
    require_within(file, limits)
    if suffix in _NOT_READ:
        kind, remedy = _NOT_READ[suffix]
        raise InputError(f"{file} is {kind}, which lvqflow does not read. {remedy}")
    if suffix in _WORKBOOKS:
        return sheets_of(file)
    if suffix in _PARQUET:
        return [parquet_reading(file)]
    if suffix == ".mat":
        return matlab_readings(file, notes)
    if suffix == ".arff":
        return [arff_reading(file, lambda: text_lines(file, notes))]
    return text_readings(file, text_lines(file, notes))
