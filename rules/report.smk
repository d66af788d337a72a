use rule job as report with:
    """Bind the sections into one page."""
    input:
        sections=SECTIONS,
    output:
        page=report("results/report.html", caption="../workflow/report/report.rst", category="Report"),
    pathvars:
        job="report",
    params:
        call=call("page:write_page", seed=SEED, settings=settings.for_results()),


# Any job outdates the report. A run that fails, or stops at an earlier target, must not leave it looking current.
REPORT, OUTDATED = Path("results/report.html"), Path("results/report.outdated.html")


onstart:
    if REPORT.exists() and any(job.output for job in workflow.dag.needrun_jobs()):
        REPORT.replace(OUTDATED)


onsuccess:
    if REPORT.exists():
        OUTDATED.unlink(missing_ok=True)


onerror:
    logger.error("The run is incomplete, so tables and models in results/ may be from an earlier run.")
