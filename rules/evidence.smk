# What a paper needs beyond the scores: curves, what the models learned, the permutation test and the learning curve.


def shared_gram(wildcards):
    return {"gram": GRAM} if plan(wildcards).shares_gram(wildcards.features, plan.classifier(wildcards)) else {}


def for_each_classifier(pattern, wildcards, **values):
    return files_of(pattern, plan(wildcards), classifier=plan(wildcards).classifiers, **values)


def permutation_numbers(wildcards):
    return plan(wildcards).permutation_batches[int(wildcards.batch)]


use rule job as diagnose with:
    """Draw up ROC curves, sensitivities and predictive values, and list the labels worth checking."""
    input:
        table=lambda w: tables_of(plan(w))[0],
        scores=SCORES,
    output:
        roc=DATA + "roc.tsv",
        precision_recall=DATA + "precision_recall.tsv",
        areas=DATA + "areas.tsv",
        diagnosis=DATA + "diagnosis.tsv",
        suspected=DATA + "suspects.tsv",
        diagnostics=DIAGNOSTICS,
    pathvars:
        job="{data}/diagnose",
    resources:
        **needs(lambda w: costs(w).diagnosis()),
    params:
        call=call("classification.evidence:diagnose", positive=lambda w: plan(w).positive, seed=SEED),


use rule job as gather_learned with:
    """Gather what the splits' models have learned from a table."""
    input:
        table=lambda w: tables_of(plan(w))[0],
        results=split_results,
        scores=SCORES,
    output:
        relevances=DATA + "relevances.tsv",
        class_relevances=DATA + "class_relevances.tsv",
        relevance_matrix=DATA + "relevance_matrix.tsv",
        eigenvalues=DATA + "eigenvalues.tsv",
        prototypes=DATA + "prototypes.tsv",
        plane=DATA + "plane.tsv",
        importance=DATA + "importances.tsv",
        learned=LEARNED,
    pathvars:
        job="{data}/learned",
    wildcard_constraints:
        data=plan.pattern(has_images=False),
    resources:
        **needs(lambda w: costs(w).gathering_learned()),
    params:
        call=call("classification.learned:gather_learned"),


use rule job as permute with:
    """Split, tune, train and score on a few permutations of the labels."""
    input:
        unpack(shared_gram),
        table=TABLE,
    output:
        result=NULL_SCORES,
    pathvars:
        job="{data}/permutations/{features}/{classifier}/{batch}",
    threads: threads_to_train
    resources:
        **needs(
            lambda w: costs(w).pipelines(w.features, plan.classifier(w), len(permutation_numbers(w)) * plan(w).splits)
        ),
    params:
        call=call(
            "classification.evidence:permute",
            refusal=too_large,
            features=feature_name,
            classifier=plan.classifier,
            protocol=lambda w: plan(w).protocol,
            aim=plan.aim,
            numbers=permutation_numbers,
            seed=SEED,
        ),


use rule job as gather_permutations with:
    """Set the scores against those on permuted labels."""
    input:
        results=lambda w: for_each_classifier(NULL_SCORES, w, batch=range(len(plan(w).permutation_batches))),
        scores=SCORES,
    output:
        summary=DATA + "permutation.tsv",
        tests=PERMUTATION_TESTS,
    pathvars:
        job="{data}/permutation",
    resources:
        **needs(lambda w: costs(w).aggregation(plan(w).answers)),
    params:
        call=call("classification.evidence:gather_permutations"),


use rule job as train_on_fewer with:
    """Train on growing shares of one split's training subjects, and answer its test rows."""
    input:
        unpack(shared_gram),
        table=TABLE,
        splits=SPLITS,
    output:
        result=SMALLER_FITS,
    pathvars:
        job="{data}/learning_curve/{features}/{classifier}/{fold}",
    threads: threads_to_train
    resources:
        **needs(lambda w: costs(w).pipelines(w.features, plan.classifier(w), 3)),
    params:
        call=call(
            "classification.evidence:train_on_fewer",
            refusal=too_large,
            features=feature_name,
            classifier=plan.classifier,
            aim=plan.aim,
            number=lambda w: int(w.fold),
            seed=SEED,
        ),


use rule job as gather_learning_curves with:
    """Score those answers."""
    input:
        table=lambda w: tables_of(plan(w))[0],
        results=lambda w: for_each_classifier(SMALLER_FITS, w, fold=range(plan(w).splits)),
        scores=SCORES,
    output:
        summary=DATA + "learning_curve.tsv",
        curves=LEARNING_CURVES,
    pathvars:
        job="{data}/learning_curves",
    resources:
        **needs(lambda w: costs(w).diagnosis(copies=3)),
    params:
        call=call("classification.evidence:gather_learning_curves", seed=SEED),
