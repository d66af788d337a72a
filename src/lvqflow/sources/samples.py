"""The sample table that every layout of faces becomes."""

from dataclasses import dataclass, field


@dataclass
class Sample:
    path: str  # as results show it: relative to the table or the data set's folder
    file: str  # relative to the working directory
    subject: str
    label: str
    place: str  # where to look, in a message
    eyes: list[float] | None = None  # left x, left y, right x, right y
    digest: str = ""


@dataclass
class FaceSet:
    samples: list[Sample] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)  # for the report
    problems: list[str] = field(default_factory=list)  # these stop the run
