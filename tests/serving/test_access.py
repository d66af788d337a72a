"""Whom the server answers, and what it says if it cannot start."""

import socket
import ssl
import subprocess
import urllib.request
from pathlib import Path
from shutil import which
from urllib.parse import urlsplit

import psutil
import pytest

from tests.support.commands import call
from tests.support.data import FORMAT_1
from tests.support.server import Server

MODEL = FORMAT_1 / "models/clvq_plus.h5"  # nothing here teaches it
TOKEN = "a-token-of-our-own"


@pytest.fixture(scope="module")
def server():
    with Server(MODEL) as server:
        yield server


def test_it_listens_on_loopback_alone(server):
    listening = [each for each in psutil.Process(server.process.pid).net_connections() if each.status == "LISTEN"]
    assert [each.laddr.ip for each in listening] == ["127.0.0.1"]


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({}, 200),
        ({"Host": "localhost:9", "Origin": "http://localhost:9"}, 200),  # through a tunnel
        ({"Host": "[::1]:9"}, 200),
        ({"Host": "other.example", "Origin": "http://other.example"}, 403),
        ({"Host": "localhost.other.example"}, 403),
        ({"Host": "["}, 403),
        ({"Origin": "http://other.example"}, 403),
        ({"Origin": "http://127.0.0.1:9"}, 403),
        ({"Origin": "null"}, 403),
        ({"Sec-Fetch-Site": "cross-site"}, 403),
    ],
)
def test_other_hosts_and_origins_are_refused(server, headers, status):
    assert server.request("GET", "/api/model", headers=headers)[0] == status
    assert server.request("POST", "/api/lessons", b"{}", headers)[0] == (400 if status == 200 else status)


@pytest.mark.parametrize("path", ["/../app.py", "/%2e%2e/app.py", "/page/main.js", f"/{MODEL}", "/clvq_plus.h5"])
def test_no_path_leads_to_a_file(server, path):
    assert server.request("GET", path)[0] == 404


def test_the_page_can_be_neither_framed_nor_fed_from_elsewhere(server):
    status, _, headers = server.request("GET", "/", headers={"Sec-Fetch-Site": "cross-site"})  # by a link
    assert status == 200
    assert {"default-src 'self'", "frame-ancestors 'none'"} <= set(headers["Content-Security-Policy"].split("; "))


@pytest.mark.parametrize(("options", "environment"), [(["--host", "0.0.0.0"], {}), ([], {"LVQFLOW_TOKEN": TOKEN})])
def test_any_other_address_needs_the_token(options, environment):
    with Server(MODEL, *options, environment=environment) as server:
        token = urlsplit(server.url).query.removeprefix("token=")
        assert len(token) >= 16
        for path in ("/", "/main.js", "/api/model", "/?token=wrong", "/?token=%C3%A4", f"/api/model?token={token}"):
            assert server.request("GET", path)[0] == 401
        status, _, headers = server.request("GET", f"/?token={token}")
        assert (status, headers["Location"]) == (303, "/")
        for proof in ({"Authorization": f"Bearer {token}"}, {"Cookie": headers["Set-Cookie"].split(";")[0]}):
            assert server.request("GET", "/api/model", headers=proof | {"Host": "lab.example"})[0] == 200
            assert server.request("GET", "/api/model", headers=proof | {"Origin": "http://other.example"})[0] == 403


@pytest.mark.skipif(not which("openssl"), reason="needs OpenSSL")
def test_https_with_the_manuals_certificate():
    making = "openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=lvqflow -keyout key.pem -out certificate.pem"
    subprocess.run(making.split(), check=True, capture_output=True)
    trusting = ssl.create_default_context(cafile="certificate.pem")
    trusting.check_hostname, trusting.verify_flags = False, ssl.VERIFY_DEFAULT
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}), urllib.request.HTTPSHandler(context=trusting))
    with Server(MODEL, "--https", "certificate.pem", "key.pem") as server, direct.open(server.url) as page:
        assert server.url.startswith("https://127.0.0.1:") and b"<video" in page.read()
    assert "then its key" in call("serve", MODEL, "--port", 0, "--https", "key.pem", "key.pem", code=1).stderr


def test_what_keeps_it_from_starting_is_named_and_no_file_is_made(monkeypatch):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert "--port" in call("serve", "new.h5", "--port", taken.getsockname()[1], code=1).stderr
    table_model = FORMAT_1.with_name("format-3") / "clinic/model.h5"
    assert "cannot read images" in call("serve", table_model, "--port", 0, code=1).stderr
    monkeypatch.setenv("LVQFLOW_TOKEN", "short")
    assert "16 or more" in call("serve", "new.h5", "--port", 0, code=1).stderr
    assert not list(Path().iterdir())
