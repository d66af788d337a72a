"""What people and machines do to a working folder, drawn at random."""

import copy
import os
import random
import shutil
import signal
import time
from contextlib import suppress
from pathlib import Path

import psutil
from PIL import Image

from lvqflow.cli.teach import teach_object
from lvqflow.core.errors import InputError
from lvqflow.inference.describing import load_model
from tests.support.project import is_kept

_MODEL = "results/lifelong/own/models/clvq.h5"
_IN_VAIN = "in vain"
_OWN_FILES = ["results/references.bib", "results/methods.tex", "results/report.html"]


class Handling:
    def __init__(self, project, seed):
        self.project, self.story = project, []
        self._rng, self._kept, self._configs = random.Random(seed), [], []
        self.lessons, self.own_texts, self.faults = [], [], []
        self._studies = [study for study in ("expression", "lifelong") if study in project.config]
        models = [f"results/{study}/own/models" for study in self._studies]
        self._parts = ["results", "results", *models, "results/work", ".snakemake", ".lvqflow-cache", "data"]

    def keep_something(self):
        """Put parts of the folder aside, to be restored later."""
        self._configs.append(copy.deepcopy(self.project.config))
        for part in [self._rng.choice(self._parts), self._some_result()]:
            if (self.project.folder / part).exists():
                kept = self.project.folder.with_name(f"kept-{len(self._kept)}")
                _copy(self.project.folder / part, kept, shutil.copy2, _users_files)
                self._kept.append((part, kept))

    def edit_something(self):
        edits = [self._seed]
        if "expression" in self._studies:
            edits += [self._softness, self._radius, self._classifiers, self._label, self._image]
        if "lifelong" in self._studies:
            edits += [self._window, self._object_label]
        self._do(self._rng.choice(edits))

    def teach_something(self):
        if "lifelong" in self._studies and self._rng.random() < 0.8:
            self._do(self._teach)

    def run_somehow(self):
        ways = [self._run, self._run_part, self._kill, self._kill, self._touch, self._forcerun, self._delete_all_output]
        if self._rng.random() < 0.3:
            self._do(self._write_own_file)
        self._do(self._rng.choice(ways))

    def losses(self):
        """The lessons that no model holds, and the user's texts that no file does."""
        results = self.project.folder / "results"
        learned = set()
        for file in results.glob("lifelong/own/models/clvq.taught-*.h5"):
            with suppress(InputError):  # a taught model that a step damaged is kept too, and holds no lesson
                learned |= {name for lesson in load_model(file).lessons for name in lesson.yes}
        texts = [file.read_bytes() for file in results.glob("*.*")]
        lost_texts = [text for text in self.own_texts if text.encode() not in texts]
        return [name for name in self.lessons if name not in learned] + lost_texts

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
        """As the command does, without the seconds of its start."""
        name, views = f"lesson{len(self.lessons)}", sorted((self.project.folder / "data").glob("*.png"))
        try:
            teach_object(str(self.project.folder / _MODEL), [str(views[len(self.lessons)])], name, "")
        except InputError:
            return _IN_VAIN  # the model may be deleted or damaged
        self.lessons.append(name)
        return name

    def _write_own_file(self):
        file = self.project.folder / (name := self._rng.choice(_OWN_FILES))
        if _is_own(file):
            return "not again"
        self.own_texts.append(f"My own text {len(self.own_texts)}")
        file.parent.mkdir(exist_ok=True)
        file.write_text(self.own_texts[-1])
        return name

    def _run(self):
        self.project.run(*self.some_options())

    def _run_part(self):
        targets = {"expression": ["_crops", "_features", ""], "lifelong": ["_features", ""]}
        study = self._rng.choice(self._studies)
        self.project.run(target := study + self._rng.choice(targets[study]))
        return target

    def _touch(self):
        before, process = self.project.results(), self.project.start("--touch")
        output = process.communicate(timeout=300)[0]
        if self.project.results() != before or (process.returncode and "--touch cannot" not in output):
            self.faults.append(f"--touch: {output}")
        return "refused" if process.returncode else "without effect"

    def _forcerun(self):
        """With lessons all the while, if there is a model to teach."""
        rules = {"expression": ["final_model", "face_features"], "lifelong": ["first_stream", "first_stream"]}
        options = self._rng.choice([["--forcerun", rule] for rule in rules[self._rng.choice(self._studies)]] + [["-F"]])
        process, lessons = self.project.start(*options), len(self.lessons)
        _await_first_job(process)
        for pause in [self._rng.uniform(0, 2) for _ in range(3 * ("lifelong" in self._studies))]:
            time.sleep(pause)
            while self._teach() == _IN_VAIN and process.poll() is None:  # so one comes just as the model appears
                time.sleep(0.05)
        output = process.communicate(timeout=900)[0]
        if process.returncode:
            self.faults.append(f"{options}: {output}")
        return f"{options[-1]}, with {len(self.lessons) - lessons} lesson(s) meanwhile"

    def _delete_all_output(self):
        self.project.run("--delete-all-output")

    def _kill(self):
        """Some time after the first job has begun, so that a slow machine does not change what is tried."""
        process = self.project.start(start_new_session=True)
        _await_first_job(process)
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
        part = self._rng.choice([self._some_result(), self._some_result(), self._rng.choice(self._parts[:-1])])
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
        files = [file for file in files if not is_kept(file.relative_to(self.project.folder)) and not _is_own(file)]
        if self._rng.random() < 0.75:
            files = [file for file in files if "work" not in file.relative_to(self.project.folder).parts]
        return str(self._rng.choice(files).relative_to(self.project.folder)) if files else "results"


def _await_first_job(process):
    while not (line := process.stdout.readline()).startswith("Running") and line:
        pass


def _users_files(folder, names):
    """Lessons and own texts. Only the workflow is on trial, so the steps that copy over or delete spare them."""
    return [name for name in names if is_kept(name) or _is_own(Path(folder, name))]


def _is_own(file):
    return file.is_file() and file.read_bytes().startswith(b"My own text")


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


def _copy(source, target, copy_file, ignore=None):
    def copy_unless_own(source, target):
        if not _is_own(Path(target)):
            copy_file(source, target)

    target.parent.mkdir(parents=True, exist_ok=True)
    if source.is_dir():
        shutil.copytree(source, target, ignore=ignore, copy_function=copy_unless_own, dirs_exist_ok=True)
    else:
        copy_unless_own(source, target)


def _remove(path):
    if _users_files(path.parent, [path.name]):
        return
    if path.is_dir():
        for each in list(path.iterdir()):
            _remove(each)
        with suppress(OSError):
            path.rmdir()
    else:
        path.unlink(missing_ok=True)
