"""What people and machines do to a working folder, drawn at random."""

import copy
import os
import random
import shutil
import signal
import subprocess
import sys
import time
from contextlib import suppress

import psutil
from PIL import Image

_PARTS = ["results", "results", "results/expression/own/models", "results/work", ".snakemake", ".lvqflow-cache", "data"]


class Handling:
    def __init__(self, project, seed):
        self.project, self.story = project, []
        self._rng, self._kept, self._configs = random.Random(seed), [], []

    def keep_something(self):
        """Put parts of the folder aside, to be restored later."""
        self._configs.append(copy.deepcopy(self.project.config))
        for part in [self._rng.choice(_PARTS), self._some_result()]:
            if (self.project.folder / part).exists():
                kept = self.project.folder.with_name(f"kept-{len(self._kept)}")
                _copy(self.project.folder / part, kept, shutil.copy2)
                self._kept.append((part, kept))

    def edit_something(self):
        edits = [self._softness, self._radius, self._seed, self._classifiers, self._label, self._image]
        if "lifelong" in self.project.config:
            edits += [self._window, self._object_label, self._teach]
        self._do(self._rng.choice(edits))

    def run_somehow(self):
        self._do(self._rng.choice([self._run, self._run, self._run_part, self._kill, self._kill]))

    def disturb_something(self):
        steps = [self._copy_folder, self._restore, self._restore, self._restore_config, self._delete, self._damage]
        self._do(self._rng.choice([*steps, self._shift_times]))

    def some_options(self):
        return self._rng.choice([[], ["--cores=1"], ["--rerun-triggers=mtime"], ["--workflow-profile=none"]])

    def _do(self, step):
        detail = step()
        self.story.append(" ".join(filter(None, [step.__name__.strip("_").replace("_", " "), detail])))

    def _softness(self):
        softness = self._rng.choice([0.01, 0.2, 0.5])
        self.project.config["expression"]["classifiers"][0] = {"preset": "rslvq", "softness": softness}

    def _radius(self):
        self.project.config["expression"]["features"] = [{"preset": "lbp", "radius": self._rng.choice([2, 3])}]

    def _seed(self):
        self.project.config["seed"] = self._rng.randrange(1, 9)

    def _classifiers(self):
        self.project.config["expression"]["classifiers"][1:] = [self._rng.choice(["lvq21", "glvq"])]

    def _window(self):
        self.project.config["lifelong"]["window"] = self._rng.choice([1, 2])

    def _label(self):
        old = self._rng.choice(["anger", "joy", "fear"])
        self.project.edit("data/manifest.tsv", f"\t{old}\t", "\tdisgust\t")

    def _object_label(self):
        self.project.edit("data/labels.tsv", "\t-1\t", "\t0\t")

    def _image(self):
        """By another picture with an old time stamp."""
        file = self._rng.choice(sorted((self.project.folder / "data").glob("*.jpg")))
        Image.open(file).rotate(self._rng.uniform(5, 30)).save(file)
        os.utime(file, (0, 0))

    def _teach(self):
        model, view = "results/lifelong/own/models/clvq.h5", min((self.project.folder / "data").glob("*.png"))
        command = [sys.executable, "-c", "from lvqflow.cli import main; main()", "teach", model, view, "--is", "new"]
        taught = subprocess.run(command, cwd=self.project.folder, capture_output=True).returncode == 0
        return "" if taught else "in vain"  # the model may be deleted or damaged

    def _run(self):
        self.project.run(*self.some_options())

    def _run_part(self):
        target = self._rng.choice(["expression_crops", "expression_features", "expression"])
        self.project.run(target)
        return target

    def _kill(self):
        """Some time after the first job has begun, so that a slow machine does not change what is tried."""
        process = self.project.start(start_new_session=True)
        while "Execute" not in (line := process.stdout.readline()) and line:
            pass
        time.sleep(self._rng.uniform(0, 4))
        way = self._rng.choice([_kill_all, _kill_snakemake, _kill_workers, _ctrl_c])
        with suppress(ProcessLookupError, psutil.NoSuchProcess):
            way(process.pid)
        process.communicate(timeout=120)
        shutil.rmtree(self.project.folder / ".snakemake/locks", ignore_errors=True)  # as `--unlock` does
        return f"({way.__name__.strip('_')}, exit code {process.returncode})"

    def _copy_folder(self):
        target = self.project.folder.with_name(f"copy-{len(self.story)}")
        _copy(self.project.folder, target, self._rng.choice([shutil.copy, shutil.copy2]))
        self.project.folder = target

    def _restore(self):
        part, kept = self._rng.choice(self._kept)
        if part == "data" or self._rng.random() < 0.5:  # else it is merged into what is there
            _remove(self.project.folder / part)
        _copy(kept, self.project.folder / part, self._rng.choice([shutil.copy, shutil.copy2]))
        return part

    def _restore_config(self):
        self.project.config = copy.deepcopy(self._rng.choice(self._configs))

    def _delete(self):
        part = self._rng.choice([self._some_result(), self._some_result(), self._rng.choice(_PARTS[:-1])])
        _remove(self.project.folder / part)
        return part

    def _damage(self):
        """Keeping its size and time stamp."""
        part = self._some_result()
        if (file := self.project.folder / part).is_file():
            status, content = file.stat(), bytearray(file.read_bytes())
            content[len(content) // 2] ^= 1
            file.write_bytes(content)
            os.utime(file, ns=(status.st_atime_ns, status.st_mtime_ns))
        return part

    def _shift_times(self):
        for file in sorted(self.project.folder.glob("results/**/*")):
            os.utime(file, (moment := time.time() + self._rng.uniform(-1e6, 0), moment))

    def _some_result(self):
        """A documented file three times in four, and else any."""
        files = sorted(file for file in self.project.folder.glob("results/**/[!.]*") if file.is_file())
        if self._rng.random() < 0.75:
            files = [file for file in files if "work" not in file.relative_to(self.project.folder).parts]
        return str(self._rng.choice(files).relative_to(self.project.folder)) if files else "results"


def _kill_all(pid):
    os.killpg(pid, signal.SIGKILL)


def _kill_snakemake(pid):
    os.kill(pid, signal.SIGKILL)


def _kill_workers(pid):
    """As the kernel does when memory runs out."""
    for child in psutil.Process(pid).children(recursive=True):
        child.kill()


def _ctrl_c(pid):
    os.killpg(pid, signal.SIGINT)


def _copy(source, target, copy_file):
    target.parent.mkdir(parents=True, exist_ok=True)
    if source.is_dir():
        shutil.copytree(source, target, copy_function=copy_file, dirs_exist_ok=True)
    else:
        copy_file(source, target)


def _remove(path):
    if path.is_dir():
        shutil.rmtree(path)
    else:
        path.unlink(missing_ok=True)
