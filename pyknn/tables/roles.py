"""Which row is the header, and which columns are features, the label, or ignored.

A query file's columns are matched to the training table's by name, or else by their count.
"""

from __future__ import annotations

from ..errors import InputError
from .cells import counts_up, is_number, is_text, nfc, pieces, quote, unchecked_number

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable
    from typing import Any

    from . import Table
    from .sheet import Sheet

    Reading = tuple[list[int], "int | None"]  # (the feature columns, the label column)

HEADER_OR_NOT = ("header", True), ("header", False)


class Roles:
    """What each column is for, counting from 0. `header` names every column, or is None."""

    def __init__(
        self, header: list[str] | None, width: int, features: list[int], label: int | None
    ) -> None:
        self.header = header and [nfc(name) for name in header]
        self.width = width
        self.features = features
        self.label = label

    def name_of(self, column: int) -> str:
        return (self.header and self.header[column]) or f"column {column + 1}"


class ColumnFinder:
    """Finds a column by its name: as written if there is one such, else in any letter case."""

    def __init__(self, names: Iterable[str]) -> None:
        self.exact: dict[str, list[int]] = {}
        self.loose: dict[str, list[int]] = {}
        for j, name in enumerate(names):
            self.exact.setdefault(nfc(name), []).append(j)
            self.loose.setdefault(loosely(name), []).append(j)

    def find(self, name: str) -> list[int]:
        return self.exact.get(nfc(name)) or self.loose.get(loosely(name), [])


def loosely(name: str) -> str:
    """The name without its letter case and spare spaces."""
    return " ".join(nfc(name).casefold().split())


def training_roles(
    sheet: Sheet, label: int | str | None, ignore: list[int | str], header: bool | None
) -> Roles:
    """The roles that these options of `read_table` give to the columns."""
    names = ColumnFinder(() if header is False else sheet.first)
    where = sheet.place()
    ignored = {find_column(key, names, sheet.width, "ignored", **where) for key in ignore}
    label_at = None if label is None else find_column(label, names, sheet.width, "label", **where)
    if label_at in ignored:
        raise InputError("the label column is ignored", ("label", ...), file=sheet.name)
    features = [j for j in range(sheet.width) if j != label_at and j not in ignored]
    if not features:
        cause = "no feature column is left; ignore fewer columns"
        raise InputError(cause, ("delimiter", ...), **where)
    if header is None:
        by_name = any(not is_position(str(key)) for key in [*ignore, label or 0])
        header = looks_like_header(sheet, features, by_name)
        if sheet.has_numbered_header():
            raise InputError("the row may be a header of numbers", *HEADER_OR_NOT, **where)
        if not header and sheet.has_short_header():
            cause = "the row may be a header with no name for the row numbers"
            remedy = "add one and ignore that column"
            raise InputError(
                f"{cause}; {remedy}", ("header", False), **sheet.place(max(sheet.title))
            )
    for j in features if header else ():
        if not sheet.first[j]:
            cause = "has no name and may hold row numbers; name it"
            raise InputError(cause, ("ignore", j + 1), **sheet.place(column=j))
    return Roles(sheet.first if header else None, sheet.width, features, label_at)


def is_position(text: str) -> bool:
    return text.removeprefix("-").isdecimal() and len(text) < 10


def find_column(key: int | str, names: ColumnFinder, width: int, role: str, **place: Any) -> int:
    """A column by its number (from 1; -1 is the last) or its name. Errors mention its `role`."""
    text = str(key).strip()
    if is_position(text) and 0 < abs(int(text)) <= width:
        return int(text) - 1 if int(text) > 0 else width + int(text)
    found = names.find(text)
    if len(found) != 1:
        fault = "fits several columns" if found else "is not in the table"
        remedy = f"give a name or a number, 1 to {width}"
        raise InputError(f"the {role} column {quote(text)} {fault}; {remedy}", **place)
    return found[0]


def looks_like_header(sheet: Sheet, features: Iterable[int], by_name: bool = False) -> bool:
    """Judge the first row by its cells in the feature columns that hold numbers further down.

    A column asked for `by_name` settles a mixed row as the header, but makes a row of numbers
    doubtful: the name may have matched a label.
    """
    informative = [j for j in features if j in sheet.numeric] or list(features)
    text = [j for j in informative if is_text(sheet.first[j])]
    numbers = [j for j in informative if is_number(sheet.first[j])]
    if numbers and bool(text) != by_name:
        cause = "the first row mixes names and numbers; fix it"
        raise InputError(cause, *HEADER_OR_NOT, **sheet.place(column=(text or numbers)[0]))
    return bool(text)


def query_roles(sheet: Sheet, table: Table) -> Roles:
    """Find the features and the label of the training `table` in another file."""
    training, where = table.roles, sheet.place()
    names = ColumnFinder(sheet.first)
    found = [names.find(name) for name in table.columns]
    if training.header == [nfc(name) for name in sheet.first]:
        return training
    if training.header and all(found):
        features = [columns[0] for columns in found]
        if len(set(features)) < sum(map(len, found)):
            raise InputError("a column's name repeats; give each column its own", **where)
        label = [] if training.label is None else names.find(training.name_of(training.label))
        others = [j for j in label if j not in features]
        return Roles(sheet.first, sheet.width, features, others[0] if len(others) == 1 else None)
    if training.header and looks_like_header(sheet, sheet.numeric or range(sheet.width)):
        absent = quote(table.columns[found.index([])])
        raise InputError(f"no column is named {absent}; use the training file's names", **where)
    return by_position(sheet, table)


def by_position(sheet: Sheet, table: Table) -> Roles:
    """Without names a shifted column would go unseen, so any sign of one is refused."""
    check_for_lost_header(sheet, table)
    where = sheet.place()
    options = readings(sheet.width, table.roles)
    if not options:
        count = len(table.columns)
        raise InputError(f"has {sheet.width} column(s); give the {count} features", **where)
    features, label_at = options[0]
    if any(other != features for other, _ in options):
        raise InputError("the extra column may be the label or an ignored one; remove it", **where)
    if label_at is not None and not may_hold_labels(sheet, table, label_at, features[0]):
        raise InputError(
            "the column stands where the label does, but does not look like it; "
            "remove the column that is not a feature, or give both files a header",
            **sheet.place(column=label_at),
        )
    if not table.has_spare_separators:
        for other, _ in readings(len(sheet.as_written), table.roles):
            if [sheet.as_written[j] for j in other] != [sheet.first[j] for j in features]:
                raise InputError("an empty cell may be a missing value; fill or remove it", **where)
    header = sheet.first if looks_like_header(sheet, features) else None
    return Roles(header, sheet.width, features, label_at)


def readings(width: int, training: Roles) -> list[Reading]:
    """The ways to take so many columns as the training file's, less the label or the ignored."""
    every, label = set(range(training.width)), {training.label} - {None}
    features = set(training.features)
    found: list[Reading] = []
    for kept in (features, features | label, every - label, every):
        if len(kept) == width:
            places = {j: place for place, j in enumerate(sorted(every & kept))}
            label_at = None if training.label is None else places.get(training.label)
            found.append(([places[j] for j in training.features], label_at))
    return found


def check_for_lost_header(sheet: Sheet, table: Table) -> None:
    """Refuse a header that was taken for a row of data, or for a title."""
    if sheet.has_numbered_header():
        cause = "the row may be a header of column numbers; remove it, or write 0 as 0.0"
        raise InputError(cause, **sheet.place())
    for line, text in sheet.title.items():
        text = loosely(text)
        if len(table.columns) > 1 and all(is_word_in(text, name) for name in table.columns):
            cause = "the row names the columns but does not line up with the others"
            remedy = "give it their delimiter, and a name for each column"
            raise InputError(f"{cause}; {remedy}", **sheet.place(line))


def is_word_in(text: str, name: str) -> bool:
    return f" {loosely(name)} " in f" {' '.join(pieces(text))} "


def may_hold_labels(sheet: Sheet, table: Table, column: int, first_feature: int) -> bool:
    """False if the column seems to be a feature that an id has pushed along."""
    if table.regress:
        ids = sheet.numbers_in(first_feature)
        return not counts_up(ids) or counts_up([row[0] for row in table.rows])
    known = {unchecked_number(label) for label in set(table.labels) if is_number(label)}
    numbers = sheet.numbers_in(column)
    return 2 * sum(number in known for number in numbers) >= len(numbers)
