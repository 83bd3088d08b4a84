"""Which columns of a training file are the features, the label and the groups."""

from __future__ import annotations

from ..errors import InputError
from .cells import nfc, quote
from .header import has_header

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Container, Iterable
    from typing import Any, Union

    from .sheet import Sheet

    Key = Union[int, str]  # A column's name, or its number from 1.
    Keys = Union[Key, Iterable[Key]]


class Roles:
    """What the columns of a file are for. Here they are counted from 0.

    header    the name of every column, or None if the file has no header
    features  the columns that distances are measured on, in the order of a row's values
    label     the column to predict, or None
    kept      the columns that the user wants as they are
    group     the column that says which rows belong together, or None
    """

    def __init__(
        self,
        header: list[str] | None,
        width: int,
        features: list[int],
        label: int | None,
        kept: Container[int] = (),
        group: int | None = None,
    ) -> None:
        self.header = header and list(map(nfc, header))
        self.width, self.features, self.label = width, features, label
        self.kept, self.group = kept, group

    def name_of(self, column: int) -> str:
        """Return the column's name in the header, or a name such as "column 3"."""
        return (self.header and self.header[column]) or f"column {column + 1}"

    def key_of(self, column: int) -> Key:
        """Return the column's name if it is easy to type as an option, and otherwise its number."""
        name = self.name_of(column)
        return name if name.isidentifier() and (self.header or []).count(name) == 1 else column + 1


class ColumnFinder:
    """Finds the columns that the user names, among `width` columns with these `names`."""

    def __init__(self, names: Iterable[str], width: int, **place: Any) -> None:
        self.width, self.place = width, place
        self.exact: dict[str, list[int]] = {}
        self.loose: dict[str, list[int]] = {}
        for j, name in enumerate(names):
            self.exact.setdefault(nfc(name), []).append(j)
            self.loose.setdefault(loosely(name), []).append(j)

    def named(self, name: str) -> list[int]:
        """Return the columns with exactly this name. If there are none, ignore the letter case."""
        return self.exact.get(nfc(name)) or self.loose.get(loosely(name), [])

    def find(self, key: Key, role: str) -> int:
        """Return a column by its name or number, where -1 is the last. `role` is for errors."""
        text = str(key).strip()
        if is_position(text) and 0 < abs(int(text)) <= self.width:
            return int(text) - 1 if int(text) > 0 else self.width + int(text)
        found = self.named(text)
        if len(found) != 1:
            fault = "fits several columns" if found else "is not in the table"
            remedy = f"give a name or a number, 1 to {self.width}"
            raise InputError(f"the {role} column {quote(text)} {fault}", remedy, **self.place)
        return found[0]


def loosely(name: str) -> str:
    """Return the name without its letter case and its spare spaces."""
    return " ".join(nfc(name).casefold().split())


def is_position(key: Key) -> bool:
    """Return whether the key is written as a column's number."""
    return str(key).removeprefix("-").isdecimal() and len(str(key)) < 10


def listed(keys: Keys | None) -> list[Key]:
    """Return none, one or several keys as a list."""
    return [keys] if isinstance(keys, (int, str)) else list(() if keys is None else keys)


def training_roles(
    sheet: Sheet,
    label: Key | None,
    ignore: Keys,
    keep: Keys,
    group: Key | None,
    header: bool | None,
) -> Roles:
    """Return the roles that these options of `read_table` give to the columns."""
    header = bool(sheet.declared) or header
    finder = ColumnFinder(() if header is False else sheet.first, sheet.width, **sheet.place())
    ignore, keep = listed(ignore), listed(keep)
    ignored = {finder.find(key, "ignored") for key in ignore}
    kept = {finder.find(key, "kept") for key in keep}
    label_at = None if label is None else finder.find(label, "label")
    group_at = None if group is None else finder.find(group, "group")
    if label_at is not None and label_at in (*ignored, group_at):
        cause = "the label column is ignored, or is given as the group"
        raise InputError(cause, ("label", ...), file=sheet.name)
    if kept & ignored:
        cause = "the column is both kept and ignored"
        raise InputError(cause, "choose one", file=sheet.name, column=min(kept & ignored) + 1)
    left_out = {label_at} | ignored | ({group_at} - kept)
    features = [j for j in range(sheet.width) if j not in left_out]
    if not features:
        remedies = "ignore fewer columns", ("delimiter", ...)
        raise InputError("no feature column is left", *remedies, **sheet.place())
    if header is None:
        by_name = not all(map(is_position, ignore + keep + listed(label) + listed(group)))
        header = has_header(sheet, features, label_at, by_name)
    return Roles(sheet.first if header else None, sheet.width, features, label_at, kept, group_at)
