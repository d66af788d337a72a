from importlib.metadata import version

from lvqflow.core.component import Cost
from lvqflow.workflow.plan import any_of, call
from lvqflow.workflow.snakemake import is_main_process, job_setup, load_config, machine_of, run_job
from lvqflow.workflow.snakemake import start_a_process, take_over_jobs, tidy_console

take_over_jobs(workflow)
settings = load_config(workflow)
start_a_process(workflow, job_setup(workflow, settings))
machine = machine_of(workflow)
needs = machine.needs
SEED = settings.seed
MOST_THREADS = 8  # Snakemake lowers this to the cores that it has
PLOTTING = version("matplotlib")
SECTIONS = []  # of the report; each study adds its own
TABLES_BESIDE = []  # those that no section may need


wildcard_constraints:
    dataset="[^/]+",
    features="[^/]+",
    classifier="[^/]+",
    learner="[^/]+",
    scenario="[^/]+",
    fold="[0-9]+",


# Every other rule derives from this one. Its `call` names a function in src/lvqflow/workflow, which gets the rule's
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
        run_job(rule, input, output, params, log, threads, resources)
