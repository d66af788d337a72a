"""Tables in blocks, against the same work on whole arrays."""

import dask.array as da
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from lvqflow.core.blocks import MOST_VALUES, Blocks, MappedRows, Stacked, block_count, by_blocks
from lvqflow.core.crew import Crew
from lvqflow.core.errors import InputError
from lvqflow.core.samples import Rows
from lvqflow.lvq.gram import gram_matrix
from lvqflow.lvq.online import mixed_blocks
from lvqflow.lvq.scaling import present_moments, weighted_moments
from lvqflow.storage.feature_table import open_features, write_in_blocks
from tests.support.blocks import shrink_blocks, sorted_classes

X, Y = sorted_classes(gaps=True)


@pytest.fixture
def small_blocks(monkeypatch):
    shrink_blocks(monkeypatch, 2000)


def stored(table, name="table.h5"):
    names = np.arange(len(table)).astype(str)
    write_in_blocks(name, np.array_split(table, 3), Rows(names, names, names), None)
    return name


def mapped(table):
    np.save("X.npy", np.asfortranarray(table))
    return MappedRows(np.load("X.npy", mmap_mode="r"))


SOURCES = {
    "array": lambda: X,
    "memory map": lambda: mapped(X),
    "dask": lambda: da.from_array(X, (170, 3)),
    "hdf5": lambda: open_features(stored(X)).source,
    "stacked": lambda: Stacked(Blocks.of(X[:500]), Blocks.of(X[500:])),
}


@given(st.integers(1, 10**7), st.integers(1, 10**6))
def test_no_block_is_empty_or_large(rows, features):
    count = block_count(rows, features)
    assert 1 <= count <= rows
    assert (-(-rows // count) - 1) * features < MOST_VALUES


def test_a_small_table_is_one_block():
    assert block_count(58_000, 9) == block_count(200, 8437) == 1


@pytest.mark.parametrize("source", SOURCES.values(), ids=SOURCES)
def test_every_source_gives_the_arrays_rows(source, small_blocks):
    rows = np.random.default_rng(0).integers(len(X), size=900)
    table, expected = Blocks(source(), Crew(lambda: 2, room=0)).take(rows).mapped(np.negative), -X[rows]
    assert len(table.slices) > 1
    for found in (table.held()[:], table.at_hand()[:], by_blocks(np.copy, table)):
        np.testing.assert_array_equal(found, expected)
    np.testing.assert_array_equal(table.columns([7, 2]), expected[:, [7, 2]])
    np.testing.assert_allclose(present_moments(table), (np.nanmean(expected, axis=0), np.nanvar(expected, axis=0)))


def test_weights_count_as_repeats(small_blocks):
    weights = np.random.default_rng(0).integers(1, 4, len(X))
    found, repeated = weighted_moments(Blocks.of(X), weights.astype(float)), X.repeat(weights, axis=0)
    np.testing.assert_allclose((found.mean, found.variances), (np.nanmean(repeated, 0), np.nanvar(repeated, 0)))
    assert found.weight_present.tolist() == (~np.isnan(repeated)).sum(axis=0).tolist()


def test_narrow_rows_are_made_from_few_wide_ones_at_a_time(small_blocks):
    sizes = []
    Blocks.of(X).mapped(lambda block: sizes.append(block.size) or block[:, :1]).held()
    assert 0 < max(sizes) <= 2000


def test_gram_matrix_of_a_table_that_is_read_in_parts(small_blocks):
    wide = np.random.default_rng(0).random((60, 300))
    np.testing.assert_allclose(gram_matrix(Blocks.of(wide)), wide @ wide.T)


@pytest.mark.parametrize("kind", [np.uint8, np.int32, np.float32])
def test_stored_rows_cross_the_chunks(kind, small_blocks):
    table = np.random.default_rng(0).integers(200, size=(150, 9000)).astype(kind)
    found, rows = open_features(stored(table)), np.array([149, 3, 4, 5, 6, 7, 8, 9, 5, 28, 29, 30])
    assert not found.in_memory and found.dtype == np.float32
    np.testing.assert_array_equal(found[rows], table[rows])
    np.testing.assert_array_equal(found[::7], table[::7])


def test_a_damaged_or_replaced_file_is_not_trained_on(small_blocks, tmp_path):
    table = open_features(stored(X))
    with open("table.h5", "r+b") as file:  # noqa: PTH123
        file.seek(file.read().index(X[700].tobytes()))
        file.write(b"damage")
    with pytest.raises(InputError, match="changed"):
        table[:5]
    with pytest.raises(InputError, match="damaged"):
        open_features("table.h5")


def test_each_block_of_a_pass_has_an_even_share_of_a_sorted_table():
    rng, y = np.random.default_rng(0), np.arange(240_000) // 2400
    passes = [mixed_blocks(rng.permutation(len(y)), (len(y), 4000), rng) for _ in range(2)]
    assert sorted(np.concatenate(passes[0]).tolist()) == list(range(len(y)))
    for block in passes[0]:
        assert len(block) * 4000 <= 2**24
        assert np.bincount(y[block], minlength=100).min() >= len(block) / 100 * 0.7
        assert abs(np.corrcoef(block, np.arange(len(block)))[0, 1]) < 0.1
    assert len(np.intersect1d(passes[0][0], passes[1][0])) < len(passes[0][0]) / 10
