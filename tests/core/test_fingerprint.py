"""A fingerprint follows the code, and the files and libraries that it imports."""

import sys
from importlib import invalidate_caches
from pathlib import Path

import pytest

from lvqflow.core import fingerprint
from lvqflow.core.fingerprint import source_digest, source_files


def install(name, version, folder="site-packages", code="", requires=()):
    info = Path(folder, f"{name}.dist-info")
    info.mkdir(parents=True, exist_ok=True)
    lines = [f"Name: {name}", f"Version: {version}", *(f"Requires-Dist: {each}" for each in requires)]
    (info / "METADATA").write_text("\n".join(lines))
    (info / "top_level.txt").write_text(name)
    Path(folder, f"{name}.py").write_text(f"raise SystemExit('imported')\n{code}")
    sys.path.append(str(Path(folder).absolute()))


def digest_in_a_new_run(plugin):
    for cached in (fingerprint.source_digest, fingerprint.library_state, fingerprint._distributions):
        cached.cache_clear()
    invalidate_caches()
    return fingerprint.source_digest(Path(plugin).absolute())


@pytest.mark.parametrize(
    "line", ["import filters", "from filters.edges import sobel", "import_module('filters')", "import helper"]
)
def test_an_upgrade_of_a_library_or_of_what_it_requires_is_noticed(line):
    Path("helper.py").write_text("import filters")
    Path("plugin.py").write_text(f"def extract():\n    {line}")
    install("filters", "1.0", requires=["maths>=1", "plots; extra == 'plots'", "absent; os_name == 'other'"])
    seen = []
    for name, version in (("maths", "1.0"), ("plots", "1.0"), ("maths", "1.1"), ("filters", "2.0")):
        install(name, version)
        seen.append(digest_in_a_new_run("plugin.py"))
    assert [seen.index(each) for each in seen] == [0, 0, 2, 3]


def test_an_edit_to_a_library_in_development_is_noticed():
    Path("plugin.py").write_text("import filters")
    install("filters", "1.0", "checkout")
    before = digest_in_a_new_run("plugin.py")
    install("filters", "1.0", "checkout", code="GAIN = 2")
    assert digest_in_a_new_run("plugin.py") != before


@pytest.mark.parametrize(
    ("edited", "same"),
    [
        ('"""Another."""\n# note\ndef f(a):\n\n    """Added."""\n    return (a,\n        "#")  # why', True),
        ("def f(a):\n    return a, '# '", False),
        ("def f(a=1):\n    return a, '#'", False),
    ],
)
def test_digest_of_code_ignores_comments_docstrings_and_layout(tmp_path, edited, same):
    Path("old.py").write_text("def f(a):\n    return a, '#'")
    Path("new.py").write_text(edited)
    assert (source_digest(tmp_path / "old.py") == source_digest(tmp_path / "new.py")) == same


def test_plugin_depends_on_the_package_beside_it(tmp_path):
    files = {
        "plugin.py": "def f():\n    try:\n        pass\n    except OSError:\n        import tools.first",
        "tools/__init__.py": "",
        "tools/first.py": "from . import second\nfrom .third import x\nfrom tools.fourth import y",
        "tools/second.py": "",
        "tools/third.py": "",
        "tools/fourth.py": "",
    }
    Path("tools").mkdir()
    for name, code in (files | {"tools/unused.py": ""}).items():
        Path(name).write_text(code)
    assert source_files(tmp_path / "plugin.py") == {tmp_path / name for name in files}
