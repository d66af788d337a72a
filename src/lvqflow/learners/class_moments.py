"""What the batch solver reads from each class's mean and variances, before it starts."""

import numpy as np

_MOST_SPREAD = 4  # a feature's deviation, as a multiple of that within its typical class
_MOST_STRETCH = 1000
_ROUNDING = 1e-10  # of a variance within a class, for standardised features


class ClassMoments:
    """Of centred, scaled samples without gaps."""

    def __init__(self, X: np.ndarray, y: np.ndarray, weights: np.ndarray) -> None:
        sizes, means, variances = [], [], []
        for c in np.unique(y):
            own, shares = X[y == c], weights[y == c] / weights[y == c].sum()
            mean = np.einsum("i,ij->j", shares, own)
            own -= mean.astype(X.dtype)
            sizes.append(weights[y == c].sum())
            means.append(mean)
            variances.append(np.einsum("i,ij,ij->j", shares, own, own))
        self._sizes, self._means, self._variances = np.array(sizes), np.array(means), np.array(variances)

    def f_statistics(self) -> np.ndarray:
        """Per feature, the variance between the classes' means as a multiple of what chance would give."""
        between = self._sizes @ self._means**2
        chance = (len(self._sizes) - 1) * np.average(self._variances, axis=0, weights=self._sizes)
        return np.divide(between, chance, out=np.where(between > 0, np.inf, 0), where=chance > 0)

    def stretches(self) -> np.ndarray:
        """Per feature, a factor from 1 up. It restores one that a few far samples or classes have squeezed flat.

        A metric could learn that factor, but L-BFGS would stall on the way.
        """
        typical = np.ma.median(np.ma.masked_less_equal(self._variances, _ROUNDING), axis=0).filled(1)
        return np.clip(1 / (_MOST_SPREAD * np.sqrt(typical)), 1, _MOST_STRETCH)
