"""Reading a training file, and a second file that is like it."""

from __future__ import annotations

from ..errors import InputError
from . import screening
from .matching import matching_roles
from .roles import ColumnFinder, listed, training_roles
from .sheet import Sheet
from .table import Table

TYPE_CHECKING = False
if TYPE_CHECKING:
    from os import PathLike
    from types import EllipsisType

    from .roles import Key, Keys


def read_table(
    path: str | PathLike[str],
    *,
    label: Key | EllipsisType | None = ...,
    ignore: Keys = (),
    keep: Keys = (),
    group: Key | EllipsisType | None = ...,
    like: Table | None = None,
    delimiter: str | None = None,
    encoding: str = "utf-8",
    header: bool | None = None,
    drop_missing: bool = False,
    regress: bool = False,
) -> Table:
    """Read a table of features and labels. A column goes by its name, or its number from 1.

    label         the column to predict; by default the last one, and no column for None
    ignore        the columns to leave out
    keep          the columns to take as they are, although they look like ids or the label
    group         the column that says which rows belong together, such as those of one patient;
                  by default an id that repeats, and no column for None
    like          a training table. This file then gets the same features with the same types,
                  and labels if it has that column.
    header        whether the first row names the columns; by default the row itself decides
    drop_missing  whether to leave out the rows that have a missing value
    regress       whether the labels are numbers, and not classes

    >>> iris = read_table("examples/iris.csv", ignore=["sepal_length", 2])
    >>> iris.columns, iris.rows[0], iris.labels[0]
    (['petal_length', 'petal_width'], [1.4, 0.2], 'setosa')
    """
    if like is None:
        sheet = Sheet(path, delimiter, encoding)
        table = open_training(sheet, label, ignore, keep, group, header, regress)
        if label is ...:
            screening.check_default_label(table)
    else:
        check_same_options(like, label, ignore, regress)
        table = open_like(path, like, label is not None, delimiter, encoding, header)
    if drop_missing:
        table.drop_incomplete(features_too=True)
    if None in table.labels:
        place = table.sheet.place(table.lines[table.labels.index(None)], table.roles.label)
        remedies = "fill it", ("drop_missing", True)
        table.faults.append(InputError("the label is missing", *remedies, **place))
    if table.faults:
        raise table.faults[0]
    if like is None:
        screening.note_misleading(table)
    return table


def open_training(
    sheet: Sheet,
    label: Key | EllipsisType | None,
    ignore: Keys,
    keep: Keys,
    group: Key | EllipsisType | None,
    header: bool | None,
    regress: bool,
) -> Table:
    """Return every row of a training file. Faults in its columns are listed, and not raised."""
    label, named_group = -1 if label is ... else label, None if group is ... else group
    roles = training_roles(sheet, label, ignore, keep, named_group, header)
    table = Table(sheet, roles, regress, None)
    screening.check_for_totals(table)
    if group is not None:
        screening.find_groups(table)
    for j in roles.features:
        if roles.header and not roles.header[j] and j not in roles.kept:
            cause = "the column has no name and may hold row numbers"
            remedies = "name it", ("ignore", j + 1), ("keep", j + 1)
            table.faults.append(InputError(cause, *remedies, **sheet.place(column=j)))
    return table


def open_like(
    path: str | PathLike[str],
    like: Table,
    with_labels: bool,
    delimiter: str | None,
    encoding: str,
    header: bool | None = None,
) -> Table:
    """Return every row of a second file, with the columns and the types of the table `like`."""
    may_have_commas = "," in like.marks.first or like.marks.between_semicolons or like.categories
    if delimiter is None and may_have_commas and len(like.columns) == 1:
        delimiter = like.sheet.delimiter  # Otherwise a lone 1,5 would be two cells.
    sheet = Sheet(path, delimiter, encoding, like.sheet.delimiter if like.categories else "")
    roles = matching_roles(sheet, like, header)
    if not with_labels:
        roles.label = None
    table = Table(sheet, roles, like.regress, like)
    if set(table.labels) == {None}:  # A file of queries may leave the label column empty.
        roles.label, table.labels = None, []
    screening.check_for_totals(table)
    if table.labels and roles.header and like.roles.group is not None:
        group_name = like.roles.name_of(like.roles.group)
        if group_name in roles.header:  # A test file has groups if it has the same column for them.
            roles.group = roles.header.index(group_name)
            screening.find_groups(table)
    return table


def check_same_options(
    like: Table, label: Key | EllipsisType | None, ignore: Keys, regress: bool
) -> None:
    """Refuse options that contradict the way in which the table `like` was read."""
    if not isinstance(like, Table):
        raise TypeError(f"like is a {type(like).__name__}; give a table from read_table")
    roles = like.roles
    finder = ColumnFinder(roles.header or (), roles.width, file=like.name)
    is_other_label = label is not ... and label and finder.find(label, "label") != roles.label
    drops_feature = any(finder.find(key, "ignored") in roles.features for key in listed(ignore))
    if is_other_label or drops_feature or (regress and not like.regress):
        cause = f"the options differ from those with which {like.name} was read"
        raise InputError(cause, "leave out label, ignore and regress")
