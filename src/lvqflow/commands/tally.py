"""The scores of `lvqflow predict` on a manifest with labels."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from lvqflow.core.objects import category_names
from lvqflow.images.inputs import Row
from lvqflow.sources.guards import listed


class Tally:
    """It counts as the rows pass. `known` are the model's classes or categories."""

    def __init__(self, known: Sequence[str]) -> None:
        self._known = set(known)
        self._scored, self._right = Counter[str](), Counter[str]()  # by label
        self._unscored, self._unknown = Counter[str](), set[str]()  # the first by reason

    def add(self, row: Row) -> None:
        """Of several faces, the largest has the label. An object has to get just the categories of its label."""
        if not row.get("label") or row.get("face", 1) != 1:
            return
        label, granted = str(row["label"]), row.get("categories")
        expected = set(category_names(label)) if isinstance(granted, list) else {label}
        if "error" in row:
            self._unscored["unusable"] += 1
        elif not expected <= self._known:
            self._unscored["with a label that the model does not know"] += 1
            self._unknown.add(label)
        elif row.get("abstained"):
            self._unscored["abstained on"] += 1
        else:
            self._scored[label] += 1
            self._right[label] += expected == (set(granted) if isinstance(granted, list) else {str(row["predicted"])})

    def lines(self) -> list[str]:
        lines = []
        if self._scored:
            right, scored = self._right.total(), self._scored.total()
            balanced = np.mean([self._right[label] / count for label, count in self._scored.items()])
            lines.append(f"Accuracy {right / scored:.3f} ({right} of {scored}), balanced accuracy {balanced:.3f}.")
        if self._unscored:
            lines.append(f"Not scored: {', '.join(f'{count} {why}' for why, count in self._unscored.items())}.")
        if self._unknown:
            lines += listed("Unknown labels", sorted(self._unknown)) + listed("The model's", sorted(self._known))
        return lines
