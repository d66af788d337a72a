# From a feature table to each classifier's answers and models.


def projection_of(wildcards, rows):
    """`rows` is a split's number, or "final"."""
    reducing = shared_reducing(plan.classifier(wildcards))
    if not reducing or plan(wildcards).in_steps:
        return {}
    return {"projection": PROJECTION.format(**wildcards, reducing=reducing.folder, rows=rows)}


def for_a_split(wildcards):
    shares_gram = plan(wildcards).split_shares_gram(wildcards.features, plan.classifier(wildcards))
    return projection_of(wildcards, wildcards.fold) | ({"gram": GRAM} if shares_gram else {})


def for_a_transfer(wildcards):
    return projection_of(wildcards, "final") if plan(wildcards).trains_on_final_rows(test_set(wildcards)) else {}


def for_the_final_model(wildcards):
    dataset, classifier = plan(wildcards), plan.classifier(wildcards)
    if dataset.keeps_tested(classifier):
        files = projection_of(wildcards, 0) | {"tested": SPLIT_RESULT.format(**wildcards, fold=0)}
    else:
        files = projection_of(wildcards, "final")
    if classifier.grid and dataset.shares_gram(wildcards.features, classifier):
        files["gram"] = GRAM
    files["results"] = expand(SPLIT_RESULT, **wildcards, fold=range(dataset.splits))
    if dataset.has_face_crops:
        files["crops"] = CROPS
    if isinstance(classifier, DeepLVQ):
        files |= {"crops": CROPS, "samples": SAMPLES}
    return files


def known_to_be_unseen(dataset, features):
    return [UNSEEN.format(data=dataset.folder, features=features)] if dataset.uses_trained_network(features) else []


def threads_to_train(wildcards):
    return costs(wildcards).threads(wildcards.features, MOST_THREADS, plan.classifier(wildcards))


def too_large(wildcards):
    return costs(wildcards).refusal_to_train(wildcards.features, plan.classifier(wildcards))


def disturbed_tables(wildcards):
    disturbances = plan(wildcards).disturbances
    return {"disturbed": expand(DISTURBED_TABLE, **wildcards, disturbance=disturbances)} if disturbances else {}


def test_set(wildcards):
    return plan.test_sets(wildcards)[wildcards.test]


def feature_name(wildcards):
    return plan(wildcards).features[wildcards.features]


use rule job as require_unseen with:
    """Refuse a trained network as features if it was trained on tested images."""
    input:
        samples=SAMPLES,
        crops=CROPS,
    output:
        unseen=UNSEEN,
    pathvars:
        job="{data}/unseen/{features}",
    resources:
        **needs(lambda w: Cost(megabytes=300 + plan(w).rows / 100, minutes=plan(w).rows / 5000)),
    params:
        call=call(
            "classification.unseen:require_unseen",
            name=lambda w: plan(w).name,
            extractor=extractor,
            protocol=lambda w: None if plan(w).study.is_tested_whole(plan(w).name) else plan(w).protocol,
            seed=SEED,
        ),


use rule job as folds with:
    """Split a feature table by its data set's protocol."""
    input:
        lambda w: known_to_be_unseen(plan(w), w.features),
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
        **needs(lambda w: costs(w).gram(w.features)),
    params:
        call=call("classification.split:make_gram"),


use rule job as project with:
    """Find the principal components of one split's training rows, or the final model's, once for all classifiers."""
    input:
        table=TABLE,
        splits=SPLITS,
    output:
        projection=PROJECTION,
    pathvars:
        job="{data}/projections/{features}/{reducing}/{rows}",
    threads: lambda w: costs(w).threads(w.features, MOST_THREADS)
    resources:
        **needs(lambda w: costs(w).projection(w.features, w.reducing)),
    params:
        call=call(
            "classification.project:project",
            number=lambda w: None if w.rows == "final" else int(w.rows),
            components=lambda w: plan(w).reducings[w.reducing].components,
            standardise=lambda w: plan(w).reducings[w.reducing].standardise,
            seed=SEED,
        ),


use rule job as classify with:
    """Train on one split's training rows, and answer its test rows."""
    input:
        unpack(for_a_split),
        unpack(disturbed_tables),
        table=TABLE,
        splits=SPLITS,
    output:
        result=SPLIT_RESULT,
    pathvars:
        job="{data}/folds/{features}/{classifier}/{fold}",
    threads: threads_to_train
    resources:
        **needs(lambda w: costs(w).split(w.features, plan.classifier(w))),
    params:
        call=call(
            "classification.train:classify_split",
            refusal=too_large,
            dataset=lambda w: plan(w).name,
            features=feature_name,
            classifier=plan.classifier,
            number=lambda w: int(w.fold),
            sweeps=lambda w: plan(w).sweeps_of(plan.classifier(w)),
            disturbances=lambda w: list(plan(w).disturbances.values()),
            seed=SEED,
            calibrates=lambda w: plan(w).calibrates_on_splits(plan.classifier(w)),
            aim=plan.aim,
            in_steps=lambda w: plan(w).in_steps,
            keeps_model=lambda w: plan(w).keeps_tested(plan.classifier(w)) and not int(w.fold),
            reads_model=lambda w: not plan(w).has_images,
            shuffles_columns=lambda w: not plan(w).has_images and plan(w).study.importances,
        ),


use rule job as transfer with:
    """Train on all of one data set, and answer another."""
    input:
        lambda w: known_to_be_unseen(test_set(w), w.features),
        unpack(for_a_transfer),
        table=TABLE,
        other=lambda w: TABLE.format(data=test_set(w).folder, features=w.features),
        crops=lambda w: crops_of(plan(w)) + crops_of(test_set(w)),
    output:
        result=TRANSFER_RESULT,
    pathvars:
        job="{data}/transfer/{features}/{classifier}/{test}",
    threads: threads_to_train
    resources:
        **needs(lambda w: costs(w).transfer(w.features, plan.classifier(w), test_set(w))),
    params:
        call=call(
            "classification.transfer:classify_other",
            refusal=too_large,
            test=lambda w: test_set(w).name,
            features=feature_name,
            classifier=plan.classifier,
            aim=plan.aim,
            seed=SEED,
        ),


use rule job as final_model with:
    """Train and calibrate the model to keep: on all the data. Or it is the one that was tested."""
    input:
        unpack(for_the_final_model),
        table=TABLE,
        splits=SPLITS,
    output:
        model=MODEL,
    pathvars:
        job="{data}/models/{features}/{classifier}",
    threads: threads_to_train
    resources:
        **needs(lambda w: costs(w).final_model(w.features, plan.classifier(w))),
    params:
        call=call(
            "classification.final_model:fit_final",
            refusal=too_large,
            origin=lambda w: plan(w).origin,
            in_steps=lambda w: plan(w).in_steps,
            classifier=plan.classifier,
            aim=plan.aim,
            seed=SEED,
        ),
