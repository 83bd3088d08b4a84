"""Find the files that students hand in, and read the code in them. Nothing is run here."""

from __future__ import annotations

import ast
import json
import os
import re
from glob import glob
from pathlib import Path

from . import python2

# What tools leave in a folder: .ipynb_checkpoints, __MACOSX, __init__.py, virtual environments.
NOT_HOMEWORK = re.compile(r"\..*|__.*|venv|site-packages")
# Code that is pasted from a web page has no-break spaces, full-width spaces and invisible ones.
SPACES = str.maketrans("\u00a0\u2002\u2003\u3000", "    ", "\0\u200b\ufeff")
# A line for Jupyter, such as `%matplotlib inline` or `!pip install numpy`.
JUPYTER_LINE = re.compile(r"^([ \t]*)(%+[a-z]{2}|![^=\n]).*", re.MULTILINE)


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

    A script is one part, and a notebook has a part for each code cell. In a script that is not
    UTF-8, the text of comments and strings is garbled, which does not change a classifier.
    """
    if path.suffix.lower() != ".ipynb":
        return {path.name: path.read_text("utf-8-sig", "replace")}
    return {
        f"{path.name}, cell {number}": "".join(cell["source"])
        for number, cell in enumerate(json.loads(path.read_bytes())["cells"], 1)
        if cell["cell_type"] == "code"
    }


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
        return is_valid(python2.respell(code))
    return bool(python2.OLD_CALL.search(ast.dump(ast.parse(code))))
