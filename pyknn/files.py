"""Text in and out: every file that pyknn reads or writes passes through here."""

from __future__ import annotations

import io
import os
import sys

from .errors import InputError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import Any

MAX_LINE = 10_000_000  # characters
BINARY_FORMATS = {
    ".xlsx": "an Excel workbook",
    ".xls": "an Excel workbook",
    ".ods": "a spreadsheet",
    ".parquet": "a Parquet file",
    ".zip": "an archive",
}


def name_of(path: Any) -> str:
    """How messages call a file."""
    return "standard input" if path == "-" else os.fsdecode(path)


def read_lines(path: Any, encoding: str = "utf-8", max_line: int = MAX_LINE) -> Iterator[str]:
    """Yield the lines of a file, of a .gz file, or of standard input for "-".

    Every kind of line end becomes "\\n", and a byte-order mark is dropped.
    """
    name, number = name_of(path), 0
    try:
        with open_text(path, encoding) as file:
            for number, line in enumerate(iter(lambda: file.readline(max_line + 1), ""), 1):
                if len(line) > max_line and line[-1] != "\n":
                    cause = f"is longer than the limit of {max_line:,} characters"
                    raise InputError(cause, file=name, line=number)
                if not is_decoded(line):
                    raise not_text(name, number, encoding)
                yield line.lstrip("\ufeff") if number == 1 else line
    except LookupError:
        cause = f"{encoding!r} is not a known encoding"
        raise InputError(cause, ("encoding", "utf-8"), ("encoding", "cp1252")) from None
    except UnicodeError:
        raise not_text(name, number + 1, encoding) from None
    except Exception as error:
        if isinstance(error, EOFError) or type(error).__module__ in ("gzip", "zlib"):
            cause = f"is not a whole gzip file ({error}); fetch it again"
            raise InputError(cause, file=name) from None
        raise


def open_text(path: Any, encoding: str) -> io.TextIOWrapper:
    # Undecodable bytes become lone surrogates, so that their line can be named.
    if name_of(path).lower().endswith(".gz"):
        import gzip

        return gzip.open(path, "rt", encoding=encoding, errors="surrogateescape")
    source = (sys.stdin.fileno() if sys.stdin else 0) if path == "-" else path
    return open(source, encoding=encoding, errors="surrogateescape", closefd=path != "-")


def is_decoded(line: str) -> bool:
    """False if the line holds a NUL, or bytes that its encoding could not read."""
    return "\0" not in line and (line.isascii() or line.encode(errors="replace").decode() == line)


def not_text(name: str, line: int, encoding: str) -> InputError:
    suffix = os.path.splitext(name)[1].lower()
    if suffix in BINARY_FORMATS:
        cause = f"is {BINARY_FORMATS[suffix]} ({suffix}), not text; save the table as CSV"
        return InputError(cause, file=name)
    cause = f"is not {encoding} text; save it as CSV in UTF-8"
    others = [("encoding", x) for x in ("utf-8", "cp1252", "gbk", "utf-16") if x != encoding]
    return InputError(cause, *others, file=name, line=line)


def replace_file(path: Any, content: str | bytes) -> None:
    """Write a file whole or not at all. Text is written as UTF-8."""
    raw = content.encode() if isinstance(content, str) else content
    # A pipe or a device cannot be swapped. `open` refuses a folder, even one that does not exist.
    if not os.path.basename(path) or (os.path.exists(path) and not os.path.isfile(path)):
        with open(path, "wb") as file:
            file.write(raw)
        return
    target = os.path.realpath(os.fsdecode(path))
    draft = f"{target}.{os.urandom(4).hex()}.tmp"
    try:
        with open(draft, "xb") as file:
            if os.path.exists(target):
                os.chmod(draft, os.stat(target).st_mode)
            file.write(raw)
            file.flush()
            os.fsync(file.fileno())  # Or a power cut could leave the new name on an empty file.
        os.replace(draft, target)
    except OSError as error:
        raise OSError(error.errno, error.strerror, path) from None
    finally:
        if os.path.exists(draft):
            os.remove(draft)
