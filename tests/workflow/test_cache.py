import os
from functools import partial

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra import numpy as npst

from lvqflow.config.dask import Dask
from lvqflow.core.errors import InputError
from lvqflow.core.fingerprint import SourceStamps
from lvqflow.storage.digests import CACHE_FOLDER
from lvqflow.workflow import extraction
from lvqflow.workflow.cache import Cache
from lvqflow.workflow.sharing import Grant
from lvqflow.workflow.workers import Workers

MEGABYTE = {"X": np.ones((1, 125_000))}


def held():
    return sum(file.stat().st_size for file in CACHE_FOLDER.rglob("*.h5"))


def cached(recipe, keys):
    return sorted(Cache(1).shelf("stage", recipe).get(keys))


def test_keyed_by_the_recipe_and_forgets_a_damaged_shard():
    Cache(1).shelf("stage", 1).add(["a"], MEGABYTE)
    assert (cached(1, "ab"), cached(2, "ab")) == (["a"], [])
    next(CACHE_FOLDER.rglob("*.h5")).write_text("damaged")
    assert cached(1, "a") == []


@given(npst.arrays(npst.integer_dtypes(endianness="=") | st.just(np.uint64), (1, 3)))
def test_whole_numbers_keep_their_values_and_type(values):
    Cache(1).shelf("stage").add(["a"], {"X": values})
    found = Cache(1).shelf("stage").get(["a"])["a"]["X"]
    assert (found.tolist(), found.dtype) == (values[0].tolist(), values.dtype)


def test_what_was_used_longest_ago_makes_room():
    for recipe in range(3):
        Cache(1).shelf("stage", recipe).add(["a"], MEGABYTE)
    for file in CACHE_FOLDER.rglob("*.h5"):
        os.utime(file, (0, 0))
    assert cached(0, "a") == cached(2, "a") == ["a"]
    Cache(0.0035).shelf("stage", 3).add(["a"], MEGABYTE)
    assert [cached(recipe, "a") for recipe in range(4)] == [["a"], [], ["a"], ["a"]]
    Cache(0).trim()
    assert held() == 0


def test_of_a_set_that_is_too_large_the_first_part_stays():
    for _ in range(2):
        shelf = Cache(0.0035).shelf("stage", 0)
        for key in "abcdef":
            if not shelf.get([key]):
                shelf.add([key], MEGABYTE)
            assert held() <= 3.5e6
    assert cached(0, "abcdef") == ["a", "b", "c"]


def test_nothing_is_stored_once_the_code_is_edited(tmp_path):
    (source := tmp_path / "plugin.py").write_text("a = 1")
    shelf = Cache(1, SourceStamps.of([source])).shelf("stage", 0)
    shelf.add(["a"], MEGABYTE)
    source.write_text("a = 22")
    shelf.add(["b"], MEGABYTE)
    assert cached(0, "ab") == ["a"]


def features_on(monkeypatch, devices, keys, value):
    """The workers name these devices in turn. Whatever is computed now gets `value`."""
    monkeypatch.setattr(extraction, "device_name", iter(devices).__next__)
    with Workers(Dask(), Grant(1)) as workers:
        shelf = partial(Cache(1).shelf, "features")
        [block] = extraction.network_blocks(shelf, workers, lambda rows: [{"X": value}] * len(rows), keys, list)
    return block["X"].tolist()


def test_each_device_has_its_own_cache(monkeypatch):
    assert features_on(monkeypatch, ["cpu", "cpu"], ["a"], 1) == [1]
    assert features_on(monkeypatch, ["A100", "A100"], ["a", "b"], 2) == [2, 2]
    assert features_on(monkeypatch, ["cpu", "cpu"], ["a", "b"], 3) == [1, 3]


def test_workers_with_different_devices_are_refused(monkeypatch):
    with pytest.raises(InputError, match=r"cpu.*A100"):
        features_on(monkeypatch, ["cpu", "A100"], ["a"], 1)
