"""The job that binds the studies' sections into the report."""

from pydantic import JsonValue

from lvqflow.report.html import Section
from lvqflow.report.page import page_html
from lvqflow.store import work_files
from lvqflow.store.atomic import write_text


def write_page(sections: list[str], page: str, seed: int, settings: dict[str, JsonValue]) -> None:
    write_text(page, page_html([work_files.read(file, Section) for file in sections], seed, settings))
