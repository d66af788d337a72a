"""The job that binds the studies' sections into the report, and writes out what a paper needs."""

from pathlib import Path

from pydantic import JsonValue

from lvqflow.report.content import Section
from lvqflow.report.latex import headline_text, methods_latex, table_latex
from lvqflow.report.page import bibliography, methods_of, page_html
from lvqflow.storage import work_files
from lvqflow.storage.atomic import write_text
from lvqflow.storage.keeping import outdated, write_listed


def write_page(
    sections: list[str],
    page: str,
    methods: str,
    references: str,
    listing: str,
    headline: str,
    seed: int,
    settings: dict[str, JsonValue],
) -> None:
    parts, files = [work_files.read(file, Section) for file in sections], {}
    for part in parts:
        for plot in part.plots:
            files[f"figures/{plot.name}.svg"] = plot.svg.encode(errors="replace")
            files[f"figures/{plot.name}.pdf"] = plot.pdf.tobytes()
        for table in part.tables:
            files[f"tables/{table.name}.tex"] = table_latex(table).encode(errors="replace")
    write_listed(listing, files)

    paragraphs = methods_of(parts, seed)
    write_text(methods, methods_latex(paragraphs))
    write_text(references, bibliography(paragraphs))
    write_text(headline, headline_text(parts))
    write_text(page, page_html(parts, paragraphs, seed, settings))
    outdated(Path(page)).unlink(missing_ok=True)
