import subprocess
import sys
from pathlib import Path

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
