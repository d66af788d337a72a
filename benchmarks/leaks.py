"""The leak check: its time beside that of reading the data, and what it finds on real data."""

import numpy as np
import pandas as pd
from PIL import Image

from benchmarks import fer
from benchmarks.common import WORK, has_real_data, seconds, show
from lvqflow.core.blocks import Blocks
from lvqflow.core.fingerprint import bytes_digest
from lvqflow.core.samples import Rows
from lvqflow.data.layouts.table import NumberTable, row_digests
from lvqflow.data.leaks import without_leaks
from lvqflow.data.leaks.columns import LabelledColumns
from lvqflow.data.leaks.copies import row_families
from lvqflow.data.leaks.pictures import picture_families, thumbnail
from tests.support.data import REAL_DATA


def main():
    on_a_million_rows()
    if has_real_data():
        on_real_tables()
        on_fer()


def on_a_million_rows():
    """Synthetic, with ten measurements, ten counts, and a thousand rows that stand again with a little noise."""
    rng, count = np.random.default_rng(0), 1_000_000
    X, y = np.hstack([rng.normal(size=(count, 10)), rng.poisson(5, (count, 10))]).round(4), rng.integers(2, size=count)
    X[-1000:, :10], X[-1000:, 10:], y[-1000:] = X[:1000, :10] + rng.normal(0, 0.01, (1000, 10)), X[:1000, 10:], y[:1000]
    WORK.mkdir(exist_ok=True)
    pd.DataFrame(X).to_csv(WORK / "million.csv", index=False)
    reading, everyone, found = seconds(lambda: pd.read_csv(WORK / "million.csv")), np.arange(count), []

    def check():
        assert not list(LabelledColumns(Blocks.of(X), y, everyone).telltales())
        found.append(row_families(X, Rows(everyone, everyone, y, digest=row_digests(X, None), has_subjects=False)))

    ours, copies = seconds(check), found[0] != everyone
    times = f"{ours:.0f} s", f"pandas reads it in {reading:.1f} s", f"{ours / reading:.0f}x"
    show("a million rows of 20", *times, f"{copies[-1000:].sum()} of 1,000 found", f"{copies[:-1000].sum()} others")


def on_real_tables():
    for file in sorted((REAL_DATA / "tables").glob("*.csv")):
        frame = pd.read_csv(file)
        source = NumberTable(path=str(file), columns={"label": frame.columns[-1]})
        rows = without_leaks(source, source.read())[0].rows
        repeated = frame.iloc[:, :-1].duplicated().sum()
        show(file.stem, f"{len(rows)} rows", f"{repeated} repeated", f"{len(rows) - len(set(rows.subject))} joined")


def on_fer():
    files, crops, found = fer.images("train") + fer.images("test"), [], []

    def read():
        crops.extend(
            np.asarray(Image.open(file).convert("L").resize((80, 80), Image.Resampling.BILINEAR)) for file in files
        )

    def check():
        thumbnails, digests = (
            np.array(list(map(of, crops))) for of in (thumbnail, lambda crop: bytes_digest(crop.tobytes()))
        )
        labels, paths = np.array([file.parent.name for file in files]), np.array(files, str)
        found.append(picture_families(thumbnails, digests, labels, paths))

    reading, ours = seconds(read), seconds(check)
    times = f"{ours:.0f} s", f"Pillow reads it in {reading:.1f} s", f"{ours / reading:.1f}x"
    show("FER2013", *times, f"{len(files) - len(set(found[0]))} copies")
