"""Colour histograms, and the responses of parts detectors, for RGB pixels (Kirstein et al., 2.1)."""

import numpy as np

from lvqflow.features.sift import dense_sift


def colour_histogram(pixels: np.ndarray, bins: int, background: int) -> np.ndarray:
    """The share of the foreground in each RGB bin, with blue running fastest."""
    red, green, blue = np.moveaxis(pixels.astype(np.int32) * bins >> 8, 2, 0)
    codes = ((red * bins + green) * bins + blue)[_brightness(pixels) > background]
    return (np.bincount(codes, minlength=bins**3) / max(len(codes), 1)).astype(np.float32)


def descriptors(pixels: np.ndarray, background: int, step: int, cell: int) -> np.ndarray:
    """Dense SIFT of the brightest channel, so that hue matters little, with the background's noise flattened."""
    return dense_sift(np.maximum(_brightness(pixels), background), step, cell)


def responses(image_descriptors: np.ndarray, detectors: np.ndarray) -> np.ndarray:
    """Each detector's largest dot product over the image."""
    return (image_descriptors[image_descriptors.any(axis=1)] @ detectors.T).max(axis=0, initial=0)


def _brightness(pixels: np.ndarray) -> np.ndarray:
    return np.maximum(np.maximum(pixels[..., 0], pixels[..., 1]), pixels[..., 2])
