# From the classifiers' answers to the result tables, and the report's sections.


def split_results(wildcards):
    dataset = plan(wildcards)
    return files_of(SPLIT_RESULT, dataset, classifier=dataset.classifiers, fold=range(dataset.splits))


def transfer_results(wildcards):
    dataset = plan(wildcards)
    return files_of(TRANSFER_RESULT, dataset, classifier=dataset.classifiers, test=dataset.test_on)


def shown_in_the_report(wildcards):
    dataset, files = plan(wildcards), {}
    if dataset.stored:
        files["models"] = models_of(dataset)
    if dataset.has_images and settings.photographs:
        files["photographs"] = CROPS
    if dataset.shows_diagnostics:
        files["diagnostics"] = DIAGNOSTICS
    if not dataset.has_images:
        files["learned"] = LEARNED
    if dataset.study.permutations:
        files["permutations"] = PERMUTATION_TESTS
    if dataset.study.learning_curve:
        files["learning_curves"] = LEARNING_CURVES
    if dataset.in_steps:
        files["incremental"] = INCREMENTAL_SCORES
    return files


use rule job as read_breakdown with:
    """Read the columns by which the scores are broken down."""
    input:
        unpack(lambda w: {"crops": CROPS} if plan(w).has_images else {}),
    output:
        groups=GROUPS,
    pathvars:
        job="{data}/breakdown",
    resources:
        **needs(lambda w: plan(w).layout.cost(plan(w).rows)),
    params:
        call=call(
            "classification.intake:read_breakdown",
            layout=lambda w: plan(w).layout,
            content=lambda w: [plan(w).preview.content, plan(w).preview.groups],
        ),


use rule job as aggregate_expression with:
    """Gather the predictions into tables."""
    input:
        unpack(lambda w: {"groups": GROUPS} if plan(w).breakdown_apart else {}),
        tables=lambda w: tables_of(plan(w)),
        results=split_results,
    output:
        summary=report(
            DATA + "summary.tsv",
            caption="../workflow/report/classification.rst",
            category=lambda w: plan(w).study_key.capitalize(),
            subcategory=lambda w: plan(w).folder.partition("/")[2],
        ),
        predictions=DATA + "predictions.tsv",
        differences=DATA + "differences.tsv",
        classes=DATA + "classes.tsv",
        calibration=DATA + "calibration.tsv",
        breakdown=DATA + "breakdown.tsv",
        sweeps=DATA + "sweeps.tsv",
        robustness=DATA + "robustness.tsv",
        choices=DATA + "choices.tsv",
        scores=SCORES,
    pathvars:
        job="{data}/aggregate",
    resources:
        **needs(lambda w: costs(w).aggregation(plan(w).answers)),
    params:
        call=call(
            "classification.aggregate:aggregate_splits",
            feature_names=lambda w: list(plan(w).features.values()),
            classifier_names=lambda w: [classifier.name for classifier in plan(w).classifiers.values()],
            metric=lambda w: plan(w).study.metric,
            seed=SEED,
        ),


use rule job as aggregate_steps with:
    """Gather the accuracies after each step of the protocol `incremental`."""
    input:
        results=split_results,
    output:
        steps=DATA + "incremental.tsv",
        matrix=DATA + "incremental_matrix.tsv",
        summary=DATA + "incremental_summary.tsv",
        scores=INCREMENTAL_SCORES,
    pathvars:
        job="{data}/aggregate_steps",
    resources:
        **needs(lambda w: costs(w).aggregation(plan(w).answers)),
    params:
        call=call("classification.aggregate:aggregate_steps"),


use rule job as aggregate_transfer with:
    """Gather the tests on other data sets."""
    input:
        results=transfer_results,
    output:
        summary=DATA + "transfer.tsv",
        predictions=DATA + "transfer_predictions.tsv",
        diagnosis=DATA + "transfer_diagnosis.tsv",
        scores=TRANSFER_SCORES,
    pathvars:
        job="{data}/aggregate_transfer",
    resources:
        **needs(lambda w: costs(w).aggregation(2 * sum(each.rows for each in plan.test_sets(w).values()))),
    params:
        call=call(
            "classification.aggregate:aggregate_transfers",
            train=lambda w: plan(w).name,
            positive=lambda w: plan(w).positive,
            metric=lambda w: plan(w).study.metric,
            seed=SEED,
        ),


use rule job as report_expression with:
    """Draw one data set's part of the report."""
    input:
        lambda w: faces_of(plan(w)),
        unpack(shown_in_the_report),
        tables=lambda w: tables_of(plan(w)),
        intake=INTAKE,
        scores=SCORES,
    output:
        section=DATA + "work/section.h5",
    pathvars:
        job="{data}/report",
    resources:
        **needs(lambda w: Cost(megabytes=plan(w).rows / 500 + costs(w).aggregation(plan(w).answers).megabytes)),
    params:
        call=call(
            "classification.section:write_section",
            libraries=PLOTTING,
            study=lambda w: plan(w).study_key,
            name=lambda w: plan(w).name,
            dataset=lambda w: plan(w).dataset,
            extractors=lambda w: list(plan(w).extractors.values()),
            classifiers=lambda w: list(plan(w).classifiers.values()),
            cropping=lambda w: plan(w).cropping if plan(w).has_images else None,
            detected=lambda w: plan(w).preview.needs_detection,
            unused=lambda w: plan(w).preview.unused,
            positive=lambda w: plan(w).positive,
        ),


use rule job as report_transfer with:
    """Set a study's tests across data sets side by side."""
    input:
        scores=lambda w: [
            TRANSFER_SCORES.format(data=each.folder) for each in plan.of_study(w.comparison) if each.test_on
        ],
    output:
        section=TRANSFER_SECTION,
    pathvars:
        job="transfer/{comparison}",
    params:
        call=call(
            "classification.section:write_transfer_section",
            study=lambda w: w.comparison,
            extractors=lambda w: settings.comparisons()[w.comparison].features,
            classifiers=lambda w: settings.comparisons()[w.comparison].all_classifiers(),
            synthetic=lambda w: [each.name for each in plan.of_study(w.comparison) if each.layout.synthetic],
        ),
