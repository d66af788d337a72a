"""What a job is expected to need."""

from dataclasses import dataclass

_MEGABYTES_PER_MEGAPIXEL = 12  # the decoded picture, and its turned and converted copies


@dataclass(frozen=True)
class Cost:
    """Beyond what every job gets for starting up. Clusters kill a job that needs more, so err on the high side."""

    megabytes: float = 0
    minutes: float = 0
    megabytes_per_thread: float = 0

    def reading(self, images: int, pixels: int) -> "Cost":
        """With what it takes to decode so many images of this size, one in each thread."""
        megapixels = pixels / 1e6
        per_thread = self.megabytes_per_thread + _MEGABYTES_PER_MEGAPIXEL * megapixels
        return Cost(self.megabytes, self.minutes + images * megapixels / 1000, per_thread)
