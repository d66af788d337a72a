"""Writing the synthetic faces as files and a manifest, such as a user would have."""

from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

from lvqflow.core.progress import progress
from lvqflow.sources.manifest import EYE_COLUMNS
from lvqflow.store.tsv import write_tsv
from lvqflow.synthetic.faces import EXPRESSIONS, render_face


def write_faces(folder: str, dataset: Mapping[str, Any], seed: int, threads: int) -> None:
    Path(folder).mkdir(parents=True, exist_ok=True)

    def write(number: int) -> dict[str, Any]:
        take, subject = divmod(number, dataset["subjects"])
        label, name = list(EXPRESSIONS)[(subject + take) % len(EXPRESSIONS)], f"s{subject + 1:03}"
        image, eyes = render_face(seed, subject, take, label, dataset["size"])
        path = f"{name}_{take + 1:02}_{label}.jpg"
        image.save(Path(folder, path), quality=90)
        return {"path": path, "subject": name, "label": label} | dict(zip(EYE_COLUMNS, eyes, strict=True))

    with ThreadPoolExecutor(threads) as pool:
        rows = list(progress("rendering", dataset["images"], pool.map(write, range(dataset["images"]))))
    write_tsv(Path(folder, "manifest.tsv"), sorted(rows, key=lambda row: row["path"]))
