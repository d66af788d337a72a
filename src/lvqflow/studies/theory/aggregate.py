"""Gathering the scenarios into the theory's result tables."""

from collections.abc import Sequence

from lvqflow.store import hdf5
from lvqflow.store.tsv import write_tsv
from lvqflow.theory.model import ORDER_PARAMETERS

_SIMULATED = ("simulation_error", "simulation_se", *(f"simulation_{name}" for name in ORDER_PARAMETERS))
_ASYMPTOTES = ("asymptote", "asymptote_small_eta")


def aggregate_scenarios(scenarios: Sequence[str], curves: str, softness: str, priors: str) -> None:
    results = [hdf5.read(file, "scenario")[1] for file in scenarios]
    for file, table, columns in (
        (curves, "curves", ("alpha", "error", "diverged", *ORDER_PARAMETERS, *_SIMULATED)),
        (softness, "softness", ("v_soft", "final_error", *_ASYMPTOTES)),
        (priors, "priors", ("p_plus", "best_linear_error", *_ASYMPTOTES)),
    ):
        write_tsv(file, (row for result in results for row in result[table]), ("scenario", "rule", *columns))
