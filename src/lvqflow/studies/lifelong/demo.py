"""Writing the synthetic objects as files and two tables, such as a user would have."""

from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

from PIL import Image

from lvqflow.core.progress import progress
from lvqflow.store.tsv import write_tsv
from lvqflow.synthetic.objects import COLOURS, SHAPES, describe, render_view

_SPLITS = ("train", "test")


def write_objects(folder: str, dataset: Mapping[str, Any], seed: int, threads: int) -> None:
    Path(folder).mkdir(parents=True, exist_ok=True)
    objects = {
        f"{name}{number + 1:03}": (split, number)
        for split, name in enumerate(_SPLITS)
        for number in range(dataset[f"{name}_objects"])
    }
    count = dataset["views_per_object"]

    def write(name: str) -> list[dict[str, str]]:
        paths = [f"{name}__{view:03}.png" for view in range(count)]
        for view, path in enumerate(paths):
            Image.fromarray(render_view(seed, *objects[name], view / count)).save(Path(folder, path), compress_level=1)
        return [{"path": path, "object": name} for path in paths]

    with ThreadPoolExecutor(threads) as pool:
        views = [
            row for rows in progress("rendering", len(objects), pool.map(write, objects), "object") for row in rows
        ]
    write_tsv(Path(folder, "views.tsv"), views)
    labels = []
    for name, (split, number) in objects.items():
        positive = describe(seed, split, number)
        targets = {category: 1 if category in positive else -1 for category in (*COLOURS, *SHAPES)}
        labels.append({"object": name, "split": _SPLITS[split], **targets})
    write_tsv(Path(folder, "labels.tsv"), labels)
