"""The real DINOv2 in each study, and in a model that starts empty."""

import json
from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from sklearn.preprocessing import normalize

from lvqflow import ImageFeatures, ImageModel
from lvqflow.core.errors import InputError
from lvqflow.vision.features import EXTRACTORS
from tests.support.commands import call
from tests.support.files import arrays_of, metadata_of
from tests.support.networks import tiny_network
from tests.support.project import Project, read_tsv
from tests.support.scenes import framed, labels_of, pasted, views_of

pytestmark = pytest.mark.deep
SMALL = {"preset": "dinov2", "size": 56}


def features_by_command(model, *arguments):
    return json.loads(call("predict", model, *arguments, "--features").stdout)[0]["features"]


def test_all_three_studies_and_their_models():
    project = Project("study").with_objects(features=SMALL, learners=["clvq", "clvq_plus"])
    project.with_faces(features=[{"name": "both", "join": [SMALL, "hog"]}])
    for number in range(12):
        Path(f"study/things/{number % 2}").mkdir(parents=True, exist_ok=True)
        Image.fromarray(views_of(number % 2, 1, number / 12)[0]).save(f"study/things/{number % 2}/{number}.png")
    project.config["classification"] = {
        "datasets": {"things": {"layout": "folders", "path": "things", "no_subjects": True}},
        "features": [{"name": "both", "join": ["hog", SMALL]}],
        "classifiers": ["rslvq"],
        "folds": 2,
    }
    project.run()
    results = project.folder / "results"
    assert "384 features of the pretrained network facebook/dinov2-small" in project.text("results/report.html")
    assert "computed 28 of 28" in project.text("logs/expression/own/features/both.log")

    path, _, _, *eyes = read_tsv("study/data/manifest.tsv")[0].values()
    face = [f"study/data/{path}", "--eyes", *eyes, "--explain", "why"]
    for table, model, image in (
        ("expression/own/features/both.h5", "expression/own/models/both/rslvq.h5", face),
        (
            "classification/things/features/both.h5",
            "classification/things/models/both/rslvq.h5",
            ["study/things/0/0.png"],
        ),
        ("lifelong/own/features.h5", "lifelong/own/models/clvq.h5", ["study/data/train001__000.png"]),
    ):
        found = features_by_command(results / model, *image)
        np.testing.assert_allclose(found, arrays_of(results / table)["X"][0], atol=1e-5)
        assert len(json.dumps(metadata_of(results / model)).partition('"weights": "')[2].partition('"')[0]) == 32

    things = arrays_of(results / "classification/things/features/both.h5")
    files = [f"study/things/{path}" for path in things["path"]]  # more than one batch
    in_python = ImageFeatures({"name": "both", "join": ["hog", SMALL]}, faces=False).transform(files)
    np.testing.assert_allclose(in_python, things["X"], atol=1e-5)

    project.environment = {"HF_HUB_OFFLINE": "1"}
    assert project.run() == set()


def test_no_feature_set_changes_another():
    network = {"name": "net", "preset": "pretrained", "model": str(tiny_network("net")), "size": 96}
    for number in range(8):
        Path(f"study/things/{number % 2}").mkdir(parents=True, exist_ok=True)
        Image.fromarray(views_of(number % 2, 1, number / 8)[0]).save(f"study/things/{number % 2}/{number}.png")
    things = {"layout": "folders", "path": "things", "no_subjects": True}
    study = {"datasets": {"things": things}, "features": ["hog"], "classifiers": ["rslvq"], "folds": 2}
    project = Project("study", {"classification": study})
    project.run("classification_features")
    results = project.folder / "results/classification/things"
    alone = arrays_of(results / "features/hog.h5")

    larger = network | {"name": "larger", "size": 128}
    project.config["classification"]["features"] += [network, larger, {"name": "all", "join": ["hog", "net", "larger"]}]
    project.config["classification"]["robustness"] = {"resolution": [0.25]}
    assert "classification/things/features/hog" not in project.run("classification")
    hog, net, large, joined = (
        arrays_of(results / f"features/{name}.h5")["X"] for name in ("hog", "net", "larger", "all")
    )
    np.testing.assert_array_equal(hog, alone["X"])
    np.testing.assert_allclose(joined, np.hstack([normalize(X) for X in (hog, net, large)]), atol=1e-5)

    files = [project.folder / "things" / path for path in alone["path"]]
    inputs = [Image.open(file).resize((96, 96), Image.Resampling.BILINEAR) for file in files]
    extractor = EXTRACTORS.read(network)
    np.testing.assert_allclose(net, extractor.checked_batch([np.asarray(each) for each in inputs]), atol=1e-5)
    blurred = [each.resize((24, 24), Image.Resampling.BILINEAR) for each in inputs]
    disturbed = arrays_of(results / "work/disturbed/features/net/resolution-0.25.h5")["X"]
    np.testing.assert_allclose(disturbed, extractor.checked_batch([np.asarray(each) for each in blurred]), atol=1e-5)
    answers = ImageModel.load(results / "models/all/rslvq.h5").predict(files, features=True, explain="why")
    np.testing.assert_allclose(np.stack(answers.features), joined, atol=1e-5)


def test_other_weights_in_a_folder_rerun_and_lock_the_old_model_out():
    tiny_network("study/net")
    project = Project("study", {"dask": {"scheduler": "processes"}})
    project.with_objects(features={"preset": "pretrained", "model": "net", "size": 32}, learners=["clvq_plus"])
    project.run("lifelong")
    Path("old.h5").write_bytes(Path("study/results/lifelong/own/models/clvq_plus.h5").read_bytes())
    tiny_network("study/net", seed=1)
    with pytest.raises(InputError, match="other weights"):
        ImageModel.load("old.h5").predict(views_of(0))
    assert "lifelong/own/features" in project.run("lifelong_features")
    Path("study/net/model.safetensors").unlink()
    assert "safetensors format" in project.fail()


def test_an_empty_model_learns_shapes_and_knows_them_in_a_white_frame():
    model, shapes = ImageModel.new(exclusive=True), (1, 5, 6)  # bottle, car, cup
    assert "Features: dinov2" in model.show()
    for number in shapes:
        for other in (number, number + 10):
            model.teach(views_of(other, 3), yes=labels_of(other)[0])
    unseen = [framed(pasted(views_of(number, 1, split=1)[0])) for number in shapes]
    assert model.predict(unseen).categories.tolist() == [["bottle"], ["car"], ["cup"]]
