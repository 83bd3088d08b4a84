"""A model's values as source text. Whatever they hold, they stay data."""

from __future__ import annotations

import struct
from base64 import b64encode
from collections.abc import Iterable, Sequence
from itertools import groupby
from typing import Any

from ..core.inputs import plain

INTEGER_TYPES = (
    ("B", 0, 2**8),
    ("b", -(2**7), 2**7),
    ("H", 0, 2**16),
    ("h", -(2**15), 2**15),
    ("I", 0, 2**32),
    ("i", -(2**31), 2**31),
)
LINE_BYTES = 768  # Only one line of the data is ever decoded at a time.


def floats(values: Sequence[float]) -> str:
    return f"floats({b64encode(struct.pack(f'<{len(values)}d', *values))!r})" if values else "[]"


def name(value: Any) -> str:
    """A column's name. Those of an odd type become text."""
    return label(value if type(plain(value)) in (str, int, float, bool) else str(value))


def label(value: Any) -> str:
    value = plain(value)
    if type(value) is float:
        return floats([value]) + "[0]"
    if type(value) not in (str, int, bool):
        raise TypeError(
            f"the label {value!r:.40} is a {type(value).__name__} and cannot be exported; "
            "use str, int, float or bool"
        )
    return ascii(value)


def listed(items: Iterable[str], brackets: str = "[]") -> str:
    return brackets[0] + "\n" + "".join(f"    {item},\n" for item in items) + brackets[1]


def table(columns: Iterable[Sequence[float]]) -> tuple[str, str]:
    """(struct layout of a record, lines of base64), each column in its narrowest type."""
    codes, packed = [], []
    for column in columns:
        code = narrowest_type(column)
        values = column if code in "fd" else map(int, column)
        codes.append(code)
        packed.append(struct.pack(f"<{len(column)}{code}", *values))
    layout = "<" + "".join(f"{len(list(run))}{code}" for code, run in groupby(codes))
    size = struct.calcsize(layout)
    raw = interleave(packed, [struct.calcsize("<" + code) for code in codes])
    step = max(LINE_BYTES // size, 1) * size
    lines = (repr(b64encode(raw[start : start + step])) for start in range(0, len(raw), step))
    return repr(layout), listed(lines, "()")


def interleave(columns: list[bytes], sizes: list[int]) -> bytearray:
    """Turn packed columns into packed records, moving one byte of every record at a time."""
    raw, stride = bytearray(sum(map(len, columns))), sum(sizes)
    slices = (column[byte::size] for column, size in zip(columns, sizes) for byte in range(size))
    for place, piece in enumerate(slices):
        raw[place::stride] = piece
    return raw


def narrowest_type(column: Sequence[float]) -> str:
    low, high = min(column), max(column)
    if all(map(float.is_integer, column)):
        for code, first, beyond in INTEGER_TYPES:
            if first <= low and high < beyond:
                return code
    layout = f"<{len(column)}f"
    fits = max(-low, high) < 3.4e38
    return (
        "f"
        if fits and struct.unpack(layout, struct.pack(layout, *column)) == tuple(column)
        else "d"
    )
