from importlib.metadata import version

from lvqflow.core.cost import Cost
from lvqflow.runtime.dag import adapt
from lvqflow.runtime.dispatch import pass_ctrl_c_on, run_job
from lvqflow.runtime.plan import call, job_setup, load_config, needs

adapt(workflow)
pass_ctrl_c_on()
settings = load_config(workflow)
SEED = settings.seed
IMAGE_THREADS = 8  # Snakemake lowers this to the cores that it has
PLOTTING = version("matplotlib")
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
    pathvars:
        job="job",
    resources:
        **needs(Cost()),
    params:
        setup=job_setup(workflow, settings),
    run:
        run_job(rule, input, output, params, log, threads)
