import errno
import fcntl
import os
from pathlib import Path
from types import SimpleNamespace

import h5py
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from lvqflow.core.errors import InputError
from lvqflow.storage import digests, hdf5, work_files
from lvqflow.storage.atomic import replacing
from lvqflow.storage.keeping import set_aside
from lvqflow.storage.tsv import table_lines
from lvqflow.workflow.classification.split import SharedGram


def test_failed_write_keeps_the_old_file_and_leaves_nothing_else():
    Path("file").write_text("old")
    with pytest.raises(InputError, match="Cannot write file: No space left"), replacing("file") as partial:
        partial.write_text("half")
        raise OSError(errno.ENOSPC, "")
    assert [(file.name, file.read_text()) for file in Path().iterdir()] == [("file", "old")]


def test_hdf5_is_read_where_no_lock_can_be_had():
    with hdf5.create("file.h5", "test", 1) as file:
        file.put("values", [1, 2])
    with Path("file.h5").open("rb") as held:
        fcntl.flock(held, fcntl.LOCK_EX)
        with hdf5.opened("file.h5", "test", 1) as file:
            assert file.array("values").tolist() == [1, 2]


@pytest.mark.parametrize("options", [{}, {"locking": False}, {"mode": "r+"}])
def test_hdf5_is_read_while_h5py_has_it_open_and_the_other_way_round(options):
    with hdf5.create("file.h5", "test", 1) as file:
        file.put("values", [1, 2])
    with h5py.File("file.h5", **options), hdf5.opened("file.h5", "test", 1) as ours:
        assert ours.array("values").tolist() == [1, 2]
    with hdf5.opened("file.h5", "test", 1), h5py.File("file.h5", **options) as theirs:
        assert theirs["values"][()].tolist() == [1, 2]


@given(st.lists(st.binary(max_size=1), max_size=6))
def test_each_content_that_is_set_aside_is_kept_once(tmp_path_factory, contents):
    file = tmp_path_factory.mktemp("aside") / "a[1].txt"
    for content in contents:
        file.write_bytes(content)
        assert set_aside(file).read_bytes() == content
    assert sorted(each.read_bytes() for each in file.parent.iterdir()) == sorted(set(contents))


@given(st.sets(st.integers(0, 99), min_size=1))
def test_chosen_rows_are_read_across_chunks(rows):
    values = np.arange(100 * 5000).reshape(100, 5000)  # six rows to a chunk
    with hdf5.create("file.h5", "test", 1) as file:
        file.put("values", values)
    with hdf5.opened("file.h5", "test", 1) as file:
        assert np.array_equal(file.array("values", sorted(rows)), values[sorted(rows)])


def test_remembered_digest_sees_new_content_of_the_same_size_and_time(monkeypatch):
    monkeypatch.setattr(digests, "_SETTLED_NS", -(10**9))
    file, found = Path("file"), []
    for content in ("one", "two"):
        changed = file.stat().st_ctime_ns if file.exists() else None
        while not file.exists() or file.stat().st_ctime_ns == changed:  # until the clock ticks
            file.write_text(content)
            os.utime(file, (0, 0))
        found += digests.content_digests(["file"], "source")
    assert found[0] != found[1]


@pytest.mark.parametrize(
    ("changed", "now", "reads"), [(5.25, 5.3, 2), (5.25, 5.5, 1), (5, 6.9, 2), (5, 7.5, 1)], ids=str
)
def test_digest_is_remembered_only_once_the_file_systems_clock_has_ticked(monkeypatch, changed, now, reads):
    Path("file").write_text("one")
    memo, read = digests.Digests("source"), []
    status = SimpleNamespace(st_ctime_ns=int(changed * 1e9))
    monkeypatch.setattr(digests, "os", SimpleNamespace(stat=lambda file: status))
    monkeypatch.setattr(digests, "time", SimpleNamespace(time_ns=lambda: int(now * 1e9)))
    monkeypatch.setattr(digests, "file_digest", read.append)
    memo.of("file")
    memo.of("file")
    assert len(read) == reads


def test_shared_work_file_is_read_once_until_it_changes():
    work_files.write("gram.h5", SharedGram(np.eye(2)))
    assert work_files.read_shared("gram.h5", SharedGram) is work_files.read_shared("gram.h5", SharedGram)
    work_files.write("gram.h5", SharedGram(np.eye(3)))
    assert work_files.read_shared("gram.h5", SharedGram).matrix.shape == (3, 3)


def test_formulas_stay_text_and_numbers_stay_numbers():
    cells = {"a": "=1+1", "b": "@x", "c": "-1", "d": -0.5, "e": "x\ty"}
    assert table_lines([cells.values()], "\t") == "'=1+1\t'@x\t-1\t-0.5\t\"x\ty\"\n"
