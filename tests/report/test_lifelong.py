"""What the report says and shows of life-long learners."""

from dataclasses import replace

import numpy as np
import pytest

from lvqflow.report.lifelong import leader_in_words
from lvqflow.report.lifelong_features import best_fit, recurring
from lvqflow.vision.objects.parts import ColourAndParts
from tests.support.streams import Scores, accuracy_of, streams, view_rows


@pytest.mark.parametrize(
    ("first", "second", "named"),
    [
        ((0.9, 0.91), (0.7, 0.71), "first reached"),
        ((0.7,), (0.9,), "second reached"),
        ((0.9, 0.91), (0.91, 0.9), "first and second tied"),
        ((0.5,), (0.4,), "no learner"),
        ((0.45, 0.65), (0.5, 0.5), "no learner"),
    ],
)
def test_nobody_leads_in_a_tie_or_at_chance(first, second, named):
    assert leader_in_words({"first": accuracy_of(*first), "second": accuracy_of(*second)}).startswith(named)


def test_the_features_shown_are_those_that_recur():
    chosen, weights = [[1, 2], [3, 4], [4, 3], [4, 1], [3, 4]], [[1, 1], [0.9, 0.2], [0.4, 0.7], [0.3, 1], [0.8, 0.3]]
    run = next(streams(Scores(0.8, 0.8), view_rows(4)))
    runs = [replace(run, chosen=[own], weights=[weight]) for own, weight in zip(chosen, weights, strict=True)]
    np.testing.assert_allclose(recurring(runs, 0), [(4, 4, 0.3), (3, 3, 0.8)])
    assert [each.feature for each in recurring(runs[:1], 0)] == [1, 2]


def test_a_part_is_framed_where_it_was_cut():
    extractor, pixels = ColourAndParts(), np.random.default_rng(0).integers(0, 256, (128, 128, 3), np.uint8)
    detector = extractor.descriptors(pixels)[3 * 16 + 10]  # centred on x = 4 + 8 * 10 and y = 4 + 8 * 3
    assert best_fit(extractor, pixels, detector).tolist() == [68, 12, 100, 44]
