"""The classifier `deep_lvq`: its settings, and what its fit costs."""

import math
from collections.abc import Iterator
from importlib.metadata import version
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import numpy as np
from pydantic import Field, JsonValue

from lvqflow.classifiers.built_in import BuiltInClassifier, Stored
from lvqflow.classifiers.costs import TableSize, cost_of_blocks
from lvqflow.classifiers.deep.model import DeepModel, decode_deep, encode_deep
from lvqflow.classifiers.deep.recipe import GLVQ_COST, PART_IMAGES, RSLVQ_COST, SOFTMAX_COST, Recipe, TrainingImages
from lvqflow.core.blocks import Blocks
from lvqflow.core.bounds import Count, Positive, Share, Text, one_of
from lvqflow.core.component import Cost, Description
from lvqflow.core.errors import InputError, Problem
from lvqflow.core.model import Model
from lvqflow.core.preprocessing import Cropping
from lvqflow.core.samples import subject_folds
from lvqflow.vision.features.weights import Weights, weights_named
from lvqflow.vision.trained.network import RESNET_18, Sight, require_resnet

if TYPE_CHECKING:
    from lvqflow.storage.hdf5 import Metadata, Reader

_FULL_BATCH, _LEAST_BATCH, _LEAST_STEPS = 128, 16, 16  # the last, of a pass
_HELD_OUT_FOLDS, _ENOUGH_HELD_OUT = 10, 1500
_OF_A_SOFTMAX = Description(
    "Deep softmax", "a pretrained ResNet, a linear map and a softmax head, trained together", ("he2016",)
)


class DeepLVQ(BuiltInClassifier):
    """A pretrained ResNet, a linear map and prototypes, trained together on the RSLVQ or the GLVQ cost."""

    preset = "deep_lvq"
    described_as = Description(
        "Deep LVQ",
        "a pretrained ResNet, a linear map and prototypes, trained together on the cost of RSLVQ or GLVQ",
        ("he2016", "seo2003", "sato1995"),
    )
    tuning_grid = {"learning_rate": [0.005, 0.012, 0.03], "augmentation": [0.5, 1]}

    model: Annotated[Text, Field(description="a pretrained ResNet: its name on Hugging Face, or a folder")] = RESNET_18
    revision: Annotated[Text | None, Field(description="a commit of the model on Hugging Face")] = None
    stages: Annotated[int, Field(ge=1, le=4, description="how many of its stages are kept")] = 3
    size: Annotated[
        int, Field(ge=32, le=512, description="the network sees each crop with the area of a square of this side")
    ] = 80
    dimensions: Annotated[int, Field(ge=2, le=1024, description="of the embedding, in which the prototypes lie")] = 32
    prototypes_per_class: Annotated[
        int, Field(ge=1, le=20, description="k-means spreads them within their class, so that they show its kinds")
    ] = 1
    objective: Annotated[
        str,
        one_of([RSLVQ_COST, GLVQ_COST, SOFTMAX_COST]),
        Field(description="softmax has an ordinary head in place of prototypes, to compare with"),
    ] = RSLVQ_COST
    steepness: Annotated[Positive, Field(description="glvq: the higher, the more learning keeps to the border")] = 5.0
    smoothing: Annotated[
        float, Field(ge=0, lt=1, description="rslvq and softmax: the share of a label that is spread over all classes")
    ] = 0.05
    epochs: Annotated[int, Field(ge=1, le=10_000, description="the number of shuffled passes")] = 18
    patience: Annotated[
        Count | None,
        Field(description="in the second half, stop once so many passes did clearly worse on the held-out subjects"),
    ] = 4
    batch_size: Annotated[
        Annotated[int, Field(ge=4, le=4096)] | None,
        Field(description=f"each {PART_IMAGES} images can use a core; null is {_FULL_BATCH}, or less in a small set"),
    ] = None
    learning_rate: Annotated[Share, Field(description="a kernel's longest step, as a share of its length")] = 0.012
    augmentation: Annotated[
        float, Field(ge=0, le=3, description="how far training images are turned, zoomed, shifted and covered")
    ] = 1.0
    mirror: Annotated[
        bool | None, Field(description="whether a mirror image shows the same class; null says so of faces alone")
    ] = None
    keep_images: Annotated[
        bool, Field(description="store each prototype's nearest training images in the model, for `--explain`")
    ] = False

    def problems(self) -> Iterator[Problem]:
        yield from super().problems()
        for setting in ("scale", "reduce"):
            if self.value_of(setting) or setting in self.grid:
                yield Problem("the network takes the images as they are. Leave it out.", (setting,))
        for setting in filter(self.is_given, self._unused()):
            yield Problem(f"it has no effect on the objective {self.objective}. Leave it out.", (setting,))

    def _unused(self) -> tuple[str, ...]:
        if "objective" in self.grid:
            return ()
        by_objective = {GLVQ_COST: ("smoothing",), SOFTMAX_COST: ("steepness", "prototypes_per_class")}
        return by_objective.get(self.objective, ("steepness",))

    @property
    def prominence(self) -> int:  # type: ignore[override]
        """A softmax head's weights are shown only if there are no real prototypes."""
        return 2 if self.objective == SOFTMAX_COST else 3

    def own_description(self) -> Description:
        return _OF_A_SOFTMAX if self.objective == SOFTMAX_COST else super().own_description()

    def settings_in_use(self) -> dict[str, JsonValue]:
        left_out = {"keep_images", *self._unused()}
        own = {name: value for name, value in super().settings_in_use().items() if name not in left_out}
        return own | {"torch": version("torch")}

    def remark(self) -> str:
        return (
            f"{self.name} was trained with Muon and AdamW on randomly changed images. A tenth of the training "
            f"subjects, with at most about {_ENOUGH_HELD_OUT:,} images, was held out to choose the pass and to scale "
            "its probabilities."
            + (self.objective != SOFTMAX_COST)
            * " A term of lvqflow's own drew each class's prototypes to its images."
        )

    def _identity(self) -> object:
        """Finding the weights downloads them. So that happens while a run is planned, where there is a network."""
        return self.settings(), [each.pretrained().digest for each in self.candidates()], version("torch")

    def pretrained(self) -> Weights:
        weights = weights_named(self.model, self.revision)
        require_resnet(weights)
        return weights

    def uses_gram(self) -> bool:
        return False

    def batch_for(self, rows: int) -> int:
        return self.batch_size or min(_FULL_BATCH, max(_LEAST_BATCH, rows // _LEAST_STEPS))

    def most_threads(self, rows: int) -> int:
        return math.ceil(self.batch_for(rows) / PART_IMAGES)

    def recipe(self, cropping: Cropping, rows: int, seed: int) -> Recipe:
        batch = self.batch_for(rows)
        return Recipe(
            self.pretrained(),
            self.stages,
            Sight.of(cropping, self.size, self.mirror),
            self.dimensions,
            1 if self.objective == SOFTMAX_COST else self.prototypes_per_class,
            self.objective,
            self.steepness,
            self.smoothing,
            self.epochs,
            self.patience,
            batch,
            self.learning_rate,
            self.augmentation,
            seed,
        )

    def fit_on_images(
        self, images: TrainingImages, subjects: np.ndarray, cropping: Cropping, seed: int, checkpoints: Path | None
    ) -> DeepModel:
        recipe = self.recipe(cropping, len(images.y), seed)  # first, for it names the remedy if torch is missing
        from lvqflow.classifiers.deep.finishing import finished
        from lvqflow.classifiers.deep.training import trained_weights

        return finished(trained_weights(recipe, images, checkpoints), recipe, images, subjects, self.keep_images)

    def fit_weighted(self, X: Blocks, y: np.ndarray, weights: np.ndarray, seed: int) -> Model:
        raise InputError(f"{self.name} learns from a study's images, with `features: [pixels]`.")

    def seconds_per_image(self, cropping: Cropping, rows: int) -> float:
        """Of a whole fit on so many, on one thread of this machine. It is measured by a few steps on noise."""
        recipe = self.recipe(cropping, rows, seed=0)
        from lvqflow.classifiers.deep.steps import seconds_in_a_step

        count = recipe.batch_size
        X = np.random.default_rng(0).integers(0, 256, (count, math.prod(recipe.sight.shape)), np.uint8)
        trial = TrainingImages(Blocks.of(X), np.arange(count) % 2, np.ones(count), np.zeros(count, bool))
        return seconds_in_a_step(recipe, trial) * (self.epochs + 2)  # judging the passes, and the gallery

    def fit_cost(self, table: TableSize) -> Cost:
        """For a slow core. A ResNet-18 has 47 MB, and a deeper one far larger maps."""
        depth, area = self.pretrained().megabytes() / 47, (self.size / 80) ** 2
        parts = self.most_threads(table.rows)
        weights = depth * (45 if self.stages == 4 else 12) * (12 + parts)  # with moments, gradients and checkpoints
        maps = parts * 40 * depth**2 * area  # a whole batch's wait for the backward pass
        blocks = cost_of_blocks(table)
        return Cost(
            megabytes=700 + weights + maps + blocks.megabytes + table.rows * self.dimensions / 1e5,
            minutes=table.rows * (self.epochs + 2) * depth * area / 2000,
            megabytes_per_thread=100 * depth**2 * area + table.features / 1000,
        )

    @classmethod
    def encode(cls, model: Model) -> Stored:
        assert isinstance(model, DeepModel)
        return encode_deep(model)

    @classmethod
    def decode(cls, file: "Reader", scalars: "Metadata") -> DeepModel:
        return decode_deep(file, scalars)


def held_out_rows(subjects: np.ndarray, y: np.ndarray, seed: int) -> np.ndarray:
    """Per row, whether it judges the passes. None does if every choice would take a whole class from training."""
    folds = min(max(_HELD_OUT_FOLDS, len(y) // _ENOUGH_HELD_OUT), len(np.unique(subjects)))
    fold_of = subject_folds(subjects, y, folds, seed)
    for fold in np.argsort(np.bincount(fold_of), kind="stable"):
        if len(np.unique(y[fold_of != fold])) == y.max() + 1:
            return fold_of == fold
    return np.zeros(len(y), bool)
