"""The two readers of the book, *Machine Learning in Action*."""

from __future__ import annotations

from ..errors import InputError, as_argument
from ..files import name_of, read_lines
from .cells import to_number
from .reading import read_table

TYPE_CHECKING = False
if TYPE_CHECKING:
    from os import PathLike
    from typing import Any


def file2matrix(filename: str | PathLike[str]) -> tuple[list[list[float]], list[Any]]:
    """Return the rows of numbers, and the labels in the last column: integers if all of them are.

    >>> rows, labels = file2matrix("examples/iris.csv")
    >>> rows[0], labels[0]
    ([5.1, 3.5, 1.4, 0.2], 'setosa')
    """
    try:
        table = read_table(filename)
        for i, codes in table.categories.items():
            if all(map(str.isdecimal, codes)) and not table.sheet.declared:
                table.text_columns.remove(i)  # To the book, 007 is a number.
                for row in table.rows:
                    row[i] = row[i] and to_number(row[i])
        table.require_numbers("file2matrix reads only numbers")
        if table.faults:
            raise table.faults[0]
    except InputError as error:
        # The book's function takes no options, so the advice must name the function that does.
        advice = [remedy for remedy in error.remedies if isinstance(remedy, str)]
        advice += [f"give {as_argument(*option)} to read_table" for option in error.options]
        raise InputError(error.cause, *advice, predicate=error.predicate, **error.place) from None
    are_integers = all(label.removeprefix("-").isdecimal() for label in set(table.labels))
    return table.rows, list(map(int, table.labels)) if are_integers else table.labels


def img2vector(filename: str | PathLike[str]) -> list[float]:
    """Return a picture that is stored as text, with one digit for each pixel, as one flat row."""
    pixels: list[float] = []
    width = 0
    for number, line in enumerate(map(str.strip, read_lines(filename)), 1):
        place: dict[str, Any] = {"file": name_of(filename), "line": number}
        width = width or len(line)
        if len(line) not in (0, width):
            remedy = f"give it {width}, like the first"
            raise InputError(f"the line has {len(line)} pixels", remedy, **place)
        if line and not line.isdecimal():
            j = next(j for j, pixel in enumerate(line) if not pixel.isdecimal())
            raise InputError(f"{line[j]!r} is not a pixel", "use 0 or 1", **place, column=j + 1)
        pixels += map(float, line)
    if not pixels:
        raise InputError("the file has no pixels", file=name_of(filename))
    return pixels
