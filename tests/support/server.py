"""Running `lvqflow serve`, and calling it as a script would."""

import http.client
import io
import json
import os
import re
import subprocess
from urllib.parse import urlsplit

from PIL import Image

from tests.support.commands import LVQFLOW

WITHOUT_A_NETWORK = ("--features", "colour_and_parts")


def encoded(pixels, format="PNG", **options):
    content = io.BytesIO()
    (pixels if isinstance(pixels, Image.Image) else Image.fromarray(pixels)).save(content, format, **options)
    return content.getvalue()


class Server:
    def __init__(self, model, *options, port=0, environment=None, lvqflow=LVQFLOW):
        command = [*lvqflow, "serve", str(model), "--no-browser", "--port", str(port), *map(str, options)]
        self.process = subprocess.Popen(
            command, stdout=subprocess.PIPE, text=True, env=os.environ | (environment or {})
        )
        for line in self.process.stdout:
            if found := re.search(r"https?://\S+", line):
                self.url, self.port = found[0], urlsplit(found[0]).port
                return
        raise AssertionError(f"The server ended with the code {self.process.wait()}.")

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.kill()

    def kill(self):
        self.process.kill()
        self.process.wait()
        self.process.stdout.close()

    def request(self, method, path, body=None, headers=None):
        """The status, the content, and the headers."""
        connection = http.client.HTTPConnection("127.0.0.1", self.port, timeout=60)
        try:
            connection.request(method, path, json.dumps(body) if isinstance(body, dict) else body, headers or {})
            response = connection.getresponse()
            content = response.read()
        finally:
            connection.close()
        is_json = response.headers["content-type"] == "application/json"
        return response.status, json.loads(content) if is_json else content, response.headers

    def call(self, method, path, body=None, status=200):
        found, content, _ = self.request(method, f"/api/{path}", body)
        assert found == status, content
        return content

    def answer(self, pixels, where=""):
        return self.call("POST", f"answer?{where}", encoded(pixels))["answers"][0]

    def record(self, views, where=""):
        return [self.call("POST", f"views?{where}", encoded(pixels))["view"] for pixels in views]

    def teach(self, views, yes, no=(), **more):
        return self.call("POST", "lessons", {"views": self.record(views), "yes": list(yes), "no": list(no), **more})

    def lessons(self):
        return self.call("GET", "model")["lessons"]
