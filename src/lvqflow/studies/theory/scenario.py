"""One scenario: learning curves from the equations and from simulation, and the scans over softness and priors."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from lvqflow.core.errors import InputError
from lvqflow.core.progress import progress
from lvqflow.store import hdf5
from lvqflow.theory.asymptote import asymptotic_error
from lvqflow.theory.dynamics import trajectory
from lvqflow.theory.model import ORDER_PARAMETERS, SOFT_RULES, STANDARD_START, Clusters, Learning, boundary
from lvqflow.theory.simulation import simulate

Row = dict[str, Any]
Settings = Mapping[str, Any]
DIVERGED_AT = 1e6  # LVQ2.1's largest Q, past which the order parameters are left empty
_START = np.array(STANDARD_START)


def run_scenario(result: str, scenario: Settings, study: Settings, seed: int) -> None:
    clusters = Clusters(*(scenario[key] for key in ("separation", "p_plus", "v_plus", "v_minus")))
    learnings = [Learning(rule, scenario["eta"], scenario["v_soft"]) for rule in study["rules"]]
    tables = {
        "curves": _curves(clusters, learnings, study, seed),
        "softness": _softness_scan(clusters, learnings, study),
        "priors": _prior_scan(clusters, learnings, study),
    }
    rows = {name: [{"scenario": scenario["name"]} | row for row in table] for name, table in tables.items()}
    hdf5.write(result, "scenario", {}, rows | {"scenario": scenario, "best_linear_error": clusters.best_linear_error()})


def _curves(clusters: Clusters, learnings: list[Learning], study: Settings, seed: int) -> Iterator[Row]:
    eta, dimensions = learnings[0].eta, study["dimensions"]
    steps = np.unique(np.rint(np.linspace(0, study["alpha"], study["points"] + 1) * dimensions).astype(int))
    times, count = steps / dimensions, study["runs"] if eta else 0  # the small-eta limit cannot be simulated
    rngs = (np.random.default_rng([seed, run]) for run in range(count))
    runs = np.array(
        [
            simulate(clusters, learnings, steps.tolist(), dimensions, rng)
            for rng in progress("simulating", count, rngs, "run")
        ]
    )
    for number, learning in enumerate(learnings):
        for column, state in enumerate(trajectory(clusters, learning, _START, times * (eta or 1))):
            diverged = learning.rule == "lvq21" and bool(state[4:].max() > DIVERGED_AT)
            row = {"rule": learning.rule, "alpha": float(times[column]), "error": clusters.error(*boundary(state))}
            row |= {"diverged": diverged} | (
                {} if diverged else dict(zip(ORDER_PARAMETERS, state.tolist(), strict=True))
            )
            yield row | (_simulated(clusters, runs[:, number, column], diverged) if count else {})


def _simulated(clusters: Clusters, states: np.ndarray, diverged: bool) -> Row:
    errors = [clusters.error(*boundary(state)) for state in states]
    row = {
        "simulation_error": float(np.mean(errors)),
        "simulation_se": float(np.std(errors, ddof=1) / len(errors) ** 0.5),
    }
    means = {
        f"simulation_{name}": mean for name, mean in zip(ORDER_PARAMETERS, states.mean(axis=0).tolist(), strict=True)
    }
    return row if diverged else row | means


def _softness_scan(clusters: Clusters, learnings: list[Learning], study: Settings) -> Iterator[Row]:
    for learning in learnings:
        for v_soft in sorted(study["softness"]) if learning.rule in SOFT_RULES else ():
            variant = replace(learning, v_soft=v_soft)
            final = trajectory(clusters, variant, _START, np.array([study["alpha"] * (learning.eta or 1)]))[0]
            row = {"rule": learning.rule, "v_soft": v_soft, "final_error": clusters.error(*boundary(final))}
            yield row | _asymptotes(clusters, variant)


def _prior_scan(clusters: Clusters, learnings: list[Learning], study: Settings) -> Iterator[Row]:
    for learning in learnings:
        for p_plus in sorted({*study["priors"], clusters.p_plus}):
            variant = replace(clusters, p_plus=p_plus)
            row = {"rule": learning.rule, "p_plus": p_plus, "best_linear_error": variant.best_linear_error()}
            yield row | _asymptotes(variant, learning)


def _asymptotes(clusters: Clusters, learning: Learning) -> Row:
    def at(eta: float) -> float:
        try:
            return asymptotic_error(clusters, replace(learning, eta=eta), _START)
        except InputError:  # the rule has no such limit; the table shows an empty cell
            return math.nan

    return {"asymptote": at(learning.eta), "asymptote_small_eta": at(0)}
