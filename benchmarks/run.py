"""Usage: python benchmarks/run.py [SECTION ...]. Prints Markdown tables; by default all."""

import os
import platform
import sys
from importlib import import_module
from pathlib import Path

SECTIONS = {
    "query": "searching.one_query",
    "calls": "searching.other_calls",
    "batch": "searching.batch",
    "metrics": "searching.metrics",
    "awkward": "searching.awkward",
    "radius": "searching.radius",
    "classify0": "searching.book_loop",
    "categories": "categories.main",
    "fit": "fitting.fit_and_memory",
    "partial_fit": "fitting.partial_fit",
    "growth": "fitting.growth",
    "store": "storing.main",
    "start": "programs.start_up",
    "cli": "programs.command_line",
    "export": "programs.exported",
    "oracle": "oracle.main",
    "learn": "learn.main",
}

if __name__ == "__main__":
    if not set(sys.argv[1:]) <= set(SECTIONS):
        sys.exit(f"{__doc__} Sections: {', '.join(SECTIONS)}")
    for name in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"):
        os.environ[name] = "1"
    sys.path.insert(1, str(Path(__file__).resolve().parent.parent))
    peers = [f"{name} {import_module(name).__version__}" for name in ("numpy", "scipy", "sklearn")]
    print(platform.python_implementation(), platform.python_version(), *peers, sep=", ")
    for section in sys.argv[1:] or SECTIONS:
        print(f"\n## {section}\n", flush=True)
        module, function = SECTIONS[section].split(".")
        getattr(import_module(module), function)()
