"""Reading stored files with h5py alone, as a user's own program would."""

import json

import h5py


def arrays_of(path):
    with h5py.File(path) as file:
        return {
            name: array.asstr()[()].astype(str) if array.dtype.kind == "S" else array[()]
            for name, array in file.items()
        }


def metadata_of(path):
    with h5py.File(path) as file:
        return json.loads(file.attrs["metadata"])
