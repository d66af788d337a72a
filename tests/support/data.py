"""Where data for tests and benchmarks comes from."""

import re
from importlib.util import find_spec
from pathlib import Path

import numpy as np
from PIL import Image

ROOT = Path(__file__).parents[2]
REAL_DATA = ROOT.parent / "shared" / "data"
FORMAT_1 = ROOT / "tests/fixtures/format-1"


def landmark_file():
    """A development dependency holds the same bytes as dlib's download. Importing it fails, so it is only located."""
    return Path(find_spec("face_recognition_models").origin).parent / "models/shape_predictor_5_face_landmarks.dat"


def write_noise(*paths, size=(48, 48), seed=0):
    """Grey images that all differ."""
    rng = np.random.default_rng(seed)
    for path in map(Path, paths):
        path.parent.mkdir(parents=True, exist_ok=True)
        Image.fromarray(rng.integers(0, 256, size[::-1], np.uint8)).save(path, None if path.suffix else "PNG")


def object_stream(seed, objects=8, views=12, features=25, categories=4):
    """Sparse views with coarse values, so that ties are common, and some unknown labels."""
    rng = np.random.default_rng(seed)
    typical = rng.random((categories, features)) < 0.15
    for _ in range(objects):
        labels = rng.choice([-1, 0, 1], categories, p=[0.55, 0.1, 0.35])
        chance = 0.1 + 0.5 * typical[labels > 0].any(axis=0)
        X = (rng.random((views, features)) < chance) * rng.integers(1, 5, (views, features)) / 4
        yield X, labels * (rng.random((views, categories)) > 0.05)


def code_blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (ROOT / page).read_text(), re.DOTALL)


def write_plugins(folder="."):
    """The files of the manual's page on plugins."""
    names = ("my_methods.py", "my_layouts.py", "my_learner.py")
    for name, code in zip(names, code_blocks("docs/how-to/plugins.md", "python"), strict=True):
        Path(folder, name).write_text(code)


def write_text(path, text):
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    Path(path).write_text(text)
