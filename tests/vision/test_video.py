import sys
from pathlib import Path

import av
import numpy as np
import pytest
from PIL import Image

from lvqflow.vision.reading import UnusableImage
from lvqflow.vision.video import sampled_frames
from tests.support.photographs import write_video

BRIGHTENING = [Image.new("L", (64, 48), 8 * number) for number in range(25)]


@pytest.mark.parametrize("suffix", ["mp4", "mkv", "avi", "ts", "flv"])
@pytest.mark.parametrize(
    ("every", "numbers"), [(0, range(25)), (0.2, range(0, 25, 2)), (0.75, [0, 8, 15, 23]), (60, [0])]
)
def test_the_first_frame_of_each_span_is_taken(suffix, every, numbers):
    write_video(f"clip.{suffix}", BRIGHTENING, rate=10, codec="libx264")  # which stores frames out of order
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


@pytest.mark.parametrize("signs", [(1, 1), (1, -1), (-1, 1), (-1, -1)])
@pytest.mark.parametrize("sideways", [False, True])
def test_each_pixel_goes_where_the_display_matrix_sends_it(sideways, signs):
    pixels = np.kron(np.arange(12).reshape(3, 4) * 20, np.ones((16, 16))).astype(np.uint8)
    (a, b), (c, d) = linear = np.diag(signs)[::-1] if sideways else np.diag(signs)
    matrix = [int(value) << 16 for value in (a, b, 0, c, d, 0, 0, 0)] + [1 << 30]
    write_video("clip.mp4", [Image.fromarray(pixels)], rate=10, matrix=matrix)
    y, x = np.indices(pixels.shape)
    places = np.dstack([x, y]) @ linear
    places -= places.min(axis=(0, 1))
    expected = np.zeros(places.max(axis=(0, 1))[::-1] + 1)
    expected[places[..., 1], places[..., 0]] = pixels
    [frame] = sampled_frames("clip.mp4", 0)
    assert np.abs(np.asarray(frame.image.convert("L")) - expected).mean() < 3


@pytest.mark.parametrize(("codec", "suffix"), [("libx264", "mp4"), ("libx264", "mkv"), ("mpeg4", "avi")])
def test_a_damaged_packet_costs_its_own_frame_alone(codec, suffix, caplog):
    clip = Path(f"clip.{suffix}")
    write_video(clip, [Image.new("L", (64, 48), 4 * number) for number in range(60)], rate=10, codec=codec)
    with av.open(clip) as video:
        packets = list(video.demux())
        lost, content = round(packets[14].pts * packets[14].time_base * 10), bytes(packets[14])
    clip.write_bytes(clip.read_bytes().replace(content, b"\xff" * len(content), 1))
    frames = list(sampled_frames(str(clip), 0))
    assert [frame.number for frame in frames] == [number for number in range(60) if number != lost]
    assert [frame.time for frame in frames] == pytest.approx([frame.number / 10 for frame in frames])
    assert [record.args for record in caplog.records] == [(str(clip), 1)]


def test_wide_pixels_are_made_square():
    write_video("wide.mp4", BRIGHTENING[:1], rate=10, pixel_shape=1.5)
    assert [frame.image.size for frame in sampled_frames("wide.mp4", 0)] == [(96, 48)]


def test_a_file_that_is_cut_short_gives_its_frames_and_then_says_so():
    noise = np.random.default_rng(0).integers(0, 256, (50, 48, 64), np.uint8)
    write_video("clip.mkv", list(map(Image.fromarray, noise)), rate=10)
    Path("cut.mkv").write_bytes(Path("clip.mkv").read_bytes()[: Path("clip.mkv").stat().st_size // 2])
    frames = sampled_frames("cut.mkv", 1)
    assert [next(frames).time, next(frames).time] == [0, 1]
    with pytest.raises(UnusableImage, match=r"cut short, after 2\.\d of its 5\.0 seconds"):
        list(frames)


def test_a_playlist_is_not_followed():
    write_video("clip.mp4", BRIGHTENING, rate=10)
    Path("list.mp4").write_text("ffconcat version 1.0\nfile clip.mp4\n")
    with pytest.raises(UnusableImage, match="unreadable"):
        list(sampled_frames("list.mp4", 0))


def test_without_the_extra_it_is_named(monkeypatch):
    monkeypatch.setitem(sys.modules, "av", None)
    with pytest.raises(UnusableImage, match=r"lvqflow\[video\]"):
        list(sampled_frames("clip.mp4", 0))
