from lvqflow.core.component import folder_name

THEORY = settings.theory
SCENARIO_NAMES = {folder_name(name): name for name in THEORY.scenarios}
SCENARIO = "results/theory/work/scenarios/{scenario}.h5"
SCENARIOS = expand(SCENARIO, scenario=SCENARIO_NAMES)
SECTIONS += ["results/theory/work/section.h5"]


rule theory:
    """The theory study, without the report."""
    input:
        "results/theory/curves.tsv",
    localrule: True


use rule job as scenario with:
    """Solve the equations, and simulate."""
    output:
        result=SCENARIO,
    pathvars:
        job="theory/scenarios/{scenario}",
    resources:
        **needs(THEORY.cost()),
    params:
        call=call(
            "theory:run_scenario",
            name=lambda w: SCENARIO_NAMES[w.scenario],
            scenario=lambda w: THEORY.scenarios[SCENARIO_NAMES[w.scenario]],
            survey=THEORY.survey(),
            seed=SEED,
        ),


use rule job as aggregate_theory with:
    """Gather the scenarios into tables."""
    input:
        results=SCENARIOS,
    output:
        curves=report("results/theory/curves.tsv", caption="../workflow/report/theory.rst", category="Theory"),
        softness="results/theory/softness.tsv",
        priors="results/theory/priors.tsv",
    pathvars:
        job="theory/aggregate",
    params:
        call=call("theory:aggregate_scenarios", names=list(THEORY.scenarios)),


use rule job as report_theory with:
    """Draw the theory's part of the report."""
    input:
        "results/theory/curves.tsv",
        results=SCENARIOS,
    output:
        section="results/theory/work/section.h5",
    pathvars:
        job="theory/report",
    params:
        call=call("theory:write_section", libraries=PLOTTING, names=list(THEORY.scenarios), survey=THEORY.survey()),
