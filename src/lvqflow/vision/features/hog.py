"""Histograms of oriented gradients (Dalal & Triggs 2005), with the values that scikit-image gives."""

import numpy as np

from lvqflow.core.compiled import kernel

DIRECTIONS, HOG_BLOCK = 9, 2  # over half a turn; cells along a block's side
HOG_BLOCK_LENGTH = DIRECTIONS * HOG_BLOCK**2
_BORDERS = np.pi * np.arange(1, DIRECTIONS) / DIRECTIONS
_COSINES, _SINES = np.cos(_BORDERS), np.sin(_BORDERS)
_CLIP, _FLOOR = 0.2, 1e-10


def oriented_gradients(image: np.ndarray, cell: int) -> np.ndarray:
    """Of grey uint8 pixels: block by block, then cell by cell. A rim that fills no cell is left out."""
    return _normalised_blocks(_cell_histograms(np.ascontiguousarray(image), cell)).ravel()


@kernel
def _cell_histograms(image: np.ndarray, cell: int) -> np.ndarray:
    height, width = image.shape
    sums = np.zeros((height // cell, width // cell, DIRECTIONS), np.float32)
    for y in range(sums.shape[0] * cell):
        for column in range(sums.shape[1]):
            histogram = sums[y // cell, column]
            for x in range(column * cell, (column + 1) * cell):
                down = np.float64(image[y + 1, x]) - image[y - 1, x] if 0 < y < height - 1 else 0.0
                right = np.float64(image[y, x + 1]) - image[y, x - 1] if 0 < x < width - 1 else 0.0
                if down < 0 or (down == 0 and right < 0):
                    down, right = -down, -right
                direction = 0
                for border in range(DIRECTIONS - 1):
                    direction += down * _COSINES[border] > right * _SINES[border]
                histogram[direction] += np.sqrt(down * down + right * right)
    return sums / np.float32(cell * cell)


@kernel
def _normalised_blocks(cells: np.ndarray) -> np.ndarray:
    """L2-Hys: to length 1, clipped, and to length 1 again."""
    blocks = np.empty((cells.shape[0] - HOG_BLOCK + 1, cells.shape[1] - HOG_BLOCK + 1, HOG_BLOCK_LENGTH))
    for y in range(blocks.shape[0]):
        for x in range(blocks.shape[1]):
            block = blocks[y, x]
            for i in range(HOG_BLOCK_LENGTH):
                own, direction = divmod(i, DIRECTIONS)
                block[i] = cells[y + own // HOG_BLOCK, x + own % HOG_BLOCK, direction]
            for most in (_CLIP, 1.0):
                squares = _FLOOR
                for value in block:
                    squares += value * value
                length = np.sqrt(squares)
                for i in range(HOG_BLOCK_LENGTH):
                    block[i] = min(block[i] / length, most)
    return blocks
