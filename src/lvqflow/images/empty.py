"""An object model that has learned nothing yet."""

from collections import Counter
from collections.abc import Iterable, Mapping

from pydantic import ValidationError

from lvqflow.core.errors import InputError, problem_list
from lvqflow.core.objects import MAX_CATEGORIES, category_names
from lvqflow.core.problems import problems_in
from lvqflow.core.settings import Settings
from lvqflow.extractors.colour_network import ColourAndDinov2, ColourAndNetwork
from lvqflow.extractors.colour_parts import ColourAndParts
from lvqflow.extractors.object_table import Detectors
from lvqflow.extractors.view_registry import AnyViewExtractor
from lvqflow.learners.lifelong.base import Stream
from lvqflow.lifelong import AnyLearner
from lvqflow.lifelong.base import Schedule
from lvqflow.lifelong.clvq_plus import ClvqPlus
from lvqflow.models.categoriser import Categoriser
from lvqflow.models.lessons import Exclusion
from lvqflow.networks.weights import has_libraries

Entry = str | Mapping[str, object] | None  # as in a config
Exclusive = bool | Iterable[str] | Iterable[Iterable[str]]
MAX_FEATURES = 2500  # the model holds their covariance, and each lesson writes it anew


class _Choices(Settings):
    features: AnyViewExtractor
    learner: AnyLearner


def empty_model(features: Entry, learner: Entry, exclusive: Exclusive) -> Categoriser:
    exclusion = _exclusion(exclusive)
    if features is None:
        features = ColourAndDinov2.preset if has_libraries() else ColourAndParts.preset
    if isinstance(features, str) and "/" in features:
        features = {"preset": ColourAndNetwork.preset, "model": features}
    try:
        chosen = _Choices.model_validate({"features": features, "learner": learner or ClvqPlus.preset})
    except ValidationError as error:
        raise problem_list(
            [f"{problem.place[-1]}: {problem.text}" for problem in problems_in(error.errors())]
        ) from None
    method = chosen.learner.for_few_objects()
    if not method.incremental:
        raise InputError(f"{method.preset} learns from all its data at once. Choose another learner.")
    detectors = Detectors.ready(chosen.features)
    if detectors.n_features > MAX_FEATURES:
        raise InputError(
            f"That makes {detectors.n_features} features, and the limit for a new model is {MAX_FEATURES}. "
            "Lower `grid` or `colour_bins`, or use a smaller network."
        )
    stream = Stream(detectors.n_features, n_categories=0, window=Schedule().window, seed=0)
    return Categoriser(method, method.begin(stream), [], detectors, exclusion=exclusion)


def _exclusion(exclusive: Exclusive) -> Exclusion:
    if isinstance(exclusive, bool):
        return Exclusion(of_all=exclusive)
    entries = [exclusive] if isinstance(exclusive, str) else list(exclusive)
    names = [entry for entry in entries if isinstance(entry, str) and "," not in entry]
    groups = [category_names(names)] if names and names == entries else [category_names(entry) for entry in entries]
    counts = Counter(name for group in groups for name in group)
    if any(len(group) < 2 for group in groups):
        raise InputError("A group of exclusive categories needs at least two names, as in cup,can.")
    if twice := [name for name, count in counts.items() if count > 1]:
        raise InputError(f"{twice[0]} is in two groups of exclusive categories. Keep it in one.")
    if len(counts) > MAX_CATEGORIES:
        raise InputError(f"The groups name {len(counts)} categories, and the limit is {MAX_CATEGORIES}. Name fewer.")
    return Exclusion(named_groups=groups)
