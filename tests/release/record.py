"""python -m tests.release.record FOLDER stores what this checkout does, as the record of a new release."""

import json
import os
import sys
import tempfile
from pathlib import Path

from tests.release import observations
from tests.support.project import TINY, Project


def record(folder):
    folder.mkdir()  # an existing record is never rewritten
    tiny = Project("tiny", TINY)
    tiny.run()
    records = {
        "configs": observations.configs(),
        "signatures": observations.signatures(),
        "flags": observations.flags(),
        "estimator_files": observations.estimator_files(),
        "tiny": {"config": TINY, "results": observations.run_results(tiny)},
        "commands": observations.command_outputs(),
    }
    for name, content in records.items():
        (folder / f"{name}.json").write_text(_one_entry_a_line(content) + "\n")
    for name in ("GMLVQ-given", "RSLVQ", "CLVQ"):
        (folder / f"{name}.h5").write_bytes(Path(f"{name}.h5").read_bytes())


def _one_entry_a_line(content, depth=2):
    if depth and isinstance(content, dict):
        entries = [f"{json.dumps(key)}: {_one_entry_a_line(value, depth - 1)}" for key, value in content.items()]
        return "{\n" + ",\n".join(entries) + "\n}"
    if depth == 2:
        return "[\n" + ",\n".join(map(json.dumps, content)) + "\n]"
    return json.dumps(content)


if __name__ == "__main__":
    target = Path(sys.argv[1]).absolute()
    with tempfile.TemporaryDirectory() as scratch:
        os.chdir(scratch)
        record(target)
