"""The memory and time that work on a table takes, from its shape. Planning uses it to give jobs what they need."""

from typing import NamedTuple

from lvqflow.core.blocks import MOST_VALUES, SMALL_VALUES, block_count
from lvqflow.core.component import Cost
from lvqflow.lvq.projection import SPARE_AXES

_COPIES_OF_THE_AXES = 10  # the basis, and the partial sums that wait to be added


class TableSize(NamedTuple):
    rows: int
    features: int
    bytes_per_value: int = 4
    classes: int = 10

    @property
    def values(self) -> int:
        return self.rows * self.features

    @property
    def megabytes(self) -> float:
        return self.values * self.bytes_per_value / 1e6

    def reduced_to(self, components: int) -> "TableSize":
        return self._replace(features=min(components, self.features))


def cost_of_blocks(table: TableSize) -> Cost:
    """Copies of a small table or of the on-line solver's blocks, and of the block in each thread."""
    at_hand, block = (min(table.values, most) * table.bytes_per_value / 1e6 for most in (SMALL_VALUES, MOST_VALUES))
    if block_count(table.rows, table.features) == 1:
        return Cost(5 * at_hand)
    to_hold = table.megabytes if table.values > SMALL_VALUES else 0
    return Cost(3 * at_hand, megabytes_per_thread=3 * block, megabytes_to_hold=to_hold)


def cost_of_projecting(table: TableSize, components: int) -> Cost:
    blocks, axes = cost_of_blocks(table), table.reduced_to(components + SPARE_AXES).features
    megabytes = blocks.megabytes + _COPIES_OF_THE_AXES * axes * table.features * table.bytes_per_value / 1e6
    return Cost(megabytes, table.values * axes / 2e10, blocks.megabytes_per_thread)
