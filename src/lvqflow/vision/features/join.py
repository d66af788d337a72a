"""Several feature sets side by side."""

import math
from collections.abc import Iterator, Mapping, Sequence
from typing import Annotated, Self

import numpy as np
from pydantic import Field, JsonValue, WithJsonSchema

from lvqflow.core.bounds import in_words
from lvqflow.core.component import Cost, Description
from lvqflow.core.preprocessing import UNNAMED
from lvqflow.vision.features import AnyExtractor, restored_extractor
from lvqflow.vision.features.base import Extractor, Scaling, at_unit_length
from lvqflow.vision.trained.seen import SeenImages

_Part = Annotated[AnyExtractor, WithJsonSchema({"type": ["string", "object"]})]  # its own schema would have no end


class Join(Extractor):
    preset = "join"

    join: Annotated[
        list[_Part],
        Field(min_length=2, description="the parts; for each image, each is scaled to length 1"),
        in_words("a list of at least two presets, names of earlier entries, or {preset: ..., setting: value}"),
    ]

    def extract(self, crop: np.ndarray) -> np.ndarray:
        return self.joined([part.checked_features(crop) for part in self.join])

    def checked_features(self, crop: np.ndarray) -> np.ndarray:
        """Each part takes the crop in its own way, and checks its own features."""
        return self.extract(crop)

    def joined(self, parts: Sequence[np.ndarray]) -> np.ndarray:
        """From each part's vector, or its rows of vectors."""
        return np.concatenate([at_unit_length(part) for part in parts], axis=-1)

    def length(self, size: Sequence[int]) -> int:
        return sum(part.length(size) for part in self.join)

    def cost(self, images: int) -> Cost:
        costs = [part.cost(images) for part in self.join]
        return Cost(
            megabytes=sum(cost.megabytes for cost in costs),
            minutes=sum(cost.minutes for cost in costs),
            megabytes_per_thread=sum(cost.megabytes_per_thread for cost in costs),
        )

    def problems_with(self, size: Sequence[int]) -> Iterator[str]:
        for part in self.join:
            yield from part.problems_with(size)

    def needs_colour(self) -> bool:
        return any(part.needs_colour() for part in self.join)

    def network_input_size(self) -> list[int] | None:
        sizes = [size for part in self.join if (size := part.network_input_size())]
        return max(sizes, key=math.prod, default=None)

    def own_scalings(self) -> set[Scaling]:
        return {scaling for part in self.join for scaling in part.own_scalings()}

    def as_used_on_faces(self) -> Self:
        return self.model_copy(update={"join": [part.as_used_on_faces() for part in self.join]})

    def trained_networks(self) -> dict[str, SeenImages]:
        return {file: seen for part in self.join for file, seen in part.trained_networks().items()}

    def with_weights_pinned(self) -> Self:
        return self.model_copy(update={"join": [part.with_weights_pinned() for part in self.join]})

    def pixel_map(self, values: np.ndarray, size: Sequence[int]) -> np.ndarray | None:
        """That of the parts whose features have a place."""
        maps, ends = [], np.cumsum(self._lengths(size, total=len(values)))
        for part, own_values in zip(self.join, np.split(values, ends[:-1]), strict=True):
            if (own_map := part.pixel_map(own_values, size)) is not None:
                maps.append(own_map)
        return np.sum(maps, axis=0) if maps else None

    def _lengths(self, size: Sequence[int], total: int) -> list[int]:
        """Of the parts. A network's is what the others leave, so that it need not be loaded just for that."""
        width, height = size
        blank = np.zeros((height, width, 3), np.uint8)
        spared = next((number for number, part in enumerate(self.join) if part.network_input_size()), 0)
        lengths = [len(part.checked_features(blank)) for number, part in enumerate(self.join) if number != spared]
        lengths.insert(spared, total - sum(lengths))
        return lengths

    def own_description(self) -> Description:
        parts = [part.own_description() for part in self.join]
        phrase = "; and ".join(f"({number}) {part.phrase}" for number, part in enumerate(parts, 1))
        works = tuple(dict.fromkeys(work for part in parts for work in part.works))
        return Description(self.preset, f"a join of parts that are each scaled to length 1: {phrase}", works)

    def settings_in_use(self) -> dict[str, JsonValue]:
        return {f"part {number}": part.settings_in_use() for number, part in enumerate(self.join, 1)}

    def _identity(self) -> object:
        return [part.fingerprint() for part in self.join]

    def settings(self) -> dict[str, JsonValue]:
        return {"join": [{"extractor": part.preset, "features": part.settings()} for part in self.join]}

    @classmethod
    def _default_name(cls, given: Mapping[str, object]) -> str:
        parts = given.get("join")
        if not isinstance(parts, list):
            return cls.preset
        names = [part.get("name", part.get("preset", "")) if isinstance(part, dict) else part for part in parts]
        return "_".join(map(str, names)) or cls.preset

    @classmethod
    def restored(cls, stored: Mapping[str, object]) -> Self:
        parts = stored["join"]
        assert isinstance(parts, list)
        extractors = [restored_extractor(part["extractor"] or UNNAMED, part["features"]) for part in parts]
        return super().restored({"join": extractors})


def with_named_parts(entries: object) -> object:
    """A config's list of feature sets, in which a part that names an earlier entry has become that entry."""
    if not isinstance(entries, list):
        return entries
    earlier, completed = dict[str, object](), []
    for entry in entries:
        if isinstance(entry, dict):
            if isinstance(parts := entry.get("join"), list):
                entry = entry | {"join": [earlier.get(part, part) if isinstance(part, str) else part for part in parts]}
            earlier[str(entry.get("name", entry.get("preset")))] = entry
        completed.append(entry)
    return completed
