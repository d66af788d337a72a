"""`lvqflow teach`: one more object for a life-long model."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from threadpoolctl import threadpool_limits

from lvqflow.core.errors import InputError
from lvqflow.core.progress import progress
from lvqflow.extractors.object_table import Detectors
from lvqflow.formats.categoriser import CATEGORISER
from lvqflow.formats.model import load_model
from lvqflow.imaging.views import read_view
from lvqflow.models.categoriser import Categoriser
from lvqflow.sources.objects import category_name
from lvqflow.store.atomic import lock_of, remove_partials


def teach_object(path: str, images: Sequence[str], positive: str, negative: str) -> str:
    yes, no = _categories(positive), _categories(negative)
    if yes & no or not yes | no:
        raise InputError(
            f"Name each category under either --is or --is-not. Under both: {', '.join(sorted(yes & no)) or 'none'}."
        )
    _object_model(path)  # before a lock file appears beside something that is no model
    file = Path(path).resolve()
    # Held from reading to saving, so that a simultaneous lesson builds on this one.
    with lock_of(file), threadpool_limits(1):
        model, detectors = _object_model(path)
        new = sorted((yes | no) - set(model.categories))
        views = (read_view(image, detectors.extractor.size) for image in progress("reading", len(images), images))
        X = np.array([detectors.features(view) for view in views])
        model.teach(X, dict.fromkeys(yes, 1) | dict.fromkeys(no, -1))
        remove_partials(file)
        CATEGORISER.write(path, model)

    lines = [f"Learned object {model.learner.epoch} from {len(X)} view(s), and saved {path}."]
    if new:
        lines.append(f"New categories: {', '.join(new)}.")
    if file.parent.name == "models" and file.parent.with_name("work").is_dir():
        lines.append("The next run of the workflow rebuilds this model, and keeps the taught one beside it.")
    return "\n".join(lines)


def _categories(names: str) -> set[str]:
    return {category_name(name) for name in names.split(",")} - {""}


def _object_model(path: str) -> tuple[Categoriser, Detectors]:
    model = load_model(path)
    if not isinstance(model, Categoriser) or not model.detectors:
        raise InputError(f"{path} is not an object model of the workflow. Use one from results/lifelong/*/models.")
    return model, model.detectors
