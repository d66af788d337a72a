import bz2
import threading
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler
from pathlib import Path

import pooch
import pytest

from lvqflow.core.errors import InputError
from lvqflow.vision import landmark_model as module
from tests.support.data import landmark_file


@pytest.fixture
def served(tmp_path, monkeypatch):
    """The file that a server on loopback offers in place of the real download."""
    server = HTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=tmp_path))
    threading.Thread(target=server.serve_forever, daemon=True).start()
    monkeypatch.setattr(module, "URL", f"http://127.0.0.1:{server.server_port}/model.bz2")
    monkeypatch.setattr(pooch, "os_cache", lambda name: tmp_path / "cache")
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.delenv(module.VARIABLE)
    yield tmp_path / "model.bz2"
    server.shutdown()
    server.server_close()


def test_downloads_once(served):
    served.write_bytes(bz2.compress(landmark_file().read_bytes(), 1))
    first = module.landmark_model()
    served.unlink()
    assert module.landmark_model() == first
    assert Path(first).read_bytes() == landmark_file().read_bytes()


def test_failed_or_wrong_download_names_the_way_out(served):
    with pytest.raises(InputError, match=r"Cannot download.*LVQFLOW_LANDMARK_MODEL"):
        module.landmark_model()
    served.write_bytes(bz2.compress(b"something else"))
    with pytest.raises(InputError, match="checksum"):
        module.landmark_model()


def test_named_file_must_be_the_model(monkeypatch):
    monkeypatch.setenv(module.VARIABLE, __file__)
    with pytest.raises(InputError, match="not the unpacked content"):
        module.landmark_model()
