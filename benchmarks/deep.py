"""DINOv2 on faces, and the time that lvqflow adds to the bare network's."""

import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
from PIL import Image

from benchmarks import faces, fer
from benchmarks.common import WORK, fresh, has_deep_extra, has_real_data, job_usage, show
from lvqflow import ImageModel
from lvqflow.config.files import read_config
from lvqflow.storage.feature_table import FEATURE_TABLE
from lvqflow.vision.features.pretrained import DINOV2
from tests.support.data import REAL_DATA, ROOT
from tests.support.project import Project, read_tsv
from tests.support.scenes import framed, labels_of, pasted, views_of


def on_faces():
    if not (has_real_data() and has_deep_extra()):
        return
    datasets = {name: {"path": str(REAL_DATA / name / "manifest.csv")} for name in faces.SETS}
    project = Project(WORK / "deep-faces", {"expression": {"datasets": datasets, "features": ["dinov2"]}})
    project.run("expression_features")
    for name in faces.SETS:
        table = FEATURE_TABLE.read(project.folder / f"results/expression/{name}/features/dinov2.h5")
        for classifier in ("rslvq", "svm"):
            accuracies = [faces.accuracy(table, classifier, seed) for seed in range(3)]
            show(name, classifier, f"{np.mean(accuracies):.4f}", *accuracies)


def on_fer():
    if not (has_real_data() and has_deep_extra()):
        return
    project = Project(WORK / "deep-fer", read_config(ROOT / "config/examples/fer2013_dinov2.yaml"))
    project.config["expression"]["datasets"]["fer2013"]["path"] = str(fer.unpacked())
    show("{:.0f} s, {:.0f} MB".format(*fer.watched_run(project)))
    show("extraction", "{:.0f} s, {:.0f} MB".format(*job_usage(project, "expression/fer2013/features/both")))
    for row in read_tsv(project.folder / "results/expression/fer2013/summary.tsv"):
        show(row["classifier"], *(f"{column} {float(row[column]):.3f}" for column in fer.COLUMNS))


def bare_network(layers=12):
    """The forward pass of transformers' own model, without the layers that are not needed."""
    import torch
    from transformers import AutoModel

    network = AutoModel.from_pretrained(DINOV2).eval()
    network.encoder.layer = network.encoder.layer[:layers]
    return torch.inference_mode()(network)


def extraction():
    """The whole job on synthetic faces, against forward passes on ready tensors in the best of some batch sizes."""
    if not has_deep_extra():
        return
    started = time.perf_counter()
    import torch

    images, network = 1214, bare_network(layers=8)
    loading = time.perf_counter() - started
    torch.set_num_threads(1)

    def bare_seconds(count, batch):
        pixels, started = torch.randn(batch, 3, 224, 168), time.perf_counter()
        with ThreadPoolExecutor(2) as pool:
            list(pool.map(network, [pixels] * (count // batch)))
        return (time.perf_counter() - started) / (count // batch * batch)

    batch = min((2, 8, 16), key=lambda batch: bare_seconds(32, batch))
    faces = {"layout": "demo", "subjects": 95, "images": images, "size": [160, 120]}
    project = fresh("deep-extraction", {"expression": {"datasets": {"set": faces}, "features": ["dinov2"]}})
    project.run("expression_crops")
    before = bare_seconds(images // 4, batch)
    project.run("expression_features", "--cores", "2")
    bare = images * (before + bare_seconds(images // 4, batch)) / 2
    ours, megabytes = job_usage(project, "expression/set/features/dinov2")
    show(
        f"bare {bare:.1f} s in batches of {batch}",
        f"its start {loading:.1f} s",
        f"ours {ours:.1f} s, {megabytes:.0f} MB",
    )
    show("ratio", ours / (loading + bare), "without the bare network's start", ours / bare)


def frames():
    """Medians of calls in turn. The model has 15 categories, and the frames are synthetic."""
    if not has_deep_extra():
        return
    import torch

    model, network, pixels = ImageModel.new("dinov2"), bare_network(), torch.randn(1, 3, 126, 126)
    names = {name for number in range(10) for name in labels_of(number)}
    for number in range(10):
        model.teach(views_of(number), yes=labels_of(number), no=names - set(labels_of(number)))
    for threads in (1, 2):
        torch.set_num_threads(threads)
        for width, height in ((128, 128), (640, 480), (1280, 720), (1920, 1080)):
            side = min(height, max(128, height * 3 // 4))
            thing = np.asarray(Image.fromarray(pasted(views_of(3)[0])).resize((side, side)))
            frame = framed(thing, size=(width, height), place=((width - side) // 2, (height - side) // 2))
            times = []
            for _ in range(40):
                started = time.perf_counter()
                network(pixels)
                middle = time.perf_counter()
                model.predict(frame)
                times.append((middle - started, time.perf_counter() - middle))
            bare, ours = 1000 * np.median(times, axis=0)
            show(f"{threads} thread(s)", f"{width}x{height}", f"bare {bare:.1f} ms", f"ours {ours:.1f} ms", ours / bare)
