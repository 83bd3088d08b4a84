"""The error that pyknn raises for bad input.

A problem is kept as data: what it is about, where it is, what is wrong, and what would fix it.
Only `InputError.describe` turns that data into a sentence. Other code reads the attributes and
never the sentence, so rewording a message cannot change what a program does.
"""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any, Union

    Option = tuple[str, Any]  # The name of an argument, and a value for it.
    Remedy = Union[str, Option]


def as_argument(name: str, value: object) -> str:
    """Write an option as a keyword argument. The value `...` is one for the user to choose."""
    return f"{name}={'...' if value is ... else repr(value)}"


class InputError(ValueError):
    """Input that pyknn refuses.

    cause      What is wrong, as a whole clause, such as "the value is missing".
    remedies   What would fix it. A remedy is advice, such as "drop the row", or an option, which
               is the name and the value of an argument.
    subject    What the problem is about, when a place cannot say it, such as "id 'a'".
    predicate  True if the cause is not a whole clause but continues the place, as "is empty" does
               in "row 3 is empty".
    place      Any of query, row and column, counted from 0. Or any of file, line and column,
               counted from 1.

    >>> option = ("drop_missing", True)
    >>> print(InputError("the value is missing", "fill it in", option, file="a.csv", line=3))
    a.csv, line 3: the value is missing; fill it in, or give drop_missing=True
    """

    def __init__(
        self,
        cause: str,
        *remedies: Remedy,
        subject: str = "",
        predicate: bool = False,
        **place: Any,
    ) -> None:
        super().__init__(cause, *remedies)
        self.cause, self.remedies, self.place = cause, remedies, place
        self.subject, self.predicate = subject, predicate

    @property
    def options(self) -> tuple[Option, ...]:
        """The remedies that are options."""
        return tuple(remedy for remedy in self.remedies if not isinstance(remedy, str))

    def __str__(self) -> str:
        return self.describe(self.place, as_argument)

    def describe(self, place: dict[str, Any], spell: Callable[[str, Any], str]) -> str:
        """Return the message. `spell(name, value)` writes an option, as a flag for example."""
        steps = [str(at) if noun == "file" else f"{noun} {at}" for noun, at in place.items()]
        where = ", ".join(filter(None, [self.subject, *steps]))
        joint = " " if self.predicate else ": "
        message = where + joint + self.cause if where else self.cause
        advice = [remedy for remedy in self.remedies if isinstance(remedy, str)]
        if self.options:
            advice.append("give " + " or ".join(spell(*option) for option in self.options))
        return f"{message}; {', or '.join(advice)}" if advice else message


class InputTypeError(InputError, TypeError):
    """Input of a type that pyknn cannot use, such as None in place of a number."""


def located(
    error: Exception, subject: str = "", predicate: bool = False, **place: Any
) -> InputError:
    """Return the same problem with a subject, or with more of its place in front.

    Any other kind of error becomes an InputError, with its message as the cause.

    >>> print(located(InputError("the value is missing", column=2), row=7))
    row 7, column 2: the value is missing
    """
    kind = InputTypeError if isinstance(error, TypeError) else InputError
    if not isinstance(error, InputError):
        return kind(str(error), subject=subject, predicate=predicate, **place)
    subject, place = subject or error.subject, {**place, **error.place}
    return kind(error.cause, *error.remedies, subject=subject, predicate=error.predicate, **place)
