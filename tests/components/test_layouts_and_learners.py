"""The layouts and the life-long learner of the manual's page on plugins, from files outside the package."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import yaml
from sklearn.neighbors import NearestCentroid

from lvqflow.cli.check import check_config
from lvqflow.config.resolve import resolve
from lvqflow.core.errors import InputError
from lvqflow.lifelong.categoriser import Categoriser
from lvqflow.lifelong.files import CATEGORISER
from lvqflow.lifelong.state import Stream
from lvqflow.vision.objects.files import OBJECT_TABLE
from tests.support.data import write_noise, write_plugins
from tests.support.project import Project, read_tsv

FOREIGN = """
import numpy as np
from lvqflow.components import Learner, LearnerState, register

@register
class Remembering(Learner):
    preset = "remembering"
    storable = False
    def begin(self, stream):
        return Lists(stream)

class Lists(LearnerState):
    def update(self, X, T, rng):
        self.seen = [*getattr(self, "seen", []), (X, T)]
    def decision_function(self, X):
        views, targets = map(np.vstack, zip(*self.seen))
        return targets[((X[:, None] - views) ** 2).sum(axis=2).argmin(axis=1)]
"""


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    """Each data set twice: in a built-in layout, and laid out for the plugin."""
    project = Project(tmp_path_factory.mktemp("built")).with_faces().with_objects()
    folder, config = project.folder, project.config
    write_plugins(folder)
    (folder / "foreign.py").write_text(FOREIGN)
    (folder / "faces").mkdir()
    manifest = ["path\tsubject\tlabel"]
    for row in sorted(read_tsv(folder / "data/manifest.tsv"), key=lambda row: (row["subject"], row["label"])):
        name = f"faces/{row['subject']}-{row['label']}-1.jpg"
        shutil.copy(folder / "data" / row["path"], folder / name)
        manifest.append(f"{name}\t{row['subject']}\t{row['label']}")
    (folder / "faces.tsv").write_text("\n".join(manifest))
    for row in read_tsv(folder / "data/labels.tsv"):
        (own := folder / "objects" / row["object"]).mkdir(parents=True)
        labels = {side: [key for key in row if row[key] == mark] for side, mark in (("yes", "1"), ("no", "-1"))}
        (own / "labels.json").write_text(json.dumps(labels))
        for view in folder.glob(f"data/{row['object']}__*"):
            shutil.copy(view, own)
    config["plugins"] = ["my_layouts.py", "my_learner.py", "foreign.py"]
    config["expression"]["datasets"] = {
        "listed": {"path": "faces.tsv", "cropped": True},
        "mine": {"layout": "dashed", "path": "faces", "cropped": True},
    }
    config["lifelong"]["datasets"] = {"mine": {"layout": "object_folders", "path": "objects"}}
    config["lifelong"] |= {"learners": ["running_means", "remembering"], "runs": 2}
    project.run()
    return project


def command(project, *arguments):
    return subprocess.run(
        [Path(sys.executable).with_name("lvqflow"), *arguments], cwd=project.folder, capture_output=True, text=True
    )


def test_a_layout_gives_the_results_of_the_same_files_in_a_manifest(built):
    assert built.text("results/expression/mine/summary.tsv") == built.text("results/expression/listed/summary.tsv")
    assert read_tsv(built.folder / "results/expression/mine/predictions.tsv")[0]["path"].startswith("s0")


def test_an_object_layout_gives_the_labels_of_the_table(built):
    rows = OBJECT_TABLE.read(built.folder / "results/lifelong/mine/features.h5").rows
    table = {row["object"]: row for row in read_tsv(built.folder / "data/labels.tsv")}
    assert rows.T.tolist() == [[int(table[name][category]) for category in rows.categories] for name in rows.object]
    assert (len(rows.objects(training=True)), len(rows.objects(training=False)), len(rows.path)) == (8, 7, 45)


def test_a_learners_stored_model_is_scikit_learns_nearest_centroid(built):
    resolve({"plugins": [str(built.folder / "my_learner.py")]})
    table = OBJECT_TABLE.read(built.folder / "results/lifelong/mine/features.h5")
    model = CATEGORISER.read(built.folder / "results/lifelong/mine/models/running_means.h5")
    X, red = model.prepared(table.X), model.categories.index("red")
    theirs = NearestCentroid().fit(X[table.rows.training], table.rows.T[table.rows.training, red])
    assert (model.scores(table.X)[:, red] > 0).tolist() == (theirs.predict(X) > 0).tolist()


def test_a_learner_that_cannot_be_stored_is_scored(built):
    assert [file.name for file in built.folder.glob("results/lifelong/mine/models/*")] == ["running_means.h5"]
    scored = {row["learner"] for row in read_tsv(built.folder / "results/lifelong/mine/summary.tsv")}
    assert scored == {"running_means", "remembering"}


def test_a_learner_is_taught_from_the_command_line(built):
    plugin, (first, second) = ("--plugin", "my_learner.py"), sorted(built.folder.glob("objects/*/*.png"))[:4:3]
    for arguments in (
        ("new", "m.h5", "--learner=running_means", "--features=colour_and_parts"),
        ("teach", "m.h5", first, "--is=one", "--is-not=other"),
        ("teach", "m.h5", second, "--is=other", "--is-not=one"),
        ("teach", "m.h5", first, "--is=another"),
        ("undo", "m.h5"),
    ):
        assert command(built, *arguments, *plugin).returncode == 0, arguments
    answers = json.loads(command(built, "predict", "m.h5", first, second, "--json", *plugin).stdout)
    assert [row["categories"] for row in answers] == [["one"], ["other"]]
    assert "--plugin" in command(built, "show", "m.h5").stderr


def checked(study, body, base, **settings):
    """The lines of `lvqflow check` for a layout with this method."""
    Path("mine.py").write_text(
        f"from lvqflow.components import *\n@register\nclass Mine({base}):\n  preset = 'mine'\n  def {body}"
    )
    write_noise(*(f"data/{subject}-{label}.png" for subject in "abc" for label in "xy"))
    dataset = {"layout": "mine", "path": "data"} | settings
    config = {study: {"datasets": {"d": dataset}} | ({"folds": 2} if study == "classification" else {})}
    Path("config.yaml").write_text(yaml.safe_dump(config | {"plugins": ["mine.py"]}))
    said = []
    check_config("config.yaml", said.append)
    return "\n".join(said)


@pytest.mark.parametrize(
    ("samples", "cause"),
    [
        ("[Sample(f, f.stem[2]) for f in self.files()]", "no_subjects"),
        ("[Sample(f.name, f.stem[2], f.stem[0]) for f in self.files()]", "a-x.png is not a file"),
        ("[Sample(f, int(f.stem)) for f in self.files()]", "mine.py, line 5"),
        ("[(f, 'x') for f in self.files()]", "gave a tuple"),
        ("[Sample(self.files()[0], 'x', subject) for subject in 'ab']", "two subjects"),
        ("[Sample(f, f.stem[2], f.stem[0], eyes=[1, 2]) for f in self.files()]", "four numbers"),
        ("[]", "finds nothing"),
    ],
)
def test_a_layouts_mistake_is_named(samples, cause):
    with pytest.raises(InputError, match=cause):
        checked("classification", f"samples(self): return {samples}", "Layout")


def test_files_that_a_layout_leaves_out_are_reported():
    samples = "[Sample(f, f.stem[2], f.stem[0]) for f in self.files()[1:]]"
    assert "data/a-x.png" in checked("classification", f"samples(self): return {samples}", "Layout")


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("f.stem, f, ['red'], []", "never has 'red'"),
        ("f.stem, f, ['red'], ['Red']", "both"),
        ("f.stem[0], f, [], ['red']", "name of its own"),
        ("f.stem, [], [], ['red']", "no views"),
        ("f.stem, f, [], ['red'], 'train' * (f.stem < 'b')", "split is ''"),
    ],
)
def test_an_object_layouts_mistake_is_named(arguments, cause):
    with pytest.raises(InputError, match=cause):
        checked(
            "lifelong", f"objects(self): return [LabelledObject({arguments}) for f in self.files()]", "ObjectLayout"
        )


@pytest.mark.parametrize(
    ("right", "wrong", "cause"),
    [
        ("        super().__init__(stream)\n", "", "super"),
        ('("sums", "counts")', '("sums", "count")', "no such NumPy array"),
        ('("sums", "counts")', '("sums",)', "would lose its counts"),
        ("(stream.n_categories, 2, 1)", "(2, 1)", "a row for each category"),
        ("return X @ (yes - no).T -", "return X[:, :1] + 0 * sum", "shape"),
        ("return X @", "return np.nan + X @", "NaN"),
        ("memory: float", "window: int = 5\n    memory: float", "'window'"),
        ('("sums", "counts")', '"sums"\n    shared = ("counts",)', "'counts' in the wrong place"),
        ("@register", "", "Put @register above RunningMeans"),
        ("preset =", "preset: str =", "without an annotation"),
        ("def update", "def train", "lacks the method update"),
    ],
)
def test_a_learners_mistake_is_named(right, wrong, cause):
    write_plugins()
    Path("my_learner.py").write_text(Path("my_learner.py").read_text().replace(right, wrong))
    with pytest.raises(InputError, match=cause):
        [learner] = resolve(
            {"plugins": ["my_learner.py"], "lifelong": {"learners": ["running_means"]}}
        ).lifelong.learners
        state = learner.checked_begin(Stream(4, 3, 3, 0))
        state.learn(np.eye(4), np.ones((4, 3)))
        state.scores(np.eye(4))
        CATEGORISER.write("model.h5", Categoriser(learner, state, []))


def test_check_tries_a_learner():
    write_plugins()
    Path("my_learner.py").write_text(Path("my_learner.py").read_text().replace("X, T, rng", "X, T"))
    Path("config.yaml").write_text("{plugins: [my_learner.py], lifelong: {learners: [clvq, running_means]}}")
    with pytest.raises(InputError, match=r"running_means.*update\(\) takes 3"):
        check_config("config.yaml", print)
