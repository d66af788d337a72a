"""Comparing with the record of release 0.1.0."""

import json

import pytest

from tests.support.data import ROOT

RECORD = ROOT / "tests/fixtures/release-0.1.0"


def recorded(name):
    return json.loads((RECORD / f"{name}.json").read_text())


def assert_kept(old, new, tolerance=0.0, place=""):
    """All of `old` is in `new`, whose mappings may have more keys. Another CPU rounds floats differently."""
    if isinstance(old, dict):
        assert old.keys() <= new.keys(), place
        for key in old:
            if key == "version" and "format" in old:  # of a file, whose content is compared all the same
                assert new[key] >= old[key], place
                continue
            assert_kept(old[key], new[key], tolerance, f"{place}/{key}")
    elif isinstance(old, list):
        assert len(old) == len(new), place
        for position, pair in enumerate(zip(old, new, strict=True)):
            assert_kept(*pair, tolerance, f"{place}/{position}")
    elif isinstance(old, float):
        assert isinstance(new, float), place
        assert new == pytest.approx(old, rel=tolerance, abs=tolerance), place
    else:
        assert (type(new), new) == (type(old), old), place
