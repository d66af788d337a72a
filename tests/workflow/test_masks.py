"""The life-long study on cluttered views with masks."""

import re
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from lvqflow.storage.tsv import write_tsv
from tests.support.commands import call
from tests.support.files import arrays_of
from tests.support.project import Project, read_tsv
from tests.support.scenes import clutter, mask_of, pasted


def colours(project):
    return arrays_of(project.folder / "results/lifelong/own/features.h5")["X"][:, :216]


@pytest.mark.slow
def test_masks_give_the_colours_of_the_clean_views_and_a_changed_one_counts():
    project, expected, rows = Project(".").with_objects(), [], []
    for number, row in enumerate(read_tsv("data/views.tsv")):
        pixels = np.asarray(Image.open(f"data/{row['path']}"))
        counts = np.histogramdd(pixels[mask_of(pixels)], bins=6, range=[(0, 256)] * 3)[0].ravel()
        expected.append(counts / counts.sum())
        Image.fromarray(pasted(pixels, clutter(number))).save(f"data/{row['path']}")
        Image.fromarray(mask_of(pixels)).save(f"data/mask {number}.png")
        rows.append(row | {"Mask": f"mask {number}.png"})
    write_tsv(Path("data/views.tsv"), rows)
    project.run("lifelong_features")
    # The mask of a small object is scaled with it, which blurs the rim.
    assert np.abs(colours(project) - expected).sum(axis=1).mean() < 0.05

    Image.new("1", (128, 128), 1).save("data/mask 0.png")
    Image.new("RGB", (128, 128), "red").save(f"data/{rows[2]['path']}")
    rows[2]["Mask"] = rows[3]["Mask"] = ""
    write_tsv(Path("data/views.tsv"), rows)
    project.run("lifelong_features")
    for note, row in (("no object", 2), ("without a plain ground", 3)):
        assert re.search(f"{note}.*{rows[row]['path']}", project.output)
    assert np.abs(colours(project)[0] - expected[0]).sum() > 1

    Image.new("1", (64, 64), 1).save("data/mask 0.png")
    Path("data/mask 1.png").unlink()
    problems = call("check", code=1).stderr
    assert "mask 0.png: a mask needs the size of its view" in problems
    assert "row 3: there is no file 'mask 1.png'" in problems
