"""What the sets share that come as square face crops, with a split and without subjects."""

from typing import Annotated

from pydantic import Field

from lvqflow.core.bounds import ImageSize
from lvqflow.core.preprocessing import Registration
from lvqflow.sources.base import FileSource


class SquareCrops(FileSource):
    study_wide = frozenset({"crop_size"})

    cropped: Annotated[bool, Field(description="false seeks the eyes, also in a set of crops")] = True
    crop_size: Annotated[
        ImageSize, Field(description="the size to which its crops are scaled; by default `registration.size`, if given")
    ] = [80, 80]

    @property
    def has_subjects(self) -> bool:
        return False

    def registration(self, of_the_study: Registration) -> Registration:
        if self.cropped:
            return of_the_study.changed(cropped=True, size=self.crop_size)
        return super().registration(of_the_study)
