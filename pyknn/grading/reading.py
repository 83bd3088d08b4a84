"""Find the files that students hand in, and read their code as Python 3. Nothing is run here."""

from __future__ import annotations

import ast
import json
import os
import re
from functools import cmp_to_key, reduce
from glob import glob
from importlib.util import decode_source
from pathlib import Path

# What tools leave in a folder: .ipynb_checkpoints, __MACOSX, __init__.py, virtual environments.
NOT_HOMEWORK = re.compile(r"\..*|__.*|venv|site-packages")
# Code that is pasted from a web page has no-break spaces, full-width spaces and invisible ones.
SPACES = str.maketrans("\u00a0\u2002\u2003\u3000", "    ", "\0\u200b\ufeff")
# A line for Jupyter, such as `%matplotlib inline`, `!pip install numpy` or `np.argsort?`.
JUPYTER_LINE = re.compile(r"^([ \t]*)(%+[a-z]{2}|![^=\n]|[\w.]+\?+$).*", re.MULTILINE)

# The book was written for Python 2. These patterns and their replacements translate what homework
# commonly uses. Every line keeps its number, and a match in a message or a comment does no harm.
OLD_SPELLINGS = (
    # `print a, b` becomes the tuple `print, a, b`, which computes the same values.
    (r"\bprint\b(?=[ \t]*[^\s(=.,)#;])([ \t]*>>)?", "print,"),
    (r"\b(except +(?:[\w.]+|\(.*\))) *, *(\w+) *:", r"\1 as \2:"),
    (r"(?m)((?:^|:)\s*raise +\w+) *,.*", r"\1"),
    (r"<>", "!="),
    (r"\.has_key\(", ".__contains__("),
    # `votes.keys()` was a list, which can be indexed. `votes.iterkeys()` is today's `keys()`.
    (r"(?<![\w.])\w[\w.]*\.(keys|values|items)\(\)", r"[*\g<0>]"),
    (r"\.iter(keys|values|items)\(", r".\1("),
    # `lambda (label, count): count` unpacked its argument, and `sort` took a comparison function.
    (r"lambda *\((\w+), *(\w+)\) *:", r"lambda _: None if not (\1 := _[0], \2 := _[1]) else "),
    (r"\.sort\((?:cmp *= *)?(lambda \w+, *\w+ *:[^#\n]*)\)", r".sort(key=cmp_to_key(\1))"),
    # `x ** (1/2)` was a mistake, because 1/2 was 0 without `from __future__ import division`.
    (r"(?<=[(,]) *(\d+) */ *(\d+) *(?=\))", r"\1 / \2 if division else \1 // \2"),
    # Only since NumPy 2, which Python 2 never had, does this import hide the built-in max and min.
    (r"from numpy import \*", r"\g<0>; from builtins import max, min"),
)
# The global names that translated code starts with.
OLD_NAMES = {
    "cmp": lambda a, b: int(a > b) - int(a < b),
    "cmp_to_key": cmp_to_key,
    "division": False,
    "filter": lambda function, items: list(filter(function, items)),
    "map": lambda function, *items: list(map(function, *items)),
    "range": lambda *bounds: list(range(*bounds)),
    "raw_input": input,
    "reduce": reduce,
    "sorted": lambda items, cmp=None, key=None, reverse=False: sorted(
        items, key=cmp_to_key(cmp) if cmp else key, reverse=reverse
    ),
    "xrange": range,
    "zip": lambda *items: list(zip(*items)),
}
# What only Python 2 can call, as `ast.dump` writes it.
OLD_CALL = re.compile(
    r"attr='(iter(keys|values|items)|has_key)'|func=Name\(id='(xrange|raw_input)'"
)


def find_files(name: str) -> list[str]:
    """Return the files that a name stands for: a file, all the homework in a folder, or a pattern.

    A name that stands for nothing is returned as it is, so that its grade can say so.
    """
    if not os.path.exists(name):  # The shells of Windows leave a pattern such as hw/*.py to us.
        matches = filter(os.path.exists, sorted(glob(name, recursive=True)))
        return [file for match in matches for file in find_files(match)] or [name]
    return [
        str(path)
        for path in sorted(Path(name).rglob("*"))
        if path.suffix.lower() in (".py", ".ipynb")
        and not any(map(NOT_HOMEWORK.fullmatch, path.relative_to(name).parts))
    ] or [name]


def read(path: Path) -> dict[str, str]:
    """Return the code in a file, in named parts such as "knn.py" or "knn.ipynb, cell 3".

    A script is one part, and a notebook has a part for each code cell.
    """
    if path.suffix.lower() == ".ipynb":
        return {
            f"{path.name}, cell {number}": "".join(cell["source"])
            for number, cell in enumerate(json.loads(path.read_bytes())["cells"], 1)
            if cell["cell_type"] == "code"
        }
    try:
        return {path.name: decode_source(path.read_bytes())}
    except (SyntaxError, UnicodeError):
        # The file is not UTF-8, and does not declare its encoding. The text in its comments and
        # strings is then garbled, which does not change a classifier.
        return {path.name: path.read_text("utf-8-sig", "replace")}


def cleaned(code: str) -> str:
    """Return the code without odd spaces and lines for Jupyter. Valid code is left as it is."""
    return code if is_valid(code) else JUPYTER_LINE.sub(r"\1pass", code.translate(SPACES))


def is_valid(code: str) -> bool:
    """Return whether Python 3 can parse the code."""
    try:
        return bool(ast.parse(code))
    except (SyntaxError, ValueError):  # Older Pythons raise ValueError for a null character.
        return False


def is_python2(code: str) -> bool:
    """Return whether the code is valid only as Python 2, or calls what only Python 2 has."""
    if not is_valid(code):
        return is_valid(translate(code))
    return bool(OLD_CALL.search(ast.dump(ast.parse(code))))


def translate(code: str) -> str:
    """Rewrite Python 2 code as Python 3 code, which needs the global names in `OLD_NAMES`.

    >>> translate('if k <> 3: print "votes:", votes.keys()[0]')
    'if k != 3: print, "votes:", [*votes.keys()][0]'
    """
    for pattern, replacement in OLD_SPELLINGS:
        code = re.sub(pattern, replacement, code)
    return code.expandtabs(8)  # Python 2 let tabs and spaces be mixed.
