EXPRESSION = plan.settings["expression"]
FACE_SETS, FEATURES, CLASSIFIERS = (EXPRESSION[key] for key in ("datasets", "features", "classifiers"))
FACES = "results/expression/{dataset}/"


def face_count(wildcards):
    return plan.survey("expression", wildcards.dataset).images


def sweeps(wildcards):
    return EXPRESSION["sweeps"] if CLASSIFIERS[wildcards.classifier]["preset"] == "rslvq" else {}


def training_size(wildcards):
    features = feature_count(FEATURES[wildcards.features], EXPRESSION["registration"]["size"])
    return face_count(wildcards), features, CLASSIFIERS[wildcards.classifier]


def per_classifier(pattern, **more):
    return expand(FACES + pattern, features=FEATURES, classifier=CLASSIFIERS, **more, allow_missing=True)


rule expression:
    """The expression study, without the report."""
    input:
        expand(FACES + "summary.tsv", dataset=FACE_SETS),
        expand(per_classifier("models/{features}/{classifier}.h5"), dataset=FACE_SETS),
    localrule: True


rule expression_crops:
    """Stop after registration."""
    input:
        expand(FACES + "work/crops.h5", dataset=FACE_SETS),
    localrule: True


rule expression_features:
    """Stop after extraction."""
    input:
        expand(FACES + "features/{features}.h5", dataset=FACE_SETS, features=FEATURES),
    localrule: True


rule render_faces:
    """Draw the synthetic faces."""
    input:
        RECORDS_BEGUN,
    output:
        folder=directory(FACES + "images"),
    log:
        "logs/expression/{dataset}/render.log",
    benchmark:
        "logs/expression/{dataset}/render.benchmark.tsv"
    threads: IMAGE_THREADS
    resources:
        mem_mb=megabytes(),
        runtime=minutes(lambda w: face_count(w) / 300),
    params:
        code=code("render_faces"),
        dataset=lambda w: only(FACE_SETS[w.dataset], "subjects", "images", "size"),
        seed=SEED,
    script:
        "../workflow/scripts/render_faces.py"


rule index_faces:
    """Check a data set, and list its samples."""
    input:
        RECORDS_BEGUN,
        rendered=lambda w: plan.rendered("expression", w.dataset),
    output:
        samples=FACES + "work/samples.h5",
    log:
        "logs/expression/{dataset}/index.log",
    benchmark:
        "logs/expression/{dataset}/index.benchmark.tsv"
    threads: 1
    resources:
        mem_mb=megabytes(lambda w: face_count(w) / 200),
        runtime=minutes(lambda w: face_count(w) / 2000),
    params:
        code=code("index_faces"),
        content=lambda w: plan.survey("expression", w.dataset).fingerprint,
        dataset=lambda w: plan.source("expression", w.dataset),
    script:
        "../workflow/scripts/index_faces.py"


rule register:
    """Find the eyes, and crop."""
    input:
        samples=FACES + "work/samples.h5",
    output:
        crops=FACES + "work/crops.h5",
        rejected=FACES + "rejected.tsv",
    log:
        "logs/expression/{dataset}/register.log",
    benchmark:
        "logs/expression/{dataset}/register.benchmark.tsv"
    threads: IMAGE_THREADS
    resources:
        mem_mb=megabytes(lambda w: 1300 + face_count(w) / 200),
        runtime=minutes(lambda w: face_count(w) / 60),
    params:
        code=code("register"),
        registration=lambda w: EXPRESSION["registration"] | only(FACE_SETS[w.dataset], "cropped"),
        max_rejected=EXPRESSION["max_rejected"],
    script:
        "../workflow/scripts/register.py"


rule face_features:
    """Extract one feature set."""
    input:
        crops=FACES + "work/crops.h5",
    output:
        features=FACES + "features/{features}.h5",
    log:
        "logs/expression/{dataset}/features/{features}.log",
    benchmark:
        "logs/expression/{dataset}/features/{features}.benchmark.tsv"
    threads: IMAGE_THREADS
    resources:
        mem_mb=megabytes(lambda w: 500 + face_count(w) / 200),
        runtime=minutes(lambda w: face_count(w) / 1000),
    params:
        code=code("face_features"),
        entry=lambda w: FEATURES[w.features],
    script:
        "../workflow/scripts/face_features.py"


rule folds:
    """Deal the subjects into folds."""
    input:
        crops=FACES + "work/crops.h5",
    output:
        folds=FACES + "work/folds.h5",
    log:
        "logs/expression/{dataset}/folds.log",
    benchmark:
        "logs/expression/{dataset}/folds.benchmark.tsv"
    threads: 1
    resources:
        mem_mb=megabytes(lambda w: face_count(w) / 200),
        runtime=minutes(),
    params:
        code=code("folds"),
        fold_count=EXPRESSION["folds"],
        seed=SEED,
    script:
        "../workflow/scripts/folds.py"


rule classify:
    """Train on all folds but one, and test on that one."""
    input:
        features=FACES + "features/{features}.h5",
        folds=FACES + "work/folds.h5",
    output:
        predictions=FACES + "work/folds/{features}/{classifier}/{fold}.h5",
    log:
        "logs/expression/{dataset}/folds/{features}/{classifier}/{fold}.log",
    benchmark:
        "logs/expression/{dataset}/folds/{features}/{classifier}/{fold}.benchmark.tsv"
    threads: 1
    resources:
        mem_mb=megabytes(lambda w: training_megabytes(*training_size(w))),
        runtime=minutes(lambda w: training_minutes(*training_size(w), sweeps(w))),
    params:
        code=code("classify"),
        entry=lambda w: CLASSIFIERS[w.classifier],
        sweeps=sweeps,
        fold=lambda w: int(w.fold),
        seed=SEED,
    script:
        "../workflow/scripts/classify.py"


rule final_model:
    """Train on all the data."""
    input:
        features=FACES + "features/{features}.h5",
    output:
        model=FACES + "models/{features}/{classifier}.h5",
    log:
        "logs/expression/{dataset}/models/{features}/{classifier}.log",
    benchmark:
        "logs/expression/{dataset}/models/{features}/{classifier}.benchmark.tsv"
    threads: 1
    resources:
        mem_mb=megabytes(lambda w: training_megabytes(*training_size(w))),
        runtime=minutes(lambda w: training_minutes(*training_size(w), {})),
    params:
        code=code("final_model"),
        entry=lambda w: CLASSIFIERS[w.classifier],
        seed=SEED,
    script:
        "../workflow/scripts/final_model.py"


rule aggregate_expression:
    """Gather the folds into tables."""
    input:
        crops=FACES + "work/crops.h5",
        fold_results=per_classifier("work/folds/{features}/{classifier}/{fold}.h5", fold=range(EXPRESSION["folds"])),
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
    log:
        "logs/expression/{dataset}/aggregate.log",
    benchmark:
        "logs/expression/{dataset}/aggregate.benchmark.tsv"
    threads: 1
    resources:
        mem_mb=megabytes(lambda w: face_count(w) * len(FEATURES) * len(CLASSIFIERS) / 500),
        runtime=minutes(),
    params:
        code=code("aggregate_expression"),
        feature_names=names(FEATURES),
        classifier_names=names(CLASSIFIERS),
        seed=SEED,
    script:
        "../workflow/scripts/aggregate_expression.py"


rule report_expression:
    """Draw one data set's part of the report."""
    input:
        crops=FACES + "work/crops.h5",
        scores=FACES + "work/scores.h5",
        models=per_classifier("models/{features}/{classifier}.h5"),
    output:
        section=FACES + "work/section.h5",
    log:
        "logs/expression/{dataset}/report.log",
    benchmark:
        "logs/expression/{dataset}/report.benchmark.tsv"
    threads: 1
    resources:
        mem_mb=megabytes(lambda w: face_count(w) / 100),
        runtime=minutes(),
    params:
        code=code("report_expression"),
        dataset=lambda w: FACE_SETS[w.dataset],
        entries=list(CLASSIFIERS.values()),
        photographs=plan.settings["photographs"],
    script:
        "../workflow/scripts/report_expression.py"
