"""What a job is expected to need."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Cost:
    """Beyond what every job gets for starting up. Clusters kill a job that needs more, so err on the high side."""

    megabytes: float = 0
    minutes: float = 0
