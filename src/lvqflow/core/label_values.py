"""Labels are text in a study. In Python, they are what pandas would make of their column."""

import re

import numpy as np

WHOLE_NUMBER = re.compile(r"0|-?[1-9][0-9]{0,17}")


def label_values(classes: np.ndarray) -> np.ndarray:
    """Whole numbers or booleans, if all of these distinct labels are."""
    texts = [re.sub(r"\.0+$", "", str(label)).lower() for label in classes]
    if len(set(texts)) == len(texts) and all(map(WHOLE_NUMBER.fullmatch, texts)):
        return np.array(texts).astype(int)
    if sorted(texts) == ["false", "true"]:
        return np.array(texts) == "true"
    return classes
