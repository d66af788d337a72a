"""Reading stored files with h5py alone, as a user's own program would."""

import json

import h5py
import pytest


def arrays_of(path):
    with h5py.File(path) as file:
        return {
            name: array.asstr()[()].astype(str) if array.dtype.kind == "S" else array[()]
            for name, array in file.items()
        }


def metadata_of(path):
    with h5py.File(path) as file:
        return json.loads(file.attrs["metadata"])


def file_content(path, with_values=False):
    with h5py.File(path) as file:
        arrays = {}
        for name, array in file.items():
            arrays[name] = {"type": array.dtype.str, "axes": array.ndim}
            if with_values:
                arrays[name]["values"] = array[()].tolist()
        return {
            "format": file.attrs["format"].decode(),
            "version": int(file.attrs["format_version"]),
            "metadata": json.loads(file.attrs["metadata"]),
            "arrays": arrays,
        }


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
