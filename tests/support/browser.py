"""Laying a report out in Chromium."""

import html
import json
import os
import re
import shutil
import subprocess
import tempfile
from pathlib import Path

import pytest

needs_chromium = pytest.mark.skipif(not shutil.which("chromium"), reason="needs Chromium")
WIDTHS = {"desktop": 1200, "phone": 390, "A4": 680}  # the last is 210 mm less the margins
_FLAGS = "--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking"
_FLAGS += " --disable-component-update --disable-sync --hide-scrollbars --enable-logging=stderr"
_MEASURE = """<script>onload = () => {
  const found = {};
  for (const frame of document.querySelectorAll("iframe")) {
    const page = frame.contentDocument, overflowing = [];
    if (frame.id != "A4") page.querySelectorAll("details").forEach(details => details.open = true);
    for (const element of page.body.querySelectorAll("*")) {
      const outside = element.getBoundingClientRect().right > page.body.getBoundingClientRect().right + 1;
      const cut = element.clientWidth && element.scrollWidth > element.clientWidth + 1;
      if (outside || cut) overflowing.push(element.tagName + " " + element.textContent.slice(0, 40));
    }
    const zooms = [...page.querySelectorAll(".plot img")].map(plot => plot.width / plot.naturalWidth);
    const hidden = [...page.querySelectorAll("pre, .photo, .choice svg")].filter(each => !each.checkVisibility());
    found[frame.id] = {overflowing, plot_text: Math.min(...zooms) * 8 * 96 / 72, hidden: hidden.length};
  }
  document.body.textContent = JSON.stringify(found);
}</script>"""


def chromium(*arguments):
    as_root = ["--no-sandbox"] if os.geteuid() == 0 else []
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as profile:
        command = ["chromium", *_FLAGS.split(), *as_root, f"--user-data-dir={profile}", *arguments]
        return subprocess.run(command, capture_output=True, text=True, timeout=120, check=True)


def layouts(page):
    """For each width: what overflows, the pixels of the plots' text, and how many parts stay hidden."""
    frames = []
    for name, width in WIDTHS.items():
        styled = page.replace("@media print", "@media all").replace("@media screen", "@media speech")
        source = html.escape(styled if name == "A4" else page)
        frames.append(f'<iframe id="{name}" width="{width}" height="900" srcdoc="{source}"></iframe>')
    wrapper = Path("layouts.html").absolute()
    wrapper.write_text(f'<!doctype html><meta charset="utf-8">{"".join(frames)}{_MEASURE}', encoding="utf-8")
    shown = chromium("--dump-dom", wrapper.as_uri())
    assert "CONSOLE" not in shown.stderr  # the page's security policy turns any request into such an error
    return json.loads(html.unescape(re.search(r"<body>(.*)</body>", shown.stdout, re.DOTALL)[1]))


def assert_fits_everywhere(page):
    for name, found in layouts(page).items():
        assert (found["overflowing"], found["hidden"]) == ([], 0), name
        assert found["plot_text"] > 9.5, name
