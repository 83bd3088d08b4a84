"""Finding the columns of a training table in a second file, of queries or of test rows."""

from __future__ import annotations

from ..errors import InputError
from .cells import is_text, nfc, numbers_among, quote
from .header import counts_up, names_numbers, numbers_the_columns, numbers_the_rows
from .roles import ColumnFinder, Roles, loosely
from .sheet import pieces

TYPE_CHECKING = False
if TYPE_CHECKING:
    from .sheet import Sheet
    from .table import Table


def matching_roles(sheet: Sheet, training: Table, header: bool | None) -> Roles:
    """The rule for a second file: its columns go by name if both files have a header.

    Otherwise they go by position, and any sign that they have shifted is refused.
    """
    roles, first = training.roles, sheet.first
    if roles.header == list(map(nfc, first)):  # The usual case: the same header again.
        return Roles(first, roles.width, roles.features, roles.label, roles.kept)
    finder = ColumnFinder(first if roles.header and header is not False else (), sheet.width)
    found = list(map(finder.named, training.columns))
    labels = [] if roles.label is None else finder.named(roles.name_of(roles.label))
    if all(found):
        features = [columns[0] for columns in found]
        if len(set(features)) < sum(map(len, found)):
            at_fault = sheet if len(set(training.columns)) == len(features) else training.sheet
            remedy = "give each column its own"
            raise InputError("a column's name repeats", remedy, **at_fault.place())
        labels = [j for j in labels if j not in features]
        kept = [j for j, theirs in zip(features, roles.features) if theirs in roles.kept]
        return Roles(first, sheet.width, features, labels[0] if len(labels) == 1 else None, kept)
    # Some names are absent. If the first row has no training name at all, it may be a row of data.
    values = set().union(training.labels, *training.categories.values())
    if not any(is_text(first[j]) and first[j] not in values for columns in found for j in columns):
        positions = by_position(sheet, training, values, header)
        if not (roles.header and positions.header):
            return positions
    absent = roles.features[found.index([])]
    # If the file has the last column and lacks just one other, then it is asking for that one.
    asks_for_it = labels and roles.label == roles.width - 1 and found.count([]) == 1
    options = [("label", roles.key_of(absent))] if asks_for_it else []
    cause = f"no column is named {quote(roles.name_of(absent))}"
    raise InputError(cause, "use the training file's names", *options, **sheet.place())


def by_position(sheet: Sheet, training: Table, values: set[str], header: bool | None) -> Roles:
    """Match the columns by their order. `values` are the training labels and categories."""
    if header is None:
        check_for_lost_header(sheet, training)
    features, label = positions_in(sheet, training.roles)
    if label is not None and not may_hold_labels(sheet, training, label, features[0], values):
        cause = "the column stands where the label does, but does not look like it"
        remedies = "remove the column that is not a feature", "give both files a header"
        raise InputError(cause, *remedies, **sheet.place(column=label))
    first, written = sheet.first, sheet.first_as_written()
    # An empty cell may be padding or a missing value. Refuse it if the two give different rows,
    # unless the training file is padded too.
    if len(training.sheet.first_as_written()) <= training.roles.width:
        for others, _ in readings(len(written), training.roles):
            if [written[j] for j in others] != [first[j] for j in features]:
                cause = "an empty cell may be a missing value"
                raise InputError(cause, "write ? for it", **sheet.place())
    if header is None:
        numeric = [j for i, j in enumerate(features) if i not in training.categories]
        header = bool(sheet.declared) or names_numbers(sheet, numeric)
    is_strange = all(is_text(first[j]) and first[j] not in values for j in features)
    if header is None and is_strange and len(features) > 1 and len(sheet.top) > 1:
        remedies = "remove it", "give both files the same names"
        raise InputError("the row may be a header", *remedies, **sheet.place())
    # A row of text and missing values looks like a title, but here it is a query.
    while training.categories and not header and sheet.title and sheet.fits(sheet.title[-1][1]):
        sheet.top.insert(0, sheet.title.pop())
    return Roles(first if header else None, sheet.width, features, label)


def positions_in(sheet: Sheet, training: Roles) -> tuple[list[int], int | None]:
    """Return the sheet's feature columns and its label column, going by its width alone."""
    _, cells = sheet.top[0]
    if not readings(sheet.width, training) and readings(len(cells), training):
        sheet.width = len(cells)  # What looked like a trailing separator is a missing value.
    found = readings(sheet.width, training)
    if not found:
        remedy = f"give the {len(training.features)} features"
        raise InputError(f"the row has {sheet.width} column(s)", remedy, **sheet.place())
    if len({tuple(features) for features, _ in found}) > 1:
        cause = "the extra column may be the label or an ignored one"
        raise InputError(cause, "remove it", **sheet.place())
    return found[0]


def readings(width: int, training: Roles) -> list[tuple[list[int], int | None]]:
    """Return each way to read `width` columns, as the feature columns and the label column.

    A second file may lack the label, or all the columns that were left out, or both.
    """
    every, label = set(range(training.width)), {training.label} - {None}
    features, found = set(training.features), []
    for present in (features, features | label, every - label, every):
        if len(present) == width:
            places: dict[int | None, int] = {j: i for i, j in enumerate(sorted(every & present))}
            found.append(([places[j] for j in training.features], places.get(training.label)))
    return found


def check_for_lost_header(sheet: Sheet, training: Table) -> None:
    """Refuse a header that would be taken for a row of data, or for a title."""
    if numbers_the_columns(sheet):
        cause = "the row may be a header of column numbers"
        raise InputError(cause, "remove it", "write 0 as 0.0", **sheet.place())
    for line, cells in sheet.title:
        words = f" {' '.join(pieces(loosely(' '.join(cells))))} "
        has_names = all(f" {loosely(name)} " in words for name in training.columns)
        if has_names and (len(training.columns) > 1 or cells == training.columns):
            cause = "the row names the columns but does not line up with the others"
            remedy = "give it their delimiter, and a name for each column"
            raise InputError(cause, remedy, **sheet.place(line))


def may_hold_labels(
    sheet: Sheet, training: Table, column: int, first_feature: int, values: set[str]
) -> bool:
    """Return False if the column seems to be a feature that an extra id has pushed along."""
    cells, categories = sheet.top_of(column), values.difference(training.labels)
    if 2 * sum(cell in categories for cell in cells) > len(cells):
        return False
    if training.regress:
        theirs = numbers_among(training.sheet.top_of(training.roles.features[0]))
        return counts_up(theirs) or not numbers_the_rows(sheet, first_feature)
    known, numbers = set(numbers_among(list(set(training.labels)))), numbers_among(cells)
    return 2 * sum(number in known for number in numbers) >= len(numbers)
