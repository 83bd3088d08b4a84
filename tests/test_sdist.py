"""The source distribution must hold all that the README's commands need."""

import shutil
import subprocess
import sys
import tarfile
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
FOLDERS = ".ci benchmarks docs examples pyknn scripts tests".split()
FILES = """.gitignore .node-version .python-version
CHANGELOG.md LICENSE MANIFEST.in README.md package.json pyproject.toml
requirements-dev.txt setup.cfg""".split()


def files_in(folder):
    return {path.relative_to(folder) for path in folder.rglob("*") if path.is_file()}


@pytest.mark.slow
def test_the_sdist_holds_the_whole_project(tmp_path):
    source = tmp_path / "source"  # A copy, as an old egg-info would supply files of its own.
    for name in FOLDERS:
        shutil.copytree(ROOT / name, source / name, ignore=shutil.ignore_patterns("__pycache__"))
    for name in FILES:
        shutil.copy(ROOT / name, source)
    needed = files_in(source)
    build = [sys.executable, "-m", "build", "--sdist", "--no-isolation", "-o", tmp_path, source]
    subprocess.run(build, check=True)
    with tarfile.open(next(tmp_path.glob("*.tar.gz"))) as archive:
        packed = {Path(*Path(name).parts[1:]) for name in archive.getnames()}
    assert needed - packed == set()
