THEORY = plan.settings["theory"]
SCENARIOS = expand("results/theory/work/scenarios/{scenario}.h5", scenario=THEORY["scenarios"])
SHARED = {key: value for key, value in THEORY.items() if key != "scenarios"}


rule theory:
    """The theory study, without the report."""
    input:
        "results/theory/curves.tsv",
    localrule: True


rule scenario:
    """Solve the equations, and simulate."""
    input:
        RECORDS_BEGUN,
    output:
        result="results/theory/work/scenarios/{scenario}.h5",
    log:
        "logs/theory/scenarios/{scenario}.log",
    benchmark:
        "logs/theory/scenarios/{scenario}.benchmark.tsv"
    threads: 1
    resources:
        mem_mb=megabytes(lambda w: THEORY["runs"] * THEORY["points"] / 1000),
        runtime=minutes(lambda w: THEORY["runs"] * THEORY["alpha"] * THEORY["dimensions"] ** 2 / 2e8),
    params:
        code=code("scenario"),
        scenario=lambda w: THEORY["scenarios"][w.scenario],
        study=SHARED,
        seed=SEED,
    script:
        "../workflow/scripts/scenario.py"


rule aggregate_theory:
    """Gather the scenarios into tables."""
    input:
        scenarios=SCENARIOS,
    output:
        curves=report("results/theory/curves.tsv", caption="../workflow/report/theory.rst", category="Theory"),
        softness="results/theory/softness.tsv",
        priors="results/theory/priors.tsv",
    log:
        "logs/theory/aggregate.log",
    benchmark:
        "logs/theory/aggregate.benchmark.tsv"
    threads: 1
    resources:
        mem_mb=megabytes(),
        runtime=minutes(),
    params:
        code=code("aggregate_theory"),
        order=names(THEORY["scenarios"]),
    script:
        "../workflow/scripts/aggregate_theory.py"


rule report_theory:
    """Draw the theory's part of the report."""
    input:
        scenarios=SCENARIOS,
        curves="results/theory/curves.tsv",
    output:
        section="results/theory/work/section.h5",
    log:
        "logs/theory/report.log",
    benchmark:
        "logs/theory/report.benchmark.tsv"
    threads: 1
    resources:
        mem_mb=megabytes(),
        runtime=minutes(),
    params:
        code=code("report_theory"),
        study=SHARED,
        order=names(THEORY["scenarios"]),
    script:
        "../workflow/scripts/report_theory.py"
