"""Image files, Pillow images and arrays as upright 8-bit pictures, whatever their depth, and resizing them."""

import heapq
import io
import os
import struct
import sys
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

import numpy as np
from pi_heif import register_heif_opener
from PIL import ExifTags, Image, ImageFile, UnidentifiedImageError

from lvqflow.core.preprocessing import ANY_WHITE, EARLIER_WHITES, Whites

ImageLike = str | os.PathLike[str] | Image.Image | np.ndarray
MAX_PIXELS = 64_000_000
MIN_SIDE = 16  # of a face or a view of an object
FORMATS = ("PNG", "JPEG", "TIFF", "PPM", "GIF", "BMP", "WEBP", "AVIF", "HEIF")
_MOST_HEADERS = 2000
_OVERSHOOT = 0.3  # what resampling may add to an array of fractions
_MOST_Z = 5  # an array with no larger value has been standardised
_OVEREXPOSURE = 2  # up to this multiple of a model's white is clipped; beyond it, an image has more bits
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
_OTHER_BYTE = {"16B": "16L", "16L": "16B", "16N": "16B" if sys.byteorder == "little" else "16L"}
_GREY_WITH_ALPHA = "LA;16B"
_MOST_HOT_SHARE, _MOST_HOT_IN_A_SMALL_IMAGE = 0.002, 4


class UnusableImage(ValueError):
    """One image cannot be used. The message is the reason that `rejected.tsv` gives."""


def read_image(source: ImageLike, mode: str, least_side: int = MIN_SIDE, whites: Whites = ANY_WHITE) -> Image.Image:
    """In mode "L" or "RGB", with transparency shown as black."""
    return flattened(upright_picture(source, least_side, whites), mode)


def upright_picture(source: ImageLike | bytes, least_side: int = MIN_SIDE, whites: Whites = ANY_WHITE) -> Image.Image:
    """The first frame, turned as its EXIF tag says. Bytes are a file's content."""
    if isinstance(source, np.ndarray):
        return _from_array(source, least_side, whites)
    if isinstance(source, Image.Image):
        _check_size(*source.size, least_side)
        with as_unusable():
            return _in_eight_bits(source, whites)
    with _opened(os.fspath(source), least_side) as stored:
        if has_deep_colour(stored):
            return _from_deep_colour(_upright(stored), os.fspath(source), whites)
        return _in_eight_bits(stored, whites)


def own_white(source: ImageLike | bytes) -> int:
    """The least white level that holds a deep image. It is 0 for any other, and for one that cannot be used."""
    with suppress(UnusableImage), as_unusable():
        if (values := _deep_values(source)) is not None:
            return _white_of(values, ANY_WHITE)
    return 0


def is_jpeg(file: str) -> bool:
    """Then it is not deep, which Pillow would take ten times as long to tell."""
    with suppress(OSError), Path(file).open("rb", buffering=0) as stream:
        return stream.read(3) == b"\xff\xd8\xff"
    return False


def _deep_values(source: ImageLike | bytes) -> np.ndarray | None:
    if isinstance(source, np.ndarray):
        return _without_alpha(source) if _holds_counts(source) else None
    if isinstance(source, Image.Image):
        return np.asarray(source) if _is_deep_grey(source) else None
    with _opened(os.fspath(source), least_side=1) as stored:
        if has_deep_colour(stored):
            return _deep_colours(_upright(stored), os.fspath(source))
        return _deep_values(stored)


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
def _opened(file: str | bytes, least_side: int = MIN_SIDE) -> Iterator[ImageFile.ImageFile]:
    # Given a name, Pillow maps an uncompressed TIFF into memory, and then garbles it if it is turned.
    with (
        as_unusable(),
        io.BytesIO(file) if isinstance(file, bytes) else Path(file).open("rb") as stream,
        Image.open(stream, formats=FORMATS) as image,
    ):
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


def _from_array(values: np.ndarray, least_side: int, whites: Whites) -> Image.Image:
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
    if _holds_counts(values):
        if whites == EARLIER_WHITES or values.shape[2:] != (4,):
            return Image.fromarray(_scaled_to_eight_bits(values, whites))
        alpha = _scaled_to_eight_bits(values[..., 3], ANY_WHITE)
        return Image.fromarray(np.dstack([_scaled_to_eight_bits(values[..., :3], whites), alpha]))
    for white in (1, 255):
        if least >= -_OVERSHOOT * white and most <= (1 + _OVERSHOOT) * white and (white == 1 or most > _MOST_Z):
            return Image.fromarray(np.rint(np.clip(values * (255 / white), 0, 255)).astype(np.uint8))
    raise UnusableImage(f"its values run from {least:g} to {most:g}; give them from 0 to 1, or from 0 to 255")


def _holds_counts(values: np.ndarray) -> bool:
    return values.dtype.kind in "iu" and values.dtype != np.uint8 and values.min() >= 0


def _without_alpha(values: np.ndarray) -> np.ndarray:
    return values[..., :3] if values.ndim == 3 else values


def _is_deep_grey(image: Image.Image) -> bool:
    return image.mode.startswith(("I", "F"))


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


def _in_eight_bits(stored: Image.Image, whites: Whites) -> Image.Image:
    """Upright. Pillow's own conversion clips deep grey images at 255, and ignores a TIFF's word that 0 is white."""
    tags = getattr(stored, "tag_v2", {})
    in_planes = tags.get(ExifTags.Base.PlanarConfiguration) == 2 and stored.info.get("compression") == "raw"
    if in_planes and tags.get(ExifTags.Base.BitsPerSample) == (16, 16, 16):  # Pillow would garble it
        raise UnusableImage("unreadable: its 16-bit colours lie in separate planes; save it interleaved, or as PNG")
    image = _upright(stored)
    if not _is_deep_grey(image):
        return image
    values = _scaled_to_eight_bits(np.asarray(image), whites)
    return Image.fromarray(255 - values if tags.get(ExifTags.Base.PhotometricInterpretation) == 0 else values)


def _from_deep_colour(high_bytes: Image.Image, file: str | bytes, whites: Whites) -> Image.Image:
    """Those are the picture, if it uses all 16 bits."""
    is_full = white_level(np.asarray(high_bytes)[..., :3].astype(np.uint16) << 8, whites) == 65535
    if is_full or (whites == EARLIER_WHITES and high_bytes.mode != "RGB"):
        return high_bytes
    colours = _scaled_to_eight_bits(_deep_colours(high_bytes, file), whites)
    return Image.fromarray(np.dstack([colours, np.asarray(high_bytes)[..., 3:]]))


def _deep_colours(high_bytes: Image.Image, file: str | bytes) -> np.ndarray:
    with _opened(file, least_side=1) as again:
        channels = choose_low_bytes(again)
        return np.asarray(high_bytes)[..., :3].astype(np.uint16) << 8 | np.asarray(_upright(again))[..., channels]


def _scaled_to_eight_bits(values: np.ndarray, whites: Whites) -> np.ndarray:
    white = _white_of(values, whites)
    return np.rint(np.minimum(values.astype(np.float32), white) * (255 / white)).astype(np.uint8)


def _white_of(values: np.ndarray, whites: Whites) -> int:
    is_float = values.dtype.kind == "f"
    possible = tuple(white for white in ANY_WHITE if is_float or white == 1 or white >= 255)
    own = white_level(values, whites if whites == EARLIER_WHITES else possible)
    if own is None or not values.min() >= 0:
        raise UnusableImage("its grey values are not between 0 and 65535; save it with 8 or 16 bits")
    if len(whites) > 1 or (is_float and own == 1 and whites[0] >= 255):  # fractions, among counts
        return own
    [white] = whites
    if own > white and white_level(values, (_OVEREXPOSURE * white,)) is None:
        raise UnusableImage(
            f"its values reach {values.max():g}, but white was {white} in the images that were learned from; "
            "scale it to that range, or save it with 8 bits"
        )
    return white


def resized(image: Image.Image, size: Sequence[int], resampling: int = Image.Resampling.BILINEAR) -> np.ndarray:
    width, height = size
    return np.asarray(image.resize((width, height), resampling))


def read_in_colour(source: ImageLike, whites: Whites) -> Image.Image:
    """However small it is."""
    return read_image(source, "RGB", least_side=1, whites=whites)


def white_level(values: np.ndarray, whites: Whites) -> int | None:
    """The least that holds all pixels but the hot ones, or None if none does."""
    for white in whites:
        above = values > white
        if not above.any() or _are_hot_pixels(above):
            return white
    return None


def has_deep_colour(image: ImageFile.ImageFile) -> bool:
    """Before it is loaded. Pillow keeps only the high bytes of such an image."""
    modes = ("RGB;16", "RGBA;16", "RGBX;16", _GREY_WITH_ALPHA)
    return image.format in ("PNG", "TIFF") and any(_raw_mode(tile.args).startswith(modes) for tile in image.tile)


def choose_low_bytes(image: ImageFile.ImageFile) -> list[int]:
    """Pillow has no mode for 16-bit colour. Told the wrong byte order, it loads the low bytes.

    Returns the channels in which those of red, green and blue will be.
    """
    is_grey = _raw_mode(image.tile[0].args) == _GREY_WITH_ALPHA  # it has no other byte order, but four bytes
    for position, tile in enumerate(image.tile):
        channels, _, order = _raw_mode(tile.args).partition(";")
        swapped = "RGBA" if is_grey else f"{channels};{_OTHER_BYTE[order]}"
        image.tile[position] = tile._replace(
            args=(swapped, *tile.args[1:]) if isinstance(tile.args, tuple) else swapped
        )
    return [1, 1, 1] if is_grey else [0, 1, 2]


def _raw_mode(args: object) -> str:
    return str(args[0] if isinstance(args, tuple) else args)


def _are_hot_pixels(above: np.ndarray) -> bool:
    """They are few, and nowhere fill three by three pixels, as a small bright object would."""
    if np.count_nonzero(above) > max(_MOST_HOT_SHARE * above.size, _MOST_HOT_IN_A_SMALL_IMAGE) or above.all():
        return False
    across = above[:, :-2] & above[:, 1:-1] & above[:, 2:]
    return not (across[:-2] & across[1:-1] & across[2:]).any()


def at_resolution(crop: np.ndarray, share: float) -> np.ndarray:
    """Scaled down to that share of its width and height, and up again."""
    image = Image.fromarray(crop)
    small = resized(image, [max(1, round(share * side)) for side in image.size])
    return resized(Image.fromarray(small), image.size)
