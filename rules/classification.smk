# The studies `expression` and `classification`. The wildcard `data` is a study and a data set, as in expression/demo.
from functools import cache

from lvqflow.classifiers.deep.classifier import DeepLVQ
from lvqflow.workflow.classification.job_costs import JobCosts
from lvqflow.workflow.classification.plan import Plan, shared_reducing

plan = Plan(settings)
if is_main_process(workflow):
    plan.check_data()

DATA = "results/{data}/"
SAMPLES = DATA + "work/samples.h5"
CROPS = DATA + "work/crops.h5"
INTAKE = DATA + "work/intake.h5"
FACES = DATA + "faces.tsv"
TABLE = DATA + "features/{features}.h5"
DISTURBED_CROPS = DATA + "work/disturbed/crops/{disturbance}.h5"
DISTURBED_TABLE = DATA + "work/disturbed/features/{features}/{disturbance}.h5"
UNSEEN = DATA + "work/unseen/{features}.h5"
SPLITS = DATA + "work/splits/{features}.h5"
GRAM = DATA + "work/gram/{features}.h5"
PROJECTION = DATA + "work/projections/{features}/{reducing}/{rows}.h5"
GROUPS = DATA + "work/groups.h5"
SPLIT_RESULT = DATA + "work/folds/{features}/{classifier}/{fold}.h5"
TRANSFER_RESULT = DATA + "work/transfer/{features}/{classifier}/{test}.h5"
MODEL = DATA + "models/{features}/{classifier}.h5"
SCORES = DATA + "work/scores.h5"
DIAGNOSTICS = DATA + "work/diagnostics.h5"
LEARNED = DATA + "work/learned.h5"
NULL_SCORES = DATA + "work/permutations/{features}/{classifier}/{batch}.h5"
PERMUTATION_TESTS = DATA + "work/permutation.h5"
SMALLER_FITS = DATA + "work/learning_curve/{features}/{classifier}/{fold}.h5"
LEARNING_CURVES = DATA + "work/learning_curves.h5"
INCREMENTAL_SCORES = DATA + "work/incremental.h5"
TRANSFER_SCORES = DATA + "work/transfer_scores.h5"
TRANSFER_SECTION = "results/work/transfer/{comparison}.h5"


wildcard_constraints:
    data="(expression|classification)/[^/]+",
    comparison="expression|classification",
    disturbance="[^/]+",
    test="[^/]+",
    batch="[0-9]+",
    reducing="[^/]+",
    rows="[0-9]+|final",


@cache
def costs_of(dataset):
    return JobCosts(dataset, machine)


def costs(wildcards):
    return costs_of(plan(wildcards))


def files_of(pattern, dataset, **values):
    return expand(pattern, data=dataset.folder, features=dataset.features, **values)


def tables_of(dataset):
    return files_of(TABLE, dataset)


def models_of(dataset):
    return files_of(MODEL, dataset, classifier=dataset.stored)


def faces_of(dataset):
    """It reads the data set, so call it only from an input function."""
    return expand(FACES, data=dataset.folder) if dataset.preview.needs_detection else []


def results_of(dataset):
    wanted = {
        "transfer.tsv": dataset.test_on,
        "incremental.tsv": dataset.in_steps,
        "relevances.tsv": not dataset.has_images,
        "permutation.tsv": dataset.study.permutations,
        "learning_curve.tsv": dataset.study.learning_curve,
    }
    tables = ["summary.tsv", "roc.tsv", *(table for table, is_wanted in wanted.items() if is_wanted)]
    return expand(DATA + "{table}", data=dataset.folder, table=tables) + models_of(dataset)


def crops_of(dataset):
    return expand(CROPS, data=dataset.folder) if dataset.has_images else []


for comparison in settings.comparisons():
    SECTIONS += [f"results/{dataset.folder}/work/section.h5" for dataset in plan.of_study(comparison)]
    TABLES_BESIDE += [f"results/{dataset.folder}/roc.tsv" for dataset in plan.of_study(comparison)]
    if any(dataset.test_on for dataset in plan.of_study(comparison)):
        SECTIONS += expand(TRANSFER_SECTION, comparison=comparison)


if settings.expression:

    rule expression:
        """The expression study, without the report."""
        input:
            lambda w: [
                file for dataset in plan.of_study("expression") for file in results_of(dataset) + faces_of(dataset)
            ],
        localrule: True

    rule expression_crops:
        """Stop after registration."""
        input:
            lambda w: [
                file for dataset in plan.of_study("expression") for file in crops_of(dataset) + faces_of(dataset)
            ],
        localrule: True

    rule expression_features:
        """Stop after extraction."""
        input:
            [tables_of(dataset) for dataset in plan.of_study("expression")],
        localrule: True


if settings.classification:

    rule classification:
        """The classification study, without the report."""
        input:
            [results_of(dataset) for dataset in plan.of_study("classification")],
        localrule: True

    rule classification_crops:
        """Stop after resizing."""
        input:
            [crops_of(dataset) for dataset in plan.of_study("classification")],
        localrule: True

    rule classification_features:
        """Stop after extraction."""
        input:
            [tables_of(dataset) for dataset in plan.of_study("classification")],
        localrule: True


include: "features.smk"
include: "training.smk"
include: "scores.smk"
include: "evidence.smk"
