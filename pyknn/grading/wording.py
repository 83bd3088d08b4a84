"""Everything that a grade says, in English and in Simplified Chinese."""

from typing import Any

from ..oracle.mistakes import CAUSES

Message = tuple[Any, ...]  # A key of WORDS, and then the values to put in.
WORDS = {
    # The first line of each verdict
    "pass": ("pass: {}", "通过：{}"),
    "fail": ("fail: {}", "未通过：{}"),
    "error": ("error: {}", "无法评测：{}"),
    "timeout": ("timeout: {}", "超时：{}"),
    "right": ("right in all {} ordinary cases", "{} 个常规测试用例全部正确"),
    "slow": ("not done after {:g} s", "{:g} 秒内没有运行结束"),
    # What a pass has checked, for each form of the values
    "arrays": (
        "Only this call was checked, with NumPy arrays: {}",
        "只检查了下面这个调用（传入 NumPy 数组）：{}",
    ),
    "book": (
        "Only this call was checked, with X as a NumPy array: {}",
        "只检查了下面这个调用（X 是 NumPy 数组）：{}",
    ),
    "lists": ("Only this call was checked, with lists: {}", "只检查了下面这个调用（传入列表）：{}"),
    # Notes on a pass. The first five keys are the oracle's groups of hard cases.
    "text_labels": (
        "Note: it breaks on text labels, such as 'No'.",
        "提示：类别标签是文字（例如 'No'）时会出错。",
    ),
    "integer_labels": (
        "Note: it breaks on labels that are negative or large integers.",
        "提示：类别标签是负整数或很大的整数时会出错。",
    ),
    "large_offsets": (
        "Note: it breaks on huge values that lie close together, such as timestamps.",
        "提示：数值很大而彼此很接近（例如时间戳）时会出错。",
    ),
    "fine_precision": (
        "Note: it breaks on extreme scales, or on distances that differ only in the last digits.",
        "提示：数值极大或极小，或者距离只在最后几位不同时会出错。",
    ),
    "k_equals_n": (
        "Note: it breaks when k equals the number of rows.",
        "提示：k 等于训练样本数时会出错。",
    ),
    "book call": (
        "Note: it breaks on the book's own call, in which the query and the labels are lists.",
        "提示：按书中的方式调用（待分类点和类别标签是列表）时会出错。",
    ),
    "unfinished": (
        "Note: it did not finish the harder cases.",
        "提示：较难的测试用例没有运行完。",
    ),
    # Why a file fails, for each known cause and each kind of failure
    **{key: (cause.english, cause.chinese) for key, cause in CAUSES.items()},
    "label": ("it returns a wrong label", "返回的类别不对"),
    "none": ("it returns None; is `return` missing?", "返回了 None，是不是漏写了 `return`？"),
    "raised": ("it raises an exception", "运行时抛出了异常"),
    "changed": ("it changes its arguments", "修改了传入的参数"),
    "state": (
        "the answer depends on earlier calls; as the first call, this one is right",
        "结果受到了之前调用的影响；下面的调用单独运行时是正确的",
    ),
    "returned": ("It returned {}, but the label must be {}.", "返回了 {}，正确的类别应当是 {}。"),
    "other call": (
        "If the homework is meant to be called in another way, say how with --call.",
        "如果这份作业应当用别的方式调用，请用 --call 指定。",
    ),
    "book example": ("classify0({}, {}, {}, {})",) * 2,
    "example": ("query = {}; X = {}; y = {}; k = {}",) * 2,
    "step": ("See {} in `pyknn explain`.", "请对照 `pyknn explain --lang zh` 中的 {}。"),
    # Why a file is not graded
    "empty": ("the folder has no .py or .ipynb file", "文件夹里没有 .py 或 .ipynb 文件"),
    "unreadable": ("the file cannot be read: {}", "无法读取文件：{}"),
    "syntax": ("it is not valid Python, in {}, line {}", "{} 第 {} 行有语法错误"),
    "numpy": (
        "it needs NumPy, which is not installed; install NumPy with `python -m pip install numpy`",
        "需要用到 NumPy，但没有安装；请先用 `python -m pip install numpy` 安装 NumPy",
    ),
    "import": (
        "it needs a module that cannot be imported; install it",
        "无法导入需要的模块；请先安装",
    ),
    "needs": (
        "it needs the name {2} from {0}, line {1}, which did not run; "
        "if an earlier line failed, move this line above it",
        "需要用到 {2}，但定义它的语句（{0} 第 {1} 行）没能运行；"
        "如果前面有语句出错，请把这一行移到它前面",
    ),
    "missing": ("it does not define {}", "文件里没有定义 {}"),
    "misfit": ("the call does not fit this file: {}", "调用方式与这个文件不符：{}"),
    "defines": ("It defines:", "文件里定义了："),
    "code": ("    {}",) * 2,
    "adapt": ('Adapt this option: --call "{}"', '请按需修改并加上这个选项：--call "{}"'),
    "crash": ("the process ended early, with status {}", "进程意外退出，退出码为 {}"),
    # Notes on any verdict
    "at": ("{}, line {}: {}", "{} 第 {} 行：{}"),
    "skipped": ("Skipped {}, line {}: {}", "已跳过 {} 第 {} 行：{}"),
    "python2": ("It was read as Python 2.", "已按 Python 2 读取。"),
}


def words(lang: str, key: str, *values: object) -> str:
    """Return a message in the language "en" or "zh", with the values put in.

    >>> words("en", "slow", 15)
    'not done after 15 s'
    """
    return WORDS[key][("en", "zh").index(lang)].format(*values)


def describe(error: BaseException) -> str:
    """Return an exception's type and the start of its message, which is always in English."""
    return f"{type(error).__name__}: {error!s:.200}"
