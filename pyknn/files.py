"""Reading lines of text and writing files, with errors that name the file and the cause."""

from __future__ import annotations

import errno
import io
import os
import sys
from contextlib import suppress

from .errors import InputError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import Union

    Path = Union[str, os.PathLike[str]]

MAX_LINE = 10_000_000  # The most characters in one line.
BINARY_FORMATS = {
    ".xlsx": "an Excel workbook",
    ".xls": "an Excel workbook",
    ".ods": "a spreadsheet",
    ".parquet": "a Parquet file",
    ".zip": "an archive",
}
# What the first two bytes of a UTF-16 file look like when they are read in another encoding.
UTF_16_MARKS = ("\udcff\udcfe", "\udcfe\udcff", "\xff\xfe", "\xfe\xff")


def name_of(path: Path) -> str:
    """Return the name by which messages call a file."""
    return "standard input" if path == "-" else os.fsdecode(path)


def read_lines(path: Path, encoding: str = "utf-8", max_line: int = MAX_LINE) -> Iterator[str]:
    """Yield the lines of a file, of a .gz file, or of standard input if the path is "-".

    Every kind of line end becomes "\\n", and a byte-order mark is dropped.
    """
    name, number = name_of(path), 0
    try:
        with open_text(path, encoding) as file:
            for number, line in enumerate(iter(lambda: file.readline(max_line + 1), ""), 1):
                if len(line) > max_line and line[-1] != "\n":
                    cause = f"is longer than the limit of {max_line:,} characters"
                    raise InputError(cause, predicate=True, file=name, line=number)
                if not is_decoded(line):
                    raise not_text(name, number, encoding, line)
                yield line.lstrip("\ufeff") if number == 1 else line
    except LookupError:
        cause = f"{encoding!r} is not a known encoding"
        raise InputError(cause, ("encoding", "utf-8"), ("encoding", "cp1252")) from None
    except UnicodeError:
        raise not_text(name, number + 1, encoding, "") from None
    except Exception as error:
        if isinstance(error, EOFError) or type(error).__module__ in ("gzip", "zlib"):
            cause = f"is not a whole gzip file ({error})"
            raise InputError(cause, "fetch it again", predicate=True, file=name) from None
        raise


def open_text(path: Path, encoding: str) -> io.TextIOWrapper:
    """Open a file. Bytes that are not text become lone surrogates, so their line can be named."""
    if name_of(path).lower().endswith(".gz"):
        import gzip

        return gzip.open(path, "rt", encoding=encoding, errors="surrogateescape")
    source = (sys.stdin.fileno() if sys.stdin else 0) if path == "-" else path
    return open(source, encoding=encoding, errors="surrogateescape", closefd=path != "-")


def is_decoded(line: str) -> bool:
    """Return False if the line holds a NUL, or bytes that its encoding could not read."""
    return "\0" not in line and (line.isascii() or line.encode(errors="replace").decode() == line)


def not_text(name: str, number: int, encoding: str, line: str) -> InputError:
    """Return the error for a line that could not be read as text."""
    suffix = os.path.splitext(name)[1].lower()
    if suffix in BINARY_FORMATS:
        cause = f"is {BINARY_FORMATS[suffix]} ({suffix}), not text"
        return InputError(cause, "save the table as CSV", predicate=True, file=name)
    if line.startswith(UTF_16_MARKS):
        return InputError("is UTF-16 text", ("encoding", "utf-16"), predicate=True, file=name)
    others = [("encoding", x) for x in ("utf-8", "cp1252", "gbk", "utf-16") if x != encoding]
    cause, advice = f"is not {encoding} text", "save it as CSV in UTF-8"
    return InputError(cause, advice, *others, predicate=True, file=name, line=number)


def replace_file(path: Path, content: str | bytes) -> None:
    """Write a file whole or not at all. Text is written as UTF-8.

    The content goes into a draft first, and the draft then takes the place of any old file.
    """
    raw = content.encode() if isinstance(content, str) else content
    # A pipe or a device cannot be replaced. A folder comes here too, and `open` refuses it.
    if not os.path.basename(path) or (os.path.exists(path) and not os.path.isfile(path)):
        with open(path, "wb") as file:
            file.write(raw)
        return
    target = os.path.realpath(os.fsdecode(path))
    draft = os.path.join(os.path.dirname(target), f"pyknn-{os.urandom(4).hex()}.tmp")
    try:
        with open(draft, "xb") as file:
            if os.path.exists(target):
                copy_permissions(target, draft)
            file.write(raw)
            file.flush()
            os.fsync(file.fileno())  # Without this, a power cut could leave an empty file.
        os.replace(draft, target)
    except OSError as error:
        raise OSError(error.errno, error.strerror, path) from None
    finally:
        if os.path.exists(draft):
            os.remove(draft)


def copy_permissions(old: str, new: str) -> None:
    """Give a new file the owner and the permissions of an old file, unless that is read-only."""
    status = os.stat(old)
    if not (status.st_mode & 0o222 and os.access(old, os.W_OK)):
        raise OSError(errno.EACCES, "the file is read-only")
    for owner, group in (-1, status.st_gid), (status.st_uid, -1):
        with suppress(
            AttributeError, OSError
        ):  # Only root may give a file away, and not on Windows.
            os.chown(new, owner, group)
    os.chmod(new, status.st_mode)
