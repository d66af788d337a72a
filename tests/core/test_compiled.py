import os
import subprocess
import sys
from pathlib import Path

import pytest

KERNEL = "from lvqflow.core.compiled import kernel\nfrom helper import one\n@kernel\ndef double(): return 2 * one()"
HELPER = "from lvqflow.core.compiled import inlined\n@inlined\ndef one(): return {}"


def answer(before_the_call="pass"):
    code = f"import main; {before_the_call}; print(main.double())"
    return int(subprocess.check_output([sys.executable, "-B", "-c", code]))


def test_a_cached_kernel_follows_an_edit_to_its_callee_even_one_just_after_the_import():
    Path("main.py").write_text(KERNEL)
    Path("helper.py").write_text(HELPER.format(1))
    assert answer() == 2
    assert list(Path().glob("__pycache__/main.double*.nbi"))
    assert answer(f"open('helper.py', 'w').write({HELPER.format(10)!r})") == 2
    assert answer() == 20


FITS = """
import hashlib, sys, numpy as np, lvqflow
from lvqflow.lifelong.linear import descend
y = np.arange(200) % 5
X = np.random.default_rng(0).random((200, 37)) + y[:, None] / 10
for name in sys.argv[1:]:
    if name == "SLP":
        descend(W := np.zeros((1, 37)), np.zeros(1), X, np.sign(y[None] - 2), np.arange(200), 0.01)
    else:
        W = getattr(lvqflow, name)(epochs=3, random_state=0).fit(X, y).prototypes_
    print(name + hashlib.sha256(W.tobytes()).hexdigest())
"""


@pytest.mark.slow
def test_no_bit_depends_on_the_order_in_which_kernels_are_compiled():
    results = []
    for order in (["RSLVQ", "SLP", "GRLVQ", "LVQ21"], ["LVQ21", "GRLVQ", "SLP", "RSLVQ"]):
        cold = os.environ | {"NUMBA_CACHE_DIR": str(Path(order[0]).absolute())}
        results.append(sorted(subprocess.check_output([sys.executable, "-c", FITS, *order], env=cold).split()))
    assert results[0] == results[1]
