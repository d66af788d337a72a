import sys
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from lvqflow.imaging.reading import UnusableImage
from lvqflow.imaging.video import sampled_frames
from tests.support.photographs import write_video

BRIGHTENING = [Image.new("L", (64, 48), 8 * number) for number in range(25)]


@pytest.mark.parametrize("suffix", ["mp4", "mkv", "avi"])
@pytest.mark.parametrize(
    ("every", "numbers"), [(0, range(25)), (0.2, range(0, 25, 2)), (0.75, [0, 8, 15, 23]), (60, [0])]
)
def test_the_first_frame_of_each_span_is_taken(suffix, every, numbers):
    write_video(f"clip.{suffix}", BRIGHTENING, rate=10)
    frames = list(sampled_frames(f"clip.{suffix}", every))
    assert [frame.number for frame in frames] == list(numbers)
    assert [frame.time for frame in frames] == pytest.approx(np.divide(numbers, 10))
    assert [np.mean(frame.image) for frame in frames] == pytest.approx(np.multiply(numbers, 8), abs=3.5)


def test_a_phone_video_is_turned_as_a_player_shows_it():
    pixels = np.zeros((48, 64), np.uint8)
    pixels[:16, :16] = 255
    write_video("phone.mp4", [Image.fromarray(pixels)], rate=10, rotation=90)
    [frame] = sampled_frames("phone.mp4", 0)
    assert np.abs(np.asarray(frame.image.convert("L"), int) - np.rot90(pixels)).mean() < 3


def test_a_playlist_is_not_followed():
    write_video("clip.mp4", BRIGHTENING, rate=10)
    Path("list.mp4").write_text("ffconcat version 1.0\nfile clip.mp4\n")
    with pytest.raises(UnusableImage, match="unreadable"):
        list(sampled_frames("list.mp4", 0))


def test_without_the_extra_it_is_named(monkeypatch):
    monkeypatch.setitem(sys.modules, "av", None)
    with pytest.raises(UnusableImage, match=r"lvqflow\[video\]"):
        list(sampled_frames("clip.mp4", 0))
