"""k-nearest neighbours in pure Python.

Importing the package loads only the textbook; every other name loads on first use.
"""

from .textbook import createDataSet

__version__ = "0.3.0"
__all__ = [
    "KNeighborsClassifier",
    "KNeighborsRegressor",
    "NearestNeighbors",
    "Store",
    "autoNorm",
    "classify0",
    "createDataSet",
    "evaluate",
    "explain",
    "explore",
    "export",
    "file2matrix",
    "img2vector",
    "leave_one_out",
    "load",
    "oracle",
    "plot_errors",
    "plot_regions",
    "read_table",
    "save",
    "shrink",
]

TYPE_CHECKING = False  # Importing `typing` would take longer than a small model's first answer.
if TYPE_CHECKING:
    from . import oracle
    from .book import autoNorm, classify0
    from .embed import export, shrink
    from .estimators import KNeighborsClassifier, KNeighborsRegressor, NearestNeighbors
    from .evaluation import evaluate
    from .holdout import leave_one_out
    from .learn import explain, explore, plot_errors, plot_regions
    from .saving import load, save
    from .store import Store
    from .tables import file2matrix, img2vector, read_table

_HOMES = {
    "KNeighborsClassifier": "estimators",
    "KNeighborsRegressor": "estimators",
    "NearestNeighbors": "estimators",
    "Store": "store",
    "autoNorm": "book",
    "classify0": "book",
    "evaluate": "evaluation",
    "explain": "learn",
    "explore": "learn",
    "export": "embed",
    "file2matrix": "tables",
    "img2vector": "tables",
    "leave_one_out": "holdout",
    "load": "saving",
    "oracle": "oracle",
    "plot_regions": "learn",
    "plot_errors": "learn",
    "read_table": "tables",
    "save": "saving",
    "shrink": "embed",
}


def _load(name: str) -> object:
    """Import the module that a public name lives in, and return what the name stands for."""
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    module = __import__(_HOMES[name], globals(), level=1)  # This saves loading `importlib`.
    globals()[name] = module if name == "oracle" else getattr(module, name)
    return globals()[name]


if not TYPE_CHECKING:  # A type checker that saw this would accept any name, even a misspelt one.
    __getattr__ = _load


def __dir__() -> "list[str]":
    return sorted({*globals(), *__all__})
