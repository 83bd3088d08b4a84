"""Runs the examples in the manual. A page's blocks run in order, in one scratch folder.

pycon     a doctest; `...` stands for any text
python    a script; with a first line `# name.py` it is saved under that name instead
console   each `$ command` must print the lines under it, stderr included, and exit with 0,
          unless those lines show one of pyknn's FAILURES
sh        set-up commands, which test_package.py and `.ci/run` run
"""

import doctest
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
FLAGS = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE
# What is shown, and the exit status that goes with it.
FAILURES = {r"^pyknn: ": 2, r"answers are wrong$|^mine.py: (fail|未通过)": 1}
SHELL_NAMES = 'python() { "$PYTHON" "$@"; }; pyknn() { python -m pyknn "$@"; }; '


def shell(command):
    if os.name == "nt":
        pytest.skip("the example needs bash, which Windows lacks")
    env = {**os.environ, "PYTHON": sys.executable, "PYTHONPATH": str(ROOT), "PYTHONUTF8": "1"}
    return subprocess.run(
        ["bash", "-o", "pipefail", "-c", SHELL_NAMES + command],
        env=env,
        encoding="utf-8",
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
    )


def run_console(block):
    assert block.startswith("$ ")
    for example in re.split(r"^\$ ", block, flags=re.M)[1:]:
        command, _, expected = example.partition("\n")
        done = shell(command)
        printed = done.stdout
        shown = (status for sign, status in FAILURES.items() if re.search(sign, expected, re.M))
        assert done.returncode == next(shown, 0), (command, printed)
        assert doctest.OutputChecker().check_output(expected, printed, FLAGS), (command, printed)


def run_script(block):
    named = re.match(r"# (\S+\.py)\n", block)
    Path(named[1] if named else "example.py").write_text(block, encoding="utf-8")
    if not named:
        done = shell("python example.py")
        assert done.returncode == 0, done.stdout


def run_doctest(block, names):
    test = doctest.DocTestParser().get_doctest(block, names, "example", None, 0)
    result = doctest.DocTestRunner(optionflags=FLAGS).run(test, clear_globs=False)
    assert result.attempted and not result.failed
    names.update(test.globs)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
@pytest.mark.slow
def test_examples(page, tmp_path, monkeypatch):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    names = {"__name__": "__main__"}
    runners = {
        "console": run_console,
        "python": run_script,
        "pycon": lambda b: run_doctest(b, names),
    }
    for kind, block in re.findall(r"^```(\w*)\n(.*?)^```$", page.read_text("utf-8"), re.M | re.S):
        assert kind in (*runners, "sh", "text")
        if kind in runners:
            runners[kind](block)


def prose_of(page):
    return re.sub(r"^```.*?^```$", "", page.read_text("utf-8"), flags=re.M | re.S)


def anchors_of(page):
    """The anchors that GitHub makes from a page's headings."""
    headings = re.findall(r"^#+ (.*)", prose_of(page), re.M)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def broken_links(page):
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#\s]*)#?([^)\s]*)\)", prose_of(page)):
        target = page.parent / path if path else page
        if not target.exists() or (anchor and anchor not in anchors_of(target)):
            yield f"{path}#{anchor}"


@pytest.mark.parametrize(
    "page",
    [*PAGES, ROOT / "CHANGELOG.md", ROOT / "examples" / "README.md"],
    ids=lambda page: page.name,
)
def test_links_lead_to_a_file_and_a_heading(page):
    assert list(broken_links(page)) == []


def test_a_broken_link_is_found(tmp_path):
    page = tmp_path / "a.md"
    page.write_text("## The `k` rule\n[1](#the-k-rule) [2](a.md#other) [3](b.md) [4](a.md)\n")
    assert list(broken_links(page)) == ["a.md#other", "b.md#"]


@pytest.mark.parametrize("block", ["$ false\n", "$ false | cat\n", "$ echo pyknn: no\npyknn: no\n"])
def test_an_example_with_the_wrong_exit_status_fails(block):
    with pytest.raises(AssertionError):
        run_console(block)
