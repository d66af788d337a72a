"""Running `lvqflow` in this process, or in another."""

import sys

from click.testing import CliRunner

from lvqflow.cli import main

LVQFLOW = [sys.executable, "-c", "from lvqflow.cli import main; main()"]


def call(*arguments, code=0):
    result = CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)
    assert result.exit_code == code, result.output
    return result
