"""From image files to overlapping LBP counts over Dask, on two cores against one, after a warm-up."""

from functools import partial

from benchmarks.common import compare, has_real_data, rendered_faces, seconds
from lvqflow.config.presets import FEATURES, STUDIES, TOP_LEVEL
from lvqflow.features.faces import face_features
from lvqflow.runtime.workers import Workers
from lvqflow.sources.faces import read_faces
from lvqflow.studies.expression.face_record import face_record
from tests.support.data import REAL_DATA, landmark_file


def extract(sample):
    task = sample.file, sample.digest, sample.eyes, str(landmark_file())
    return face_features(face_record(STUDIES["expression"]["registration"], task)["crop"], FEATURES["lbp_overlap"])


def timed(samples, scheduler, cores):
    with Workers(TOP_LEVEL["dask"] | {"scheduler": scheduler}, cores) as workers:
        workers.map(extract, samples[:32])
        return seconds(partial(workers.map, extract, samples))


def main():
    sets = {"synthetic, with given eyes": rendered_faces()}
    if has_real_data():
        sets["london, with detection"] = REAL_DATA / "london/manifest.csv"
    for name, manifest in sets.items():
        samples = read_faces(
            {"layout": "manifest", "path": str(manifest), "no_subjects": False, "cropped": False}
        ).samples
        one_core = timed(samples, "threads", 1)
        for scheduler in ("threads", "processes"):
            compare(f"{name}, {scheduler}", one_core, timed(samples, scheduler, 2))
