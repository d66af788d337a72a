"""The ways of splitting a data set that a config can name."""

from typing import Annotated

from lvqflow.core.registry import Registry
from lvqflow.protocols.base import Protocol

PROTOCOLS = Registry(
    Protocol,
    [
        "lvqflow.protocols.folds:Folds",
        "lvqflow.protocols.loso:Loso",
        "lvqflow.protocols.holdout:Holdout",
    ],
)
AnyProtocol = Annotated[Protocol, PROTOCOLS]
