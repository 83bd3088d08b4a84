"""Columns that would give a misleading result: ids, free text, copies of the label, measurements.

What is plain is left out, with a note. What is doubtful is a fault, for the user to settle.
"""

from __future__ import annotations

import math
import re
from collections import Counter

from ..errors import InputError
from .cells import FEW_VALUES, is_number, quote, unchecked_number
from .roles import HEADER_OR_NOT

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from .table import Table

FEW_ROWS = 20  # In a table this small, any pattern may be chance.
MAX_CATEGORIES = 1000
REGRESS = "regress", True
ID_NAME = r"(?i:(.*[\W_])?(uu|row)?id|id[\W_].*|index|unnamed: \d+|)|.*[a-z]I[dD]"
LABEL_NAME = r"(?i)(.*[\W_])?(class|label)|target|outcome|species|diagnosis|type|kind|y"


def screen(table: Table, is_default_label: bool, drop_missing: bool) -> None:
    """Make a training table fit to learn from, or list its faults. The commands do this."""
    leave_out_useless(table)
    advised = check_default_label(table) if is_default_label and not table.regress else None
    if not (is_default_label or table.regress) and is_measurement(table.labels):
        if has_fractions([unchecked_number(x) for x in {*table.labels} if x and is_number(x)]):
            table.note("the labels are taken as classes, but look like measurements", REGRESS)
    table.drop_incomplete(drop_missing)
    table.faults += find_leaks(table, advised)


def leave_out_useless(table: Table) -> None:
    """Remove the features that plainly cannot help, unless they are to be kept."""
    chosen = []
    for i, j in enumerate(table.roles.features):
        reason = None if j in table.roles.kept else why_useless(table, i)
        if reason:
            table.note(
                f"left out {table.roles.name_of(j)} as {reason}; to use it,", ("keep", j + 1)
            )
        else:
            chosen.append(i)
    if not chosen:
        cause = "no feature column is left but ids, free text and empty ones"
        raise InputError(cause, ("keep", ...), file=table.name)
    if len(chosen) < len(table.roles.features):
        table.select(chosen)


def why_useless(table: Table, i: int) -> str | None:
    header, j = table.roles.header, table.roles.features[i]
    has_id_name = header and re.fullmatch(ID_NAME, header[j])
    if not (has_id_name or i in table.categories or table.rows[0][i] is None):
        return None
    values = [x for x in table.column(i) if x is not None]
    distinct = len(set(values))
    if not values:
        return "empty"
    if has_id_name and distinct >= 0.9 * len(values) and not has_fractions(values):
        return "an id"
    is_varied = len(table.rows) > FEW_ROWS and distinct > max(len(values) / 2, FEW_VALUES)
    if i in table.categories and (is_varied or distinct > MAX_CATEGORIES):
        return f"free text ({distinct:,} different values)"
    return None


def has_fractions(values: Any) -> bool:
    return any(type(x) is float and x % 1 for x in values)


def find_leaks(table: Table, label: int | None = None) -> list[InputError]:
    """A fault for each feature that may give the label away. `label` is a feature to predict."""
    labels = table.labels if label is None else table.column(label)
    regress, faults = table.regress and label is None, []
    for i, j in enumerate(table.roles.features):
        if i == label or j in table.roles.kept or len(table.rows) <= FEW_ROWS:
            continue
        if is_counter(table, i):
            cause = "counts the rows, so it may be an id"
        elif gives_label(table, i, labels, regress):
            cause = "gives the label away, so it may be the label under another name"
        else:
            continue
        options = ("ignore", j + 1), ("keep", j + 1)
        faults.append(InputError(f"{table.roles.name_of(j)} {cause}", *options, file=table.name))
    # Where one feature is all there is, it is what the user means to predict from.
    return faults if len(table.roles.features) > 1 else []


def is_counter(table: Table, i: int) -> bool:
    """True for different whole numbers that fill most of their range, in any order."""
    seen = set()
    for row in table.rows:
        x = row[i]
        if x is not None:
            if x in seen or type(x) is str or x % 1:
                return False
            seen.add(x)
    return len(seen) > FEW_ROWS and max(seen) - min(seen) < 1.5 * len(seen)


def gives_label(table: Table, i: int, labels: list[Any], regress: bool) -> bool:
    """True if feature i names the classes again or, as text, parts of them; or is the target."""
    label_of: dict[Any, Any] = {}
    count = 0
    for row, label in zip(table.rows, labels):
        x = row[i]
        if x is not None and label is not None:
            if (x if regress else label_of.setdefault(x, label)) != label:
                return False
            count += 1
    classes = len(set(label_of.values()))
    is_renaming = classes > 1 and (i in table.categories or len(label_of) == classes)
    return count > FEW_ROWS and (regress or (is_renaming and 3 * len(label_of) <= count))


def is_measurement(values: list[Any]) -> bool:
    """True for values that do not look like classes.

    Classes repeat. If they are many numbers, those are whole, dense and of comparable frequency.
    """
    counts = Counter(filter(None, values))
    total = sum(counts.values())
    if total > FEW_ROWS and 2 * len(counts) > total:
        return True
    if len(counts) <= FEW_VALUES / 2 or not all(map(is_number, counts)):
        return False
    numbers = list(map(unchecked_number, counts))
    is_sparse = max(numbers) - min(numbers) > 2 * len(numbers)
    is_uneven = max(counts.values()) > 20 * min(counts.values())
    is_many = len(counts) > FEW_VALUES and total > FEW_ROWS
    return has_fractions(numbers) or (is_many and (is_sparse or is_uneven))


def check_default_label(table: Table) -> int | None:
    """Find fault with a last column that holds no classes. Return the feature to advise instead."""
    width = table.roles.width
    if table.sheet.declared.get(width - 1) is False or not is_measurement(table.labels):
        return None
    likely = likely_labels(table)
    options: list[tuple[str, Any]] = [("label", table.roles.key_of(i)) for _, i in likely[:3]]
    is_numeric = all(map(is_number, filter(None, table.labels)))
    is_likely = bool(likely) and (likely[0][0] < 2 or not is_numeric)
    if is_numeric:
        options.insert(len(options) if is_likely else 0, REGRESS)
    options.append(("label", width))  # For the user who knows that they are classes.
    distinct, rows = len(set(table.labels)), len(table.rows)
    cause = f"{distinct:,} different values in {rows:,} rows do not look like classes"
    table.faults.append(InputError(cause, *options, file=table.name, column=width))
    return likely[0][1] if is_likely else None


def likely_labels(table: Table) -> list[tuple[int, int]]:
    """(rank, feature) for each that may hold the classes, the likeliest first.

    It is named as a label; or has no name and comes first, ids aside; or is text or first.
    """
    first = int(len({*table.column(0)}) > 0.9 * len(table.rows))
    found = []
    for i, name in enumerate(table.columns):
        is_named, is_first = bool(re.fullmatch(LABEL_NAME, name)), i == first
        signs = [is_named, is_first and not table.roles.header, is_first or i in table.categories]
        values = {*table.column(i)} - {None} if any(signs) else set()
        most = len(table.rows) / 3 if i in table.categories else FEW_VALUES
        if 1 < len(values) <= most and not has_fractions(values):
            found.append((signs.index(True), i))
    return sorted(found)


def check_first_row(table: Table) -> None:
    """Refuse a first row such as 1,2,3 or 1990,2000,target that is unlike all the others."""
    if table.roles.header or len(table.labels) <= FEW_ROWS or table.faults:
        return
    label, *others = table.labels
    is_lone = label is not None and not table.regress and label not in others
    is_numbered = table.sheet.first == [str(j + 1) for j in range(table.roles.width)]
    if not (is_lone or is_numbered):
        return
    columns = [[x for x in column if type(x) is float] for column in zip(*table.rows[:1000])]
    columns = [column for column in columns if len(column) > 1]
    steps = {b[0] - a[0] for a, b in zip(columns, columns[1:])}
    is_series = steps == {1} or (len(columns) > 2 and len(steps) == 1 and min(steps) > 0)
    is_apart = all(not min(rest) <= x <= max(rest) for x, *rest in columns)
    if is_numbered:
        is_doubtful = is_lone or is_apart
    else:
        has_numbers_below = all(map(is_number, filter(None, others)))
        is_doubtful = not is_number(label) and (is_series or is_apart or has_numbers_below)
    if is_doubtful:
        cause = f"the row, with the label {quote(str(label))}, may be a header"
        raise InputError(cause, *HEADER_OR_NOT, **table.sheet.place())


def check_last_row(table: Table) -> None:
    """Refuse a row of totals, as a spreadsheet has under its data."""
    *rows, last = table.rows
    is_total = False
    for i, total in enumerate(last if len(rows) > FEW_VALUES else ()):
        if type(total) is float:
            above = [row[i] for row in rows if type(row[i]) is float]
            if not math.isclose(sum(above), total, rel_tol=1e-3):
                return
            is_total = is_total or total > 2 * max(above, default=total) > 0
    if is_total:
        cause = "the row holds the totals of the others; remove it"
        raise InputError(cause, **table.sheet.place(table.lines[-1]))
