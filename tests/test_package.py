"""The ways in: installed, vendored, zipped, or one file copied out."""

import ast
import json
import os
import shutil
import subprocess
import sys
import venv
import zipapp
from graphlib import TopologicalSorter
from pathlib import Path

import pytest

import pyknn

ROOT = Path(__file__).parent.parent
IRIS = ROOT / "examples" / "iris.csv"
SCRIPTS = "Scripts" if os.name == "nt" else "bin"
CLASSIFY = ["classify", IRIS, "--point", "5,3,1,0"]
AFTER_MATH = "import math; old = {*sys.modules}; "  # `math` may load modules of its own.
USE_ALL = """
import {name} as knn
model = knn.KNeighborsClassifier(3).fit(*knn.createDataSet())
exported = dict()
exec(knn.export(model), exported)
print(model.predict([[0, 0]])[0], exported["predict"]([0, 0]),
      str(knn.explain([0, 0], *knn.createDataSet(), 3)).count("sqDiffMat") > 0,
      knn.oracle.Oracle([[5], [1]]).nearest([0], 1))
"""


def run(*command, **options):
    env = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
    done = subprocess.run(
        list(map(str, command)), capture_output=True, text=True, env=env, **options
    )
    assert done.returncode == 0, done.stderr
    return done.stdout.strip()


def isolated(path, code):
    """Run code with the standard library, `path`, and nothing else to import from."""
    return run(
        sys.executable, "-ISB", "-c", f"import sys; sys.path.insert(0, {str(path)!r})\n{code}"
    )


def copy_package(target):
    shutil.copytree(ROOT / "pyknn", target, ignore=shutil.ignore_patterns("__pycache__"))


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    folder = tmp_path_factory.mktemp("source")
    copy_package(folder / "pyknn")
    for name in ("setup.cfg", "pyproject.toml", "README.md", "LICENSE"):
        shutil.copy(ROOT / name, folder)
    return folder


@pytest.fixture(scope="module")
def wheel(source, tmp_path_factory):
    folder = tmp_path_factory.mktemp("wheel")
    run(sys.executable, "-m", "build", "--wheel", "--no-isolation", "-o", folder, source)
    return next(folder.glob("*.whl"))


@pytest.mark.slow
def test_the_wheel_installs_alone(wheel, tmp_path):
    venv.create(tmp_path)
    pip = [sys.executable, "-m", "pip", "--python", tmp_path / SCRIPTS / "python"]
    run(*pip, "install", "--no-index", wheel)
    assert run(*pip, "list", "--format=freeze", cwd=tmp_path) == f"pyknn=={pyknn.__version__}"
    assert run(tmp_path / SCRIPTS / "pyknn", *CLASSIFY, cwd=tmp_path) == "setosa"
    assert list(tmp_path.rglob("pyknn/py.typed"))


@pytest.mark.slow
def test_imported_from_the_wheel_itself(wheel):
    assert isolated(wheel, USE_ALL.format(name="pyknn")) == "B B True [1]"


def test_vendored_under_another_name(tmp_path):
    copy_package(tmp_path / "app" / "nearest")
    assert isolated(tmp_path, USE_ALL.format(name="app.nearest")) == "B B True [1]"
    assert run(sys.executable, "-SBm", "app.nearest", *CLASSIFY, cwd=tmp_path) == "setosa"


def test_as_a_zipapp(tmp_path):
    copy_package(tmp_path / "app" / "pyknn")
    zipapp.create_archive(tmp_path / "app", tmp_path / "knn.pyz", main="pyknn.cli:main")
    command = [sys.executable, "-IS", tmp_path / "knn.pyz"]
    assert run(*command, *CLASSIFY) == "setosa"
    assert subprocess.run([*command, "classify"], capture_output=True).returncode == 2


def test_the_textbook_copied_alone(tmp_path):
    shutil.copy(ROOT / "pyknn" / "textbook.py", tmp_path / "kNN.py")
    code = AFTER_MATH + "import kNN; print(kNN.classify0([0, 0], *kNN.createDataSet(), 3))"
    assert isolated(tmp_path, code + "; print(*{*sys.modules} - old)") == "B\nkNN"


def test_importing_loads_only_the_textbook():
    code = AFTER_MATH + "import pyknn; print(*sorted({*sys.modules} - old))"
    assert isolated(ROOT, code) == "pyknn pyknn.textbook"


def test_every_public_name_loads():
    assert all(getattr(pyknn, name) for name in pyknn.__all__)
    assert set(pyknn.__all__) <= set(dir(pyknn)) and not hasattr(pyknn, "nothing")
    assert json.loads((ROOT / "package.json").read_text())["version"] == pyknn.__version__


def test_fitting_and_predicting_touch_nothing_outside():
    """NumPy and scikit-learn are installed here, so an import of them would succeed."""
    code = """
import sys
old = set(sys.modules)
from pyknn import KNeighborsClassifier, KNeighborsRegressor
events = []
sys.addaudithook(lambda event, _: events.append(event))
for width in (2, 40):
    rows = [[(i * j) % 11 + 1 for j in range(width)] for i in range(200)]
    for kind in (KNeighborsClassifier, KNeighborsRegressor):
        for metric in ("euclidean", "manhattan", "chebyshev", "hamming", "cosine"):
            model = kind(metric=metric, scale="standard").fit(rows, range(200))
            model.partial_fit(rows, range(200)).predict(rows[:3])
print(sorted(set(events) - {"array.__new__"}), end=" ")
open(sys.executable).close()
loaded = [sys.modules[name] for name in set(sys.modules) - old if not name.startswith("pyknn")]
print(events[-1], [module for module in loaded if "site-packages" in repr(module)])
"""
    assert run(sys.executable, "-c", code, cwd=ROOT) == "[] open []"


def imports_of(path):
    """The package's modules that a module imports, type-only imports included."""
    parts = path.relative_to(ROOT / "pyknn").with_suffix("").parts
    for node in ast.walk(ast.parse(path.read_text("utf-8"))):
        if isinstance(node, ast.ImportFrom) and node.level:
            home = (*parts[: -node.level], *filter(None, (node.module or "").split(".")))
            for name in {alias.name for alias in node.names} - {"__version__"}:
                target = ROOT.joinpath("pyknn", *home, name)
                is_module = target.is_dir() or target.with_suffix(".py").exists()
                yield (*home, name) if is_module else home


@pytest.mark.parametrize("depth", [1, 2], ids=["between folders", "between modules"])
def test_imports_point_one_way(depth):
    graph = {}
    for path in (ROOT / "pyknn").rglob("*.py"):
        parts = path.relative_to(ROOT / "pyknn").with_suffix("").parts
        ours = tuple(part for part in parts if part != "__init__")[:depth]
        graph.setdefault(ours, set()).update(
            {theirs[:depth] for theirs in imports_of(path)} - {ours}
        )
    order = list(TopologicalSorter(graph).static_order())  # A cycle raises an error.
    assert order.index(("textbook",)) < order.index(("estimators",))
