# From a feature table to each classifier's answers and models.


def shared_gram(wildcards):
    return {"gram": GRAM} if plan(wildcards).shares_gram(wildcards.features, plan.classifier(wildcards)) else {}


def for_the_final_model(wildcards):
    dataset, classifier = plan(wildcards), plan.classifier(wildcards)
    files = shared_gram(wildcards) if classifier.grid else {}
    if dataset.calibrates_on_splits(classifier):
        files["results"] = expand(SPLIT_RESULT, **wildcards, fold=range(dataset.splits))
    if dataset.has_face_crops:
        files["crops"] = CROPS
    return files


def disturbed_tables(wildcards):
    disturbances = plan(wildcards).disturbances
    return {"disturbed": expand(DISTURBED_TABLE, **wildcards, disturbance=disturbances)} if disturbances else {}


def test_set(wildcards):
    return plan.test_sets(wildcards)[wildcards.test]


def feature_name(wildcards):
    return plan(wildcards).features[wildcards.features]


use rule job as folds with:
    """Split a feature table by its data set's protocol."""
    input:
        table=TABLE,
    output:
        splits=SPLITS,
    pathvars:
        job="{data}/splits/{features}",
    resources:
        **needs(lambda w: plan(w).protocol.cost(plan(w).rows)),
    params:
        call=call(
            "classification.split:make_splits",
            protocol=lambda w: plan(w).protocol,
            planned=lambda w: plan(w).splits,
            seed=SEED,
        ),


use rule job as gram with:
    """Multiply each row of a feature table with each other, once for all splits."""
    input:
        table=TABLE,
    output:
        gram=GRAM,
    pathvars:
        job="{data}/gram/{features}",
    resources:
        **needs(lambda w: plan(w).gram_cost(w.features)),
    params:
        call=call("classification.split:make_gram"),


use rule job as classify with:
    """Train on one split's training rows, and answer its test rows."""
    input:
        unpack(shared_gram),
        unpack(disturbed_tables),
        table=TABLE,
        splits=SPLITS,
    output:
        result=SPLIT_RESULT,
    pathvars:
        job="{data}/folds/{features}/{classifier}/{fold}",
    resources:
        **needs(lambda w: plan(w).split_cost(w.features, plan.classifier(w))),
    params:
        call=call(
            "classification.train:classify_split",
            dataset=lambda w: plan(w).name,
            features=feature_name,
            classifier=plan.classifier,
            number=lambda w: int(w.fold),
            sweeps=lambda w: plan(w).study.sweeps_of(plan.classifier(w)),
            disturbances=lambda w: list(plan(w).disturbances.values()),
            seed=SEED,
            calibrates=lambda w: plan(w).calibrates_on_splits(plan.classifier(w)),
        ),


use rule job as transfer with:
    """Train on all of one data set, and answer another."""
    input:
        table=TABLE,
        other=lambda w: TABLE.format(data=test_set(w).folder, features=w.features),
        crops=lambda w: crops_of(plan(w)) + crops_of(test_set(w)),
    output:
        result=TRANSFER_RESULT,
    pathvars:
        job="{data}/transfer/{features}/{classifier}/{test}",
    resources:
        **needs(lambda w: plan(w).training_cost(w.features, plan.classifier(w), 1, more_rows=test_set(w).rows)),
    params:
        call=call(
            "classification.transfer:classify_other",
            test=lambda w: test_set(w).name,
            features=feature_name,
            classifier=plan.classifier,
            seed=SEED,
        ),


use rule job as final_model with:
    """Train and calibrate the model to keep: on all the data, or under `holdout` on its training rows."""
    input:
        unpack(for_the_final_model),
        table=TABLE,
    output:
        model=MODEL,
    pathvars:
        job="{data}/models/{features}/{classifier}",
    resources:
        **needs(lambda w: plan(w).final_cost(w.features, plan.classifier(w))),
    params:
        call=call(
            "classification.train:fit_final",
            classifier=plan.classifier,
            protocol=lambda w: plan(w).protocol,
            seed=SEED,
        ),
