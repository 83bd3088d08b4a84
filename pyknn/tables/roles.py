"""Which row is the header, and which columns are features, the label, or ignored."""

from __future__ import annotations

from .cells import is_number, is_text, normal, quote

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

    from .sheet import Sheet


class Roles:
    """Columns count from 0. `header` holds the name of every column, or is None."""

    def __init__(
        self, header: list[str] | None, width: int, features: list[int], label: int | None
    ) -> None:
        self.header = header and [normal(name) for name in header]
        self.width = width
        self.features = features
        self.label = label

    def name_of(self, column: int) -> str:
        return (self.header and self.header[column]) or f"column {column + 1}"


class Names:
    """Finds a column by its name: as written if there is one such, else in any letter case."""

    def __init__(self, names: Iterable[str]) -> None:
        self.exact: dict[str, list[int]] = {}
        self.loose: dict[str, list[int]] = {}
        for j, name in enumerate(names):
            self.exact.setdefault(normal(name), []).append(j)
            self.loose.setdefault(loosely(name), []).append(j)

    def find(self, name: str) -> list[int]:
        return self.exact.get(normal(name)) or self.loose.get(loosely(name), [])


def loosely(name: str) -> str:
    return " ".join(normal(name).casefold().split())


def training_roles(
    sheet: Sheet, label: int | str | None, ignore: list[int | str], header: bool | None
) -> Roles:
    names = Names(() if header is False else sheet.first)
    where = f"{sheet.name}, line {sheet.first_line}"
    ignored = {find_column(key, names, sheet.width, f"{where}: --ignore") for key in ignore}
    label_at = (
        None if label is None else find_column(label, names, sheet.width, f"{where}: --label")
    )
    if label_at in ignored:
        raise ValueError(f"{sheet.name}: the label column is ignored; name another with --label")
    features = [j for j in range(sheet.width) if j != label_at and j not in ignored]
    if not features:
        raise ValueError(f"{where}: no feature column is left; check --delimiter and --ignore")
    if header is None:
        by_name = any(not is_position(str(key)) for key in [*ignore, label or 0])
        header = looks_like_header(sheet, features, by_name)
        if sheet.has_numbered_header():
            raise ValueError(f"{where} may be a header of numbers; give --header or --no-header")
        if not header and sheet.has_short_header():
            raise ValueError(
                f"{sheet.name}, line {max(sheet.title)} may be a header with no name for the row "
                "numbers; add one and give --ignore 1, or give --no-header"
            )
    for j in features if header else ():
        if not sheet.first[j]:
            raise ValueError(
                f"{sheet.place(sheet.first_line, j)} has no name and may hold row numbers; "
                f"name it, or give --ignore {j + 1}"
            )
    return Roles(sheet.first if header else None, sheet.width, features, label_at)


def is_position(text: str) -> bool:
    return text.removeprefix("-").isdecimal() and len(text) < 10


def find_column(key: int | str, names: Names, width: int, option: str) -> int:
    """A column by its number (from 1; -1 is the last) or by its name."""
    text = str(key).strip()
    if is_position(text) and 0 < abs(int(text)) <= width:
        return int(text) - 1 if int(text) > 0 else width + int(text)
    found = names.find(text)
    if len(found) != 1:
        fault = "fits several columns" if found else "is not a column"
        raise ValueError(f"{option} {quote(text)} {fault}; give a name or a number, 1 to {width}")
    return found[0]


def looks_like_header(sheet: Sheet, features: Iterable[int], by_name: bool = False) -> bool:
    """Judge the first row by its cells in the feature columns that hold numbers further down.

    A column asked for `by_name` settles a mixed row as the header, but makes a row of numbers
    doubtful: the name may have matched a label.
    """
    telling = [j for j in features if j in sheet.numeric] or list(features)
    text = [j for j in telling if is_text(sheet.first[j])]
    numbers = [j for j in telling if is_number(sheet.first[j])]
    if numbers and bool(text) != by_name:
        raise ValueError(
            f"{sheet.place(sheet.first_line, (text or numbers)[0])}: the first row mixes names and "
            "numbers; give --header if it names the columns, or mend it and give --no-header"
        )
    return bool(text)
