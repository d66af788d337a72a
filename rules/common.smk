from lvqflow.runtime.plan import RECORDS_BEGUN, Plan, code, names, only
from lvqflow.runtime.resources import feature_count, megabytes, minutes, training_megabytes, training_minutes

plan = Plan(workflow)
SEED = plan.settings["seed"]
IMAGE_THREADS = 8  # Snakemake lowers this to the cores that it has


wildcard_constraints:
    dataset="[^/]+",
    features="[^/]+",
    classifier="[^/]+",
    learner="[^/]+",
    scenario="[^/]+",
    fold="[0-9]+",
