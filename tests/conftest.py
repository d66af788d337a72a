import os
import sys

import pytest
import scipy.linalg  # noqa: F401 (loads its BLAS, for the limit below)
from hypothesis import settings
from threadpoolctl import threadpool_limits

from lvqflow import components
from lvqflow.core import plugins
from tests.support.data import REAL_DATA, landmark_file

settings.register_profile("quick", max_examples=30, deadline=None, derandomize=True, database=None)
settings.load_profile("quick")
os.environ["LVQFLOW_LANDMARK_MODEL"] = str(landmark_file())
threadpool_limits(1)  # the tests run side by side


def pytest_runtest_setup(item):
    if item.get_closest_marker("realdata") and not REAL_DATA.is_dir():
        pytest.skip("the real data sets are not beside the checkout")


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture(autouse=True)
def without_earlier_plugins(monkeypatch):
    """What a test registers ends with that test."""
    monkeypatch.setattr(plugins, "_loaded", {})
    monkeypatch.setattr(sys, "path", list(sys.path))
    for registry in {each for registries in components._REGISTRIES.values() for each in registries}:
        monkeypatch.setattr(registry, "_classes", dict(registry._classes))
