LIFELONG = plan.settings["lifelong"]
OBJECT_SETS, LEARNERS = LIFELONG["datasets"], LIFELONG["learners"]
OBJECTS = "results/lifelong/{dataset}/"
STREAMS = expand(
    OBJECTS + "work/streams/{learner}/{run}.h5",
    learner=LEARNERS,
    run=range(LIFELONG["runs"]),
    allow_missing=True,
)
MODELS = expand(OBJECTS + "models/{learner}.h5", learner=LEARNERS, allow_missing=True)


def view_count(wildcards):
    return plan.survey("lifelong", wildcards.dataset).images


def feature_megabytes(wildcards):
    return 4e-6 * view_count(wildcards) * (LIFELONG["features"]["colour_bins"] ** 3 + LIFELONG["parts"]["detectors"])


rule lifelong:
    """The life-long study, without the report."""
    input:
        expand(OBJECTS + "summary.tsv", dataset=OBJECT_SETS),
        expand(MODELS, dataset=OBJECT_SETS),
    localrule: True


rule lifelong_features:
    """Stop after extraction."""
    input:
        expand(OBJECTS + "features.h5", dataset=OBJECT_SETS),
    localrule: True


rule render_objects:
    """Render the synthetic objects."""
    input:
        RECORDS_BEGUN,
    output:
        folder=directory(OBJECTS + "images"),
    log:
        "logs/lifelong/{dataset}/render.log",
    benchmark:
        "logs/lifelong/{dataset}/render.benchmark.tsv"
    threads: IMAGE_THREADS
    resources:
        mem_mb=megabytes(),
        runtime=minutes(lambda w: view_count(w) / 1000),
    params:
        code=code("render_objects"),
        dataset=lambda w: only(OBJECT_SETS[w.dataset], "train_objects", "test_objects", "views_per_object"),
        seed=SEED,
    script:
        "../workflow/scripts/render_objects.py"


rule index_objects:
    """Check a data set, and list its views."""
    input:
        RECORDS_BEGUN,
        rendered=lambda w: plan.rendered("lifelong", w.dataset),
    output:
        views=OBJECTS + "work/views.h5",
    log:
        "logs/lifelong/{dataset}/index.log",
    benchmark:
        "logs/lifelong/{dataset}/index.benchmark.tsv"
    threads: 1
    resources:
        mem_mb=megabytes(lambda w: view_count(w) / 200),
        runtime=minutes(lambda w: view_count(w) / 2000),
    params:
        code=code("index_objects"),
        content=lambda w: plan.survey("lifelong", w.dataset).fingerprint,
        dataset=lambda w: plan.source("lifelong", w.dataset),
        colours=lambda w: LIFELONG["colours"],
        seed=SEED,
    script:
        "../workflow/scripts/index_objects.py"


rule select_parts:
    """Choose the parts detectors from the training objects."""
    input:
        views=OBJECTS + "work/views.h5",
    output:
        detectors=OBJECTS + "detectors.h5",
    log:
        "logs/lifelong/{dataset}/select.log",
    benchmark:
        "logs/lifelong/{dataset}/select.benchmark.tsv"
    threads: IMAGE_THREADS
    resources:
        mem_mb=megabytes(lambda w: 500 + 3e-6 * view_count(w) * LIFELONG["parts"]["candidates"]),
        runtime=minutes(lambda w: view_count(w) / 1000),
    params:
        code=code("select_parts"),
        features=LIFELONG["features"],
        selection=LIFELONG["parts"],
        seed=SEED,
    script:
        "../workflow/scripts/select_parts.py"


rule object_features:
    """Extract colour bins and detector responses."""
    input:
        views=OBJECTS + "work/views.h5",
        detectors=OBJECTS + "detectors.h5",
    output:
        features=OBJECTS + "features.h5",
    log:
        "logs/lifelong/{dataset}/features.log",
    benchmark:
        "logs/lifelong/{dataset}/features.benchmark.tsv"
    threads: IMAGE_THREADS
    resources:
        mem_mb=megabytes(lambda w: 500 + view_count(w) / 200),
        runtime=minutes(lambda w: view_count(w) / 500),
    params:
        code=code("object_features"),
    script:
        "../workflow/scripts/object_features.py"


rule stream:
    """Show one learner the training objects in one order."""
    input:
        features=OBJECTS + "features.h5",
    output:
        result=OBJECTS + "work/streams/{learner}/{run}.h5",
    log:
        "logs/lifelong/{dataset}/streams/{learner}/{run}.log",
    benchmark:
        "logs/lifelong/{dataset}/streams/{learner}/{run}.benchmark.tsv"
    wildcard_constraints:
        run="[1-9][0-9]*",
    threads: 1
    resources:
        mem_mb=megabytes(lambda w: 12 * feature_megabytes(w)),
        runtime=minutes(lambda w: view_count(w) / 500),
    params:
        code=code("stream"),
        entry=lambda w: LEARNERS[w.learner],
        window=LIFELONG["window"],
        run=lambda w: int(w.get("run", 0)),
        seed=SEED,
    script:
        "../workflow/scripts/stream.py"


# Run 0 also saves its model.
use rule stream as first_stream with:
    output:
        result=OBJECTS + "work/streams/{learner}/0.h5",
        model=OBJECTS + "models/{learner}.h5",
    log:
        "logs/lifelong/{dataset}/streams/{learner}/0.log",
    benchmark:
        "logs/lifelong/{dataset}/streams/{learner}/0.benchmark.tsv"


rule aggregate_lifelong:
    """Gather the streams into tables."""
    input:
        views=OBJECTS + "work/views.h5",
        streams=STREAMS,
    output:
        summary=report(
            OBJECTS + "summary.tsv",
            caption="../workflow/report/lifelong.rst",
            category="Life-long",
            subcategory="{dataset}",
        ),
        curves=OBJECTS + "curves.tsv",
        categories=OBJECTS + "categories.tsv",
        scores=OBJECTS + "work/scores.h5",
    log:
        "logs/lifelong/{dataset}/aggregate.log",
    benchmark:
        "logs/lifelong/{dataset}/aggregate.benchmark.tsv"
    threads: 1
    resources:
        mem_mb=megabytes(lambda w: view_count(w) / 100),
        runtime=minutes(),
    params:
        code=code("aggregate_lifelong"),
        learner_names=names(LEARNERS),
        seed=SEED,
    script:
        "../workflow/scripts/aggregate_lifelong.py"


rule report_lifelong:
    """Draw one data set's part of the report."""
    input:
        views=OBJECTS + "work/views.h5",
        detectors=OBJECTS + "detectors.h5",
        scores=OBJECTS + "work/scores.h5",
        streams=STREAMS,
        models=MODELS,
    output:
        section=OBJECTS + "work/section.h5",
    log:
        "logs/lifelong/{dataset}/report.log",
    benchmark:
        "logs/lifelong/{dataset}/report.benchmark.tsv"
    threads: 1
    resources:
        mem_mb=megabytes(lambda w: view_count(w) / 100),
        runtime=minutes(),
    params:
        code=code("report_lifelong"),
        dataset=lambda w: OBJECT_SETS[w.dataset],
        entries=list(LEARNERS.values()),
        photographs=plan.settings["photographs"],
    script:
        "../workflow/scripts/report_lifelong.py"
