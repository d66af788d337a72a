"""The optional study of test images that are badly registered or of low resolution."""

from typing import Annotated, Literal

from pydantic import Field

from lvqflow.core.bounds import Distinct
from lvqflow.core.settings import Settings

Jitter = Annotated[float, Field(gt=0, le=0.25)]
Resolution = Annotated[float, Field(gt=0, lt=1)]
UNDISTURBED = {"jitter": 0.0, "resolution": 1.0}


class Disturbance(Settings):
    kind: Literal["jitter", "resolution"]
    level: float

    @property
    def folder(self) -> str:
        return f"{self.kind}-{self.level}"


class Robustness(Settings):
    """Training never sees a disturbed image."""

    jitter: Annotated[
        Distinct[Jitter], Field(description="faces: the deviations of noise on the eyes, as shares of their distance")
    ] = []
    resolution: Annotated[
        Distinct[Resolution], Field(description="the shares of their width to which test images are scaled down")
    ] = []

    @classmethod
    def usual(cls) -> "Robustness":
        return cls(jitter=[0.02, 0.04, 0.06, 0.1], resolution=[0.5, 0.25, 0.125])

    def disturbances(self) -> list[Disturbance]:
        jitters = [Disturbance(kind="jitter", level=level) for level in self.jitter]
        return jitters + [Disturbance(kind="resolution", level=level) for level in self.resolution]
