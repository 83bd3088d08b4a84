"""Grade each file in its own process, so that a crash or an endless loop costs only that file."""

from __future__ import annotations

import json
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, Literal, NamedTuple

from ..errors import InputError
from ..oracle.mistakes import CAUSES
from .calls import BOOK_CALL, is_call
from .reading import find_files, read
from .running import Homework, protect_files
from .verdicts import judge
from .wording import Message, describe, words

# The program of the new process. It imports this same pyknn, which may be in a zip or a vendor
# folder. After that, the homework's folder comes before the folders that only the caller had.
CHILD = f"""
import sys
path, call, output, folder, *inherited = sys.argv[1:]
sys.argv = [path]
standard, sys.path = sys.path, inherited
from {__name__} import work
sys.path = [*standard, folder, *inherited]
work(path, call, output)
"""


class Grade(NamedTuple):
    """The result for one file."""

    file: str
    verdict: Literal["pass", "fail", "error", "timeout"]
    summary: str  # One line, which starts with the verdict.
    cause: str | None  # The mistake, if it is a known one.
    step: str | None  # The book's variable that the mistake gets wrong.
    details: list[str]  # More lines: an example, advice and notes.
    helpers: list[str]  # The full paths of the files beside it that it imports.


def grade(
    *paths: str | os.PathLike[str],
    call: str = BOOK_CALL,
    timeout: float = 30,
    lang: Literal["en", "zh"] = "en",
) -> list[Grade]:
    """Run the homework in some files, folders or patterns, and return a Grade for each file.

    `call` is Python code that gets a label from the homework, given X, y, query and k. `timeout`
    is in seconds for each file. The files run with your rights: this is not a sandbox.
    """
    if not is_call(call.strip()):
        raise InputError(
            "the call must be Python code that uses X, y, query and k, and ends with the label",
            f'write one like "{BOOK_CALL}"',
        )
    if lang not in ("en", "zh"):
        raise InputError(f"there is no language {lang!r}", ("lang", "en"), ("lang", "zh"))
    if not 0 < timeout <= 86_400:
        raise InputError(f"the timeout is {timeout:g}", "give seconds, above 0 and up to a day")
    files = dict.fromkeys(file for path in paths for file in find_files(os.fspath(path)))
    with ThreadPoolExecutor(min(os.cpu_count() or 1, 4)) as pool:
        grades = list(pool.map(lambda file: grade_file(file, call.strip(), timeout, lang), files))
    # A helper module has no classifier of its own. It was graded as a part of its importer.
    helpers = {path for each in grades if each.verdict != "error" for path in each.helpers}
    return [g for g in grades if g.verdict != "error" or os.path.abspath(g.file) not in helpers]


def grade_file(file: str, call: str, timeout: float, lang: str) -> Grade:
    """Grade one file in a new process, which starts in an empty folder and has no input."""
    try:
        read(Path(file))
    except Exception as error:  # A damaged notebook can raise almost anything.
        why = ("empty",) if os.path.isdir(file) else ("unreadable", describe(error))
        return as_grade(file, lang, "error", [why], [])
    paths = [os.path.abspath(path) for path in (os.path.dirname(file), *sys.path)]
    with TemporaryDirectory() as scratch, TemporaryDirectory(dir=scratch) as empty:
        output = os.path.join(scratch, "finding.json")
        try:
            status = subprocess.run(
                [sys.executable, "-B", "-c", CHILD, os.path.abspath(file), call, output, *paths],
                cwd=empty,
                # With "Agg", a plot opens no window that would wait to be closed.
                env=dict(os.environ, TMPDIR=scratch, MPLBACKEND="Agg", OPENBLAS_NUM_THREADS="1"),
                timeout=timeout,
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
            ).returncode
            found: list[Any] = ["error", [("crash", status)], []]
        except subprocess.TimeoutExpired:
            found = ["timeout", [("slow", timeout)], []]
        with suppress(OSError, ValueError):  # The process may have ended before it found anything.
            found = json.loads(Path(output).read_bytes())
    return as_grade(file, lang, *found)


def work(path: str, call: str, output: str) -> None:
    """Do the work of the new process: keep the latest finding in the file `output`, and end."""
    sys.addaudithook(partial(protect_files, Path(output).parent.resolve()))
    homework = Homework(Path(path))
    for verdict, messages in judge(homework, call):
        Path(output).write_text(
            json.dumps([verdict, messages + homework.notes(), list(homework.files)[1:]])
        )
    os._exit(0)  # This does not wait for any threads that the homework has started.


def as_grade(
    file: str, lang: str, verdict: Any, messages: list[Message], helpers: list[str]
) -> Grade:
    """Put a finding into words. The first message is the reason for the verdict."""
    reason, *details = (words(lang, *message) for message in messages)
    known = CAUSES.get(messages[0][0])
    cause, step = (reason, known.step) if known else (None, None)
    return Grade(file, verdict, words(lang, verdict, reason), cause, step, details, helpers)
