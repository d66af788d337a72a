"""Synthetic objects, and other grounds and frames to put them in."""

import numpy as np
from PIL import Image, ImageDraw, ImageFilter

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


def desk(size=(640, 480), seed=0):
    """A wall with notes, and a table with books."""
    (width, height), rng = size, np.random.default_rng(seed)
    picture = Image.new("RGB", size, (196, 190, 178))
    draw = ImageDraw.Draw(picture)
    draw.rectangle((0, 0.58 * height, width, height), (132, 96, 62))
    for y in rng.uniform(0.6, 1, 25) * height:
        draw.line((0, y, width, y + rng.normal(0, 6)), (116, 82, 52), 2)
    for x in np.arange(0.02, 0.95, 0.055) * width:
        colour, top = tuple(rng.integers(50, 190, 3).tolist()), rng.uniform(0.28, 0.42) * height
        if rng.random() < 0.7:
            draw.rectangle((x, top, x + 0.048 * width, 0.6 * height), colour, (50, 45, 40))
    for x, y in rng.uniform((0, 0.02), (0.9, 0.14), (6, 2)) * size:
        draw.rectangle((x, y, x + 0.08 * width, y + 0.09 * height), tuple(rng.integers(170, 250, 3).tolist()))
    return np.asarray(picture.filter(ImageFilter.GaussianBlur(1.5)))


def on_desk(pixels, ground, share=0.65):
    """The object in the middle, and its mask."""
    height, width = ground.shape[:2]
    side, picture, mask = round(share * height), Image.fromarray(ground), Image.new("L", (width, height))
    corner = ((width - side) // 2, (height - side) // 2)
    own = Image.fromarray(mask_of(pixels).astype(np.uint8) * 255).resize((side, side), Image.Resampling.BILINEAR)
    picture.paste(Image.fromarray(pixels).resize((side, side), Image.Resampling.BICUBIC), corner, own)
    mask.paste(own, corner)
    return np.asarray(picture), np.asarray(mask) > 127


def filmed(pixels, seed, gain=1.0, shake=0, noise=4):
    """As a cheap camera gives it: exposed otherwise, moved by some pixels, and with noise."""
    moved = np.roll(pixels, (shake, -shake), axis=(0, 1)) * np.asarray(gain)
    return (moved + np.random.default_rng(seed).normal(0, noise, pixels.shape)).clip(0, 255).astype(np.uint8)
