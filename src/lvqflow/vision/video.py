"""Frames of a video file, by PyAV."""

import logging
import math
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from PIL import Image

from lvqflow.vision.reading import UnusableImage, as_unusable

if TYPE_CHECKING:
    from av import VideoFrame
    from av.container import InputContainer


# FFmpeg goes by the content, and a playlist would make it open other files and addresses.
_CONTAINERS = {"format_whitelist": "mov,matroska,avi,mpeg,mpegts,asf,ogg,flv"}
_CLOCK_SLACK = 1e-3  # some containers count whole milliseconds
_MOST_SECONDS_MISSING = 1
log = logging.getLogger(__name__)


class Frame(NamedTuple):
    number: int  # from 0, among all of the video's
    time: float  # in seconds from the first
    image: Image.Image


def sampled_frames(file: str, every: float) -> Iterator[Frame]:
    """The first frame of each span of so many seconds, as a player shows it."""
    try:
        import av
    except ImportError as error:
        raise UnusableImage('reading video needs the extra `video`: pip install "lvqflow[video]"') from error

    with as_unusable(), Path(file).open("rb") as stream, av.open(stream, "r", container_options=_CONTAINERS) as video:
        last_span, lost = -1.0, list[int | None]()
        for decoded, (time, frame) in enumerate(_timed_frames(video, lost) if video.streams.video else ()):
            number = decoded + sum(stamp is None or frame.pts is None or stamp < frame.pts for stamp in lost)
            span = (time + _CLOCK_SLACK) // every if every else number
            if span > last_span:
                last_span = span
                width = round(frame.width * (video.streams.video[0].sample_aspect_ratio or 1))
                yield Frame(number, round(time, 6), _as_displayed(frame, width))
        if last_span < 0:
            raise UnusableImage("unreadable: it holds no frames of video")
        if lost:
            log.warning("Note: %s has %d damaged frame(s), which are left out.", file, len(lost))


def _as_displayed(frame: "VideoFrame", width: int) -> Image.Image:
    """The display matrix sends (x, y) to (a x + c y, b x + d y). PyAV's `rotation` misses that it may mirror."""
    image, matrix = frame.to_image(width=width), frame.side_data.get("DISPLAYMATRIX")
    if matrix is None:
        return image
    a, b, _, c, d = np.frombuffer(bytes(matrix), np.int32)[:5].tolist()
    if a * d < b * c:
        image, a, b = image.transpose(Image.Transpose.FLIP_LEFT_RIGHT), -a, -b
    return image.rotate(-round(math.degrees(math.atan2(b, a))), expand=True)


def _timed_frames(video: "InputContainer", lost: list[int | None]) -> Iterator[tuple[float, "VideoFrame"]]:
    """A frame without a stamp, or with one that runs backwards, follows the last at the usual rate."""
    stream, start, time = video.streams.video[0], 0.0, None
    for frame in _decoded(video, lost):
        stamp = frame.dts if video.format.name == "avi" else frame.pts  # AVI stores no times of presentation
        stamped = None if stamp is None or stream.time_base is None else float(stamp * stream.time_base)
        if time is None:
            start = time = stamped or 0.0
        elif stamped is None or stamped <= time:
            time += 1 / float(stream.guessed_rate or 25)
        else:
            time = stamped
        yield time - start, frame


def _decoded(video: "InputContainer", lost: list[int | None]) -> Iterator["VideoFrame"]:
    """The stamp of each packet that cannot be decoded is added to `lost`.

    A file that is cut short may end without an error. Its sound counts too, since that may outlast the picture.
    """
    from av import FFmpegError

    stream, reached = video.streams.video[0], 0.0
    for packet in video.demux():
        if packet.pts is not None and packet.time_base:
            reached = max(reached, float((packet.pts + (packet.duration or 0)) * packet.time_base))
        if packet.stream.index == stream.index:
            try:
                yield from stream.decode(packet)
            except MemoryError:
                raise
            except FFmpegError:
                lost.append(packet.pts)
    promised = (video.duration or 0) / 1e6
    if reached < promised - _MOST_SECONDS_MISSING:
        raise UnusableImage(f"unreadable: it is cut short, after {reached:.1f} of its {promised:.1f} seconds")
