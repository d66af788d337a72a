"""Image files as upright 8-bit pictures."""

import heapq
import os
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

import numpy as np
from PIL import ExifTags, Image, ImageOps, UnidentifiedImageError

MAX_PIXELS = 64_000_000
MIN_SIDE = 16  # of a face or a view of an object
FORMATS = ("PNG", "JPEG", "TIFF", "PPM", "GIF", "BMP", "WEBP")
_MOST_HEADERS = 2000

warnings.filterwarnings("ignore", category=Image.DecompressionBombWarning)  # our own limit is lower


class UnusableImage(ValueError):
    """One image cannot be used. The message is the reason that `rejected.tsv` gives."""


def read_image(file: str, mode: str, least_side: int = MIN_SIDE) -> Image.Image:
    """The first frame in mode "L" or "RGB", turned as its EXIF tag says, with transparency shown as black."""
    with _opened(file, least_side) as stored:
        image = _to_eight_bits(ImageOps.exif_transpose(stored))
        if image.has_transparency_data:
            image = Image.alpha_composite(Image.new("RGBA", image.size, "black"), image.convert("RGBA"))
        return image.convert(mode)


def upright_size(file: str, least_side: int = MIN_SIDE) -> tuple[int, int]:
    """Width and height after EXIF rotation, from the header alone."""
    with _opened(file, least_side) as image:
        # The base method, because PNG's own decodes the picture. Pillow has turned a TIFF's size already.
        sideways = Image.Image.getexif(image).get(ExifTags.Base.Orientation) in (5, 6, 7, 8)
        return (image.height, image.width) if sideways and image.format != "TIFF" else image.size


def most_pixels(files: Sequence[str]) -> int:
    """Of any usable image, by the headers. Of a large set, only the largest files are opened."""
    most = 0
    for file in heapq.nlargest(_MOST_HEADERS, files, key=os.path.getsize):
        with suppress(UnusableImage), _opened(file) as image:
            most = max(most, image.width * image.height)
    return most


def header_problem(file: str) -> str:
    """Why the header alone makes a file unusable, or else an empty string."""
    try:
        with _opened(file):
            return ""
    except UnusableImage as error:
        return str(error)


@contextmanager
def _opened(file: str, least_side: int = MIN_SIDE) -> Iterator[Image.Image]:
    too_large = f"larger than the limit of {MAX_PIXELS:,} pixels; scale it down"
    try:
        # Given a name, Pillow maps an uncompressed TIFF into memory, and then garbles it if it is turned.
        with Path(file).open("rb") as stream, Image.open(stream, formats=FORMATS) as image:
            if image.width * image.height > MAX_PIXELS:
                raise UnusableImage(f"its size of {image.width}x{image.height} is {too_large}")
            if min(image.size) < least_side:
                raise UnusableImage(f"its size of {image.width}x{image.height} is too small; {least_side} is the least")
            yield image
    except UnusableImage:
        raise
    except Image.DecompressionBombError as error:
        raise UnusableImage(f"its size is {too_large}") from error
    except UnidentifiedImageError as error:
        raise UnusableImage("unreadable: not a PNG, JPEG, TIFF, PGM, GIF, BMP or WebP image") from error
    except (OSError, ValueError, SyntaxError, EOFError) as error:
        raise UnusableImage(f"unreadable: {getattr(error, 'strerror', None) or error}") from error


def _to_eight_bits(image: Image.Image) -> Image.Image:
    """Pillow's own conversion clips deep grey images at 255."""
    if not image.mode.startswith(("I", "F")):
        return image
    values = np.asarray(image, dtype=np.float32)
    whites = [white for white in (1, 255, 4095, 65535) if values.max() <= white]
    if not whites or values.min() < 0:
        raise UnusableImage("its grey values are not between 0 and 65535; save it with 8 or 16 bits")
    return Image.fromarray(np.rint(values * (255 / whites[0])).astype(np.uint8))
