"""The theory's part of the report."""

from lvqflow.report.theory import theory_section
from lvqflow.store import work_files
from lvqflow.studies.theory.aggregate import read_results
from lvqflow.studies.theory.beyond import findings_beyond_the_paper
from lvqflow.studies.theory.claims import verdicts
from lvqflow.theory.settings import Survey


def write_section(results: list[str], section: str, names: list[str], survey: Survey) -> None:
    found = read_results(results, names)
    beyond = findings_beyond_the_paper(found, survey)
    work_files.write(section, theory_section(found, survey, verdicts(found, survey), beyond))
