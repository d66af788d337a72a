"""A model's answers on whatever is given. `ImageModel.predict` and the command both come through here."""

from dataclasses import replace
from functools import cached_property
from typing import Self

import numpy as np

from lvqflow.classifiers.trained import TrainedClassifier
from lvqflow.core.errors import InputError
from lvqflow.inference.categorising import object_answers
from lvqflow.inference.classifying import ImageClassifier
from lvqflow.inference.describing import load_model
from lvqflow.inference.gathering import Gathered, gather
from lvqflow.inference.inputs import AnswerRows, Images, Options, numbered
from lvqflow.lifelong.categoriser import Categoriser
from lvqflow.storage.atomic import StrPath
from lvqflow.vision.objects.base import Detectors


class Predictor:
    """`name` is what messages call the model."""

    def __init__(self, model: TrainedClassifier | Categoriser, name: str = "This model") -> None:
        self.model, self.name = model, name

    @classmethod
    def load(cls, path: StrPath) -> Self:
        return cls.of(load_model(path), path)

    @classmethod
    def of(cls, model: TrainedClassifier | Categoriser, path: StrPath) -> Self:
        if (model.detectors if isinstance(model, Categoriser) else model.preprocessing) is None:
            ways = "lvqflow.load in Python" if isinstance(model, Categoriser) else "lvqflow.load, or TableModel"
            raise InputError(f"{path} was fitted on arrays, so it cannot read images. Use it through {ways}.")
        return cls(model, str(path))

    @property
    def labels(self) -> list[str]:
        """Those that it can give."""
        return self.model.categories if isinstance(self.model, Categoriser) else list(map(str, self.model.classes))

    def answers(self, inputs: Gathered, options: Options) -> AnswerRows:
        """What is wrong with the call is refused at once. The rows are worked out as they are taken."""
        if isinstance(self.model, Categoriser):
            return object_answers(*self.object_model(), inputs, options)
        return self._classifier.answers(inputs, options)

    def object_model(self) -> tuple[Categoriser, Detectors]:
        if not isinstance(self.model, Categoriser) or not self.model.detectors:
            raise InputError(
                f"{self.name} is not an object model, so it takes no lessons. Make one with `lvqflow new`, "
                "or use one from results/lifelong/*/models."
            )
        return self.model, self.model.detectors

    @cached_property
    def _classifier(self) -> ImageClassifier:
        assert isinstance(self.model, TrainedClassifier) and self.model.preprocessing
        return ImageClassifier(self.name, self.model, self.model.preprocessing)


def inputs_of(images: Images, masks: Images | None, options: Options) -> Gathered:
    inputs, eyes = gather(numbered(images, masks)), options.eyes
    if eyes is None:
        return inputs
    if len(inputs.files) > 1 or len(eyes) != 4 or not np.isfinite(eyes).all() or eyes[0] + 1 > eyes[2]:
        raise InputError("--eyes takes the image's left eye first, for one image. A manifest can give them for many.")
    return Gathered([replace(given, eyes=eyes) for given in inputs.files])
