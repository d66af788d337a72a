from lvqflow.core.cost import Cost
from lvqflow.runtime.plan import RECORDS_BEGUN, call, load_config, needs

settings = load_config(workflow)
SEED = settings.seed
IMAGE_THREADS = 8  # Snakemake lowers this to the cores that it has
SECTIONS = []  # of the report; each study adds its own


wildcard_constraints:
    dataset="[^/]+",
    features="[^/]+",
    classifier="[^/]+",
    learner="[^/]+",
    scenario="[^/]+",
    fold="[0-9]+",


# Every other rule derives from this one. Its `call` names a function in src/lvqflow/studies, which gets the rule's
# named inputs and outputs. An input without a name only has to exist first.
rule job:
    """The pattern of the other rules. It builds nothing."""
    log:
        "logs/<job>.log",
    benchmark:
        "logs/<job>.benchmark.tsv"
    pathvars:
        job="job",
    resources:
        **needs(Cost()),
    script:
        "../workflow/scripts/job.py"
