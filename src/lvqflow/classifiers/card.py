"""What a stored model tells of its origin, once it has left its study."""

from dataclasses import dataclass

from lvqflow.core.settings import Settings


class Origin(Settings):
    """What the plan knows of it."""

    dataset: str
    synthetic: bool
    protocol: str  # in the report's words


@dataclass(frozen=True)
class ModelCard:
    """The fields' names are part of the model format."""

    dataset: str
    synthetic: bool
    protocol: str
    classifier: str  # its name in the study
    class_sizes: dict[str, int]  # of the training rows
    subjects: int  # 0 if the data set names none
    scores: dict[str, list[float]]  # by their names in words, each with the ends of any interval
    recalls: dict[str, float]
    versions: dict[str, str]
