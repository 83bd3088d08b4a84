#!/usr/bin/env bash
# Installs the matrix's runtimes in .runtimes/. Needs micromamba, npm, and apt-get or a pypy3.
set -euo pipefail
mkdir -p "$(dirname "$0")/../../.runtimes"
cd "$(dirname "$0")/../../.runtimes"

from_conda_forge() {
  [ -d "$1/bin" ] || micromamba create -q -y -p "$PWD/$1" --override-channels -c conda-forge "${@:2}"
}
from_conda_forge python3.9 python=3.9
from_conda_forge python3.14 python=3.14
from_conda_forge micropython micropython=1.29
command -v pypy3 >/dev/null || { apt-get update -qq && apt-get install -y -qq pypy3; }
[ -d node_modules/pyodide ] || npm install --silent --prefix . pyodide
[ -x tools/bin/mpy-cross ] || { python3 -m venv tools && tools/bin/pip install -q 'mpy-cross==1.29.*'; }
