"""Features of one kind of device never stand beside those of another."""

from functools import partial

import pytest

from lvqflow.config.dask import Dask
from lvqflow.core.errors import InputError
from lvqflow.workflow import extraction
from lvqflow.workflow.cache import Cache
from lvqflow.workflow.workers import Workers


def features_on(monkeypatch, devices, keys, value):
    """The workers name these devices in turn. Whatever is computed now gets `value`."""
    monkeypatch.setattr(extraction, "device_name", iter(devices).__next__)
    with Workers(Dask(), 1) as workers:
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
