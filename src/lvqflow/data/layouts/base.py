"""What every layout of a data set has."""

from abc import abstractmethod
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cache, cached_property
from pathlib import Path
from typing import Annotated, ClassVar

import numpy as np
from pydantic import Field

from lvqflow.core.bounds import ImageSize, UserPath, in_words
from lvqflow.core.component import Component, Cost
from lvqflow.core.errors import InputError, Problem, refuse
from lvqflow.core.fingerprint import digest
from lvqflow.core.preprocessing import Registration
from lvqflow.core.samples import Rows
from lvqflow.data.checks import apply_renaming, check_images, check_text, empty_labels
from lvqflow.data.corrections import apply_corrections, complete_given_eyes
from lvqflow.data.listing import Listing, ObjectSet, split_problems

Cropped = Annotated[bool, Field(description="as `registration.cropped`, which is its default")]
Location = Annotated[UserPath, Field(description="the table or the folder")]
NoSubjects = Annotated[bool, Field(description="true if no subject gave several samples, or it is unknown which")]
Renaming = Annotated[
    dict[str, Annotated[str, Field(pattern=r"\S")] | None],
    in_words("`old: new` for each label, with numbers in quotes, or `old: null`"),
    Field(description="gives labels other names; null leaves a label's rows out"),
]


@dataclass(frozen=True)
class Preview:
    """What the plan knows of a data set before any job starts."""

    rows: Rows
    content: str  # a digest of the table and of every file; empty for a synthetic set
    most_pixels: Callable[[], int] = lambda: 0  # of any image; it takes a look at the files
    needs_detection: bool = False
    split_problems: list[str] = field(default_factory=list)
    columns: list[str] = field(default_factory=list)  # the features of a table of numbers
    categories: dict[str, list[str]] = field(default_factory=dict)  # of those that hold text
    unused: list[str] = field(default_factory=list)  # as in a listing
    digests: list[str] = field(default_factory=list)  # of the images' files, unless they are synthetic
    corrected: str = ""  # a digest of what corrections make of a synthetic set

    @cached_property
    def groups(self) -> str:
        """A digest of the breakdown's columns."""
        return digest([(column, values.tolist()) for column, values in self.rows.groups.items()])


@dataclass(frozen=True)
class ObjectPreview:
    views: int
    content: str
    most_pixels: Callable[[], int] = lambda: 0
    features: int = 0  # if it has them in place of images


@dataclass(frozen=True)
class Published:
    """Others' results on a known data set, for the report."""

    accuracies: dict[str, str]  # in %, by whose they are
    source: str


class BaseLayout(Component):
    """Below it: labelled samples (a table, or images that are files or synthetic), or views of objects."""

    chosen_by = "layout"
    synthetic: ClassVar[bool] = False

    def render(self, folder: str, seed: int, threads: int) -> None:
        """Write a synthetic set's files, such as a user would have."""
        raise NotImplementedError

    def render_cost(self) -> Cost:
        raise NotImplementedError

    def cost(self, images: int) -> Cost:
        """Of reading and checking it."""
        return Cost(megabytes=images / 200, minutes=images / 2000)


class LabelledLayout(BaseLayout):
    """Samples with one label each."""

    published: ClassVar[Published | None] = None

    rename: Renaming = {}

    @abstractmethod
    def preview(self) -> Preview:
        """It refuses a data set that has problems."""


class ImageLayout(LabelledLayout):
    study_wide = frozenset({"cropped"})

    cropped: Cropped = Registration().cropped
    corrections: Annotated[
        UserPath | None, Field(description="a table that gives some images' eyes, and excludes others")
    ] = None

    def _correct(self, listing: Listing) -> None:
        if self.corrections:
            apply_corrections(listing, Path(self.corrections), self.cropped)

    def registration(self, of_the_study: Registration) -> Registration:
        return of_the_study.changed(cropped=self.cropped)

    @abstractmethod
    def on_disk(self, rendered: str) -> "FileLayout":
        """The layout to read, given the folder into which a synthetic set was rendered."""


class FileLayout(ImageLayout):
    path: Location

    @property
    def has_subjects(self) -> bool:
        return True

    @abstractmethod
    def find(self) -> Listing:
        """The images as the layout gives them."""

    def pixels(self, listing: Listing) -> np.ndarray | None:
        """The entries' images, if they are no files of their own."""
        return None

    def read(self) -> Listing:
        """Those that `find` gives, renamed, with each file's digest and the checks. No image is decoded."""
        listing = self.find()
        listing.has_subjects = self.has_subjects
        self._correct(listing)
        apply_renaming(listing, self.rename, self.path)
        listing.problems[:0] = empty_labels(listing)
        check_text(listing, self.rename, self.path)
        complete_given_eyes(listing)
        check_images(listing, self.path, self.cropped)
        return listing

    def preview(self) -> Preview:
        listing = self.read()
        refuse(listing.problems)
        return self.preview_of(listing)

    def preview_of(self, listing: Listing) -> Preview:
        return Preview(
            listing.rows(),
            listing.content(),
            _most_pixels([entry.file for entry in listing.entries if entry.file]),
            needs_detection=not self.cropped and any(entry.eyes is None for entry in listing.entries),
            split_problems=split_problems(listing),
            unused=listing.unused,
            digests=[entry.digest for entry in listing.entries],
        )

    def on_disk(self, rendered: str) -> "FileLayout":
        return self


def contradicts_no_subjects(setting: str) -> Problem:
    return Problem(f"`{setting}` names the subjects, and this would leave them unused. Remove it.", ("no_subjects",))


class SubjectsOptional(FileLayout):
    no_subjects: NoSubjects = False

    @property
    def has_subjects(self) -> bool:
        return not self.no_subjects


class SquareCrops(FileLayout):
    study_wide = frozenset({"crop_size"})

    cropped: Annotated[bool, Field(description="false seeks the eyes, also in a set of crops")] = True
    crop_size: Annotated[
        ImageSize, Field(description="the size to which its crops are scaled; by default `registration.size`, if given")
    ] = [80, 80]

    @property
    def has_subjects(self) -> bool:
        return False

    def registration(self, of_the_study: Registration) -> Registration:
        if self.cropped:
            return of_the_study.changed(cropped=True, size=self.crop_size)
        return super().registration(of_the_study)


class ViewLayout(BaseLayout):
    """Views of objects, and the objects' categories."""

    @abstractmethod
    def preview(self, seed: int) -> ObjectPreview:
        """It refuses a data set that has problems."""

    def on_disk(self, rendered: str) -> "ViewFileLayout":
        """Of images: the layout to read, given the folder into which a synthetic set was rendered."""
        raise NotImplementedError


class ViewFileLayout(ViewLayout):
    @abstractmethod
    def read(self, seed: int) -> ObjectSet:
        """The seed splits the objects, if the data set does not."""

    def preview(self, seed: int) -> ObjectPreview:
        objects = self.read(seed)
        refuse(objects.problems)
        return ObjectPreview(len(objects.views), objects.content(), _most_pixels([view.file for view in objects.views]))

    def on_disk(self, rendered: str) -> "ViewFileLayout":
        return self


def require_planned(content: str, planned: str) -> None:
    """Else a job's results would pass for those of other data."""
    if planned and content != planned:
        raise InputError("The data set changed after the run began. Run the workflow again.")


def _most_pixels(files: list[str]) -> Callable[[], int]:
    @cache
    def measure() -> int:
        from lvqflow.vision.reading import most_pixels

        return most_pixels(files)

    return measure
