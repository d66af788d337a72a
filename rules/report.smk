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


# Any job outdates the report. A run that fails, or stops at an earlier target, must not leave it looking current.
REPORT, OUTDATED = Path("results/report.html"), Path("results/report.outdated.html")


onstart:
    if REPORT.exists():
        REPORT.replace(OUTDATED)


onsuccess:
    if REPORT.exists():
        OUTDATED.unlink(missing_ok=True)


onerror:
    logger.error("The run is incomplete, so tables and models in results/ may be from an earlier run.")
