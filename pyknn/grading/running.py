"""Run a student's file to get its definitions, without harm to any file on the disk.

Homework is a script: it reads data, draws plots and writes results. Most of that cannot work on
the teacher's computer, and none of it says whether the classifier is right.
"""

from __future__ import annotations

import ast
import os
import sys
from importlib.abc import Loader
from importlib.machinery import FileFinder, ModuleSpec
from importlib.util import module_from_spec
from pathlib import Path
from types import ModuleType
from typing import Any, NamedTuple, cast

from .reading import OLD_NAMES, cleaned, is_python2, read, translate
from .wording import Message, describe

# Python's audit events that change the disk, each with the number of paths that it starts with.
CHANGES = {
    "open": 1,
    "os.chmod": 1,
    "os.link": 2,
    "os.mkdir": 1,
    "os.remove": 1,
    "os.rename": 2,
    "os.rmdir": 1,
    "os.symlink": 2,
    "os.truncate": 1,
    "os.utime": 1,
    "shutil.rmtree": 1,
    "sqlite3.connect": 1,
}


class Skipped(NamedTuple):
    """Top-level code that did not run to its end."""

    part: str  # Such as "knn.py" or "knn.ipynb, cell 3".
    line: int | None
    code: str
    error: BaseException | None  # None if the code was left out because of an earlier error.


class Homework(Loader):
    """One student's program: a file, and the files beside it that the program imports."""

    def __init__(self, path: Path) -> None:
        """Run the file as a new module. Its global names are then in `names`."""
        self.path = path
        self.skipped: list[Skipped] = []
        self.code: dict[str, str] = {}  # Each part that is valid, as Python 3 without comments.
        self.files: dict[str, bool] = {}  # For each file that was run, whether it is Python 2.
        # Python now asks `exec_module` to run any module that it finds in the file's folder.
        sys.path_importer_cache[str(path.parent)] = FileFinder(
            str(path.parent), (cast(Any, lambda name, file: self), [".py"])
        )
        module = sys.modules["__homework__"] = module_from_spec(ModuleSpec("__homework__", self))
        module.__file__, self.names = str(path), vars(module)
        self.exec_module(module)

    def exec_module(self, module: ModuleType) -> None:
        """Run a module's file, as if the file were in the current folder."""
        path, names = Path(str(module.__file__)), vars(module)
        parts = {part: cleaned(code) for part, code in read(path).items()}
        is_old = self.files[str(path)] = any(map(is_python2, parts.values()))
        names.update(
            OLD_NAMES if is_old else {},
            __file__=os.path.abspath(path.name),
            print=lambda *_, **__: None,  # Nobody would see it, and formatting an array is slow.
        )
        for part, code in parts.items():
            try:
                self.run(part, ast.parse(translate(code) if is_old else code), names)
            except SyntaxError as error:
                self.skipped.append(Skipped(part, error.lineno, code, SyntaxError(error.msg)))

    def run(self, part: str, tree: ast.Module, names: dict[str, Any]) -> None:
        """Run statements one by one. After the first one that fails, run only harmless ones."""
        self.code[part] = ast.unparse(tree)
        for node in tree.body:
            try:
                if self.skipped and not is_harmless(node):
                    self.skipped.append(Skipped(part, node.lineno, ast.unparse(node), None))
                else:
                    # The code inherits this file's `from __future__ import annotations`, so a
                    # type hint that names a missing library cannot break a definition.
                    exec(compile(ast.Module([node], []), part, "exec"), names)
            except (Exception, SystemExit) as error:
                self.skipped.append(Skipped(part, node.lineno, ast.unparse(node), error))

    def notes(self) -> list[Message]:
        """Say whether the code was read as Python 2, and list its first three top-level errors."""
        errors: list[Message] = [
            ("skipped", each.part, each.line, describe(each.error))
            for each in self.skipped
            # After the first error, an unknown name usually comes from a line that was left out.
            if each.error and (each is self.skipped[0] or not isinstance(each.error, NameError))
        ]
        return [("python2",), *errors[:3]] if any(self.files.values()) else errors[:3]


def is_harmless(statement: ast.stmt) -> bool:
    """Return whether a statement only imports, defines, or assigns without calling anything."""
    # An import is often inside a `try` or an `if`.
    bindings = (ast.Import, ast.ImportFrom, ast.Assign, ast.AnnAssign, ast.Try, ast.If)
    has_call = any(isinstance(node, ast.Call) for node in ast.walk(statement))
    return isinstance(statement, (ast.FunctionDef, ast.ClassDef)) or (
        isinstance(statement, bindings) and not has_call
    )


def protect_files(scratch: Path, event: str, arguments: tuple[Any, ...]) -> None:
    """Refuse to change a file outside the folder `scratch`. This is a `sys.addaudithook` hook.

    It stops accidents, such as a result written to a full path. It is no defence against an attack.
    """
    if event == "open" and not arguments[2] & (os.O_WRONLY | os.O_RDWR):
        return
    for path in arguments[: CHANGES.get(event, 0)]:
        is_on_disk = not isinstance(path, int) and path != os.devnull  # An int is an open file.
        if is_on_disk and not Path(os.fsdecode(path)).resolve().is_relative_to(scratch):
            raise PermissionError(f"grading does not let homework change {path}")
