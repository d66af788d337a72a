"""The synthetic objects. They are written as files and two tables, and then read like a user's."""

from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Annotated, NamedTuple

from pydantic import Field

from lvqflow.core.bounds import Count
from lvqflow.core.cost import Cost
from lvqflow.sources.base import ObjectPreview, ObjectSource
from lvqflow.sources.object_tables import ObjectTables
from lvqflow.store.tsv import write_tsv

_SPLITS = ("train", "test")


class _Thing(NamedTuple):
    split: int  # in _SPLITS
    number: int

    @property
    def name(self) -> str:
        return f"{_SPLITS[self.split]}{self.number + 1:03}"


class DemoObjects(ObjectSource):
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

        from lvqflow.synthetic.objects import render_view

        rows = []
        for view in range(self.views_per_object):
            path = f"{thing.name}__{view:03}.png"
            pixels = render_view(seed, thing.split, thing.number, view / self.views_per_object)
            Image.fromarray(pixels).save(Path(folder, path), compress_level=1)
            rows.append({"path": path, "object": thing.name})
        return rows


def _labels(thing: _Thing, seed: int) -> dict[str, object]:
    from lvqflow.synthetic.objects import COLOURS, SHAPES, describe

    positive = describe(seed, thing.split, thing.number)
    targets = {category: 1 if category in positive else -1 for category in (*COLOURS, *SHAPES)}
    return {"object": thing.name, "split": _SPLITS[thing.split], **targets}
