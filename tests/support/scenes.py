"""Synthetic objects, and other grounds and frames to put them in."""

import numpy as np

from lvqflow.vision.objects.synthetic import describe, render_view

WHITE = (255, 255, 255)


def views_of(number, count=4, start=0.0, split=0):
    return [render_view(0, split, number, start + turn / count) for turn in range(count)]


def labels_of(number, split=0):
    """Its shape, its main colour and its second colour."""
    return describe(0, split, number)


def mask_of(pixels):
    return pixels.max(axis=2) > 45


def pasted(pixels, ground=WHITE):
    """The ground is a colour, or a picture of the same size."""
    return np.where(mask_of(pixels)[..., None], pixels, ground).astype(np.uint8)


def framed(pixels, colour=WHITE, size=(640, 480), place=(90, 130)):
    (width, height), (left, top) = size, place
    frame = np.full((height, width, 3), colour, np.uint8)
    frame[top : top + pixels.shape[0], left : left + pixels.shape[1]] = pixels
    return frame


def clutter(seed=0, side=128):
    return np.kron(np.random.default_rng(seed).integers(0, 256, (8, 8, 3)), np.ones((side // 8, side // 8, 1)))
