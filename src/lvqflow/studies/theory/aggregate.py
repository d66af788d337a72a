"""Gathering the scenarios into the theory's result tables."""

from collections.abc import Sequence

from lvqflow.store import work_files
from lvqflow.store.tsv import write_tsv
from lvqflow.theory.model import ORDER_PARAMETERS
from lvqflow.theory.results import ScenarioResult

_KEYS = ("scenario", "rule")
_SIMULATED = ("simulation_error", "simulation_se", *(f"simulation_{name}" for name in ORDER_PARAMETERS))
_ASYMPTOTES = ("asymptote", "asymptote_small_eta")
_CURVES = (*_KEYS, "alpha", "error", "diverged", *ORDER_PARAMETERS, *_SIMULATED, "error_small_eta")
_SOFTNESS = (*_KEYS, "v_soft", "final_error", *_ASYMPTOTES)
_PRIORS = (*_KEYS, "p_plus", "best_linear_error", *_ASYMPTOTES)


def aggregate_scenarios(results: list[str], curves: str, softness: str, priors: str, names: list[str]) -> None:
    found = read_results(results, names)
    write_tsv(curves, (row for result in found for row in result.curves), _CURVES)
    write_tsv(softness, (row for result in found for row in result.softness), _SOFTNESS)
    write_tsv(priors, (row for result in found for row in result.priors), _PRIORS)


def read_results(files: Sequence[str], names: Sequence[str]) -> list[ScenarioResult]:
    """In the order of `names`."""
    results = [work_files.read(file, ScenarioResult) for file in files]
    by_name = {result.name: result for result in results}
    return [by_name[name] for name in names]
