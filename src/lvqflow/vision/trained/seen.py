"""What a stored network remembers of its training images: enough to know them again, and too little to show them."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Self

import numpy as np

from lvqflow.storage.tsv import table_lines

if TYPE_CHECKING:
    from lvqflow.storage.hdf5 import Reader

_LEAST_AGREEMENT = 0.85  # of the signs
_FLAT_WITHIN = 8  # grey levels
_PAIRS_AT_ONCE, _MOST_LISTED = 1 << 24, 1000


@dataclass(frozen=True)
class SeenImages:
    digests: np.ndarray  # of the files, which tell the very file however it is cropped
    marks: np.ndarray  # packed signs of each crop's lowest cosines, which outlast scaling and saving it anew

    @classmethod
    def of(cls, digests: np.ndarray, thumbnails: np.ndarray) -> Self:
        """Blank images are alike without being copies, so they are left out."""
        has_content = _has_content(thumbnails)
        return cls(np.unique(digests[has_content]), np.unique(np.packbits(_signs(thumbnails[has_content]), 1), axis=0))

    def knows(self, digests: np.ndarray, thumbnails: np.ndarray | None = None) -> np.ndarray:
        """Per image, whether it is one of them. Without thumbnails, it goes by the files alone."""
        known = np.isin(digests, self.digests)
        if thumbnails is None or not len(self.marks):
            return known
        for version in (thumbnails, thumbnails[:, :, ::-1]):
            known |= _has_content(thumbnails) & (self._best_agreement(_signs(version)) >= _LEAST_AGREEMENT)
        return known

    def _best_agreement(self, signs: np.ndarray) -> np.ndarray:
        bits = signs.shape[1]
        own = 2 * np.unpackbits(self.marks, axis=1, count=bits).astype(np.float32) - 1
        parts = np.array_split(signs, len(signs) * len(own) // _PAIRS_AT_ONCE + 1)
        products = np.concatenate([((2 * part.astype(np.float32) - 1) @ own.T).max(axis=1) for part in parts])
        return (1 + products / bits) / 2

    def encoded(self) -> dict[str, np.ndarray]:
        return {"seen_digests": self.digests, "seen_marks": self.marks}

    @classmethod
    def decoded(cls, file: "Reader") -> Self:
        return cls(file.array("seen_digests"), file.array("seen_marks"))


def leaks(
    dataset: str,
    networks: Mapping[str, SeenImages],
    paths: np.ndarray,
    digests: np.ndarray,
    thumbnails: np.ndarray | None = None,
) -> Iterator[str]:
    """A problem for each network, by its file, that was trained on any of these tested images."""
    for file, seen in networks.items():
        if known := paths[seen.knows(digests, thumbnails)].tolist():
            which = "these" if len(known) <= _MOST_LISTED else f"the first {_MOST_LISTED:,}"
            lines = table_lines([("path", "exclude"), *((path, "exclude") for path in known[:_MOST_LISTED])], ",")
            yield (
                f"{dataset}: the network in {file} was trained on {len(known):,} of the {len(paths):,} images that "
                "this study tests on, or on copies of them. That would inflate the scores. If they are many, more will "
                f"have gone unnoticed, so use another network. Else put {which} into the data set's `corrections`:\n"
                f"{lines.rstrip()}"
            )


def _has_content(thumbnails: np.ndarray) -> np.ndarray:
    return np.ptp(thumbnails, axis=(1, 2)).max(axis=1) > _FLAT_WITHIN


def _signs(thumbnails: np.ndarray) -> np.ndarray:
    """Of RGB thumbnails. The constant term is left out."""
    side = thumbnails.shape[1]
    waves = np.cos(np.pi / side * np.outer(np.arange(side), np.arange(side) + 0.5), dtype=np.float32)
    cosines = waves @ (thumbnails @ np.array([0.299, 0.587, 0.114], np.float32)) @ waves.T
    return cosines.reshape(len(thumbnails), side**2)[:, 1:] > 0.01  # a symmetric picture has zeros, but for rounding
