"""Errors that carry their place, and the options that would settle them, as data."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any


class InputError(ValueError):
    """Input that pyknn refuses.

    `place` holds any of query, row and column, counted from 0; or file, line and column, counted
    from 1. Each of the `options`, a (name, value), is an argument that would settle the fault.
    A value of `...` is for the user to choose.

    >>> print(InputError("the value is missing", ("drop_missing", True), file="a.csv", line=3))
    a.csv, line 3: the value is missing; give drop_missing=True
    """

    def __init__(self, cause: str, *options: tuple[str, Any], **place: Any) -> None:
        super().__init__(cause, *options)
        self.cause, self.options, self.place = cause, options, place

    def __str__(self) -> str:
        return self.describe(self.place, as_argument)

    def describe(self, place: dict[str, Any], spell: Callable[[str, Any], str]) -> str:
        """The message, with this place, and each option written as spell(name, value)."""
        where = ", ".join(
            str(at) if noun == "file" else f"{noun} {at}" for noun, at in place.items()
        )
        joint = " " if self.cause.startswith(("is ", "has ", "must ")) else ": "
        message = where + joint + self.cause if where else self.cause
        advice = " or ".join(spell(*option) for option in self.options)
        link = "" if message.endswith(",") else ", or" if ";" in self.cause else ";"
        return f"{message}{link} give {advice}" if advice else message


class InputTypeError(InputError, TypeError):
    """Input of a type that pyknn cannot use, such as None in place of a number."""


def as_argument(name: str, value: Any) -> str:
    """An option as a caller in Python writes it."""
    return f"{name}={'...' if value is ... else repr(value)}"


def located(error: Exception, **place: Any) -> InputError:
    """The same error, with `place` put in front of any place that it has."""
    kind = InputTypeError if isinstance(error, TypeError) else InputError
    if isinstance(error, InputError):
        return kind(error.cause, *error.options, **{**place, **error.place})
    return kind(str(error), **place)
