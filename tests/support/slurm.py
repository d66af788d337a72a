"""The one-node SLURM of the tests and benchmarks."""

import subprocess
from contextlib import contextmanager

from tests.support.data import ROOT

SCRIPT = ROOT / "scripts/with-slurm"


@contextmanager
def one_node_slurm():
    """Yields a prefix that runs a command in its network."""
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen([SCRIPT, "sh", "-c", "echo $$; cat"], **pipes) as slurm:
        pid = slurm.stdout.readline().strip()
        assert pid, "SLURM did not start"
        yield ("nsenter", "--net", "--target", pid)
