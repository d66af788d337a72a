"""`lvqflow serve`: opening the model and the port, and running the server until it is stopped."""

import io
import ipaddress
import os
import re
import secrets
import socket
import threading
import webbrowser
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import click
import uvicorn
from PIL import Image, ImageDraw
from starlette.applications import Starlette

from lvqflow.cli.teach import new_model
from lvqflow.core.errors import InputError
from lvqflow.inference.image_model import Exclusive
from lvqflow.inference.inputs import one_blas_thread
from lvqflow.inference.model_file import ModelFile
from lvqflow.serving.app import application
from lvqflow.serving.desk import Desk, Shown

_TOKEN_VARIABLE = "LVQFLOW_TOKEN"
_MOST_CONNECTIONS = 100
_SECONDS_TO_FINISH = 10


class Address(NamedTuple):
    host: str
    port: int
    https: tuple[str, str] | None  # the certificate and its key


def serve_model(
    path: str, features: str | None, learner: str | None, exclusive: Exclusive, address: Address, browser: bool
) -> None:
    # One limit for all threads, whose own would else lift each other's.
    with _listening(address) as listener, one_blas_thread():
        host, port = listener.getsockname()[:2]
        token = _token(is_needed=not ipaddress.ip_address(host).is_loopback)
        desk = Desk(ModelFile(path))
        config = _configured(application(desk, {"localhost", "127.0.0.1", "::1", host}, token), address)
        if not Path(path).exists():
            click.echo(new_model(path, features, learner, exclusive))
        elif features or learner or exclusive:
            click.echo(f"Note: {path} exists, so it keeps its own features, learner and groups.", err=True)
        desk.answer(Shown(_any_picture()))  # it loads the network, and shows what is wrong with the model

        url = _url(host, port, address, token)
        click.echo(f"Serving {path} at {url}\nStop it with Ctrl+C.")
        if browser:
            threading.Thread(target=webbrowser.open, args=[url], daemon=True).start()
        with suppress(KeyboardInterrupt):
            uvicorn.Server(config).run([listener])


def _listening(address: Address) -> socket.socket:
    family = socket.AF_INET6 if ":" in address.host else socket.AF_INET
    try:
        listener = socket.create_server((address.host, address.port), family=family)
    except OSError as error:
        raise InputError(
            f"Cannot listen on {address.host}, port {address.port}: {error.strerror}. "
            "If a server is running there, use that one, or give another --port. Else check --host."
        ) from error
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)  # else each answer's body waits for 40 ms
    return listener


def _token(is_needed: bool) -> str | None:
    given = os.environ.get(_TOKEN_VARIABLE)
    if given and not re.fullmatch(r"[\w-]{16,}", given, re.ASCII):
        raise InputError(f"{_TOKEN_VARIABLE} needs 16 or more letters, digits, - or _. Set a longer one, or unset it.")
    return given or (secrets.token_urlsafe(24) if is_needed else None)


def _configured(app: Starlette, address: Address) -> uvicorn.Config:
    certificate, key = address.https or (None, None)
    config = uvicorn.Config(
        app,
        ws="none",
        lifespan="off",
        log_level="warning",
        proxy_headers=False,
        limit_concurrency=_MOST_CONNECTIONS,
        timeout_graceful_shutdown=_SECONDS_TO_FINISH,
        ssl_certfile=certificate,
        ssl_keyfile=key,
    )
    try:
        config.load()
    except OSError as error:
        raise InputError(f"--https needs a certificate and then its key, both as PEM files ({error}).") from error
    return config


def _url(host: str, port: int, address: Address, token: str | None) -> str:
    if ipaddress.ip_address(host).is_unspecified:
        host = socket.gethostname()
    name = f"[{host}]" if ":" in host else host
    return f"{'https' if address.https else 'http'}://{name}:{port}/{f'?token={token}' if token else ''}"


def _any_picture() -> bytes:
    picture, content = Image.new("RGB", (128, 128)), io.BytesIO()
    ImageDraw.Draw(picture).ellipse((32, 32, 96, 96), "red")
    picture.save(content, "JPEG")
    return content.getvalue()
