"""Columns that would give a misleading result: ids, free text, copies of the label, measurements.

What is plain is left out, with a note. What is doubtful is a fault, for the user to settle.
"""

from __future__ import annotations

import math
import re
from collections import Counter

from ..core.columns import MAX_CATEGORIES
from ..errors import InputError
from .cells import FEW_VALUES, is_number, quote, unchecked_number
from .roles import HEADER_OR_NOT

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from .table import Table

FEW_ROWS = 20  # In a table this small, any pattern may be chance.
REGRESS = "regress", True
ID_NAME = r"(?i:(.*[\W_])?(uu|row)?id|id[\W_].*|index|unnamed: \d+|)|.*[a-z]I[dD]"
# Names such as customer_no, RowNumber and CUSTID, which an honest column may have too.
SERIAL_NAME = r"(.*[\W_]|.*[a-z](?=[A-Z]))?(?i:no|nr|num|number|key|code|[a-z]{3,}(?<![aiou])id)\.?"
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
    useless = find_useless(table)
    for j, reason in useless.items():
        table.note(f"left out {table.roles.name_of(j)} as {reason}; to use it,", ("keep", j + 1))
    chosen = [i for i, j in enumerate(table.roles.features) if j not in useless]
    if not chosen:
        cause = "no feature column is left but ids, free text and empty ones"
        raise InputError(cause, ("keep", ...), file=table.name)
    if useless:
        table.select(chosen)


def note_misleading(table: Table) -> None:
    """Note the features that `screen` would leave out or refuse. `read_table` does this."""
    useless = find_useless(table)
    for j, reason in useless.items():
        cause = f"{table.roles.name_of(j)} seems to be {reason}; to leave it out,"
        table.note(cause, ("ignore", j + 1))
    table.remarks += [x for x in find_leaks(table) if x.options[0][1] - 1 not in useless]


def find_useless(table: Table) -> dict[int, str]:
    """The columns that plainly cannot help and are not to be kept, and what each is."""
    roles, rows, useless = table.roles, table.rows, {}
    ids = {j for j, name in enumerate(roles.header or ()) if re.fullmatch(ID_NAME, name)}
    if (ids or table.categories) and has_stray_copies(rows):  # They would make ids repeat.
        rows = list({tuple(row): row for row in rows}.values())
    for i, j in enumerate(roles.features):
        if j in roles.kept or not (j in ids or i in table.categories or rows[0][i] is None):
            continue
        values = [row[i] for row in rows if row[i] is not None]
        distinct = len(set(values))
        is_varied = len(rows) > FEW_ROWS and distinct > max(len(values) / 2, FEW_VALUES)
        if not values:
            useless[j] = "empty"
        elif j in ids and distinct >= 0.9 * len(values) and not has_fractions(values):
            useless[j] = "an id"
        elif i in table.categories and (is_varied or distinct > MAX_CATEGORIES):
            useless[j] = f"free text ({distinct:,} different values)"
    return useless


def has_stray_copies(rows: list[list[Any]]) -> bool:
    """True if rows repeat although the columns have too many values for that to be chance."""
    count, groups = len(rows), Counter(map(tuple, rows)).values()
    if len(groups) == count:
        return False
    columns = list(map(Counter, zip(*rows)))
    chances = (sum(n * n for n in column.values()) / (count * count) for column in columns)
    expected = (count - 1) * math.prod(chances)  # A row's copies, if the columns were independent.
    if min(groups) > 1 and max(map(len, columns)) > FEW_VALUES:
        return expected < 4  # The whole file is repeated, which itself raises the expectation.
    return expected < min(1, sum(n * (n - 1) for n in groups) / count / 2)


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
            cause = "numbers the rows, so it may be an id"
        elif gives_label(table, i, labels, regress):
            cause = "gives the label away, so it may be the label under another name"
        else:
            continue
        options = ("ignore", j + 1), ("keep", j + 1)
        faults.append(InputError(f"{table.roles.name_of(j)} {cause}", *options, file=table.name))
    # Where one feature is all there is, it is what the user means to predict from.
    return faults if len(table.roles.features) > 1 else []


def is_counter(table: Table, i: int) -> bool:
    """True for whole numbers, different for each distinct row, that seem to have been dealt out.

    They only rise, or are named so, or lie too close together to be all different by chance.
    """
    row_of: dict[float, list[Any]] = {}
    for row in table.rows:
        x = row[i]
        if x is not None and (type(x) is str or x % 1 or row_of.setdefault(x, row) != row):
            return False
    numbers = list(row_of)
    if len(numbers) <= FEW_ROWS:
        return False
    # Among n draws from a range r, none repeats with a chance of exp(-n * n / 2r): here 0.1%.
    is_dense = 14 * (max(numbers) - min(numbers)) < len(numbers) ** 2
    is_named = re.fullmatch(SERIAL_NAME, table.roles.name_of(table.roles.features[i]))
    return is_dense or bool(is_named) or numbers == sorted(numbers)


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
    sizes = sorted(counts.values())
    is_uneven = sizes[-1] > 20 * sizes[0] or 4 * sizes.count(1) > len(sizes)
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
