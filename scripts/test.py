"""Make .venv, install the test tools in it, and run ruff, mypy and pytest. Use Python 3.15.

`--all` adds the slow tests and checks the coverage, as CI does. Other arguments go to pytest.
"""

import os
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
HOME = ROOT / ".venv"
PYTHON = HOME / ("Scripts/python.exe" if os.name == "nt" else "bin/python")


def run(*arguments):
    print("+", *arguments, flush=True)
    status = subprocess.call([PYTHON, "-m", *arguments], cwd=ROOT)
    if status:
        sys.exit(status)


def install():
    wanted, stamp = (ROOT / "requirements-dev.txt").read_text(), HOME / "installed.txt"
    if not stamp.exists() or stamp.read_text() != wanted:
        venv.create(HOME, with_pip=True, symlinks=os.name != "nt")
        # Most of the installed modules are never imported, so compiling them all would waste time.
        run("pip", "install", "--quiet", "--no-compile", "pip>=22.3", "-r", "requirements-dev.txt")
        stamp.write_text(wanted)


if __name__ == "__main__":
    if os.environ.get("PYKNN_DATA"):
        os.environ["PYKNN_DATA"] = os.path.abspath(os.environ["PYKNN_DATA"])
    # The tests start hundreds of processes, which must not each compile the same modules again.
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    os.environ["OMP_NUM_THREADS"] = "1"  # The tests already keep every core busy.
    install()
    run("ruff", "check", ".")
    run("ruff", "format", "--check", ".")
    run("mypy", "--strict", "pyknn")
    scope = "--cov" if "--all" in sys.argv else "-m not slow"
    others = [argument for argument in sys.argv[1:] if argument != "--all"]
    run("pytest", "--quiet", "--numprocesses=2", "--dist=worksteal", scope, *others)
