"""Which value of a deep image is white. Cameras store 10, 12 or 14 bits in files of 16, and do not say so."""

from collections.abc import Iterable

# An image takes the least of these that holds it. A data set leaves only one, so that its images stay comparable.
Whites = tuple[int, ...]
ANY_WHITE: Whites = (1, 2, 4, 8, 16, 32, 64, 128, 255, 1023, 4095, 16383, 65535)
EARLIER_WHITES: Whites = (1, 255, 4095, 65535)  # of the models in formats 1 and 2


def shared_white(own_levels: Iterable[int]) -> Whites:
    """From the level that each image needs, which is 0 for one of 8 bits. Without a deep image, it stays open."""
    highest = max(own_levels, default=0)
    return (int(highest),) if highest else ANY_WHITE
