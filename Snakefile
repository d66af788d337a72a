from snakemake.utils import min_version

min_version("9.27")


report: "workflow/report/workflow.rst"


# The config is --configfile, or else the working directory's config.yaml or config/config.yaml.
include: "rules/common.smk"


rule all:
    default_target: True
    input:
        "results/report.html",


for study in ("expression", "lifelong", "theory"):
    if getattr(settings, study):

        include: f"rules/{study}.smk"


include: "rules/report.smk"
