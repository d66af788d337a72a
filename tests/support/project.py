"""A working directory in which real `snakemake` calls run."""

import csv
import os
import re
import shutil
import signal
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import h5py
import psutil
import yaml

from lvqflow.data.layouts.demo import DemoFaces, DemoObjects
from tests.support.data import ROOT

TINY = yaml.safe_load((ROOT / "config/tiny.yaml").read_text())

# A shell's background job ignores SIGINT. Snakemake would inherit that, and a Ctrl-C that we send would do nothing.
signal.signal(signal.SIGINT, signal.default_int_handler)


def read_tsv(path):
    with Path(path).open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file, delimiter="\t"))


def is_kept(path):
    """Whether it is, or lies in, a taught model's copy or something that a run has set aside."""
    return bool(re.search(r"\.(kept|taught)-\d", str(path)))


def _without_timings(page):
    """They stand in one table of the life-long study, and in two of its verdicts, which the opening counts."""
    page = re.sub(r'<div class="claim \w+ timed">.*?</div>', "", page, flags=re.DOTALL)
    return re.sub(r">\d+\.\d\d s</td>|Of 9 claims[^<]*", "", page)


class Project:
    def __init__(self, folder, config=None, root=ROOT, prefix=()):
        self.folder, self.root, self.prefix = Path(folder).absolute(), root, prefix
        self.folder.mkdir(parents=True, exist_ok=True)
        self.config = yaml.safe_load(yaml.safe_dump(config or {}))
        self.python, self.environment, self.snakefile = sys.executable, {}, None

    def with_faces(self, subjects=4, **study):
        DemoFaces(subjects=subjects, images=7 * subjects, size=[160, 120]).render(self.folder / "data", 0, 1)
        small = {"features": ["lbp"], "classifiers": ["rslvq"], "folds": 2, "sweeps": False}
        self.config["expression"] = {"datasets": {"own": {"path": "data/manifest.tsv"}}} | small | study
        return self

    def with_objects(self, **study):
        DemoObjects(train_objects=10, test_objects=5, views_per_object=3).render(self.folder / "data", 0, 1)
        datasets = {"own": {"views": "data/views.tsv", "labels": "data/labels.tsv"}}
        self.config["lifelong"] = TINY["lifelong"] | {"datasets": datasets, "runs": 1} | study
        return self

    def copy(self, folder, only_data=False):
        source = "data" if only_data else ""
        if (self.folder / source).exists():
            shutil.copytree(self.folder / source, Path(folder, source))
        return Project(folder, self.config, self.root)

    def start(self, *options, **popen):
        (self.folder / "config.yaml").write_text(yaml.safe_dump(self.config, sort_keys=False))
        snakefile = self.snakefile or self.root / "Snakefile"
        command = [*self.prefix, self.python, "-m", "snakemake", *options, "--snakefile", snakefile]
        environment = os.environ | {"PYTHONPATH": str(self.root / "src")} | self.environment
        streams = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
        return subprocess.Popen(command, cwd=self.folder, env=environment, **(streams | popen))

    def run(self, *options, seconds=900):
        """The jobs that ran, by the names of their logs."""
        before, process = self._log_times(), self.start(*options)
        self.output = process.communicate(timeout=seconds)[0]
        assert process.returncode == 0, self.output
        return {name for name, time in self._log_times().items() if time != before.get(name)}

    def watch(self, *options):
        """A run's seconds, and the peak megabytes of Snakemake and all its processes together."""
        started, peak = time.perf_counter(), 0
        with (self.folder / "console.txt").open("w") as console:
            process = self.start(*options, stdout=console)
            while process.poll() is None:
                with suppress(psutil.NoSuchProcess):
                    family = [parent := psutil.Process(process.pid), *parent.children(recursive=True)]
                    peak = max(peak, sum(each.memory_info().rss for each in family))
                time.sleep(0.1)
        assert process.returncode == 0, self.text("console.txt")
        return time.perf_counter() - started, peak / 1e6

    def fail(self, *options, **popen):
        """The output of a run that has to fail without a traceback."""
        process = self.start(*options, **popen)
        output = process.communicate(timeout=300)[0]
        assert process.returncode != 0, output
        assert "Traceback" not in output and 'File "' not in output, output
        return output

    def files(self):
        """All but the data, the config and Snakemake's own."""
        names = (file.relative_to(self.folder) for file in self.folder.rglob("*") if file.is_file())
        return {str(name) for name in names if name.parts[0] not in ("data", "config.yaml", ".snakemake")}

    def text(self, path):
        return (self.folder / path).read_text(encoding="utf-8")

    def edit(self, path, old, new):
        assert old in self.text(path)
        (self.folder / path).write_text(self.text(path).replace(old, new, 1), encoding="utf-8")

    def results(self):
        """All that a user takes from a run, but for timings."""
        found, root = {}, self.folder / "results"
        for file in sorted(root.rglob("*")):
            name = file.relative_to(root)
            if is_kept(name):
                continue
            if file.suffix == ".tsv":
                found[name] = [row | {"train_seconds": None} for row in read_tsv(file)]
            elif file.suffix in (".tex", ".bib", ".svg", ".pdf"):
                found[name] = file.read_bytes()
            elif file.suffix == ".h5" and "work" not in name.parts:
                with h5py.File(file) as content:
                    found[name] = {key: content[key][()].tobytes() for key in content} | dict(content.attrs)
        return found

    def differences_from_clean_build(self):
        clean = self.copy(self.folder.with_name(self.folder.name + "-clean"), only_data=True)
        clean.run()
        expected, found = clean.results(), self.results()
        assert expected
        differing = [str(name) for name in expected if found.get(name) != expected[name]]
        differing += [str(name) for name in found.keys() - expected.keys() if name.parts[0] in ("figures", "tables")]
        if _without_timings(self.text("results/report.html")) != _without_timings(clean.text("results/report.html")):
            differing.append("report.html")
        return differing

    def assert_equals_clean_build(self):
        assert self.differences_from_clean_build() == []

    def with_own_source(self, folder):
        """Run a copy of lvqflow from now on. Returns its package, for `edit`."""
        self.root, parts = Path(folder).absolute(), ("src", "rules", "workflow", "profiles")
        for part in parts:
            shutil.copytree(ROOT / part, self.root / part)
        shutil.copy2(ROOT / "Snakefile", self.root)
        return Project(self.root / "src/lvqflow")

    def _log_times(self):
        logs = self.folder / "logs"
        return {
            file.relative_to(logs).with_suffix("").as_posix(): file.stat().st_mtime_ns for file in logs.rglob("*.log")
        }
