"""Matching a second file's columns to the training table's: by name, or else by their count."""

from __future__ import annotations

from .cells import counts_up, is_number, normal, pieces, quote, unchecked_number
from .roles import Names, Roles, looks_like_header, loosely

TYPE_CHECKING = False
if TYPE_CHECKING:
    from .sheet import Sheet
    from .table import Table

    Reading = tuple[list[int], "int | None"]  # (the feature columns, the label column)


def query_roles(sheet: Sheet, table: Table) -> Roles:
    training, where = table.roles, f"{sheet.name}, line {sheet.first_line}"
    names = Names(sheet.first)
    found = [names.find(name) for name in table.columns]
    if training.header == [normal(name) for name in sheet.first]:
        return training
    if training.header and all(found):
        features = [columns[0] for columns in found]
        if len(set(features)) < sum(map(len, found)):
            raise ValueError(f"{where}: a column's name repeats; give each column its own")
        label = [] if training.label is None else names.find(training.name_of(training.label))
        others = [j for j in label if j not in features]
        return Roles(sheet.first, sheet.width, features, others[0] if len(others) == 1 else None)
    if training.header and looks_like_header(sheet, sheet.numeric or range(sheet.width)):
        absent = quote(table.columns[found.index([])])
        raise ValueError(f"{where}: no column is named {absent}; use the training file's names")
    return by_position(sheet, table, where)


def by_position(sheet: Sheet, table: Table, where: str) -> Roles:
    """Without names a shifted column would go unseen, so any sign of one is refused."""
    check_for_lost_header(sheet, table, where)
    options = readings(sheet.width, table.roles)
    if not options:
        count = len(table.columns)
        raise ValueError(f"{where} has {sheet.width} column(s); give the {count} features")
    features, label_at = options[0]
    if any(other != features for other, _ in options):
        raise ValueError(f"{where}: the extra column may be the label or an ignored one; remove it")
    if label_at is not None and not may_hold_labels(sheet, table, label_at, features[0]):
        raise ValueError(
            f"{sheet.place(sheet.first_line, label_at)} stands where the label does, but does not "
            "look like it; remove the column that is not a feature, or give both files a header"
        )
    if not table.has_spare_separators:
        for other, _ in readings(len(sheet.as_written), table.roles):
            if [sheet.as_written[j] for j in other] != [sheet.first[j] for j in features]:
                raise ValueError(
                    f"{where}: an empty cell may be a missing value; fill or remove it"
                )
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


def check_for_lost_header(sheet: Sheet, table: Table, where: str) -> None:
    if sheet.has_numbered_header():
        raise ValueError(f"{where} may be a header of column numbers; remove it, or write 0 as 0.0")
    for line, text in sheet.title.items():
        text = loosely(text)
        if len(table.columns) > 1 and all(is_word_in(text, name) for name in table.columns):
            raise ValueError(
                f"{sheet.name}, line {line} names the columns but does not line up with the rows; "
                "give it their delimiter, and a name for each column"
            )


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
