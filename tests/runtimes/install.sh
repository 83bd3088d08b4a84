#!/usr/bin/env bash
# Installs the runtimes that matrix.py and boards.py use, in .runtimes/.
# Needs micromamba, npm, and Debian's apt-get on x86-64.
set -euo pipefail
mkdir -p "$(dirname "$0")/../../.runtimes"
cd "$(dirname "$0")/../../.runtimes"

from_conda_forge() {
  [ -d "$1/bin" ] || micromamba create -q -y -p "$PWD/$1" --override-channels -c conda-forge "${@:2}"
}

from_debian() {
  local root
  root=$([ "$(id -u)" = 0 ] || echo sudo)
  $root apt-get update -qq
  $root env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq "$@" >/dev/null
}

# Unpacks the source of MicroPython 1.25, which is the version in Debian 13, into boards/source.
# apt gets its own lists here, so the machine's settings stay as they are. They only name the mirror.
fetch_micropython() (
  mkdir -p boards/lists/partial boards/cache boards/source
  cd boards
  mirror=$(apt-get indextargets --format '$(REPO_URI)' 'Origin: Debian' 'Label: Debian' | sed -n 1p)
  echo "deb-src [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] $mirror trixie main" > sources.list
  apt=(apt-get -qq -o Dir::Etc::SourceList="$PWD/sources.list" -o Dir::Etc::SourceParts=-
       -o Dir::State::Lists="$PWD/lists" -o Dir::Cache="$PWD/cache")
  "${apt[@]}" update
  "${apt[@]}" source --download-only micropython
  tar -xf micropython_*.orig.tar.xz -C source --strip-components=1
)

# Builds boards/NAME: a 32-bit MicroPython with a board's floats. The SSE flags keep the processor
# from computing with more digits than a board has.
build_board() {
  local flags="-w -g0 -msse2 -mfpmath=sse -DMICROPY_FLOAT_IMPL=MICROPY_FLOAT_IMPL_FLOAT ${*:2}"
  make -j2 -C boards/source/ports/unix BUILD="build-$1" CFLAGS_EXTRA="$flags" MICROPY_FORCE_32BIT=1 \
    FROZEN_MANIFEST= MICROPY_SSL_MBEDTLS=0 MICROPY_PY_{BTREE,FFI,SOCKET,SSL,THREAD}=0 \
    MICROPY_VFS_{FAT,LFS1,LFS2}=0 >/dev/null
  cp "boards/source/ports/unix/build-$1/micropython" "boards/$1"
}

from_conda_forge python3.9 python=3.9
from_conda_forge python3.14 python=3.14
from_conda_forge micropython micropython=1.29
command -v pypy3 >/dev/null || from_debian pypy3
[ -d node_modules/pyodide ] || npm install --silent --prefix . pyodide
[ -d tools ] || python3 -m venv tools
tools/bin/pip install -q 'mpy-cross==1.29.*' mpremote RestrictedPython

if [ ! -x boards/f30 ]; then
  from_debian gcc-multilib make xz-utils
  fetch_micropython
  build_board f32  # Most boards have 32-bit floats.
  # CircuitPython has 30-bit floats, and a small stack for calls.
  build_board f30 -DMICROPY_OBJ_REPR=MICROPY_OBJ_REPR_C -Dmp_int_t=int -Dmp_uint_t=unsigned \
    -DMICROPY_ENABLE_PYSTACK=1
fi
