# From a data set to its feature tables.


def rendered_faces(wildcards):
    return {"rendered": DATA + "images"} if plan(wildcards).layout.synthetic else {}


def extractor(wildcards):
    return plan(wildcards).extractors[wildcards.features]


def pictures_for_a_network(wildcards):
    return {"samples": SAMPLES} if plan(wildcards).reads_pictures(wildcards.features) else {}


use rule job as render_faces with:
    """Draw the synthetic faces."""
    output:
        folder=directory(DATA + "images"),
    pathvars:
        job="{data}/render",
    threads: MOST_THREADS
    resources:
        **needs(lambda w: plan(w).layout.render_cost()),
    params:
        call=call(
            "classification.intake:render_faces",
            layout=lambda w: plan(w).layout.changed(cropped=False, rename={}, corrections=None),
            seed=SEED,
        ),


use rule job as index_faces with:
    """Check a data set of images, and list its samples."""
    input:
        unpack(rendered_faces),
    output:
        samples=SAMPLES,
    pathvars:
        job="{data}/index",
    resources:
        **needs(lambda w: plan(w).layout.cost(plan(w).rows)),
    params:
        call=call(
            "classification.intake:index_images",
            libraries=lambda w: plan(w).groups_in_training + plan(w).preview.corrected,
            content=lambda w: plan(w).preview.content,
            layout=lambda w: plan(w).layout_for_training,
        ),


use rule job as register with:
    """Find the eyes and crop, or only resize."""
    input:
        samples=SAMPLES,
    output:
        crops=CROPS,
        intake=INTAKE,
        rejected=DATA + "rejected.tsv",
    pathvars:
        job="{data}/register",
    wildcard_constraints:
        data=plan.pattern(has_images=True),
    threads: MOST_THREADS
    resources:
        **needs(lambda w: costs(w).registration()),
    params:
        call=call(
            "classification.registration:register_images",
            libraries=lambda w: plan(w).detector(),
            cropping=lambda w: plan(w).cropping,
            max_rejected=lambda w: plan(w).study.max_rejected,
        ),


use rule job as list_faces with:
    """Write down what the detector found."""
    input:
        crops=CROPS,
    output:
        faces=FACES,
    pathvars:
        job="{data}/faces",
    resources:
        **needs(lambda w: Cost(megabytes=plan(w).rows / 200)),
    params:
        call=call("classification.crops:list_faces"),


use rule job as face_features with:
    """Extract one feature set."""
    input:
        unpack(pictures_for_a_network),
        crops=CROPS,
    output:
        table=TABLE,
    pathvars:
        job="{data}/features/{features}",
    wildcard_constraints:
        data=plan.pattern(has_images=True),
    threads: MOST_THREADS
    resources:
        **needs(lambda w: costs(w).extraction(w.features)),
    params:
        call=call("classification.extract:extract_features", extractor=extractor),


use rule job as read_table with:
    """Read the user's own features."""
    output:
        table=DATA + "features/table.h5",
        intake=INTAKE,
        rejected=DATA + "rejected.tsv",
    pathvars:
        job="{data}/features/table",
    wildcard_constraints:
        data=plan.pattern(has_images=False),
    resources:
        **needs(lambda w: costs(w).reading_numbers()),
    params:
        call=call(
            "classification.intake:read_numbers",
            refusal=lambda w: costs(w).refusal_to_read(),
            content=lambda w: plan(w).preview.content,
            layout=lambda w: plan(w).layout_for_training,
            breakdown=lambda w: plan(w).breakdown_apart,
            no_part=["breakdown"],
        ),


use rule job as disturb with:
    """Crop the test images again, with their eyes moved or at a lower resolution."""
    input:
        samples=SAMPLES,
        crops=CROPS,
    output:
        disturbed=DISTURBED_CROPS,
    pathvars:
        job="{data}/disturbed/crops/{disturbance}",
    threads: MOST_THREADS
    resources:
        **needs(lambda w: costs(w).registration()),
    params:
        call=call(
            "classification.disturb:disturb_crops",
            disturbance=lambda w: plan(w).disturbances[w.disturbance],
            protocol=lambda w: plan(w).protocol,
            seed=SEED,
        ),


use rule job as disturbed_features with:
    """Extract one feature set from those."""
    input:
        unpack(pictures_for_a_network),
        crops=DISTURBED_CROPS,
    output:
        table=DISTURBED_TABLE,
    pathvars:
        job="{data}/disturbed/features/{features}/{disturbance}",
    threads: MOST_THREADS
    resources:
        **needs(lambda w: costs(w).extraction(w.features)),
    params:
        call=call(
            "classification.extract:extract_features",
            extractor=extractor,
            disturbance=lambda w: plan(w).disturbances[w.disturbance],
        ),
