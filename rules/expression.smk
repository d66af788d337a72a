from lvqflow.studies.expression.plan import ExpressionPlan

EXPRESSION = settings.expression
faces = ExpressionPlan(EXPRESSION, SEED)
if workflow.is_main_process:
    faces.check_data()

FACES = "results/expression/{dataset}/"
CROPS = FACES + "work/crops.h5"
TABLE = FACES + "features/{features}.h5"
SPLITS = FACES + "work/splits/{features}.h5"
GRAM = FACES + "work/gram/{features}.h5"
SPLIT_RESULT = FACES + "work/folds/{features}/{classifier}/{fold}.h5"
MODEL = FACES + "models/{features}/{classifier}.h5"
TABLES = expand(TABLE, features=faces.extractors, allow_missing=True)
FACE_MODELS = expand(MODEL, features=faces.extractors, classifier=faces.stored, allow_missing=True)
SECTIONS += expand(FACES + "work/section.h5", dataset=faces.names)


def rendered_faces(wildcards):
    return {"rendered": FACES + "images"} if faces.source(wildcards).synthetic else {}


def shared_gram(wildcards):
    return {"gram": GRAM} if faces.shares_gram(wildcards) else {}


def gram_for_tuning(wildcards):
    return shared_gram(wildcards) if faces.classifier(wildcards).grid else {}


def split_results(wildcards):
    splits = range(faces.split_count(wildcards))
    return expand(SPLIT_RESULT, **wildcards, features=faces.extractors, classifier=faces.classifiers, fold=splits)


rule expression:
    """The expression study, without the report."""
    input:
        expand([FACES + "summary.tsv", *FACE_MODELS], dataset=faces.names),
    localrule: True


rule expression_crops:
    """Stop after registration."""
    input:
        expand(CROPS, dataset=faces.names),
    localrule: True


rule expression_features:
    """Stop after extraction."""
    input:
        expand(TABLES, dataset=faces.names),
    localrule: True


use rule job as render_faces with:
    """Draw the synthetic faces."""
    output:
        folder=directory(FACES + "images"),
    pathvars:
        job="expression/{dataset}/render",
    threads: IMAGE_THREADS
    resources:
        **needs(lambda w: faces.source(w).render_cost()),
    params:
        call=call("render:render_faces", source=lambda w: faces.source(w).changed(cropped=False), seed=SEED),


use rule job as index_faces with:
    """Check a data set, and list its samples."""
    input:
        unpack(rendered_faces),
    output:
        samples=FACES + "work/samples.h5",
    pathvars:
        job="expression/{dataset}/index",
    resources:
        **needs(lambda w: faces.source(w).cost(faces.images(w))),
    params:
        call=call("expression.index:index_faces", content=faces.content, source=faces.source),


use rule job as register with:
    """Find the eyes, and crop."""
    input:
        samples=FACES + "work/samples.h5",
    output:
        crops=CROPS,
        intake=FACES + "work/intake.h5",
        rejected=FACES + "rejected.tsv",
    pathvars:
        job="expression/{dataset}/register",
    threads: IMAGE_THREADS
    resources:
        **needs(faces.registration_cost),
    params:
        call=call(
            "expression.register:register_faces",
            libraries=faces.detector,
            registration=faces.registration,
            max_rejected=EXPRESSION.max_rejected,
        ),


use rule job as face_features with:
    """Extract one feature set."""
    input:
        crops=CROPS,
    output:
        table=TABLE,
    pathvars:
        job="expression/{dataset}/features/{features}",
    threads: IMAGE_THREADS
    resources:
        **needs(lambda w: faces.extractor(w).cost(faces.images(w))),
    params:
        call=call("expression.extract:extract_features", extractor=faces.extractor),


use rule job as folds with:
    """Split a feature table by its data set's protocol."""
    input:
        table=TABLE,
    output:
        splits=SPLITS,
    pathvars:
        job="expression/{dataset}/splits/{features}",
    resources:
        **needs(lambda w: faces.protocol(w).cost(faces.images(w))),
    params:
        call=call("expression.split:make_splits", protocol=faces.protocol, planned=faces.split_count, seed=SEED),


use rule job as gram with:
    """Multiply each row of a feature table with each other, once for all splits."""
    input:
        table=TABLE,
    output:
        gram=GRAM,
    pathvars:
        job="expression/{dataset}/gram/{features}",
    resources:
        **needs(faces.gram_cost),
    params:
        call=call("expression.gram:make_gram"),


use rule job as classify with:
    """Train on one split's training rows, and answer its test rows."""
    input:
        unpack(shared_gram),
        table=TABLE,
        splits=SPLITS,
    output:
        result=SPLIT_RESULT,
    pathvars:
        job="expression/{dataset}/folds/{features}/{classifier}/{fold}",
    resources:
        **needs(faces.split_cost),
    params:
        call=call(
            "expression.classify:classify_split",
            dataset=faces.name,
            features=lambda w: faces.extractor(w).name,
            classifier=faces.classifier,
            number=lambda w: int(w.fold),
            sweeps=faces.sweeps,
            seed=SEED,
        ),


use rule job as final_model with:
    """Train on all the data."""
    input:
        unpack(gram_for_tuning),
        table=TABLE,
    output:
        model=MODEL,
    pathvars:
        job="expression/{dataset}/models/{features}/{classifier}",
    resources:
        **needs(faces.training_cost),
    params:
        call=call("expression.classify:fit_final", classifier=faces.classifier, seed=SEED),


use rule job as aggregate_expression with:
    """Gather the predictions into tables."""
    input:
        tables=TABLES,
        results=split_results,
    output:
        summary=report(
            FACES + "summary.tsv",
            caption="../workflow/report/expression.rst",
            category="Expression",
            subcategory="{dataset}",
        ),
        predictions=FACES + "predictions.tsv",
        differences=FACES + "differences.tsv",
        sweeps=FACES + "sweeps.tsv",
        scores=FACES + "work/scores.h5",
    pathvars:
        job="expression/{dataset}/aggregate",
    resources:
        **needs(faces.aggregation_cost),
    params:
        call=call(
            "expression.aggregate:aggregate_splits",
            feature_names=[extractor.name for extractor in EXPRESSION.features],
            classifier_names=[classifier.name for classifier in EXPRESSION.classifiers],
            seed=SEED,
        ),


use rule job as report_expression with:
    """Draw one data set's part of the report."""
    input:
        unpack(lambda w: {"photographs": CROPS} if settings.photographs else {}),
        tables=TABLES,
        intake=FACES + "work/intake.h5",
        scores=FACES + "work/scores.h5",
        models=FACE_MODELS,
    output:
        section=FACES + "work/section.h5",
    pathvars:
        job="expression/{dataset}/report",
    resources:
        **needs(lambda w: Cost(megabytes=faces.images(w) / 100)),
    params:
        call=call(
            "expression.section:write_section",
            libraries=PLOTTING,
            name=faces.name,
            dataset=faces.dataset,
            extractors=EXPRESSION.features,
            classifiers=EXPRESSION.classifiers,
        ),
