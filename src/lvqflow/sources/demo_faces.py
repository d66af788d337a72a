"""The synthetic faces. They are written as files and a manifest, and then read like a user's."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Annotated, NamedTuple

from pydantic import Field

from lvqflow.core.bounds import Count, ImageSize
from lvqflow.core.cost import Cost
from lvqflow.core.errors import refuse
from lvqflow.core.problems import Problem
from lvqflow.sources.base import ImageSource, Preview
from lvqflow.sources.labels import apply_renaming
from lvqflow.sources.listing import Entry, Listing
from lvqflow.sources.manifest import EYE_COLUMNS, Manifest
from lvqflow.sources.text_files import MAX_ROWS
from lvqflow.store.tsv import write_tsv


class _Picture(NamedTuple):
    path: str
    subject: str
    label: str
    person: int
    take: int


class DemoFaces(ImageSource):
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
        apply_renaming(listing, self.rename, self.preset)
        refuse(listing.problems)
        return Preview(listing.rows(), content="", most_pixels=lambda: self.size[0] * self.size[1])

    def on_disk(self, rendered: str) -> Manifest:
        return Manifest(path=f"{rendered}/manifest.tsv", cropped=self.cropped, rename=self.rename)

    def render(self, folder: str, seed: int, threads: int) -> None:
        from lvqflow.core.progress import progress
        from lvqflow.synthetic.faces import render_face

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
        from lvqflow.synthetic.faces import EXPRESSIONS

        labels, pictures = list(EXPRESSIONS), []
        for number in range(self.images):
            take, person = divmod(number, self.subjects)
            subject, label = f"s{person + 1:03}", labels[(person + take) % len(labels)]
            pictures.append(_Picture(f"{subject}_{take + 1:02}_{label}.jpg", subject, label, person, take))
        return sorted(pictures)
