"""Whole runs against the first release. Both run in this environment, so only lvqflow's own code differs."""

import compileall
import re
import shutil
import subprocess
import tarfile

from benchmarks.common import WORK, compare, fresh, has_real_data, job_usage, rendered_faces, seconds, show
from tests.support.data import REAL_DATA, ROOT
from tests.support.project import TINY, read_tsv
from tests.support.slurm import one_node_slurm

FIRST_RELEASE = "664a144"


def both_versions(name, config, **project):
    """Empty projects of the release and of this checkout."""
    return [fresh(f"{name}-{label}", config, root=root, **project) for label, root in _roots().items()]


def demo():
    _warm_up()
    theirs, ours = both_versions("demo", {})
    compare("the whole demo", *(seconds(lambda each=each: each.run("--cores", "2")) for each in (theirs, ours)))
    _show_agreement("demo", theirs, ours)


def predictions():
    """With every classifier that trains on the Gram matrix."""
    datasets = {"synthetic": {"path": str(rendered_faces())}}
    if has_real_data():
        datasets |= {name: {"path": str(REAL_DATA / name / "manifest.csv")} for name in ("london", "yale")}
    classifiers = ["rslvq", "lvq21", "svm", "lvq1", "lfm", "glvq"]
    config = {"expression": {"datasets": datasets, "classifiers": classifiers, "sweeps": False}}
    theirs, ours, one_core = *both_versions("predictions", config), fresh("predictions-one-core", config)
    for project, cores in ((theirs, "2"), (ours, "2"), (one_core, "1")):
        project.run("expression", "--cores", cores)
    for name in datasets:
        _show_agreement(name, theirs, ours)
    show("all results on one core and on two", f"identical: {ours.results() == one_core.results()}")


def fer():
    """From registered crops to the feature file, with an empty feature cache."""
    if not has_real_data():
        return
    if not (images := WORK / "fer2013/train").is_dir():
        with tarfile.open(REAL_DATA / "fer2013.tar.gz") as archive:
            archive.extractall(WORK, filter="data")
    _warm_up()
    dataset = {"layout": "folders", "path": str(images), "no_subjects": True, "cropped": True}
    projects = both_versions("fer", {"expression": {"datasets": {"fer": dataset}, "features": ["lbp_overlap"]}})
    calls, jobs = [], []
    for project in projects:
        project.run("expression_crops")
        calls.append(seconds(lambda project=project: project.run("expression_features", "--cores", "2")))
        jobs.append(job_usage(project, "expression/fer/features/lbp_overlap")[0])
    compare("lbp_overlap for FER2013, the job", *jobs)
    compare("the same with Snakemake's start and its check of the data", *calls)
    for project in projects:
        shutil.rmtree(project.folder)  # 5 GB


def slurm():
    _warm_up()
    study = {"datasets": {"set": {"path": str(rendered_faces("84", subjects=12, images=84))}}, "features": ["lbp"]}
    config = {"expression": study | {"classifiers": ["rslvq", "svm"], "folds": 6}}
    with one_node_slurm() as prefix:
        theirs, ours = both_versions("slurm", config, prefix=prefix)
        times = [seconds(lambda p=p: p.run("--profile", str(p.root / "profiles/slurm"))) for p in (theirs, ours)]
    allocations = [len(re.findall("submitted with SLURM jobid", project.output)) for project in (theirs, ours)]
    compare("84 images on SLURM", *times, "allocations {} and ours {}".format(*allocations))
    _show_agreement("set", theirs, ours)
    local = fresh("slurm-local", config)
    local.run()
    show("all results on SLURM and locally", f"identical: {ours.results() == local.results()}")


def _roots():
    release = WORK / "release"
    if not release.is_dir():
        subprocess.run(["git", "clone", "--quiet", "--no-checkout", ROOT, release], check=True)
        subprocess.run(["git", "-C", release, "checkout", "--quiet", FIRST_RELEASE], check=True)
    return {"release": release, "ours": ROOT}


def _warm_up():
    """Neither side pays for compiling."""
    study = TINY["expression"] | {"classifiers": ["rslvq", "lvq21"]}
    lifelong = TINY["lifelong"] | {"learners": ["clvq", "slp"]}
    for project in both_versions("warm-up", TINY | {"expression": study, "lifelong": lifelong}):
        compileall.compile_dir(project.root / "src", quiet=1)
        project.run()


def _show_agreement(dataset, theirs, ours):
    tables = [read_tsv(each.folder / f"results/expression/{dataset}/predictions.tsv") for each in (theirs, ours)]
    old, new = ({(r["features"], r["classifier"], r["path"]): r["predicted"] for r in table} for table in tables)
    differing = [key[1] for key in old if new[key] != old[key]]
    share = f"{1 - len(differing) / len(old):.2%} of {len(old)} predictions equal the release's"
    show(dataset, share, f"differing: {', '.join(differing) or 'none'}")
