"""A trained network with its prototypes: its answers, the images that stand for them, and its stored state."""

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Self

import numpy as np
from numpy.typing import ArrayLike

from lvqflow.classifiers.built_in import Stored
from lvqflow.classifiers.deep.head import Head
from lvqflow.core.blocks import Table, by_blocks
from lvqflow.core.model import StorableModel
from lvqflow.lvq.decisions import log_probabilities
from lvqflow.lvq.familiarity import Correlations
from lvqflow.vision.features.base import region_boxes
from lvqflow.vision.trained.network import TrainedNetwork
from lvqflow.vision.trained.seen import SeenImages

if TYPE_CHECKING:
    from lvqflow.storage.hdf5 import Metadata, Reader

NO_ROW = -1
_MOST_IN_AN_EXPLANATION = 3
_COVERING_GRID = (4, 4)  # with those halfway between, 49 regions of a quarter of the side


@dataclass(frozen=True)
class Gallery:
    """Each array begins with the axes (classes, prototypes of a class). Pictures have the network's size."""

    wins: np.ndarray  # the number of training images to which the prototype is the nearest
    nearest: np.ndarray  # the rows of its nearest ones, each of another subject; NO_ROW where they run out
    portraits: np.ndarray  # the mean of many such images; black where there are too few to hide a subject
    images: np.ndarray | None  # the nearest ones themselves, if the user asked for them

    def pictures(self, c: int, prototype: int) -> dict[str, np.ndarray]:
        """Those that it holds of one prototype, by their captions."""
        portrait = self.portraits[c, prototype]
        found = {"the prototype's mean image": portrait} if portrait.any() else {}
        if self.images is not None:
            kept = self.images[c, prototype][self.nearest[c, prototype] != NO_ROW][:_MOST_IN_AN_EXPLANATION]
            found |= {f"nearest training image {number}": image for number, image in enumerate(kept, 1)}
        return found

    def in_order(self, classes: np.ndarray) -> Self:
        return replace(self, **{name: own[classes] for name, own in vars(self).items() if own is not None})


@dataclass
class DeepModel(StorableModel):
    network: TrainedNetwork
    head: Head
    inverse_temperature: float
    usual: Correlations  # of the training images' textures
    gallery: Gallery
    accuracies: list[float]  # on the held-out images, after each pass
    kept_pass: int
    seen: SeenImages | None = None  # a study's stored model has it

    def __post_init__(self) -> None:
        self.n_classes, self.mean = len(self.head.prototypes), np.zeros(np.prod(self.network.sight.shape), np.float32)

    def embedding(self, X: Table) -> np.ndarray:
        return by_blocks(lambda block: self.network.activations(block).embedding, X)

    def scores(self, X: np.ndarray) -> np.ndarray:
        return log_probabilities(self.inverse_temperature * self.head.exponents(self.embedding(X)))

    def nearest_prototype(self, x: np.ndarray, c: int) -> int:
        """Among those of the class, from 0."""
        return int(self.head.distances(self.embedding(x[None]))[0, c].argmin())

    def anchors(self) -> np.ndarray:
        return np.concatenate(self.head.prototypes)

    def novelty(self, X: np.ndarray) -> np.ndarray:
        """Not the distance to a prototype: the embedding keeps only what tells the classes apart."""
        return self.usual.surprises(self.network.activations(X).textures.astype(float))[0]

    def evidence(self, x: np.ndarray, winner: int, rival: int) -> np.ndarray:
        """For each pixel, how far the winner's lead falls when a region round it is covered."""
        image = x.reshape(self.network.sight.shape)
        boxes = region_boxes(image.shape[1], image.shape[0], _COVERING_GRID, overlap=True)
        is_covered = np.zeros((len(boxes) + 1, *image.shape), bool)
        for own, (left, top, right, bottom) in zip(is_covered[1:], boxes, strict=True):
            own[top:bottom, left:right] = True
        scores = self.scores(np.where(is_covered, image.mean(axis=(0, 1)), image).reshape(len(is_covered), -1))
        leads = scores[:, winner] - scores[:, rival]
        return (np.tensordot(leads[0] - leads, is_covered, 1) / is_covered.sum(axis=0)).ravel()

    def renumbered(self, numbers: np.ndarray) -> Self:
        order = np.argsort(numbers)
        return replace(self, head=self.head.in_order(order), gallery=self.gallery.in_order(order))

    def moved(self, own: Table, other: Table) -> Self:
        """For another data set, as if each were centred in the embedding."""
        offset = self.embedding(other).mean(axis=0, dtype=float) - self.embedding(own).mean(axis=0, dtype=float)
        return replace(self, head=self.head.moved(offset))

    def of_a_study(self, rows: np.ndarray, seen: SeenImages) -> Self:
        """`rows` are the numbers that its training images have in their data set."""
        nearest = np.where(self.gallery.nearest == NO_ROW, NO_ROW, rows[self.gallery.nearest])
        return replace(self, gallery=replace(self.gallery, nearest=nearest), seen=seen)


def prototype_name(label: object, number: int) -> str:
    """`number` counts from 0 within the class."""
    return f"{label} #{number + 1}"


def encode_deep(model: DeepModel) -> Stored:
    (of_network, scalars), gallery, usual = model.network.encoded(), model.gallery, model.usual
    arrays: dict[str, ArrayLike] = {
        "prototypes": model.head.prototypes,
        "handicaps": model.head.handicaps,
        "usual_mean": usual.mean,
        "usual_scales": usual.scales,
        "usual_loadings": usual.loadings,
        "prototype_wins": gallery.wins,
        "nearest_rows": gallery.nearest,
        "portraits": gallery.portraits,
        "held_out_accuracies": model.accuracies,
        **of_network,
        **({} if gallery.images is None else {"nearest_images": gallery.images}),
        **(model.seen.encoded() if model.seen else {}),
    }
    return arrays, scalars | {
        "softness": model.head.softness,
        "sharpness": model.inverse_temperature,
        "usual_noise": usual.noise,
        "kept_pass": model.kept_pass,
        "has_images": gallery.images is not None,
        "has_seen": model.seen is not None,
    }


def decode_deep(file: "Reader", scalars: "Metadata") -> DeepModel:
    mean, scales, loadings = (file.array(f"usual_{name}") for name in ("mean", "scales", "loadings"))
    images = file.array("nearest_images") if scalars["has_images"] else None
    return DeepModel(
        TrainedNetwork.decoded(file, scalars),
        Head(file.array("prototypes"), file.array("handicaps"), scalars["softness"]),
        scalars["sharpness"],
        Correlations(np.arange(len(mean)), mean, scales, loadings, scalars["usual_noise"]),
        Gallery(file.array("prototype_wins"), file.array("nearest_rows"), file.array("portraits"), images),
        file.array("held_out_accuracies").tolist(),
        scalars["kept_pass"],
        SeenImages.decoded(file) if scalars["has_seen"] else None,
    )
