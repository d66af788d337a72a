REPORT = Path("results/report.html")
HEADLINE = Path("results/work/headline.txt")

tidy_console(workflow, REPORT, HEADLINE)


use rule job as report with:
    """Bind the sections into one page, and write out their figures and tables."""
    input:
        TABLES_BESIDE,
        sections=SECTIONS,
    output:
        page=report(str(REPORT), caption="../workflow/report/report.rst", category="Report"),
        methods="results/methods.tex",
        references="results/references.bib",
        listing="results/work/report.listing",
        headline=str(HEADLINE),
    pathvars:
        job="report",
    params:
        call=call("page:write_page", seed=SEED, settings=settings.for_results()),
