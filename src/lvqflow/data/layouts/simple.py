"""Layouts that only list their files. Plugins derive from these, and get all the checks of the built-in ones."""

from abc import abstractmethod
from collections.abc import Callable, Iterable, Sequence
from os import PathLike
from pathlib import Path
from typing import NamedTuple, TypeVar

from lvqflow.core.errors import InputError, listed, suggest
from lvqflow.core.objects import MAX_CATEGORIES, category_names
from lvqflow.core.plugins import fault_in_words
from lvqflow.data.checks import spelling_variants
from lvqflow.data.files import MAX_ROWS, images_under, is_file, natural_order
from lvqflow.data.layouts.base import BaseLayout, Location, SubjectsOptional, ViewFileLayout
from lvqflow.data.layouts.objects import check_views, draw_split
from lvqflow.data.listing import Entry, Listing, ObjectSet, ViewEntry, split_named

Item = TypeVar("Item")


class Sample(NamedTuple):
    """One labelled image. `split` is "train", "validation" or "test", and `eyes` are left x, left y, right x, right y.

    Examples
    --------
    >>> Sample("data/ann-joy.png", label="joy", subject="ann").split
    ''
    """

    file: str | PathLike[str]  # absolute, or relative to the working directory, as the layout's `path` is
    label: str | int
    subject: str | int = ""
    split: str = ""
    eyes: Sequence[float] | None = None


class LabelledObject(NamedTuple):
    """One object with its views. A category that is in neither `yes` nor `no` is unknown. `split` is "train" or "test".

    Examples
    --------
    >>> LabelledObject("mug", ["mug/1.png", "mug/2.png"], yes=["red", "cup"], no=["blue"]).yes
    ['red', 'cup']
    """

    name: str | int
    files: Iterable[str | PathLike[str]]
    yes: Iterable[str]
    no: Iterable[str]
    split: str = ""


class _SimpleLayout(BaseLayout):
    path: Location

    def files(self) -> list[Path]:
        """All below `path` that may be images."""
        return images_under(Path(self.path))


class Layout(SubjectsOptional, _SimpleLayout):
    """A way in which labelled images lie on disk. A subclass names its `preset`, and defines `samples`.

    Examples
    --------
    >>> from lvqflow.components import Layout, Sample
    >>> class Dashed(Layout):
    ...     preset = "dashed"
    ...     def samples(self):
    ...         for file in self.files():
    ...             subject, label = file.stem.split("-")
    ...             yield Sample(file, label, subject)
    >>> list(Dashed(path=".").samples())
    []
    """

    @abstractmethod
    def samples(self) -> Iterable[Sample]:
        """In any order."""

    def find(self) -> Listing:
        listing = Listing(_gathered(self, self.samples, Sample, self._entry))
        listing.entries.sort(key=lambda entry: natural_order(Path(entry.file)))
        for entry in listing.entries:
            if entry.label and not (entry.subject or self.no_subjects):
                remedy = "subject. Give one, or set `no_subjects: true`."
                listing.problems.append(f"{entry.place}: the layout {self.preset} gave it no {remedy}")
        _compare_with_the_disk(self, [entry.file for entry in listing.entries], listing)
        return listing

    def _entry(self, sample: Sample) -> Entry:
        file, eyes = str(Path(sample.file)), None if sample.eyes is None else [float(each) for each in sample.eyes]
        if eyes is not None and len(eyes) != 4:
            raise InputError(f"{file}: give the eyes as four numbers: left x, left y, right x, right y.")
        subject, label, split = _text(sample.subject), _text(sample.label), _text(sample.split)
        return Entry(_shown(file, self.path), file, subject, label, file, eyes, split=split_named(split) or split)


class ObjectLayout(ViewFileLayout, _SimpleLayout):
    """A way in which the life-long study's objects lie on disk. A subclass names its `preset`, and defines `objects`.

    Examples
    --------
    >>> from lvqflow.components import LabelledObject, ObjectLayout
    >>> class CupOrNot(ObjectLayout):
    ...     preset = "cup_or_not"
    ...     def objects(self):
    ...         for file in self.files():
    ...             yes, no = (["cup"], []) if "cup" in file.stem else ([], ["cup"])
    ...             yield LabelledObject(file.stem, [file], yes, no)
    >>> list(CupOrNot(path=".").objects())
    []
    """

    @abstractmethod
    def objects(self) -> Iterable[LabelledObject]:
        """In any order."""

    def read(self, seed: int) -> ObjectSet:
        given = sorted(_gathered(self, self.objects, LabelledObject, _as_text), key=lambda each: each.name)
        found = ObjectSet(categories=sorted({name for each in given for name in (*each.yes, *each.no)}))
        has_split = any(each.split for each in given)
        for each in given:
            name, place = str(each.name), f"The layout {self.preset}, object {each.name!r}"
            found.problems += [f"{place}: {problem}" for problem in _object_problems(each, found, has_split)]
            found.views += [ViewEntry(_shown(str(file), self.path), str(file), name, str(file)) for file in each.files]
            found.targets[name] = [(category in each.yes) - (category in each.no) for category in found.categories]
            found.training[name] = split_named(each.split) == "train"
        found.problems += spelling_variants("object", ((view.object, view.place) for view in found.views))
        if not 1 <= len(found.categories) <= MAX_CATEGORIES:
            found.problems.append(f"The layout {self.preset} has to name 1 to {MAX_CATEGORIES} categories.")
        for category in sorted(set(found.categories).difference(*(each.no for each in given))):
            found.problems.append(f"The layout {self.preset} never has {category!r} in `no`, so all would get it.")
        if not has_split:
            draw_split(found, list(found.targets), seed)
            found.notes.append("The layout gives no split, so half the objects are drawn for training, by seed.")
        _compare_with_the_disk(self, [view.file for view in found.views], found)
        check_views(found, Path(self.path), self.path)
        return found


def _gathered(
    layout: _SimpleLayout, listing: Callable[[], Iterable], kind: type, convert: Callable[..., Item]
) -> list[Item]:
    """A file with an unexpected name often makes the plugin fail, so its error comes with its line."""
    items = []
    try:
        for item in listing():
            if not isinstance(item, kind):
                raise InputError(f"The layout {layout.preset} gave a {type(item).__name__}. Give {kind.__name__}(...).")
            items.append(convert(item))
            if len(items) > MAX_ROWS:
                raise InputError(f"The layout {layout.preset} gives more than the limit of {MAX_ROWS:,} items.")
    except InputError:
        raise
    except Exception as error:
        raise InputError(f"The layout {layout.preset} cannot read {layout.path}. {fault_in_words(error)}") from error
    if not items:
        raise InputError(f"The layout {layout.preset} finds nothing in {layout.path}. Check `path` and `layout`.")
    return items


def _as_text(given: LabelledObject) -> LabelledObject:
    files = [given.files] if isinstance(given.files, str | PathLike) else given.files
    in_order = [str(file) for file in sorted(map(Path, files), key=natural_order)]
    yes, no = category_names(given.yes), category_names(given.no)
    return LabelledObject(_text(given.name), in_order, yes, no, _text(given.split))


def _object_problems(given: LabelledObject, so_far: ObjectSet, has_split: bool) -> Iterable[str]:
    if not given.name or given.name in so_far.targets:
        yield "give each object a name of its own."
    if not given.files:
        yield "it has no views. Give some, or leave it out."
    if both := sorted(set(given.yes) & set(given.no)):
        yield f"{both[0]!r} is in both `yes` and `no`. Keep one."
    if has_split and split_named(given.split) not in ("train", "test"):
        yield f"split is {given.split!r}. {suggest(given.split, ('train', 'test'))}"


def _compare_with_the_disk(layout: _SimpleLayout, files: list[str], found: Listing | ObjectSet) -> None:
    for file in files:
        if not is_file(file):
            found.problems.append(f"{file} is not a file. Let the layout {layout.preset} begin it with `self.path`.")
    if Path(layout.path).is_dir():
        given = {Path(file).absolute() for file in files}
        others = [str(file) for file in layout.files() if file.absolute() not in given]
        found.notes += listed(f"Files that the layout {layout.preset} leaves out", others)


def _shown(file: str, path: str) -> str:
    """Relative to the data set's folder, as results show it."""
    root, whole = (Path(path) if Path(path).is_dir() else Path(path).parent).absolute(), Path(file).absolute()
    return whole.relative_to(root).as_posix() if whole.is_relative_to(root) else file


def _text(value: object) -> str:
    return "" if value is None else str(value).strip()
