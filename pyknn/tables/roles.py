"""Which row is the header, and which columns are features, the label, or ignored.

A query file's columns are matched to the training table's by name, or else by their count.
"""

from __future__ import annotations

from ..errors import InputError
from .cells import counts_up, is_number, is_text, nfc, pieces, quote, unchecked_number

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Container, Iterable
    from typing import Any

    from . import Keys
    from .sheet import Sheet
    from .table import Table

    Reading = tuple[list[int], "int | None"]  # (the feature columns, the label column)

HEADER_OR_NOT = ("header", True), ("header", False)


class Roles:
    """What each column is for, counting from 0. `header` names every column, or is None.

    The user vouches for the `kept` columns.
    """

    def __init__(
        self,
        header: list[str] | None,
        width: int,
        features: list[int],
        label: int | None,
        kept: Container[int] = (),
    ) -> None:
        self.header = header and [nfc(name) for name in header]
        self.width, self.features, self.label, self.kept = width, features, label, kept

    def name_of(self, column: int) -> str:
        return (self.header and self.header[column]) or f"column {column + 1}"

    def key_of(self, feature: int) -> int | str:
        """How an option can name a feature: by its name if that needs no quotes, or its number."""
        j, names = self.features[feature], self.header or []
        return (
            names[j] if names and names[j].isidentifier() and names.count(names[j]) == 1 else j + 1
        )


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
    sheet: Sheet, label: int | str | None, ignore: Keys, keep: Keys, header: bool | None
) -> Roles:
    """The roles that these options of `read_table` give to the columns."""
    header = bool(sheet.declared) or header
    names = ColumnFinder(() if header is False else sheet.first)
    where = sheet.place()
    ignore, keep = ([keys] if isinstance(keys, (int, str)) else [*keys] for keys in (ignore, keep))
    ignored = {find_column(key, names, sheet.width, "ignored", **where) for key in ignore}
    kept = {find_column(key, names, sheet.width, "kept", **where) for key in keep}
    label_at = None if label is None else find_column(label, names, sheet.width, "label", **where)
    if label_at in ignored:
        raise InputError("the label column is ignored", ("label", ...), file=sheet.name)
    if kept & ignored:
        cause = "is both kept and ignored; choose one"
        raise InputError(cause, file=sheet.name, column=min(kept & ignored) + 1)
    features = [j for j in range(sheet.width) if j != label_at and j not in ignored]
    if not features:
        cause = "no feature column is left; ignore fewer columns"
        raise InputError(cause, ("delimiter", ...), **where)
    if header is None:
        by_name = any(not is_position(str(key)) for key in [*ignore, *keep, label or 0])
        header = has_header(sheet, features, by_name)
    return Roles(sheet.first if header else None, sheet.width, features, label_at, kept)


def has_header(sheet: Sheet, features: list[int], by_name: bool) -> bool:
    """Judge the first row by the columns of numbers, or failing those by the columns of text."""
    if sheet.has_numbered_header():
        raise InputError("the row may be a header of numbers", *HEADER_OR_NOT, **sheet.place())
    header = names_numbers(sheet, [j for j in features if j in sheet.numeric], by_name)
    if header is None:
        header = names_numbers(sheet, sorted(sheet.numeric), by_name)
    if header is None:
        header = by_name or names_text(sheet)
    if not header and sheet.has_short_header():
        cause = "the row may be a header with no name for the row numbers"
        remedy = "add one and ignore that column"
        raise InputError(f"{cause}; {remedy}", ("header", False), **sheet.place(sheet.title[-1][0]))
    return header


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


def names_numbers(sheet: Sheet, columns: list[int], by_name: bool = False) -> bool | None:
    """Whether the first row has names over these columns of numbers; None if it has only gaps.

    A column asked for `by_name` settles a mixed row as the header, but makes a row of numbers
    doubtful: the name may have matched a label.
    """
    first = sheet.first
    text = [j for j in columns if is_text(first[j])]
    numbers = [j for j in columns if is_number(first[j])]
    if numbers and bool(text) != by_name:
        cause = "the first row mixes names and numbers; fix it"
        raise InputError(cause, *HEADER_OR_NOT, **sheet.place(column=(text or numbers)[0]))
    return bool(text) if text or numbers else None


def names_text(sheet: Sheet) -> bool:
    """Whether the first row has names over columns of text: values recur, and names do not."""
    first = sheet.first
    below = [cells for _, cells in sheet.sample if cells[: sheet.width] != first]
    recurs = [
        name in column
        for name, column in zip(first, zip(*below))
        if name and 2 * len(set(column)) <= len(column)
    ]
    is_index = not first[0] and counts_up(sheet.numbers_in(0))
    if not below or is_index or (len(recurs) > 1 and not any(recurs)):
        return True
    if 2 * sum(recurs) > len(recurs) or sheet.numeric:
        return False
    raise InputError("the row may be a header, or data", *HEADER_OR_NOT, **sheet.place())


def query_roles(sheet: Sheet, table: Table) -> Roles:
    """Find the features and the label of the training `table` in another file."""
    training, where = table.roles, sheet.place()
    if training.header == [nfc(name) for name in sheet.first]:
        return training
    names = ColumnFinder(sheet.first)
    found = [names.find(name) for name in table.columns]
    if training.header and all(found):
        features = [columns[0] for columns in found]
        if len(set(features)) < sum(map(len, found)):
            is_ours = len(set(table.columns)) == len(features)
            place = where if is_ours else table.sheet.place()
            raise InputError("a column's name repeats; give each column its own", **place)
        label = [] if training.label is None else names.find(training.name_of(training.label))
        others = [j for j in label if j not in features]
        return Roles(sheet.first, sheet.width, features, others[0] if len(others) == 1 else None)
    values = set().union(table.labels, *table.categories.values())
    named = [sheet.first[j] for columns in found for j in columns]
    if not (training.header and any(is_text(name) and name not in values for name in named)):
        roles = by_position(sheet, table, values)
        if not (training.header and roles.header):
            return roles
    absent = found.index([])
    cause = f"no column is named {quote(table.columns[absent])}; use the training file's names"
    # A file that has the last column, and lacks just one other, is asking for that one.
    has_last = training.label == training.width - 1 and names.find(training.name_of(training.label))
    options = [("label", training.key_of(absent))] if has_last and found.count([]) == 1 else []
    raise InputError(cause, *options, **where)


def by_position(sheet: Sheet, table: Table, values: set[str]) -> Roles:
    """Without names a shifted column would go unseen, so any sign of one is refused.

    `values` are the training table's labels and categories.
    """
    check_for_lost_header(sheet, table)
    where = sheet.place()
    if not readings(sheet.width, table.roles) and readings(len(sheet.sample[0][1]), table.roles):
        sheet.width = len(sheet.sample[0][1])  # What looked like a trailing separator is a gap.
    options = readings(sheet.width, table.roles)
    if not options:
        count = len(table.columns)
        raise InputError(f"has {sheet.width} column(s); give the {count} features", **where)
    features, label_at = options[0]
    if any(other != features for other, _ in options):
        raise InputError("the extra column may be the label or an ignored one; remove it", **where)
    if label_at is not None and not may_hold_labels(sheet, table, label_at, features[0], values):
        raise InputError(
            "the column stands where the label does, but does not look like it; "
            "remove the column that is not a feature, or give both files a header",
            **sheet.place(column=label_at),
        )
    if len(table.sheet.as_written) <= table.roles.width:  # Training had no spare separators.
        for other, _ in readings(len(sheet.as_written), table.roles):
            if [sheet.as_written[j] for j in other] != [sheet.first[j] for j in features]:
                raise InputError("an empty cell may be a missing value; write ? for it", **where)
    numeric = [j for i, j in enumerate(features) if i not in table.categories]
    header = bool(sheet.declared) or names_numbers(sheet, numeric)
    is_strange = all(is_text(sheet.first[j]) and sheet.first[j] not in values for j in features)
    if header is None and is_strange and len(features) > 1 and len(sheet.sample) > 1:
        cause = "the row may be a header; remove it, or give both files the same names"
        raise InputError(cause, **where)
    if table.categories and not header:
        sheet.restore_rows()
    return Roles(sheet.first if header else None, sheet.width, features, label_at)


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
    for line, cells in sheet.title:
        words = f" {' '.join(pieces(loosely(' '.join(cells))))} "
        has_names = all(f" {loosely(name)} " in words for name in table.columns)
        if has_names and (len(table.columns) > 1 or cells == table.columns):
            cause = "the row names the columns but does not line up with the others"
            remedy = "give it their delimiter, and a name for each column"
            raise InputError(f"{cause}; {remedy}", **sheet.place(line))


def may_hold_labels(sheet: Sheet, table: Table, column: int, first: int, values: set[str]) -> bool:
    """False if the column seems to be a feature that an id before the `first` has pushed along."""
    categories = values.difference(table.labels)
    if 2 * sum(cell in categories for cell in sheet.top_of(column)) > len(sheet.sample):
        return False
    if table.regress:
        ours = [x for x in table.column(0) if type(x) is float]
        return not counts_up(sheet.numbers_in(first)) or counts_up(ours)
    known = {unchecked_number(label) for label in set(table.labels) if is_number(label)}
    numbers = sheet.numbers_in(column)
    return 2 * sum(number in known for number in numbers) >= len(numbers)
