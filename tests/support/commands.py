"""Running `lvqflow` in this process."""

from click.testing import CliRunner

from lvqflow.cli import main


def call(*arguments, code=0):
    result = CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)
    assert result.exit_code == code, result.output
    return result
