"""The synthetic faces and objects. They are written as files, and then read as a user's would be."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Annotated, NamedTuple

from pydantic import Field

from lvqflow.core.bounds import Count, ImageSize
from lvqflow.core.component import Cost
from lvqflow.core.errors import Problem, refuse
from lvqflow.data.checks import apply_renaming
from lvqflow.data.files import MAX_ROWS
from lvqflow.data.layouts.base import ImageLayout, ObjectPreview, Preview, ViewLayout
from lvqflow.data.layouts.manifest import EYE_COLUMNS, Manifest
from lvqflow.data.layouts.objects import ObjectTables
from lvqflow.data.listing import Entry, Listing
from lvqflow.storage.tsv import write_tsv

_SPLITS = ("train", "test")


class _Picture(NamedTuple):
    path: str
    subject: str
    label: str
    person: int
    take: int


class DemoFaces(ImageLayout):
    preset = "demo"
    synthetic = True

    subjects: Annotated[Count, Field(description="the number of people")] = 30
    images: Annotated[Count, Field(le=MAX_ROWS, description="the number of images")] = 420
    size: Annotated[ImageSize, Field(description="their width and height")] = [320, 245]

    def problems(self) -> Iterator[Problem]:
        if self.images < 2 * self.subjects:
            yield Problem("it needs two images for each subject. Raise images, or lower subjects.")

    def preview(self) -> Preview:
        entries = [Entry(picture.path, "", picture.subject, picture.label, "") for picture in self._pictures()]
        listing = Listing(entries)
        self._correct(listing)
        apply_renaming(listing, self.rename, self.preset)
        refuse(listing.problems)
        corrected = listing.content() if self.corrections else ""
        return Preview(listing.rows(), "", most_pixels=lambda: self.size[0] * self.size[1], corrected=corrected)

    def on_disk(self, rendered: str) -> Manifest:
        return Manifest(
            path=f"{rendered}/manifest.tsv", cropped=self.cropped, rename=self.rename, corrections=self.corrections
        )

    def render(self, folder: str, seed: int, threads: int) -> None:
        from lvqflow.core.progress import progress
        from lvqflow.vision.synthetic_faces import render_face

        def write(picture: _Picture) -> dict[str, object]:
            image, eyes = render_face(seed, picture.person, picture.take, picture.label, self.size)
            image.save(Path(folder, picture.path), quality=90)
            row = {"path": picture.path, "subject": picture.subject, "label": picture.label}
            return {**row, **dict(zip(EYE_COLUMNS, eyes, strict=True))}

        Path(folder).mkdir(parents=True, exist_ok=True)
        with ThreadPoolExecutor(threads) as pool:
            rows = list(progress("rendering", self.images, pool.map(write, self._pictures())))
        write_tsv(self.on_disk(str(folder)).path, rows)

    def render_cost(self) -> Cost:
        return Cost(minutes=self.images / 300)

    def _pictures(self) -> list[_Picture]:
        from lvqflow.vision.synthetic_faces import EXPRESSIONS

        labels, pictures = list(EXPRESSIONS), []
        for number in range(self.images):
            take, person = divmod(number, self.subjects)
            subject, label = f"s{person + 1:03}", labels[(person + take) % len(labels)]
            pictures.append(_Picture(f"{subject}_{take + 1:02}_{label}.jpg", subject, label, person, take))
        return sorted(pictures)


class _Thing(NamedTuple):
    split: int  # in _SPLITS
    number: int

    @property
    def name(self) -> str:
        return f"{_SPLITS[self.split]}{self.number + 1:03}"


class DemoObjects(ViewLayout):
    preset = "demo"
    synthetic = True

    train_objects: Annotated[int, Field(ge=2, description="the number of training objects")] = 30
    test_objects: Annotated[Count, Field(description="the number of test objects")] = 30
    views_per_object: Annotated[Count, Field(description="the views of each, round a full turn")] = 18

    @property
    def view_count(self) -> int:
        return (self.train_objects + self.test_objects) * self.views_per_object

    def preview(self, seed: int) -> ObjectPreview:
        return ObjectPreview(self.view_count, content="", most_pixels=lambda: 0)  # too few to count

    def on_disk(self, rendered: str) -> ObjectTables:
        return ObjectTables(views=f"{rendered}/views.tsv", labels=f"{rendered}/labels.tsv")

    def render(self, folder: str, seed: int, threads: int) -> None:
        from lvqflow.core.progress import progress

        things = [_Thing(0, number) for number in range(self.train_objects)]
        things += [_Thing(1, number) for number in range(self.test_objects)]
        Path(folder).mkdir(parents=True, exist_ok=True)
        views = []
        with ThreadPoolExecutor(threads) as pool:
            written = pool.map(lambda thing: self._write_views(thing, folder, seed), things)
            for rows in progress("rendering", len(things), written, "object"):
                views += rows
        tables = self.on_disk(str(folder))
        write_tsv(tables.views, views)
        write_tsv(tables.labels, [_labels(thing, seed) for thing in things])

    def render_cost(self) -> Cost:
        return Cost(minutes=self.view_count / 1000)

    def _write_views(self, thing: _Thing, folder: str, seed: int) -> list[dict[str, str]]:
        from PIL import Image

        from lvqflow.vision.objects.synthetic import render_view

        rows = []
        for view in range(self.views_per_object):
            path = f"{thing.name}__{view:03}.png"
            pixels = render_view(seed, thing.split, thing.number, view / self.views_per_object)
            Image.fromarray(pixels).save(Path(folder, path), compress_level=1)
            rows.append({"path": path, "object": thing.name})
        return rows


def _labels(thing: _Thing, seed: int) -> dict[str, object]:
    from lvqflow.vision.objects.synthetic import COLOURS, SHAPES, describe

    positive = describe(seed, thing.split, thing.number)
    targets = {category: 1 if category in positive else -1 for category in (*COLOURS, *SHAPES)}
    return {"object": thing.name, "split": _SPLITS[thing.split], **targets}
