"""Synthetic objects in the paper's ten shapes and five colours, turning on a dark background."""

import numpy as np

from lvqflow.core.compiled import kernel

COLOURS = {
    "red": (215, 40, 35),
    "green": (45, 175, 65),
    "blue": (45, 80, 220),
    "yellow": (230, 205, 45),
    "white": (225, 225, 220),
}
BOX, UPRIGHT, WHEEL, ROD, BALL = (0, 0, 0), (1, 0, 1), (1, 1, 0), (0, 1, 1), (1, 1, 1)  # which axes are round
MAIN, SECOND, DARK = range(3)
_LEGS = [(x, z) for x in (-1, 1) for z in (-1, 1)]
# A part is its solid, centre, half sizes and paint. y points up.
SHAPES: dict[str, list[tuple[tuple[int, ...], tuple[float, ...], tuple[float, ...], int]]] = {
    "animal": [
        (BALL, (0, 0.05, 0), (0.52, 0.28, 0.26), MAIN),
        (BALL, (0.55, 0.38, 0), (0.25, 0.2, 0.18), SECOND),
        *[(UPRIGHT, (0.3 * x, -0.35, 0.14 * z), (0.08, 0.3, 0.08), SECOND) for x, z in _LEGS],
    ],
    "bottle": [
        (UPRIGHT, (0, -0.25, 0), (0.28, 0.48, 0.28), MAIN),
        (BALL, (0, 0.23, 0), (0.28, 0.25, 0.28), SECOND),
        (UPRIGHT, (0, 0.58, 0), (0.11, 0.22, 0.11), SECOND),
    ],
    "box": [(BOX, (0, -0.1, 0), (0.55, 0.4, 0.33), MAIN), (BOX, (0, 0.32, 0), (0.57, 0.12, 0.35), SECOND)],
    "brush": [
        (UPRIGHT, (0, -0.35, 0), (0.08, 0.45, 0.08), MAIN),
        (BOX, (0, 0.15, 0), (0.32, 0.13, 0.1), MAIN),
        *[(UPRIGHT, (x, 0.5, 0), (0.045, 0.25, 0.07), SECOND) for x in (-0.26, -0.13, 0, 0.13, 0.26)],
    ],
    "can": [
        (UPRIGHT, (0, 0, 0), (0.36, 0.6, 0.36), MAIN),
        (UPRIGHT, (0, 0, 0), (0.37, 0.22, 0.37), SECOND),
        (UPRIGHT, (0, 0.6, 0), (0.3, 0.03, 0.3), DARK),
    ],
    "car": [
        (BOX, (0, -0.08, 0), (0.7, 0.15, 0.3), MAIN),
        (BOX, (-0.08, 0.2, 0), (0.36, 0.15, 0.26), SECOND),
        *[(WHEEL, (0.42 * x, -0.25, 0.29 * z), (0.16, 0.16, 0.06), DARK) for x, z in _LEGS],
    ],
    "cup": [
        (UPRIGHT, (0, 0, 0), (0.42, 0.42, 0.42), MAIN),
        (UPRIGHT, (0, 0.4, 0), (0.35, 0.04, 0.35), DARK),
        (UPRIGHT, (0, -0.25, 0), (0.43, 0.15, 0.43), SECOND),
        (UPRIGHT, (0.68, 0, 0), (0.06, 0.26, 0.06), SECOND),
        *[(ROD, (0.54, y, 0), (0.18, 0.06, 0.06), SECOND) for y in (-0.22, 0.22)],
    ],
    "duck": [
        (BALL, (0, -0.2, 0), (0.58, 0.36, 0.4), MAIN),
        (BALL, (0.3, 0.33, 0), (0.28, 0.28, 0.27), SECOND),
        (BALL, (0.6, 0.28, 0), (0.18, 0.06, 0.12), DARK),
        (BALL, (-0.52, 0.02, 0), (0.15, 0.2, 0.14), SECOND),
    ],
    "phone": [
        (BOX, (0, -0.1, 0), (0.3, 0.62, 0.11), MAIN),
        (BOX, (0, 0.22, 0), (0.24, 0.22, 0.125), SECOND),
        (UPRIGHT, (0.2, 0.65, 0), (0.04, 0.16, 0.04), DARK),
        *[(WHEEL, (0.13 * x, -0.35 + 0.12 * y, 0), (0.07, 0.07, 0.13), DARK) for x, y in _LEGS],
    ],
    "tool": [(UPRIGHT, (0, -0.15, 0), (0.1, 0.62, 0.1), MAIN), (BOX, (0, 0.52, 0), (0.42, 0.13, 0.13), SECOND)],
}
SIZE = 128
_ELEVATION = 0.35


def describe(seed: int, split: int, number: int) -> tuple[str, str, str]:
    """An object's shape, main colour and second colour. A third of the objects have two colours."""
    rng, colours = np.random.default_rng([seed, split, number, 1]), list(COLOURS)
    main = number + number // len(SHAPES) + 3 * split  # so that no shape keeps to one colour
    other = main + rng.integers(1, 5)
    second = other if rng.random() < 1 / 3 else main
    return list(SHAPES)[number % len(SHAPES)], colours[main % 5], colours[second % 5]


def render_view(seed: int, split: int, number: int, turn: float) -> np.ndarray:
    """RGB pixels of one object after `turn` of a full circle."""
    shape, main, second = describe(seed, split, number)
    rng = np.random.default_rng([seed, split, number, 2])
    rounds, centres, sizes, paints = (np.array(column) for column in zip(*SHAPES[shape], strict=True))
    stretch = rng.uniform(0.78, 1.12, 3)
    sizes = sizes * stretch * rng.uniform(0.97, 1.03, sizes.shape) * rng.uniform(0.85, 1.15, (3, 1))[paints] ** 0.5
    palette = np.array([COLOURS[main], COLOURS[second], (75, 75, 80)]) * rng.uniform(0.85, 1.1)
    palette += rng.normal(0, 9, (3, 3))
    angle, stripes = 2 * np.pi * (turn + rng.random()), rng.normal(0, 9, 3)
    if rng.random() >= 0.5:  # half the objects are plain
        stripes[:] = 0

    cos, sin, level, up = np.cos(angle), np.sin(angle), np.cos(_ELEVATION), np.sin(_ELEVATION)
    camera = np.array([[cos, 0, -sin], [-sin * up, level, -cos * up], [sin * level, up, cos * level]])
    light = np.array([rng.normal(-0.3, 0.2), 0.5, 0.8]) @ camera
    pixels = _cast_rays(
        camera, light / np.linalg.norm(light), rounds, centres * stretch, sizes, palette[paints], stripes
    )
    noise = np.random.default_rng([seed, split, number, int(turn * 1e6)]).integers(0, 6, (SIZE, SIZE, 1))
    return (np.maximum(pixels, 18) + noise).clip(0, 255).astype(np.uint8)


@kernel
def _cast_rays(
    camera: np.ndarray,
    light: np.ndarray,
    rounds: np.ndarray,
    centres: np.ndarray,
    sizes: np.ndarray,
    colours: np.ndarray,
    stripes: np.ndarray,
) -> np.ndarray:
    """Parallel rays against each part, scaled to a unit solid. The rows of `camera` point right, up and back."""
    pixels, depths = np.zeros((SIZE, SIZE, 3)), np.full((SIZE, SIZE), np.inf)
    origin, normal = np.empty(3), np.empty(3)
    for part in range(len(rounds)):
        direction = -camera[2] / sizes[part] + 1e-9
        for y in range(SIZE):
            for x in range(SIZE):
                for a in range(3):
                    world = camera[0, a] * (2 * x / SIZE - 1) + camera[1, a] * (1 - 2 * y / SIZE)
                    origin[a] = (world - centres[part, a]) / sizes[part, a]
                depth, face = _entry(origin, direction, rounds[part])
                if depth < depths[y, x]:
                    depths[y, x], phase, facing, length = depth, 0.0, 0.0, 0.0
                    for a in range(3):
                        point = origin[a] + depth * direction[a]
                        shapes_the_surface = a == face if face >= 0 else rounds[part, a] == 1
                        normal[a] = point / sizes[part, a] if shapes_the_surface else 0.0
                        phase += stripes[a] * point * sizes[part, a]
                        facing, length = facing + normal[a] * light[a], length + normal[a] ** 2
                    shade = (0.45 + 0.55 * max(facing, 0) / np.sqrt(length)) * (0.8 if np.sin(phase) > 0.6 else 1)
                    for channel in range(3):
                        pixels[y, x, channel] = shade * colours[part, channel]
    return pixels


@kernel
def _entry(origin: np.ndarray, direction: np.ndarray, round_axes: np.ndarray) -> tuple[float, int]:
    """Where a ray enters a unit solid, or infinity, and the axis of the flat face that it hits, or -1."""
    enter, leave, face, a, b, c = -np.inf, np.inf, -1, 0.0, 0.0, -1.0
    for axis in range(3):
        o, d = origin[axis], direction[axis]
        if round_axes[axis]:
            a, b, c = a + d * d, b + o * d, c + o * o
        else:
            middle, half = -o / d, 1 / abs(d)
            if middle - half > enter:
                enter, face = middle - half, axis
            leave = min(leave, middle + half)
    if a > 0:
        if b * b < a * c:
            return np.inf, face
        middle, half = -b / a, np.sqrt(b * b - a * c) / a
        if middle - half > enter:
            enter, face = middle - half, -1
        leave = min(leave, middle + half)
    return (enter if enter <= leave else np.inf), face
