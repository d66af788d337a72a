SECTIONS = [
    f"results/{study}/{dataset}/work/section.h5"
    for study in ("expression", "lifelong")
    for dataset in plan.settings.get(study, {}).get("datasets", ())
] + ["results/theory/work/section.h5"] * ("theory" in plan.settings)


rule report:
    """Bind the sections into one page."""
    input:
        sections=SECTIONS,
    output:
        page=report("results/report.html", caption="../workflow/report/report.rst", category="Report"),
    log:
        "logs/report.log",
    benchmark:
        "logs/report.benchmark.tsv"
    threads: 1
    resources:
        mem_mb=megabytes(),
        runtime=minutes(),
    params:
        code=code("report"),
        settings={key: value for key, value in plan.settings.items() if key != "dask"},
    script:
        "../workflow/scripts/report.py"
