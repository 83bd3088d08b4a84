"""Give code that was written for Python 2, as the book's code was, the same meaning in Python 3.

Only what homework commonly uses is translated. Every line keeps its number.
"""

from __future__ import annotations

import re
from functools import cmp_to_key, reduce

# Pairs of a pattern and its replacement. A match inside a string or a comment does no harm.
SPELLINGS = (
    # `print a, b` becomes the tuple `print, a, b`, which computes the same values.
    (r"\bprint\b(?=[ \t]*[^\s(=.,)#;])([ \t]*>>)?", "print,"),
    (r"\b(except +(?:[\w.]+|\(.*\))) *, *(\w+) *:", r"\1 as \2:"),
    (r"(?m)((?:^|:)\s*raise +\w+) *,.*", r"\1"),
    (r"<>", "!="),
    (r"\.has_key\(", ".__contains__("),
    # `votes.keys()` was a list, which can be indexed. `votes.iterkeys()` is today's `keys()`.
    (r"(?<![\w.])\w[\w.]*\.(keys|values|items)\(\)", r"[*\g<0>]"),
    (r"\.iter(keys|values|items)\(", r".\1("),
    # `x ** (1/2)` was a mistake, because 1/2 was 0 without `from __future__ import division`.
    (r"(?<=[(,]) *(\d+) */ *(\d+) *(?=\))", r"\1 / \2 if division else \1 // \2"),
    # Only since NumPy 2, which Python 2 never had, does this import hide the built-in max and min.
    (r"from numpy import \*", r"\g<0>; from builtins import max, min"),
)
# The global names that translated code starts with.
NAMES = {
    "cmp": lambda a, b: int(a > b) - int(a < b),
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


def respell(code: str) -> str:
    """Rewrite Python 2 code as Python 3 code, which needs the global `NAMES`.

    >>> respell('if k <> 3: print "votes:", votes.keys()[0]')
    'if k != 3: print, "votes:", [*votes.keys()][0]'
    """
    for pattern, replacement in SPELLINGS:
        code = re.sub(pattern, replacement, code)
    return code.expandtabs(8)  # Python 2 let tabs and spaces be mixed.
