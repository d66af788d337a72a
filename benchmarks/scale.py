"""Ten times the paper's face set, synthetic: time and memory of the image jobs, and memory of the training jobs."""

import numpy as np

from benchmarks.common import fresh, job_usage, rendered_faces, show

IMAGE_JOBS = ("register", "features/lbp", "features/lbp_overlap")


def main():
    usage = []
    for manifest in (rendered_faces(), rendered_faces("tenfold", subjects=950, images=12140)):
        project = fresh("scale", {"expression": {"datasets": {"set": {"path": str(manifest)}}, "sweeps": False}})
        project.run("--cores", "2", "expression_features")
        usage.append([job_usage(project, f"expression/set/{job}") for job in IMAGE_JOBS])
    for job, small, large in zip(IMAGE_JOBS, *np.array(usage), strict=True):
        show(job, "seconds", small[0], large[0], "MB", round(small[1]), round(large[1]), "ratios", *(large / small))

    # The largest training jobs: the larger feature set, one fold, and the final model, which needs all folds.
    jobs = [
        job
        for name in ("rslvq", "lvq21", "svm")
        for job in (f"folds/lbp_overlap/{name}/0", f"models/lbp_overlap/{name}")
    ]
    project.run("--cores", "2", *(f"results/expression/set/{job.replace('folds', 'work/folds')}.h5" for job in jobs))
    for job in jobs:
        time, memory = job_usage(project, f"expression/set/{job}")
        show(job, f"{time:.0f} s", f"{memory:.0f} MB")
