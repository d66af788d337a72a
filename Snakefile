import sys
from importlib.util import find_spec

from snakemake.utils import min_version

if not find_spec("lvqflow"):
    sys.exit(
        f"Error: this Snakemake runs on {sys.executable}, where lvqflow is not installed. "
        "Install lvqflow, which brings its own Snakemake, and start it with `lvqflow run`. In a clone: ./run snakemake"
    )
min_version("9.27")


report: "workflow/report/workflow.rst"


# The config is --configfile, or else the working directory's config.yaml or config/config.yaml.
include: "rules/common.smk"


rule all:
    default_target: True
    input:
        "results/report.html",


if settings.comparisons():

    include: "rules/classification.smk"


for study in ("lifelong", "theory"):
    if getattr(settings, study):

        include: f"rules/{study}.smk"


include: "rules/report.smk"
