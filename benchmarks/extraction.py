"""From image files to overlapping LBP counts over Dask, on two cores against one, after a warm-up."""

from functools import partial

from benchmarks.common import compare, has_real_data, rendered_faces, seconds
from lvqflow.config.dask import Dask
from lvqflow.core.preprocessing import Registration
from lvqflow.data.layouts.manifest import Manifest
from lvqflow.vision.features.lbp import LbpOverlap
from lvqflow.workflow.classification.crops import CropTask, crop_record
from lvqflow.workflow.sharing import Grant
from lvqflow.workflow.workers import Workers
from tests.support.data import REAL_DATA, landmark_file

REGISTRATION, EXTRACTOR = Registration(), LbpOverlap()


def extract(sample):
    task = CropTask(sample.file, sample.digest, sample.eyes, str(landmark_file()))
    return EXTRACTOR.checked_features(crop_record(REGISTRATION, task)["crop"])


def timed(samples, scheduler, cores):
    with Workers(Dask(scheduler=scheduler), Grant(cores)) as workers:
        workers.map(extract, samples[:32])
        return seconds(partial(workers.map, extract, samples))


def main():
    sets = {"synthetic, with given eyes": rendered_faces()}
    if has_real_data():
        sets["london, with detection"] = REAL_DATA / "london/manifest.csv"
    for name, manifest in sets.items():
        samples = Manifest(path=str(manifest)).read().entries
        one_core = timed(samples, "threads", 1)
        for scheduler in ("threads", "processes"):
            compare(f"{name}, {scheduler}", one_core, timed(samples, scheduler, 2))
