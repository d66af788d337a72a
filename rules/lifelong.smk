from lvqflow.workflow.lifelong.plan import LifelongPlan

LIFELONG = settings.lifelong
objects = LifelongPlan(LIFELONG, SEED)
if is_main_process(workflow):
    objects.check_data()

OBJECTS = "results/lifelong/{dataset}/"
STREAM = OBJECTS + "work/streams/{learner}/{run}.h5"
STREAMS = expand(STREAM, learner=objects.learners, run=range(LIFELONG.runs), allow_missing=True)
OBJECT_MODELS = expand(OBJECTS + "models/{learner}.h5", learner=objects.stored, allow_missing=True)
SECTIONS += expand(OBJECTS + "work/section.h5", dataset=objects.names)


def rendered_objects(wildcards):
    return {"rendered": OBJECTS + "images"} if objects.layout(wildcards).synthetic else {}


rule lifelong:
    """The life-long study, without the report."""
    input:
        expand([OBJECTS + "summary.tsv", *OBJECT_MODELS], dataset=objects.names),
    localrule: True


rule lifelong_features:
    """Stop after extraction."""
    input:
        expand(OBJECTS + "features.h5", dataset=objects.names),
    localrule: True


use rule job as render_objects with:
    """Render the synthetic objects."""
    output:
        folder=directory(OBJECTS + "images"),
    pathvars:
        job="lifelong/{dataset}/render",
    threads: MOST_THREADS
    resources:
        **needs(lambda w: objects.layout(w).render_cost()),
    params:
        call=call("lifelong.intake:render_objects", layout=objects.layout, seed=SEED),


use rule job as index_objects with:
    """Check a data set, and list its views."""
    input:
        unpack(rendered_objects),
    output:
        views=OBJECTS + "work/views.h5",
    pathvars:
        job="lifelong/{dataset}/index",
    threads: MOST_THREADS
    resources:
        **needs(objects.index_cost),
    params:
        call=call(
            "lifelong.intake:index_objects",
            content=objects.content,
            layout=objects.layout,
            colours=LIFELONG.colours,
            seed=SEED,
        ),


use rule job as select_parts with:
    """Choose the parts detectors from the training objects, or pin the network that stands in for them."""
    input:
        views=OBJECTS + "work/views.h5",
    output:
        detectors=OBJECTS + "detectors.h5",
    pathvars:
        job="lifelong/{dataset}/select",
    threads: MOST_THREADS
    resources:
        **needs(objects.selection_cost),
    params:
        call=call("lifelong.extract:select_parts", extractor=LIFELONG.features, selection=LIFELONG.parts, seed=SEED),


use rule job as object_features with:
    """Extract colour bins, and detector responses or embeddings."""
    input:
        views=OBJECTS + "work/views.h5",
        detectors=OBJECTS + "detectors.h5",
    output:
        table=OBJECTS + "features.h5",
    pathvars:
        job="lifelong/{dataset}/features",
    wildcard_constraints:
        dataset=objects.pattern(has_images=True),
    threads: MOST_THREADS
    resources:
        **needs(objects.extraction_cost),
    params:
        call=call("lifelong.extract:extract_views"),


use rule job as read_embeddings with:
    """Read the user's own features of the views."""
    output:
        table=OBJECTS + "features.h5",
    pathvars:
        job="lifelong/{dataset}/features",
    wildcard_constraints:
        dataset=objects.pattern(has_images=False),
    resources:
        **needs(objects.table_cost),
    params:
        call=call(
            "lifelong.intake:read_embeddings",
            content=objects.content,
            layout=objects.layout,
            colours=LIFELONG.colours,
            seed=SEED,
        ),


use rule job as stream with:
    """Show one learner the training objects in one order."""
    input:
        table=OBJECTS + "features.h5",
    output:
        result=STREAM,
    pathvars:
        job="lifelong/{dataset}/streams/{learner}/{run}",
    wildcard_constraints:
        run="[0-9]+",
    resources:
        **needs(objects.stream_cost),
    params:
        call=call(
            "lifelong.stream:stream_objects",
            learner=objects.learner,
            window=LIFELONG.window,
            run=lambda w: int(w.get("run", 0)),
            seed=SEED,
        ),


use rule stream as first_stream with:
    """Run 0 also saves its model."""
    output:
        result=OBJECTS + "work/streams/{learner}/0.h5",
        model=OBJECTS + "models/{learner}.h5",
    pathvars:
        job="lifelong/{dataset}/streams/{learner}/0",
    wildcard_constraints:
        learner=any_of(objects.stored),


ruleorder: first_stream > stream


use rule job as aggregate_lifelong with:
    """Gather the streams into tables."""
    input:
        table=OBJECTS + "features.h5",
        results=STREAMS,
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
    pathvars:
        job="lifelong/{dataset}/aggregate",
    resources:
        **needs(objects.summary_cost),
    params:
        call=call(
            "lifelong.stream:aggregate_streams",
            learner_names=[learner.name for learner in LIFELONG.learners],
            seed=SEED,
        ),


use rule job as report_lifelong with:
    """Draw one data set's part of the report."""
    input:
        OBJECT_MODELS,
        unpack(lambda w: {"views": OBJECTS + "work/views.h5"} if objects.has_images(w.dataset) else {}),
        table=OBJECTS + "features.h5",
        scores=OBJECTS + "work/scores.h5",
        results=STREAMS,
    output:
        section=OBJECTS + "work/section.h5",
    pathvars:
        job="lifelong/{dataset}/report",
    resources:
        **needs(objects.table_cost),
    params:
        call=call(
            "lifelong.section:write_section",
            libraries=PLOTTING,
            name=objects.name,
            dataset=objects.dataset,
            learners=LIFELONG.learners,
            window=LIFELONG.window,
            selection=LIFELONG.parts,
            photographs=settings.photographs,
            seed=SEED,
        ),
