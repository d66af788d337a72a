"""Image files, Pillow images and arrays as upright 8-bit pictures."""

import heapq
import os
import struct
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

import numpy as np
from pi_heif import register_heif_opener
from PIL import ExifTags, Image, ImageFile, UnidentifiedImageError

from lvqflow.imaging.depth import choose_low_bytes, has_deep_colour, white_level

ImageLike = str | os.PathLike[str] | Image.Image | np.ndarray
MAX_PIXELS = 64_000_000
MIN_SIDE = 16  # of a face or a view of an object
FORMATS = ("PNG", "JPEG", "TIFF", "PPM", "GIF", "BMP", "WEBP", "AVIF", "HEIF")
_MOST_HEADERS = 2000
_OVERSHOOT = 0.3  # what resampling may add to an array of fractions
_MOST_Z = 5  # an array with no larger value has been standardised
_TOO_LARGE = f"larger than the limit of {MAX_PIXELS:,} pixels; scale it down"
_UPRIGHTING = {  # by EXIF orientation
    2: Image.Transpose.FLIP_LEFT_RIGHT,
    3: Image.Transpose.ROTATE_180,
    4: Image.Transpose.FLIP_TOP_BOTTOM,
    5: Image.Transpose.TRANSPOSE,
    6: Image.Transpose.ROTATE_270,
    7: Image.Transpose.TRANSVERSE,
    8: Image.Transpose.ROTATE_90,
}

register_heif_opener()
warnings.filterwarnings("ignore", module="PIL.TiffImagePlugin")  # of flaws in tags, without the file's name
warnings.filterwarnings("ignore", category=Image.DecompressionBombWarning)  # our own limit is lower


class UnusableImage(ValueError):
    """One image cannot be used. The message is the reason that `rejected.tsv` gives."""


def read_image(source: ImageLike, mode: str, least_side: int = MIN_SIDE) -> Image.Image:
    """In mode "L" or "RGB", with transparency shown as black."""
    return flattened(upright_picture(source, least_side), mode)


def upright_picture(source: ImageLike, least_side: int = MIN_SIDE) -> Image.Image:
    """The first frame, turned as its EXIF tag says."""
    if isinstance(source, np.ndarray):
        return _from_array(source, least_side)
    if isinstance(source, Image.Image):
        _check_size(*source.size, least_side)
        with as_unusable():
            return _in_eight_bits(source)
    with _opened(os.fspath(source), least_side) as stored:
        if has_deep_colour(stored):
            return _from_deep_colour(_upright(stored), os.fspath(source))
        return _in_eight_bits(stored)


def flattened(image: Image.Image, mode: str) -> Image.Image:
    with as_unusable():
        if image.has_transparency_data:
            image = Image.alpha_composite(Image.new("RGBA", image.size, "black"), image.convert("RGBA"))
        return image if image.mode == mode else image.convert(mode)


def upright_size(file: str, least_side: int = MIN_SIDE) -> tuple[int, int]:
    """Width and height after EXIF rotation, from the header alone."""
    with _opened(file, least_side) as image:
        sideways = _orientation(image) >= 5 and image.format != "TIFF"  # Pillow has turned a TIFF's size already
        return (image.height, image.width) if sideways else image.size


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
def _opened(file: str, least_side: int = MIN_SIDE) -> Iterator[ImageFile.ImageFile]:
    # Given a name, Pillow maps an uncompressed TIFF into memory, and then garbles it if it is turned.
    with as_unusable(), Path(file).open("rb") as stream, Image.open(stream, formats=FORMATS) as image:
        _check_size(*image.size, least_side)
        yield image


def _upright(image: Image.Image) -> Image.Image:
    """Pillow's `exif_transpose` also writes all tags anew, which fails on one of an unusual type."""
    image.load()  # this turns a TIFF, and removes its tag
    orientation = _orientation(image)
    return image.transpose(_UPRIGHTING[orientation]) if orientation in _UPRIGHTING else image.copy()


def _orientation(image: Image.Image) -> int:
    """1 if the tag is absent or damaged, for viewers then show the picture as it is stored."""
    try:
        # The base method, because PNG's own decodes the picture.
        orientation = int(Image.Image.getexif(image).get(ExifTags.Base.Orientation, 1))
    except (SyntaxError, TypeError, ValueError, struct.error):
        return 1
    return orientation if orientation in _UPRIGHTING else 1


def _check_size(width: int, height: int, least_side: int) -> None:
    if width * height > MAX_PIXELS:
        raise UnusableImage(f"its size of {width}x{height} is {_TOO_LARGE}")
    if min(width, height) < least_side:
        raise UnusableImage(f"its size of {width}x{height} is too small; {least_side} is the least")


def _from_array(values: np.ndarray, least_side: int) -> Image.Image:
    if values.ndim == 3 and values.shape[2] == 1:
        values = values[..., 0]
    if values.ndim < 2 or values.shape[2:] not in ((), (3,), (4,)):
        raise UnusableImage(f"its shape is {values.shape}; give (height, width), or that with 3 or 4 channels last")
    _check_size(values.shape[1], values.shape[0], least_side)
    if values.dtype == np.uint8:
        return Image.fromarray(values)
    if values.dtype.kind not in "biuf":
        raise UnusableImage(f"it holds {values.dtype}; give numbers")
    least, most = float(values.min()), float(values.max())
    if values.dtype.kind in "iu" and least >= 0:
        return Image.fromarray(_scaled_to_eight_bits(values.astype(np.float32)))
    for white in (1, 255):
        if least >= -_OVERSHOOT * white and most <= (1 + _OVERSHOOT) * white and (white == 1 or most > _MOST_Z):
            return Image.fromarray(np.rint(np.clip(values * (255 / white), 0, 255)).astype(np.uint8))
    raise UnusableImage(f"its values run from {least:g} to {most:g}; give them from 0 to 1, or from 0 to 255")


@contextmanager
def as_unusable() -> Iterator[None]:
    try:
        yield
    except (UnusableImage, MemoryError):
        raise
    except Image.DecompressionBombError as error:
        raise UnusableImage(f"its size is {_TOO_LARGE}") from error
    except UnidentifiedImageError as error:
        raise UnusableImage("unreadable: not a PNG, JPEG, TIFF, PGM, GIF, BMP, WebP, AVIF or HEIC image") from error
    except Exception as error:  # a damaged file makes each decoder fail in ways of its own
        cause = " ".join(str(getattr(error, "strerror", None) or error).split())
        raise UnusableImage(f"unreadable: {cause or type(error).__name__}") from error


def _in_eight_bits(stored: Image.Image) -> Image.Image:
    """Upright. Pillow's own conversion clips deep grey images at 255, and ignores a TIFF's word that 0 is white."""
    tags = getattr(stored, "tag_v2", {})
    in_planes = tags.get(ExifTags.Base.PlanarConfiguration) == 2 and stored.info.get("compression") == "raw"
    if in_planes and tags.get(ExifTags.Base.BitsPerSample) == (16, 16, 16):  # Pillow would garble it
        raise UnusableImage("unreadable: its 16-bit colours lie in separate planes; save it interleaved, or as PNG")
    image = _upright(stored)
    if not image.mode.startswith(("I", "F")):
        return image
    values = _scaled_to_eight_bits(np.asarray(image, dtype=np.float32))
    return Image.fromarray(255 - values if tags.get(ExifTags.Base.PhotometricInterpretation) == 0 else values)


def _from_deep_colour(high_bytes: Image.Image, file: str) -> Image.Image:
    """Those are the picture, unless it uses 12 bits or fewer."""
    high = np.asarray(high_bytes).astype(np.uint16) << 8
    if white_level(high) == 65535:
        return high_bytes
    with _opened(file, least_side=1) as again:
        choose_low_bytes(again)
        return Image.fromarray(_scaled_to_eight_bits((high | np.asarray(_upright(again))).astype(np.float32)))


def _scaled_to_eight_bits(values: np.ndarray) -> np.ndarray:
    white = white_level(values)
    if white is None or not values.min() >= 0:
        raise UnusableImage("its grey values are not between 0 and 65535; save it with 8 or 16 bits")
    return np.rint(np.minimum(values, white) * (255 / white)).astype(np.uint8)
