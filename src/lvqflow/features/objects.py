"""Colour histograms, and the responses of parts detectors, for RGB pixels (Kirstein et al., 2.1)."""

import numpy as np

from lvqflow.features.foreground import brightness
from lvqflow.features.sift import dense_sift


def colour_histogram(pixels: np.ndarray, bins: int) -> np.ndarray:
    """The share of the pixels in each RGB bin."""
    codes = colour_bins(pixels, bins).ravel()
    return (np.bincount(codes, minlength=bins**3) / max(len(codes), 1)).astype(np.float32)


def colour_bins(pixels: np.ndarray, bins: int) -> np.ndarray:
    """Each pixel's bin, with blue running fastest."""
    red, green, blue = np.moveaxis(pixels.astype(np.int32) * bins >> 8, -1, 0)
    return (red * bins + green) * bins + blue


def bin_colour(number: int, bins: int) -> str:
    """The middle of a bin, as #rrggbb."""
    levels = np.unravel_index(number, (bins, bins, bins))
    return "#" + "".join(f"{int((level + 0.5) * 256 / bins):02x}" for level in levels)


def descriptors(pixels: np.ndarray, background: int, step: int, cell: int) -> np.ndarray:
    """Dense SIFT of the brightest channel, so that hue matters little, with the background's noise flattened."""
    return dense_sift(np.maximum(brightness(pixels), background), step, cell)


def responses(image_descriptors: np.ndarray, detectors: np.ndarray) -> np.ndarray:
    """Each detector's largest dot product over the image."""
    return (image_descriptors[image_descriptors.any(axis=1)] @ detectors.T).max(axis=0, initial=0)
