"""Frames of a video file, by PyAV."""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from PIL import Image

from lvqflow.imaging.reading import UnusableImage, as_unusable

VIDEO_SUFFIXES = (".mp4", ".m4v", ".mov", ".3gp", ".mkv", ".webm", ".avi", ".mpg", ".mpeg", ".mts", ".wmv", ".ogv")
# FFmpeg goes by the content, and a playlist would make it open other files and addresses.
_CONTAINERS = {"format_whitelist": "mov,matroska,avi,mpeg,mpegts,asf,ogg"}
_CLOCK_SLACK = 1e-3  # some containers count whole milliseconds


class Frame(NamedTuple):
    number: int  # from 0, among all of the video's
    time: float  # in seconds from the first
    image: Image.Image


def sampled_frames(file: str, every: float) -> Iterator[Frame]:
    """The first frame of each span of so many seconds, turned as a player shows it."""
    try:
        import av
    except ImportError as error:
        raise UnusableImage('reading video needs the extra `video`: pip install "lvqflow[video]"') from error

    with as_unusable(), Path(file).open("rb") as stream, av.open(stream, "r", container_options=_CONTAINERS) as video:
        start, last_span = None, -1.0
        for number, frame in enumerate(video.decode(video=0) if video.streams.video else ()):
            time = frame.time
            if time is None:
                time = number / float(video.streams.video[0].guessed_rate or 25)
            start = time if start is None else start
            span = (time - start + _CLOCK_SLACK) // every if every else number
            if span > last_span:
                last_span = span
                yield Frame(number, round(time - start, 6), frame.to_image().rotate(frame.rotation, expand=True))
        if start is None:
            raise UnusableImage("unreadable: it holds no frames of video")
