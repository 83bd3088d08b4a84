"""The maker's example. tests/runtimes/boards.py runs the same job on MicroPython."""

import re
import shutil
import subprocess
import sys
from pathlib import Path

from pyknn import cli

ROOT = Path(__file__).parent.parent


def test_the_sorter_keeps_its_lessons_over_a_restart_and_a_power_cut(tmp_path, monkeypatch):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    shutil.copy(ROOT / "examples/sorter.py", tmp_path)
    monkeypatch.chdir(tmp_path)
    command = re.search(r"pyknn (export .*)", Path("sorter.py").read_text())[1]
    assert cli.run(command.split()) == 0
    job = [sys.executable, "-IS", ROOT / "tests/runtimes/sorter_job.py"]
    assert subprocess.run(job, stdout=subprocess.PIPE, text=True).stdout == "done\n"
