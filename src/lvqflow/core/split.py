"""What a protocol gives."""

from dataclasses import dataclass

import numpy as np

from lvqflow.core.errors import InputError


@dataclass(frozen=True)
class Split:
    """The rows that one model trains on, and those that it is tested on.

    Parameters
    ----------
    train, test : ndarray of int
        Row numbers. No subject may be on both sides. A row may be on neither.

    Examples
    --------
    >>> import numpy as np
    >>> Split.testing(np.array([False, True, False]))
    Split(train=array([0, 2]), test=array([1]))
    """

    train: np.ndarray
    test: np.ndarray

    @classmethod
    def testing(cls, tested: np.ndarray) -> "Split":
        """Test on the rows where `tested` is true, and train on all others."""
        if np.asarray(tested).dtype != bool:
            raise InputError("Split.testing takes true or false for each row. For row numbers, use Split(train, test).")
        return cls(train=np.flatnonzero(np.logical_not(tested)), test=np.flatnonzero(tested))
