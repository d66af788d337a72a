"""Objects as two tables: their views, and their categories."""

import re
from pathlib import Path
from typing import Annotated

from pydantic import Field

from lvqflow.core.bounds import UserPath
from lvqflow.core.errors import InputError, listed, suggest
from lvqflow.core.fingerprint import digest
from lvqflow.core.objects import MAX_CATEGORIES, category_name
from lvqflow.data.checks import copies, spelling_variants
from lvqflow.data.columns import Name, column_titles
from lvqflow.data.files import NOT_AN_IMAGE, files_under, is_file
from lvqflow.data.header import Wanted
from lvqflow.data.layouts.base import ViewFileLayout
from lvqflow.data.listing import ObjectSet, ViewEntry, split_named
from lvqflow.data.numbers import MISSING
from lvqflow.data.table import INDEX_COLUMN, Row, Table, empty_cells, missing_images, read_table, unused_columns
from lvqflow.storage.digests import content_digests

_TARGETS = (
    dict.fromkeys(("+1", "1", "yes", "y", "true"), 1)
    | dict.fromkeys(("-1", "\N{MINUS SIGN}1", "no", "n", "false"), -1)
    | dict.fromkeys(("0", "unknown", *MISSING), 0)
)
LabelsTable = Annotated[UserPath, Field(description="a table of object, split and a column per category")]


class ObjectTables(ViewFileLayout):
    preset = "tables"

    views: Annotated[UserPath, Field(description="a table (path, object, mask), or a folder of `<object>__<view>.png`")]
    labels: LabelsTable
    columns: Annotated[dict[str, Name], *column_titles("path", "object", "mask", "split")] = {}

    def read(self, seed: int) -> ObjectSet:
        objects, source = ObjectSet(), Path(self.views)
        if source.is_dir():
            _read_folder(source, objects)
        else:
            _read_views(source, self.columns, objects)
        read_labels(Path(self.labels), self.columns, objects, seed)
        check_views(objects, source, self.labels)
        return objects


def check_views(objects: ObjectSet, source: Path, labels: str) -> None:
    """Add each file's digest, and the problems that follow from copies and from the split."""
    _check_copies(objects, source)
    _digest_masks(objects, source)
    check_sides(objects, labels)


def check_sides(objects: ObjectSet, labels: str) -> None:
    if not objects.problems and len(set(objects.training.values())) < 2:
        objects.problems.append(f"{labels}: the study needs both train and test objects. Check the split.")


def draw_split(objects: ObjectSet, names: list[str], seed: int) -> None:
    """By name alone, so that no test label can move an object."""
    shuffled = sorted(names, key=lambda name: digest(seed, name))
    objects.training = {name: 2 * position < len(names) for position, name in enumerate(shuffled)}
    objects.split_is_drawn = True


def _check_copies(objects: ObjectSet, source: Path) -> None:
    present = [view for view in objects.views if is_file(view.file)]
    digests = content_digests([view.file for view in present], str(source))
    for view, content in zip(present, digests, strict=True):
        view.digest = content
    problems, notes = copies(digests, [view.object for view in present], [view.place for view in present], "object")
    objects.problems += problems
    objects.notes += notes


def _digest_masks(objects: ObjectSet, source: Path) -> None:
    masked = [view for view in objects.views if view.mask and is_file(view.mask)]
    for view, content in zip(masked, content_digests([view.mask for view in masked], f"{source} masks"), strict=True):
        view.mask_digest = content


def _read_views(file: Path, named: dict[str, str], objects: ObjectSet) -> None:
    table = read_table(file, Wanted(("path", "object"), ("mask",), named))
    objects.notes += table.notes + unused_columns(table.titles, ("path", "object", "mask"))
    objects.problems += empty_cells(table.rows, ("path", "object"))
    objects.problems += missing_images(table.rows) + missing_images(table.rows, "mask")
    if "split" in table.titles:
        objects.problems.append(f"{file}: objects are split, not views. Move the column 'split' to the labels table.")
    for row in table.rows:
        path, image = row.image()
        mask = str(row.image("mask")[1]) if row["mask"] else ""
        objects.views.append(ViewEntry(path, str(image), row["object"], row.place, mask=mask))


def _read_folder(root: Path, objects: ObjectSet) -> None:
    """Files named <object>__<view>, as in COIL-100."""
    skipped = []
    for file in files_under(root):
        if "__" in file.stem and not NOT_AN_IMAGE.fullmatch(file.name):
            objects.views.append(
                ViewEntry(file.relative_to(root).as_posix(), str(file), file.stem.rpartition("__")[0], str(file))
            )
        else:
            skipped.append(file.name)
    if not objects.views:
        raise InputError(f"{root} has no images named <object>__<view>.png. Rename them, or give a views table.")
    objects.notes += listed("Files that are left out, as no images named <object>__<view>", skipped)


def read_labels(file: Path, named: dict[str, str], objects: ObjectSet, seed: int) -> None:
    table = read_table(file, Wanted(("object",), ("split",), named))
    columns = _category_columns(file, table)
    objects.categories = sorted(columns)
    objects.problems += empty_cells(table.rows, ("object",))
    places = {view.object: view.place for view in reversed(objects.views) if view.object}
    objects.problems += spelling_variants(
        "object", [*places.items(), *((row["object"], row.place) for row in table.rows)]
    )
    objects.notes += table.notes

    for row in table.rows:
        name = row["object"]
        if name in objects.targets:
            objects.problems.append(f"{row.place}: the object {name!r} stands twice. Remove one row.")
        if not row.cells.keys() >= set(columns.values()):
            objects.problems.append(f"{row.place}: it has fewer cells than the header. Write 0 for an unknown label.")
        objects.targets[name] = [_target(row, columns[category], objects.problems) for category in objects.categories]
        if "split" in table.titles and split_named(row["split"]) not in ("train", "test"):
            objects.problems.append(
                f"{row.place}: split is {row['split']!r}. {suggest(row['split'], ('train', 'test'))}"
            )
        objects.training[name] = split_named(row["split"]) == "train"
    if not any(-1 in targets for targets in objects.targets.values()):
        objects.problems.append(f"{file} has no label -1. Write -1 for 'is not': 0 and empty cells mean 'unknown'.")
    else:
        objects.problems += _never_denied(file, objects)
    for name in sorted(places.keys() - objects.targets.keys()):
        objects.problems.append(f"{places[name]}: the object {name!r} is not in {file}. Add a row for it there.")

    objects.notes += listed("Labelled objects that have no views", sorted(objects.targets.keys() - places.keys()))
    names = sorted(places.keys() & objects.targets.keys())
    if "split" not in table.titles:
        draw_split(objects, names, seed)
        objects.notes.append("The labels have no split column, so half the objects are drawn for training, by seed.")
    objects.targets = {name: objects.targets[name] for name in names}
    objects.training = {name: objects.training[name] for name in names}


def _category_columns(file: Path, table: Table) -> dict[str, str]:
    """By category, its column's key."""
    columns = dict[str, str]()
    for key, title in table.titles.items():
        could_be_a_category = key == "index" and all(_plain(row[key]) in _TARGETS for row in table.rows)
        if key not in ("object", "split") and (could_be_a_category or not INDEX_COLUMN.fullmatch(key)):
            if title and category_name(title) in columns:
                raise InputError(f"{file}: the column {title!r} stands twice. Remove one.")
            columns[category_name(title)] = key
    if "" in columns or not 1 <= len(columns) <= MAX_CATEGORIES:
        raise InputError(
            f"{file} needs 1 to {MAX_CATEGORIES} columns of categories, each with a name. Check its header."
        )
    return columns


def _never_denied(file: Path, objects: ObjectSet) -> list[str]:
    """As in a column of 1 and 0 whose writer meant yes and no. Every object would get that category."""
    columns = zip(objects.categories, zip(*objects.targets.values(), strict=True), strict=True)
    return [
        f"{file}: the column {category!r} has no -1, and 0 and empty cells mean 'unknown'. "
        "Write -1 for 'is not', or remove the column."
        for category, targets in columns
        if set(targets) == {0, 1}
    ]


def _target(row: Row, column: str, problems: list[str]) -> int:
    text = _plain(row[column])
    if text not in _TARGETS:
        problems.append(f"{row.place}: {column} is {row[column]!r}. Write +1 or yes, -1 or no, or 0 for unknown.")
    return _TARGETS.get(text, 0)


def _plain(cell: str) -> str:
    return re.sub(r"(?<=\d)[.,]0{1,2}$", "", cell.lower())
