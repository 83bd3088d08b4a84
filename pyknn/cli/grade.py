"""`pyknn grade`: audit the classify0 in each file, in a process of its own."""

from __future__ import annotations

import ast
import json
import os
import re
import subprocess
import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryDirectory
from types import ModuleType
from typing import Any

from ..oracle import Failure, Oracle, audit_classifier
from ..oracle.battery import BOTH, NO_RETURN, Case
from ..oracle.exact import Rules
from ..oracle.mistakes import CAUSES
from ..oracle.report import counterexample
from ..oracle.trial import attempt
from ..text import printable
from ..textbook import createDataSet

Result = dict[str, Any]

# The child is given this process's sys.path, so it finds pyknn in a zip or a vendor folder too.
CHILD = f"import sys; sys.path[:] = sys.argv[4:]; import {__name__} as m; m.work(*sys.argv[1:4])"
CHILD_SETTINGS = {"MPLBACKEND": "Agg", "OPENBLAS_NUM_THREADS": "1"}  # No window waits to be shut.
PYTHON_2 = r"Missing parentheses in call|'(iter(items|keys|values)|has_key|xrange|raw_input)'"
GROUP, LABELS = createDataSet()
BOOK_CALL = Case(GROUP, [[0, 0]], 3, Rules(), labels=LABELS)
WORDS = {
    "pass": ("pass: right in all {} cases", "通过：{} 个测试用例全部正确"),
    "fail": ("fail: {}", "未通过：{}"),
    "error": ("error: {}", "无法评测：{}"),
    "timeout": ("timeout: not done after {:g} s", "超时：{:g} 秒内没有运行结束"),
    "label": ("it returns a wrong label", "返回的类别不对"),
    "none": (NO_RETURN, "返回了 None，是不是漏写了 `return`？"),
    "raised": ("it raises an exception", "运行时抛出了异常"),
    "changed": ("it changes its arguments", "修改了传入的参数"),
    "state": (
        "the answer depends on earlier calls; as the first call, this one is right",
        "结果受到了之前调用的影响；下面的调用单独运行时是正确的",
    ),
    "returned": ("It returned {}, but the label must be {}.", "返回了 {}，正确的类别应当是 {}。"),
    "or": (" or ", " 或 "),
    "step": ("See {} in `pyknn explain`.", "请对照 `pyknn explain --lang zh` 中的 {}。"),
    "skipped": ("Skipped line {}: {}", "已跳过第 {} 行：{}"),
    "lists": ("It was given lists, since arrays raise {}", "传入数组会出错，已改用列表：{}"),
    "arrays": ("It was given arrays, since lists raise {}", "传入列表会出错，已改用数组：{}"),
    "book": (
        "This is the book's own call, in which inX is a list.",
        "这是书中的调用方式，其中 inX 是列表。",
    ),
    "folder": (
        "it is a folder; name the files in it, as in FOLDER/*.py",
        "这是文件夹，请指定其中的文件，例如 文件夹/*.py",
    ),
    "missing": ("it defines no function classify0", "文件里没有定义 classify0 函数"),
    "needs": ("classify0 needs a line that failed", "classify0 依赖的语句没能运行"),
    "unreadable": ("the file cannot be read: {}", "无法读取文件：{}"),
    "syntax": ("it is not valid Python: {}", "有语法错误：{}"),
    "crash": ("the process ended early, with status {}", "进程意外退出，退出码为 {}"),
    "python 2": (
        "it is Python 2; write print(...), .items() and range()",
        "这是 Python 2 的写法，请改用 print(...)、.items() 和 range()",
    ),
}


def grade_options(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("files", nargs="+", metavar="FILE", help="Python files, which are RUN with your rights")
    add("--timeout", type=float, default=15, metavar="S", help="seconds a file (default: 15)")
    add("--lang", choices=("en", "zh"), default="en", help="English or Simplified Chinese")
    add("--json", action="store_true", help="print a JSON list, one object for each file")


def grade(args: Namespace) -> int:
    if not 0 < args.timeout <= 86_400:
        raise ValueError(f"--timeout is {args.timeout:g}; give seconds, above 0 and up to a day")
    results = []
    with ThreadPoolExecutor(min(os.cpu_count() or 1, 4)) as pool:
        graded = pool.map(lambda path: in_process(path, args.lang, args.timeout), args.files)
        try:
            for path, found in zip(args.files, graded):
                results.append({"file": path, **found})
                if not args.json:
                    lines = [f"{path}: {found['summary']}", *found["details"]]
                    print(*map(printable, lines), sep="\n    ", flush=True)
        finally:
            pool.shutdown(cancel_futures=True)
    if args.json:
        print("[" + ",\n ".join(map(readable_json, results)) + "]")
    return int(any(found["verdict"] != "pass" for found in results))


def readable_json(found: Result) -> str:
    """Chinese stays as it is, unless something beside it could act on a terminal."""
    text = json.dumps(found, ensure_ascii=False)
    return text if text.isprintable() else json.dumps(found)


def in_process(path: str, lang: str, timeout: float) -> Result:
    """Grade one file in a child, which has no input or output but a file for its result."""
    with TemporaryDirectory() as folder:
        output, nowhere = Path(folder, "result"), subprocess.DEVNULL
        paths = map(os.path.abspath, [str(output), path, *sys.path])
        try:
            status = subprocess.run(
                [sys.executable, "-B", "-c", CHILD, lang, *paths],
                env={**os.environ, **CHILD_SETTINGS},
                timeout=timeout,
                stdin=nowhere,
                stdout=nowhere,
                stderr=nowhere,
            ).returncode
        except subprocess.TimeoutExpired:
            return result("timeout", lang, timeout)
        if not output.exists():
            return result("error", lang, words("crash", lang, status))
        return dict(json.loads(output.read_text("ascii")))


def work(lang: str, output: str, path: str) -> None:
    """The child's whole life. It does not wait for threads that the file has started."""
    Path(output).write_text(json.dumps(judge(Path(path), lang)), "ascii")
    os._exit(0)


def judge(path: Path, lang: str) -> Result:
    """Run a file in this process, from its own folder, and audit its classify0."""
    try:
        tree = ast.parse(path.read_bytes(), path.name)
    except OSError as error:
        why = "folder" if os.path.isdir(path) else "unreadable"
        return result("error", lang, words(why, lang, error.strerror))
    except (SyntaxError, ValueError) as error:
        if re.search(PYTHON_2, str(error)):
            return result("error", lang, words("python 2", lang), [str(error)])
        return result("error", lang, words("syntax", lang, error))
    os.chdir(path.parent)
    sys.path.append(str(path.parent))
    sys.argv = [path.name]
    names, skipped = run_statements(tree, path)
    notes = [words("skipped", lang, *item) for item in skipped[:3]]
    classify0 = names.get("classify0")
    if not callable(classify0):
        return result("error", lang, words("missing", lang), notes)
    has_numpy = find_spec("numpy") is not None
    arrays = has_numpy and imports_numpy(tree)
    refused = has_numpy and refusal(classify0, arrays)
    if refused and not refusal(classify0, not arrays):
        arrays = not arrays
        notes.insert(0, words("arrays" if arrays else "lists", lang, refused))
    report = audit_classifier(classify0, arrays=arrays)
    if report:
        trial = partial(attempt, classify0)
        outcome = trial(BOOK_CALL._replace(arrays=("data",) if arrays else ()))
        if outcome.verdict:
            return result("pass", lang, report.cases + 1, notes)
        failure = counterexample(trial, outcome, samples=[])
        notes.insert(0, words("book", lang))
    else:
        failure = max(report.failures, key=lambda each: (bool(each.cause), bool(each.answers)))
    exception = raised(failure.reason)
    if re.search(PYTHON_2, exception):
        return result("error", lang, words("python 2", lang), [exception])
    lacks_numpy = imports_numpy(tree) and not has_numpy  # So it may not get what it expects.
    if lacks_numpy or (skipped and exception.startswith("NameError")):
        return result("error", lang, words("needs", lang), [*notes, exception])
    kind = "label" if failure.answers else "raised" if exception else "changed"
    if failure.reason == NO_RETURN:
        kind = "none"
    elif kind == "label" and not failure.cause:
        # An example that the student cannot repeat misleads.
        case = Case(failure.data, failure.queries, failure.k, Rules(), labels=failure.labels)
        afresh = run_statements(tree, path)[0].get("classify0", classify0)
        kind = "state" if attempt(afresh, case._replace(arrays=failure.arrays)).verdict else kind
    return explained(failure, kind, lang, notes)


def refusal(classify0: Callable[..., Any], arrays: bool) -> str:
    """What it raises on the book's example in this form. One value would pass `if not dataSet`."""
    outcome = attempt(classify0, BOOK_CALL._replace(arrays=BOTH if arrays else ()))
    return raised(outcome.verdict.reason)


def run_statements(tree: ast.Module, path: Path) -> tuple[dict[str, Any], list[tuple[int, str]]]:
    """Run each top-level statement, and return the names and (line, error) for those that fail.

    A data file or a plotting library that is missing here says nothing about classify0.
    """
    module = sys.modules["graded"] = ModuleType("graded")
    names, skipped = vars(module), []
    names.update(__file__=str(path), print=lambda *_, **__: None)  # Formatting arrays is slow.
    futures = [node for node in tree.body if getattr(node, "module", "") == "__future__"]
    for node in tree.body:
        try:
            exec(
                compile(ast.Module([*futures, node], []), path.name, "exec", dont_inherit=True),
                names,
            )
        except (Exception, SystemExit) as error:
            skipped.append((node.lineno, f"{type(error).__name__}: {error!s:.200}"))
    return names, skipped


def imports_numpy(tree: ast.Module) -> bool:
    imports = (node for node in ast.walk(tree) if isinstance(node, (ast.Import, ast.ImportFrom)))
    return any(re.search(r"\bnumpy\b", ast.unparse(node)) for node in imports)


def explained(failure: Failure, kind: str, lang: str, notes: list[str]) -> Result:
    """The result for a classify0 that ran and is wrong."""
    details = [failure.call(), raised(failure.reason)]
    if failure.answers:
        labels = Oracle(failure.data, failure.labels).admissible_labels(
            failure.queries[-1], failure.k
        )
        right = words("or", lang).join(sorted(map(repr, labels)))
        details[1] = words("returned", lang, f"{failure.answers[-1]!r:.80}", f"{right:.200}")
    cause = CAUSES[failure.cause_key].chinese if lang == "zh" and failure.cause else failure.cause
    details += [cause and words("step", lang, failure.step), *notes]
    found = result("fail", lang, cause or words(kind, lang), list(filter(None, details)))
    return {**found, "cause": cause or None, "step": failure.step or None}


def raised(reason: str) -> str:
    """The exception behind a failure; empty if there is none."""
    return reason.partition("it raised ")[2]


def result(verdict: str, lang: str, what: Any, details: Sequence[str] = ()) -> Result:
    summary = words(verdict, lang, what)
    return {"verdict": verdict, "summary": summary, "cause": None, "step": None, "details": details}


def words(key: str, lang: str, *values: Any) -> str:
    return WORDS[key][lang == "zh"].format(*values)
