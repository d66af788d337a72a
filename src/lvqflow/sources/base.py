"""What every layout of a data set has."""

from abc import abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from typing import Annotated, ClassVar

from pydantic import Field

from lvqflow.core.bounds import Text
from lvqflow.core.component import Component
from lvqflow.core.cost import Cost
from lvqflow.core.errors import InputError, refuse
from lvqflow.core.preprocessing import Registration
from lvqflow.core.samples import Rows
from lvqflow.sources.checks import check_listing
from lvqflow.sources.listing import Listing
from lvqflow.sources.objects import ObjectSet

Cropped = Annotated[bool, Field(description="as `registration.cropped`, which is its default")]


@dataclass(frozen=True)
class Preview:
    """What the plan knows of a data set before any job starts."""

    rows: Rows
    content: str  # a digest of the table and of every file; empty for a synthetic set
    most_pixels: Callable[[], int]  # of any image; it takes a look at the files
    needs_detection: bool = False


@dataclass(frozen=True)
class ObjectPreview:
    views: int
    content: str
    most_pixels: Callable[[], int]


class Layout(Component):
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


class Source(Layout):
    """Images with one label each."""

    study_wide = frozenset({"cropped"})

    cropped: Cropped = Registration().cropped

    @property
    def has_subjects(self) -> bool:
        return True

    @abstractmethod
    def preview(self) -> Preview:
        """It refuses a data set that has problems."""

    @abstractmethod
    def on_disk(self, rendered: str) -> "FileSource":
        """The source to read, given the folder into which a synthetic set was rendered."""


class FileSource(Source):
    path: Annotated[Text, Field(description="the table or the folder")]

    @abstractmethod
    def find(self) -> Listing:
        """The images as the layout gives them."""

    def read(self) -> Listing:
        """Those, with each file's digest and the checks that all layouts share. No image is decoded."""
        listing = self.find()
        check_listing(listing, self.path, self.has_subjects, self.cropped)
        return listing

    def preview(self) -> Preview:
        listing = self.read()
        refuse(listing.problems)
        files = [entry.file for entry in listing.entries]
        return Preview(listing.rows(), listing.content(), _most_pixels(files), self.needs_detection(listing))

    def needs_detection(self, listing: Listing) -> bool:
        return not self.cropped and any(entry.eyes is None for entry in listing.entries)

    def on_disk(self, rendered: str) -> "FileSource":
        return self


class SubjectsOptional(FileSource):
    no_subjects: Annotated[bool, Field(description="true if it is unknown who is shown; it inflates scores")] = False

    @property
    def has_subjects(self) -> bool:
        return not self.no_subjects


class ObjectSource(Layout):
    """Views of objects, and the objects' categories."""

    @abstractmethod
    def preview(self, seed: int) -> ObjectPreview:
        """It refuses a data set that has problems."""

    @abstractmethod
    def on_disk(self, rendered: str) -> "ObjectFileSource":
        """The source to read, given the folder into which a synthetic set was rendered."""


class ObjectFileSource(ObjectSource):
    @abstractmethod
    def read(self, seed: int) -> ObjectSet:
        """The seed splits the objects, if the data set does not."""

    def preview(self, seed: int) -> ObjectPreview:
        objects = self.read(seed)
        refuse(objects.problems)
        return ObjectPreview(len(objects.views), objects.content(), _most_pixels([view.file for view in objects.views]))

    def on_disk(self, rendered: str) -> "ObjectFileSource":
        return self


def require_planned(content: str, planned: str) -> None:
    """Else a job's results would pass for those of other data."""
    if planned and content != planned:
        raise InputError("The data set changed after the run began. Run the workflow again.")


def _most_pixels(files: list[str]) -> Callable[[], int]:
    @cache
    def measure() -> int:
        from lvqflow.imaging.reading import most_pixels

        return most_pixels(files)

    return measure
