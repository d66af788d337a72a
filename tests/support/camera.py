"""The page of `lvqflow serve` in Chromium, whose fake camera plays given frames."""

import shutil
from contextlib import contextmanager
from pathlib import Path

from PIL import Image
from playwright.sync_api import sync_playwright

_RATE = 10


def write_film(frames, file="camera.y4m"):
    """Chromium reads the file anew whenever the camera is started, and plays it in a loop."""
    height, width = frames[0].shape[:2]
    parts = [f"YUV4MPEG2 W{width} H{height} F{_RATE}:1 Ip A1:1 C420jpeg\n".encode()]
    for frame in frames:
        luma, *chroma = Image.fromarray(frame).convert("YCbCr").split()
        planes = [luma.point(lambda v: 16 + v * 219 / 255)]  # video's narrower range
        planes += [plane.reduce(2).point(lambda v: 16 + v * 224 / 255) for plane in chroma]
        parts += [b"FRAME\n", *(plane.tobytes() for plane in planes)]
    Path(f"{file}.new").write_bytes(b"".join(parts))
    Path(f"{file}.new").replace(file)


@contextmanager
def opened_page(url, camera="camera.y4m", allowed=True, **context):
    """It fails at the end if a script has failed, or anything was asked of another address."""
    flags = [f"--use-fake-ui-for-media-stream{'' if allowed else '=deny'}", "--disable-quic"]
    flags += [f"--use-fake-device-for-media-stream{'' if camera else '=device-count=0'}"]
    if camera:
        flags.append(f"--use-file-for-fake-video-capture={Path(camera).absolute()}")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=flags)
        page, faults, origin = browser.new_context(**context).new_page(), [], "/".join(url.split("/")[:3])
        page.on("pageerror", lambda error: faults.append(error))
        page.on("console", lambda message: "Content Security" in message.text and faults.append(message.text))
        page.on(
            "request", lambda request: origin in request.url or request.url[:5] == "data:" or faults.append(request)
        )
        page.goto(url)
        yield page
        browser.close()
    assert faults == []


def play(page, frames):
    """Put something else before the camera."""
    page.get_by_role("button", name="Stop the camera").click()
    write_film(frames)
    page.get_by_role("button", name="Start the camera").click()
    page.get_by_role("button", name="Stop the camera").wait_for()


def record(page, views):
    """By the keyboard."""
    page.locator("#record").focus()
    page.keyboard.down("Space")
    page.locator("#views li").nth(views - 1).wait_for()
    page.keyboard.up("Space")


def teach(page, names):
    count = page.locator("#lessons li").count()
    page.locator("#yes").fill(names)
    page.keyboard.press("Enter")
    page.locator("#lessons li").nth(count).wait_for()
