import sys
from importlib.util import find_spec

if not find_spec("lvqflow"):
    sys.exit(
        f"Error: this Snakemake runs on {sys.executable}, where lvqflow is not installed. "
        "Install lvqflow, which brings its own Snakemake, and start it with `lvqflow run`. In a clone: ./run snakemake"
    )

from lvqflow.workflow.snakemake import require_supported

require_supported(workflow)


report: "workflow/report/workflow.rst"


# The first rule, and so the default target, unless a workflow that uses this one has its own before it.
rule all:
    input:
        "results/report.html",


# The config is --configfile, or else the working directory's config.yaml or config/config.yaml.
include: "rules/common.smk"


if settings.comparisons():

    include: "rules/classification.smk"


for study in ("lifelong", "theory"):
    if getattr(settings, study):

        include: f"rules/{study}.smk"


include: "rules/report.smk"
