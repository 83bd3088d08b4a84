"""Everything that the trace and the pictures say, in English and in Simplified Chinese."""

from __future__ import annotations

import re
from collections.abc import Iterable
from typing import Any

from ..text import printable, width_of

NAME_WIDTH = 24
# A line may break at a space or beside a Chinese character, but not before its punctuation.
UNBREAKABLE = re.compile(r" *(?:[^ \u4e00-\u9fff，。：；、）]+|.)[，。：；、）]*")
LANGUAGES = ("en", "zh")
WORDS = {
    "lang": ("en", "zh-Hans"),
    "title": ("k-nearest neighbours, step by step", "k 近邻算法：一步一步看"),
    # Headings of tables, and counts
    "row": ("row", "行号"),
    "rank": ("rank", "名次"),
    "label": ("label", "标签"),
    "distance": ("distance", "距离"),
    "vote": ("vote", "第几票"),
    "query": ("query", "待分类点"),
    "voter": ("<- votes", "<- 参加投票"),
    "book": ("book: ", "原书："),
    "column": ("column {j}", "第 {j} 列"),
    "one row": ("1 row", "1 行"),
    "rows": ("{n:,} rows", "{n:,} 行"),
    "one column": ("1 column", "1 列"),
    "columns": ("{n:,} columns", "{n:,} 列"),
    "one vote": ("1 vote", "1 票"),
    "votes": ("{n:,} votes", "{n:,} 票"),
    # The trace
    "given": (
        "Which label does the query inX get, with k = {k}? dataSet has {rows} of {columns}.",
        "取 k = {k}，待分类点 inX 属于哪一类？dataSet 有 {rows}、{columns}。",
    ),
    "some rows": (
        "The tables show only the {rows} nearest to the query.",
        "表中只列出离它最近的 {rows}。",
    ),
    "some columns": (
        "Shown: the {columns} adding most to the distances of these rows.",
        "各列中只列出对这几行的距离影响最大的 {columns}。",
    ),
    "dataSetSize": ("Count the rows.", "数一数训练数据有多少行。"),
    "tile": (
        "Copy the query once for each row, to get a table of the same shape as dataSet.",
        "把待分类点复制成同样多的行，得到一张和 dataSet 形状相同的表。",
    ),
    "diffMat": (
        "Subtract cell by cell: how far is the query from each row, in each column?",
        "对应位置相减，得到待分类点与每一行在各列上的差。",
    ),
    "sqDiffMat": (
        "Square each difference, so that plus and minus cannot cancel out.",
        "把每个差平方，这样正负就不会互相抵消。",
    ),
    "sqDistances": (
        "Add across each row (that is axis=1), which leaves one number a row.",
        "把每一行横着加起来（这就是 axis=1），每行只剩一个数。",
    ),
    "distances": (
        "Take the square roots: these are the straight-line distances to the query.",
        "开平方，得到每一行到待分类点的直线距离（欧氏距离）。",
    ),
    "sortedDistIndicies": (
        "List the row numbers, nearest first: argsort gives positions, not distances.",
        "按距离从近到远列出行号：argsort 返回的是下标，而不是距离。",
    ),
    "voteIlabels": (
        "Look up the labels of the first k rows in that list.",
        "取排在最前面的 k 个行号，查出它们的标签。",
    ),
    "classCount": (
        "Count the votes one at a time: get(label, 0) is the count so far, or 0 for a new label.",
        "逐票计数：get(label, 0) 取出已有的票数，标签第一次出现时得到 0。",
    ),
    "sortedClassCount": (
        "Sort the (label, count) pairs, most votes first: itemgetter(1) picks out the count.",
        "把 (标签, 票数) 按票数从多到少排序：itemgetter(1) 取的就是票数。",
    ),
    "return": ("The first item of the first pair is the answer.", "第一对里的第一项就是答案。"),
    "answer": (
        "Answer: {label}, with {count} of {votes}",
        "答案：{label}（{votes}中得 {count} 票）",
    ),
    "last digits": (
        "Some distances differ only in their last digits, where floats round, so all digits are "
        "shown.",
        "有些距离只在最后几位上不同（浮点数在那里有舍入），所以这里写出全部位数。",
    ),
    "order decided": (
        "A tie in distance decided the answer. Equally distant rows are taken in row order; in "
        "another order, {label} would lose.",
        "距离并列决定了答案：距离相同的行按行号先后排列；换一种顺序，{label} 就会落选。",
    ),
    "harmless tie": (
        "Rows {rows} tie for the last place. Earlier rows go first; any choice gives this answer.",
        "第 {rows} 行并列最后一个名额，行号小的优先；无论选哪一行，答案都不变。",
    ),
    "vote tie": (
        "A tie in votes decided the answer: {labels} have {votes} each. {label} wins because its "
        "nearest row ranks first.",
        "票数并列决定了答案：{labels} 各得 {votes}。{label} 的最近邻名次最靠前，所以胜出。",
    ),
    "dominance": (
        "One column dominates: {column} makes up {share} of the squared distance between rows, "
        "so the others hardly count. Try scaling (autoNorm, or --scale minmax).",
        "有一列主导了距离：各行之间距离的平方有 {share} 来自 {column}，其余各列几乎不起作用。"
        "可以试试归一化（autoNorm 或 --scale minmax）。",
    ),
    # The pictures
    "all rows": ("All rows", "全部数据"),
    "close-up": ("Close-up of the neighbours", "近邻放大图"),
    "ranks": ("neighbour, by rank", "近邻及其名次"),
    "circle": ("distance of neighbour {k}: {radius}", "第 {k} 近邻的距离：{radius}"),
    "other classes": ("other classes", "其他类别"),
    "two columns": (
        "Only 2 of the {columns} are drawn. Distances use them all, so a row that looks near "
        "may not be a neighbour.",
        "图中只画出 {columns}中的 2 列。距离按所有列计算，所以看起来近的点未必是近邻。",
    ),
    "some ranks": ("Only the nearest {n} are numbered.", "只给最近的 {n} 个近邻标了名次。"),
    "sample": (
        "Where there are over {n:,} rows, a sample is drawn.",
        "超过 {n:,} 行时，图中只画出抽样的一部分。",
    ),
    "flat": (
        "Both axes have the same scale, as in the distance, so {column} barely shows.",
        "两轴比例相同（距离就是这样算的），所以几乎看不出 {column} 的变化。",
    ),
    "error against k": ("Error against k", "误差随 k 的变化"),
    "errors": ("errors", "错误数"),
    "error": ("error", "误差"),
    "lowest": ("lowest {error} at k = {ks}", "k = {ks} 时最低，为 {error}"),
    "named": ("{name}: {what}", "{name}：{what}"),
    "comma": (", ", "、"),
    "regions": ("Decision regions", "决策区域"),
    "shading": (
        "A new point gets the label of the area that it falls in.",
        "新的点落在哪个区域，就被分到哪一类。",
    ),
}


class Wording:
    """Our words in one language, and the user's labels and columns as short, safe text."""

    def __init__(self, lang: str, labels: list[Any], columns: list[Any] | None, width: int) -> None:
        if lang not in LANGUAGES:
            fault = ValueError if isinstance(lang, str) else TypeError
            raise fault(f"lang is {lang!r}; use 'en' or 'zh'")
        self.lang = lang
        classes = list(dict.fromkeys(labels))
        self.labels = dict(zip(classes, distinct_names(classes)))
        self.columns = distinct_names(columns or [self.say("column", j=j) for j in range(width)])

    def say(self, key: str, **values: object) -> str:
        """The entry of WORDS, with its blanks filled in."""
        return WORDS[key][LANGUAGES.index(self.lang)].format(**values)

    def count(self, number: int, noun: str) -> str:
        """Such as "1 row" or "2 rows"."""
        return self.say(f"one {noun}" if number == 1 else f"{noun}s", n=number)


def distinct_names(values: list[Any]) -> list[str]:
    """Plain text if that tells the values apart, or else with quotes, or else numbered."""
    for spell in (str, repr):
        names = [shorten(spell(value)) for value in values]
        if len(set(names) - {""}) == len(names):
            return names
    return [f"{shorten(value, NAME_WIDTH - 4)} #{i}" for i, value in enumerate(values)]


def shorten(value: object, width: int = NAME_WIDTH) -> str:
    """Printable text that fits. The middle is cut, since long names tend to differ at one end."""
    text = printable(value)
    if len(text) <= 2 * width and width_of(text) <= width:
        return text
    head, tail = text[:width], text[-width:]
    while width_of(head + tail) > width - 3:
        head, tail = (head[:-1], tail) if len(head) > len(tail) else (head, tail[1:])
    return f"{head}...{tail}"


def listing(items: Iterable[str], width: int = 70, comma: str = ", ") -> str:
    """As many items as fit, with commas: "a, b, ..."."""
    shown: list[str] = []
    for item in items:
        if shown and width_of(comma.join([*shown, item, "..."])) > width:
            return comma.join([*shown, "..."])
        shown.append(item)
    return comma.join(shown)


def wrap(text: str, width: float) -> list[str]:
    """Like `textwrap.wrap`, which knows neither wide characters nor text without spaces."""
    lines = [""]
    for piece in UNBREAKABLE.findall(text):
        if width_of(lines[-1] + piece) > width:
            lines.append(piece.lstrip())
        else:
            lines[-1] += piece
    return [line for line in lines if line]
