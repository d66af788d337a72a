"""Synthetic faces: drawn people who differ in shape, texture, light, pose and strength of expression."""

from collections.abc import Sequence

import numpy as np
from PIL import Image, ImageDraw, ImageFilter

# How far each expression moves: inner brow, outer brow, eyelids, mouth corners, mouth width, jaw, nose wrinkles.
EXPRESSIONS = {
    "anger": (-1.0, 0.3, -0.3, -0.2, -0.5, 0.0, 0.3),
    "disgust": (-0.6, -0.4, -0.6, -0.5, 0.0, 0.25, 1.0),
    "fear": (0.9, 0.2, 0.7, -0.4, 0.7, 0.4, 0.0),
    "joy": (0.0, 0.1, -0.4, 1.0, 0.9, 0.35, 0.2),
    "neutral": (0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0),
    "sadness": (0.9, -0.5, -0.3, -0.9, 0.0, 0.0, 0.0),
    "surprise": (1.0, 1.0, 1.0, 0.0, -0.5, 1.0, 0.0),
}
_OVERSAMPLING = 2
_ALONG = np.linspace(-1, 1, 15)
_CIRCLE = np.exp(2j * np.pi * np.arange(40) / 40)


def render_face(seed: int, subject: int, take: int, label: str, size: Sequence[int]) -> tuple[Image.Image, list[float]]:
    """One picture, and its eyes as (left x, left y, right x, right y). A subject looks the same in any data set."""
    person, moment = np.random.default_rng([seed, subject]), np.random.default_rng([seed, subject, take + 1])
    strength = person.uniform(0.7, 1.2) * moment.uniform(0.45, 1.1)
    action = strength * np.array(EXPRESSIONS[label]) + person.normal(0, 0.16, 7) + moment.normal(0, 0.13, 7)

    # Points are complex numbers, with the eyes at -0.5 and 0.5 and y pointing down.
    width, height = size
    turn = min(size) * moment.uniform(0.17, 0.26) * np.exp(1j * moment.normal(0, 0.13))
    shift = complex(width * moment.uniform(0.42, 0.58), height * moment.uniform(0.38, 0.48))
    canvas = Image.new("L", (width * _OVERSAMPLING, height * _OVERSAMPLING), int(moment.uniform(40, 220)))
    _draw_face(_Pen(canvas, turn * _OVERSAMPLING, shift * _OVERSAMPLING), person, action)
    pixels = np.array(canvas.reduce(_OVERSAMPLING).filter(ImageFilter.GaussianBlur(float(abs(turn)) / 70)), np.float32)

    # The texture belongs to the person, so it turns and scales with the face.
    grain = Image.fromarray(person.normal(0, person.uniform(1, 3), (96, 96)).astype(np.float32))
    a = person.uniform(8, 18) / turn
    b = 48 + 48j - a * shift
    affine = (a.real, -a.imag, b.real, a.imag, a.real, b.imag)
    pixels += np.asarray(grain.transform((width, height), Image.Transform.AFFINE, affine, Image.Resampling.BILINEAR))
    across, down = moment.normal(0, 0.25, 2)
    light = (
        moment.uniform(0.8, 1.1) + across * np.linspace(-1, 1, width) + down * np.linspace(-0.5, 0.5, height)[:, None]
    )
    pixels = pixels * light + 1.2 * moment.standard_normal(pixels.shape, np.float32)
    eyes = [shift + turn * x - (0.5 + 0.5j) for x in (-0.5, 0.5)]
    return Image.fromarray(pixels.clip(0, 255).astype(np.uint8)), [v for eye in eyes for v in (eye.real, eye.imag)]


class _Pen:
    def __init__(self, canvas: Image.Image, turn: complex, shift: complex) -> None:
        self._draw, self._turn, self._shift = ImageDraw.Draw(canvas), turn, shift

    def fill(self, points: np.ndarray, grey: float) -> None:
        self._draw.polygon(self._pixels(points), int(grey))

    def oval(self, centre: complex, half_width: float, half_height: float, grey: float) -> None:
        self.fill(centre + half_width * _CIRCLE.real + 1j * half_height * _CIRCLE.imag, grey)

    def line(self, points: np.ndarray, thickness: float, grey: float) -> None:
        self._draw.line(self._pixels(points), int(grey), max(1, round(thickness * abs(self._turn))), "curve")

    def _pixels(self, points: np.ndarray) -> list[tuple[float, float]]:
        return [(z.real, z.imag) for z in self._shift + self._turn * points]


def _draw_face(pen: _Pen, person: np.random.Generator, action: np.ndarray) -> None:
    inner_brow, outer_brow, lids, corners, stretch, jaw, wrinkles = action
    skin, hair, half_width = person.uniform(115, 215), person.uniform(15, 75), person.uniform(1.0, 1.2)
    brow_y, brow_weight = person.normal(-0.32, 0.025), person.uniform(0.05, 0.1)
    eye_width = person.uniform(0.18, 0.23)
    nose_y, mouth_y, mouth_width = (person.normal(0.62, 0.03), person.normal(1.08, 0.035), person.normal(0.38, 0.03))
    arch, jaw = 1 - _ALONG**2, max(jaw, 0)

    pen.oval(-0.15j, half_width + 0.15, 1.3, hair)
    for shade in np.linspace(0, 1, 8):
        pen.oval(
            0.4j + 0.05j * jaw,
            half_width * (1 - 0.5 * shade),
            (1.45 + 0.05 * jaw) * (1 - 0.5 * shade),
            skin * (0.86 + 0.14 * shade),
        )
    for side in (-1, 1):
        lift = 0.11 * (inner_brow * (1 - _ALONG) + outer_brow * (1 + _ALONG)) / 2 + 0.05 * arch
        pen.line(side * (0.5 + 0.28 * _ALONG) + 1j * (brow_y - lift), brow_weight, hair)
        opening = max(0.02, 0.085 + 0.05 * lids)
        pen.oval(side * 0.5, eye_width, opening, 235)
        pen.oval(side * 0.5, 0.08, min(opening, 0.08), hair * 0.7)
        pen.line(side * 0.5 + eye_width * _ALONG - 1j * opening * arch**0.5, 0.025, skin * 0.3)
        pen.oval(side * 0.11 + 1j * (nose_y - 0.04 * wrinkles), 0.06, 0.035, skin * 0.45)
        pen.line(side * np.array([0.09, 0.13, 0.2]) + 1j * nose_y * np.array([0.2, 0.6, 0.92]), 0.025, skin * 0.85)
        fold = side * (0.36 + (0.12 + 0.05 * stretch) * _ALONG + 0.04 * arch) + 1j * (nose_y + 0.2 + 0.2 * _ALONG)
        pen.line(fold, 0.035, skin * (1 - 0.3 * np.clip(max(corners, wrinkles), 0, 1)))
        pen.line(side * 0.07 + 1j * np.array([-0.45, -0.2]), 0.025, skin * (1 - 0.35 * np.clip(-inner_brow, 0, 1)))
    for y in (0.05, 0.15):
        pen.line(0.13 * _ALONG + 1j * (y - 0.03 * arch), 0.025, skin * (1 - 0.35 * np.clip(wrinkles, 0, 1)))
        pen.line(0.55 * _ALONG + 1j * (y - 0.75 - 0.04 * arch), 0.025, skin * (1 - 0.25 * np.clip(inner_brow, 0, 1)))

    seam = (mouth_width + 0.1 * stretch) * _ALONG + 1j * (mouth_y - 0.14 * corners * (_ALONG**2 - 0.3))
    for lip, grey in ((person.uniform(0.05, 0.09), skin * 0.62), (0.008, 25)):
        pen.fill(
            np.append(seam - 1j * (lip + 0.06 * jaw) * arch**0.6, (seam + 1j * (lip + 0.24 * jaw) * arch**0.6)[::-1]),
            grey,
        )
