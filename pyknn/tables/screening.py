"""Finding the columns and rows that would give a misleading result.

A column that plainly is no feature is left out by the commands, with a note. A column that is in
doubt is refused by the commands, for the user to settle. `read_table` only notes both kinds.
"""

from __future__ import annotations

import math
import re
from collections import Counter
from itertools import chain

from ..errors import InputError
from .cells import FEW, holds_dates, is_number, numbers_among, to_texts
from .table import has_fractions

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from typing import Any

    from ..errors import Option
    from .table import Table

FEW_ROWS = 20  # In a table this small, a pattern may be chance.
MAX_CATEGORIES = 1000  # The estimators take no more in one column.
STRAIGHT = 0.9994  # A counter has at least this correlation with the row number.
SAMPLE_ROWS = 50  # A quick look at a column takes about this many rows.
REGRESS = "regress", True
ID_NAME = r"(?i:(.*[\W_])?(uu|row)?id|id[\W_].*)|.*[a-z]I[dD]"
INDEX_NAME = r"(?i)index|unnamed: \d+|"  # What pandas and R write above their row numbers.
# Names such as customer_no, RowNumber and CUSTID, which an honest column may have too.
SERIAL_NAME = r"(.*[\W_]|.*[a-z](?=[A-Z]))?(?i:no|nr|num|number|key|code|[a-z]{3,}(?<![aiou])id)\.?"


def screen(table: Table, is_default_label: bool, drop_missing: bool) -> None:
    """Make a training table fit to learn from, or list its faults. The commands do this."""
    useless = find_useless(table)
    for j, kind in useless.items():
        table.note(f"left out {table.roles.name_of(j)} as {kind}; to use it, give", ("keep", j + 1))
    if len(useless) == len(table.columns):
        cause = "no feature column is left but ids, dates, free text and empty ones"
        raise InputError(cause, ("keep", ...), file=table.name)
    if useless:
        table.select([j for j in table.roles.features if j not in useless])
    if is_default_label:
        check_default_label(table)
    elif not table.regress and is_measurement(table.labels):
        if has_fractions(numbers_among(list(filter(None, set(table.labels))))):
            table.note("the labels look like measurements; to predict numbers, give", REGRESS)
    table.drop_incomplete(drop_missing)
    for j, doubt in find_doubtful(table).items():
        options = ("ignore", j + 1), ("keep", j + 1)
        table.faults.append(InputError(doubt, *options, file=table.name))


def note_misleading(table: Table) -> None:
    """Note the features that `screen` would leave out or refuse. `read_table` does this."""
    useless = find_useless(table)
    for j, kind in useless.items():
        name = table.roles.name_of(j)
        table.note(f"{name} seems to be {kind}; to leave it out, give", ("ignore", j + 1))
    for j, doubt in find_doubtful(table).items():
        if j not in useless:
            table.note(f"{doubt}; give", ("ignore", j + 1), ("keep", j + 1))


def find_useless(table: Table) -> dict[int, str]:
    """The rule for what is never a feature: an id, a date, free text or an empty column.

    An id is known by its name, and free text by values that seldom recur. Return the kind of
    each such column, unless the user has kept it.
    """
    roles, useless = table.roles, {}
    for j in roles.features:
        name, column = roles.header[j] if roles.header else "?", table.values[j]
        if j in roles.kept:
            continue
        sample = [value for value in column[:: len(column) // SAMPLE_ROWS + 1] if value is not None]
        is_named = re.fullmatch(ID_NAME, name) or re.fullmatch(INDEX_NAME, name)
        if not sample and set(column) == {None}:
            useless[j] = "empty"
        elif is_named and not has_fractions(column):
            useless[j] = "an id"
        elif sample and holds_dates(sample):
            useless[j] = "a date or a time"
        elif j in table.text_columns and is_free_text(table, j):
            useless[j] = f"free text ({len(set(column) - {None}):,} different values)"
    return useless


def is_free_text(table: Table, j: int) -> bool:
    """Return whether the text in column j recurs too seldom to be categories."""
    column = table.values[j]
    count, distinct = len(column) - column.count(None), len(set(column) - {None})
    if distinct > FEW and sum(len(set(table.values[k])) > FEW for k in table.roles.features) > 1:
        # With several varied columns, equal rows are no chance. They must not make text recur.
        rows = zip(column, map(tuple, table.rows))
        count = len({row for text, row in rows if text is not None})
    is_varied = len(column) > FEW_ROWS and distinct > max(count / 2, FEW)
    return is_varied or distinct > MAX_CATEGORIES


def find_groups(table: Table) -> None:
    """The rule for groups: they are named by the group column, or else by an id that repeats.

    If several ids repeat, we take the id with the smallest groups: the patient, and not the
    hospital. An id that seldom repeats is the last choice. An id that has one value for each class
    is no group, because holding it out would leave no row of that class.
    """
    roles, found = table.roles, {}
    ids = [j for j, name in enumerate(roles.header or ()) if re.fullmatch(ID_NAME, name)]
    ids = [j for j in ids if j != roles.label and j not in roles.kept]
    for j in ids if roles.group is None else [roles.group]:
        names = to_texts(list(map(str.strip, table.sheet.column(j))), set(), False)
        # A row without a name gets its line number, and so it is a group of its own.
        groups = [name or line for name, line in zip(names, table.lines)]
        is_id = not has_fractions(table.values.get(j, ())) and not renames(groups, table.labels)
        if j == roles.group or (is_id and 1 < len(set(groups)) < len(groups)):
            found[j] = groups
    if found:
        counts = {j: len(set(groups)) for j, groups in found.items()}
        roles.group = max(found, key=lambda j: (2 * counts[j] <= len(table.lines), counts[j]))
        table.groups = list(found[roles.group])
        table.note(f"{roles.name_of(roles.group)} puts the rows in {counts[roles.group]:,} groups")


def find_doubtful(table: Table) -> dict[int, str]:
    """Return a reason for each feature that seems to be a counter, or the label renamed.

    A table's only feature is never in doubt, because it is what the user means to predict from.
    """
    features, doubts = table.roles.features, {}
    rows: Sequence[Sequence[Any]] = table.rows
    if table.rows.count(table.rows[-1]) > 1:  # Rows that were added again would bend the line.
        rows = list(dict.fromkeys(map(tuple, rows)))
    for i, j in enumerate(features if len(features) > 1 else ()):
        name = table.roles.name_of(j)
        if j in table.roles.kept:
            continue
        if is_straight(rows, i) or never_repeats(rows, i, name):
            doubts[j] = f"{name} numbers the rows or tells the time, so it may be an id"
        elif len(table.labels) > FEW_ROWS and is_label_again(table, table.values[j]):
            doubts[j] = f"{name} gives the label away, so it may be the label under another name"
    return doubts


def is_straight(rows: Sequence[Sequence[Any]], i: int) -> bool:
    """The rule for counters and clocks: feature i is a straight line in the row number.

    A column by which the file is sorted, such as age, rises too, but less evenly.
    """
    sample = enumerate(rows[:: len(rows) // SAMPLE_ROWS + 1])
    points = {step: row[i] for step, row in sample if type(row[i]) is float}
    if len(set(points.values())) <= FEW:
        return False
    steps, values = standardised(list(points)), standardised(list(points.values()))
    return abs(sum(step * value for step, value in zip(steps, values))) >= STRAIGHT


def standardised(numbers: Sequence[float]) -> list[float]:
    """Return the numbers moved and scaled so that their sum is 0 and their length is 1."""
    mean = sum(number / len(numbers) for number in numbers)
    length = math.hypot(*(number - mean for number in numbers))
    return [(number - mean) / length for number in numbers]


def never_repeats(rows: Sequence[Sequence[Any]], i: int, name: str) -> bool:
    """Return whether feature i is a shuffled or thinned counter: whole numbers, all different.

    Amounts can be all different too. So the numbers must have a name such as customer_no, or lie
    so close together that chance would have repeated some, or rise through a long file. A short
    list that is sorted, by height for example, may have one row for each value on purpose.
    """
    numbers: dict[float, Sequence[Any]] = {}  # The row of each number. Equal rows count once.
    for row in (row for row in rows if row[i] is not None):
        if type(row[i]) is str or row[i] % 1 or numbers.setdefault(row[i], row) != row:
            return False
    if len(numbers) <= FEW_ROWS or re.fullmatch(SERIAL_NAME, name):
        return len(numbers) > FEW_ROWS
    if list(numbers) == sorted(numbers):
        return len(numbers) > SAMPLE_ROWS
    # Among n draws from a range r, none repeats with a chance of exp(-n * n / 2r): here 0.1%.
    return 14 * (max(numbers) - min(numbers)) < len(numbers) ** 2


def is_label_again(table: Table, column: list[Any]) -> bool:
    """The rule for the label under another name: the column and the label match one to one."""
    if table.regress:
        matches = [
            value == label for value, label in zip(column, table.labels) if value is not None
        ]
        return len(matches) > FEW_ROWS and all(matches)
    count = len(column) - column.count(None)
    return renames(column, table.labels) and 3 * len(set(column)) <= count  # Classes recur.


def renames(column: Sequence[Any], labels: list[Any]) -> bool:
    """Return whether the column has one value for each of several classes."""
    label_of: dict[Any, Any] = {}
    # Most columns fail at once on a spread of rows, even in a file that is sorted by label.
    spread = zip(column[::SAMPLE_ROWS], labels[::SAMPLE_ROWS])
    for value, label in chain(spread, zip(column, labels)):
        if None not in (value, label) and label_of.setdefault(value, label) != label:
            return False
    return 1 < len(label_of) == len(set(label_of.values()))


def check_default_label(table: Table) -> None:
    """The rule for the default label: the last column must look like a label.

    If it is mostly empty, or is not classes, list a fault that names the columns that could be.
    """
    roles, labels = table.roles, table.labels
    is_declared = table.sheet.declared.get(roles.width - 1) is False
    if 2 * labels.count(None) > len(labels):
        cause = f"the last column is empty in {labels.count(None):,} of {len(labels):,} rows"
    elif not (table.regress or is_declared) and is_measurement(labels):
        cause = f"{len(set(labels)):,} different values in {len(labels):,} rows"
        cause += " do not look like classes"
    else:
        return
    counts = {j: len(set(table.values[j]) - {None}) for j in roles.features}
    few = [j for j, count in counts.items() if 1 < count <= min(5 * FEW, len(labels) / 3)]
    few = [j for j in few if not has_fractions(table.values[j])]
    options: list[Option] = [("label", roles.key_of(j)) for j in (few or roles.features)[:FEW]]
    if not table.regress and all(map(is_number, filter(None, labels))):
        options.append(REGRESS)
    remedy = "name the label column, even if it is this one"
    table.faults.append(InputError(cause, remedy, *options, file=table.name, column=roles.width))


def is_measurement(labels: list[Any]) -> bool:
    """Return whether the labels look like measurements or names, and not like classes.

    Classes recur. If the classes are many numbers, then these are whole, lie close together and
    are about equally common, as the letters 1 to 26 would be.
    """
    counts = Counter(filter(None, labels))
    total, numbers = sum(counts.values()), numbers_among(list(counts))
    if total > FEW_ROWS and 2 * len(counts) > total:
        return True
    if len(counts) <= FEW / 2 or len(numbers) < len(counts):
        return False
    sizes = sorted(counts.values())
    is_sparse = max(numbers) - min(numbers) > 2 * len(numbers)
    is_uneven = sizes[-1] > 20 * sizes[0] or 4 * sizes.count(1) > len(sizes)
    is_many = len(counts) > FEW and total > FEW_ROWS
    return has_fractions(numbers) or (is_many and (is_sparse or is_uneven))


def check_for_totals(table: Table) -> None:
    """Refuse a last row that holds the sums of the others, as a spreadsheet often has."""
    is_total = False
    for j in table.roles.features if len(table.lines) > FEW + 1 else ():
        total = table.values[j][-1]
        if type(total) is float:
            above = [value for value in table.values[j][:-1] if value is not None]
            if not math.isclose(sum(above), total, rel_tol=1e-3):
                return
            is_total = is_total or total > 2 * max(above, default=total) > 0
    if is_total:
        place = table.sheet.place(table.lines[-1])
        raise InputError("the row holds the totals of the others", "remove it", **place)
