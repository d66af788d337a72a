"""The report's section on a study's tests across data sets."""

from collections import defaultdict
from collections.abc import Collection, Sequence

from lvqflow.evaluation.transfer import Transfers, TransferScore
from lvqflow.report.classification import STUDY_TITLES
from lvqflow.report.html import Section, render


def transfer_section(study: str, transfers: Sequence[Transfers], synthetic: Collection[str]) -> Section:
    """A train-by-test matrix for each classifier on each feature set."""
    matrices: dict[tuple[str, str], dict[tuple[str, str, str], TransferScore]] = defaultdict(dict)
    for each in transfers:
        for score in each.scores:
            matrices[score.features, score.classifier][each.train, score.test, score.adaptation] = score
    trains = [each.train for each in transfers]
    tests = list(dict.fromkeys(overlap.test for each in transfers for overlap in each.overlaps))
    tests.sort(key=lambda test: trains.index(test) if test in trains else len(trains))
    html = render(
        "transfer",
        matrices=matrices,
        transfers=transfers,
        tests=tests,
        synthetic=[name for name in dict.fromkeys(trains + tests) if name in synthetic],
    )
    return Section(f"{STUDY_TITLES[study]}: across data sets", html)
