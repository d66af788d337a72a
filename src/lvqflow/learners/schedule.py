"""How the on-line rate falls, and when the passes end."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

_HALF_RATE_AFTER = 3000  # samples, in a stream
_LEAST_PROGRESS = 0.01  # as a share of the mistakes
_COOLING_PASSES = 5


@dataclass(frozen=True)
class Schedule:
    epochs: int
    constant: bool = False
    patience: int | None = None

    def decays(self, curve: Sequence[float]) -> Iterator[float]:
        """Per pass, its share of the learning rate. The caller adds each pass's mistakes to `curve`."""
        for epoch in range(self.epochs):
            decay = 1.0 if self.constant else 1 - epoch / self.epochs
            if self._is_flat(curve):
                yield from self._cooling(decay, min(_COOLING_PASSES, self.epochs - epoch))
                return
            yield decay

    def stream_decay(self, samples_presented: int) -> float:
        return 1.0 if self.constant else (1 + 3 * samples_presented / _HALF_RATE_AFTER) ** -0.5

    def _is_flat(self, curve: Sequence[float]) -> bool:
        """The last `patience` passes did no better than as many before them."""
        if self.patience is None or len(curve) < 2 * self.patience:
            return False
        earlier, latest = curve[-2 * self.patience : -self.patience], curve[-self.patience :]
        return sum(latest) >= (1 - _LEAST_PROGRESS) * sum(earlier)

    def _cooling(self, decay: float, passes: int) -> list[float]:
        """The rest of the fall, in a few passes. Stopping at a high rate would leave its noise in the prototypes."""
        if self.constant:
            return []
        return [decay * (1 - number / passes) for number in range(passes)]
