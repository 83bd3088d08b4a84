"""The call that gets a label from a student's code, such as `classify0(query, X, y, k)`."""

from __future__ import annotations

import ast
import re
from typing import Any, cast

from .reading import is_valid
from .wording import Message

BOOK_CALL = "classify0(query, X, y, k)"
CALL_FILE = "<call>"  # The call's file name in a traceback.
# The four names that a call is given, each with a pattern for what students call that parameter.
GIVEN = {
    "k": r"^[kK]$|^k_|^n$|neighbou?rs",
    "y": r"(?i)^y|_y$|label|target|classes",
    "query": r"^x$|(?i:test|query|new|^in_?(x|put)|(point|sample|instance|row)$)",
    "X": r"(?i)^x|train|data|features|points|samples|rows",
}
WITH_LABELS = {"X": "[[*row, label] for row, label in zip(X, y)]", "query": "[*query, None]"}
# The forms in which a call can get its values, each with the code that puts them in that form.
# The book gives its own classify0 an array for X, and lists for the query and the labels.
FORMS = {
    "arrays": "import numpy; query, X, y = [numpy.asarray(each) for each in (query, X, y)]",
    "book": "import numpy; query, X = numpy.asarray(query).tolist(), numpy.asarray(X)",
    "lists": "pass",
}


def is_call(call: str) -> bool:
    """Return whether some text is Python code that uses the given names and ends with a value."""
    statements = ast.parse(call).body if is_valid(call) else []
    names = {node.id for each in statements for node in ast.walk(each) if type(node) is ast.Name}
    return names >= set(GIVEN) and isinstance(statements[-1], ast.Expr)


def as_classifier(call: str, form: str, names: dict[str, Any]) -> Any:
    """Return a function of (query, X, y, k) that makes the call among a student's global names.

    As parameters, the four values do not replace global variables that have the same names. That
    would hide a common mistake: a function that reads the global `X` in place of its parameter.
    """
    # `predict([query])` must get a table of the same type as X.
    code = call.replace("[query]", "query[None]") if form == "arrays" else call
    *statements, last = ast.parse(code).body
    module: Any = ast.parse(f"def __call__(query, X, y, k): {FORMS[form]}")
    module.body[0].body += [*statements, ast.Return(cast(ast.Expr, last).value)]
    exec(compile(ast.fix_missing_locations(module), CALL_FILE, "exec"), names)
    return names.pop("__call__")


def list_definitions(code: str) -> list[Message]:
    """List the functions, classes and methods in some code, and suggest a call to adapt."""
    lines = re.findall(r"(?m)^((?:class|def|    def) .*):$", code)
    nodes = [n for n in ast.parse(code).body if isinstance(n, (ast.FunctionDef, ast.ClassDef))]
    # The best guess uses most of the given names. Helpers come first, so the last wins a tie.
    guesses = sorted(
        map(guess_call, nodes), key=lambda call: len(GIVEN.keys() & re.split(r"\W", call))
    )
    return (
        [("defines",), *(("code", line) for line in lines), ("adapt", guesses[-1])] if nodes else []
    )


def guess_call(node: ast.FunctionDef | ast.ClassDef) -> str:
    """Guess how a definition is called. The guess is only shown, and never run."""
    if isinstance(node, ast.ClassDef):
        return f"m = {node.name}(k); m.fit(X, y); m.predict([query])[0]"
    arguments = [
        next((name for name in GIVEN if re.search(GIVEN[name], parameter.arg)), parameter.arg)
        for parameter in node.args.args
    ]
    if sorted(arguments) == ["X", "k", "query"]:  # Then each row must end with its own label.
        arguments = [WITH_LABELS.get(name, name) for name in arguments]
    return f"{node.name}({', '.join(arguments)})"
