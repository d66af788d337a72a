"""Following a tutorial as its reader would."""

import re
import subprocess
from pathlib import Path

_BLOCK = re.compile(r"(?:this\s+as\s+`([^`]+)`:\n\n)?```(\w+)\n(.*?)```", re.DOTALL)
_NUMBER = re.compile(r"-?\d+\.\d+|(?<=\t)0\b")


def follow(page, environment):
    """Save its files and run its commands. Yields each command, the lines that the page shows, and the real output."""
    folder = Path.cwd()
    for file, language, text in _BLOCK.findall(page.read_text()):
        if file:
            (folder / file).write_text(text)
        if language != "console":
            continue
        for step in re.split(r"^\$ ", text, flags=re.MULTILINE)[1:]:
            command, *shown = step.splitlines()
            if command.startswith("cd "):
                folder /= command.removeprefix("cd ")
                continue
            done = subprocess.run(["bash", "-c", command], cwd=folder, env=environment, capture_output=True, text=True)
            assert done.returncode == 0, f"{command}\n{done.stderr}"
            yield command, shown, done.stdout


def missing_lines(shown, output):
    """Three dots stand for anything. Other libraries may move a score a little."""
    remaining = iter(output.splitlines())
    return [line for line in shown if line != "..." and not any(_alike(line, real) for real in remaining)]


def _alike(shown, real):
    if shown.endswith("..."):
        return real.startswith(shown.removesuffix("..."))
    if _NUMBER.sub("0", shown).split() != _NUMBER.sub("0", real).split():
        return False
    pairs = zip(map(float, _NUMBER.findall(shown)), map(float, _NUMBER.findall(real)), strict=True)
    return all(abs(a - b) <= (1 if abs(a) > 1 else 0.01) for a, b in pairs)
