"""Everything that the trace and the pictures say, in English and in Simplified Chinese."""

from __future__ import annotations

import re
from collections.abc import Iterable
from typing import Any

from ..text import printable, width_of

NAME_WIDTH = 24
HAN, CLOSING = "[\u4e00-\u9fff]", "[，。：；、？！）”]"
# A line may break at a space, between Chinese characters, or after (never before) punctuation.
BREAK = re.compile(f"(?:(?<! )(?= )|(?<={HAN})(?={HAN})|(?<={CLOSING}))(?! *{CLOSING})")
LANGUAGES = ("en", "zh")
WORDS = {
    "lang": ("en", "zh-Hans"),
    "title": ("k-nearest neighbours, step by step", "k 近邻算法：一步一步看"),
    "previous": ("← Previous", "← 上一步"),
    "next": ("Next →", "下一步 →"),
    "comma": (", ", "、"),
    "named": ("{name}: {what}", "{name}：{what}"),
    # Headings of tables, and counts
    "row": ("row", "行号"),
    "rank": ("rank", "名次"),
    "label": ("label", "标签"),
    "distance": ("distance", "距离"),
    "query": ("query", "待分类点"),
    "voter": ("<- votes", "<- 参加投票"),
    "plain": ("# without NumPy: {code}", "# 不用 NumPy：{code}"),
    "row n": ("row {n}", "样本 {n}"),
    "row and label": ("row {n}, label {label}", "样本 {n}，标签 {label}"),
    "gaps": ("Orange: the pixels that differ from the query.", "橙色：与待分类点不同的像素。"),
    "rank n": ("rank {n}", "第 {n} 近"),
    "column": ("feature {j}", "特征 {j}"),
    "one row": ("1 row", "1 个训练样本"),
    "rows": ("{n:,} rows", "{n:,} 个训练样本"),
    "one column": ("1 feature", "1 个特征"),
    "columns": ("{n:,} features", "{n:,} 个特征"),
    "one vote": ("1 vote", "1 票"),
    "votes": ("{n:,} votes", "{n:,} 票"),
    # The steps. A second line is a note.
    "given": (
        "Which label does the query inX get, with k = {k}?",
        "取 k = {k}，待分类点 inX 属于哪一类？",
    ),
    "sizes": (
        "dataSet has {rows} of {columns}, one feature in each column. Both are counted from 0.",
        "dataSet 有 {rows}（每行一个）、{columns}（每列一个），都从 0 开始编号。",
    ),
    "some rows": ("The tables show only the {n} nearest rows.", "表中只列出最近的 {n} 个样本。"),
    "some columns": (
        "Shown: the {columns} adding most to the distances of these rows.",
        "只列出对这些距离影响最大的 {columns}。",
    ),
    "minmax": (
        "Scale each feature to 0..1: subtract its minimum, and divide by its range.\n"
        "The query is scaled with the numbers of the data. From here on, all values are scaled.",
        "归一化：每个特征减去最小值，再除以取值范围，落到 0 和 1 之间。\n"
        "待分类点也用训练样本的这两组数来换算。此后的数值都是归一化之后的。",
    ),
    "standard": (
        "Scale each feature: subtract its mean, and divide by its standard deviation.\n"
        "The query is scaled with the numbers of the data. From here on, all values are scaled.",
        "标准化：每个特征减去均值，再除以标准差。\n"
        "待分类点也用训练样本的这两组数来换算。此后的数值都是标准化之后的。",
    ),
    "constant": (
        "A constant feature becomes 0; NumPy would divide by 0.",
        "取值不变的特征记为 0；NumPy 在这里会除以 0。",
    ),
    "dataSetSize": ("Count the rows.", "数一数有多少个训练样本。"),
    "tile": (
        "tile copies the query once for each row, to get a table of the same shape as dataSet.",
        "tile 把待分类点复制 dataSetSize 行，得到一张和 dataSet 形状相同的表。",
    ),
    "diffMat": (
        "Subtract cell by cell: how far is the query from each row, in each feature?\n"
        "subtract, square and the other functions that stand in for NumPy are in pyknn.textbook.",
        "对应位置相减，得到待分类点与每个训练样本在各特征上的差。\n"
        "subtract、square 等代替 NumPy 的函数都在 pyknn.textbook 里。",
    ),
    "sqDiffMat": (
        "Square each difference, so that plus and minus cannot cancel out.",
        "把每个差平方，这样正负就不会互相抵消。",
    ),
    "sqDistances": (
        "Add up each row.\n"
        "axis=1 adds across: one sum for each row. axis=0 would add down: one for each feature.",
        "把每一行加起来。\n"
        "axis=1 是横着加，每个样本得到一个和；axis=0 是竖着加，每个特征得到一个和。",
    ),
    "distances": (
        "Take the square roots: these are the Euclidean (straight-line) distances to the query.",
        "开平方，得到每个训练样本到待分类点的欧氏距离（直线距离）。",
    ),
    "sortedDistIndicies": (
        "List the row numbers, nearest first: argsort gives positions, not distances.",
        "按距离从近到远列出行号：argsort 返回的是下标，而不是距离。",
    ),
    "classCount": (
        "Start with no votes: an empty dict, from label to count.",
        "准备一个空字典，用来记每个标签的票数。",
    ),
    "turn": (
        "Turn i = {i}: row {row} votes for {label}.",
        "当 i = {i} 时，样本 {row} 投票给 {label}。",
    ),
    "get first": (
        "{label} is not in classCount yet, so .get({label}, 0) gives the default, 0.",
        "classCount 里还没有 {label}，所以 .get({label}, 0) 返回默认值 0。",
    ),
    "get again": (
        "{label} is in classCount, so .get({label}, 0) gives its count so far.",
        "classCount 里已经有 {label}，所以 .get({label}, 0) 返回它已得的票数。",
    ),
    "some turns": (
        "Turns {first} to {last} are counted but not shown.",
        "i = {first} 到 {last} 的票已计入，过程从略。",
    ),
    "sortedClassCount": (
        "Sort the (label, count) pairs, most votes first.\n"
        "items() gives the pairs; the book has iteritems(), which Python 3 dropped. itemgetter(1) "
        "sorts by the count, and reverse=True puts the largest first.",
        "把（标签，票数）按票数从多到少排序。\n"
        "items() 取出每一对；原书写的是 iteritems()，Python 3 已经没有这个方法。"
        "itemgetter(1) 表示按票数排，reverse=True 表示从大到小。",
    ),
    "return": ("The first item of the first pair is the answer.", "第一对里的第一项就是答案。"),
    "answer": (
        "Answer: {label}, with {count} of {votes}",
        "答案：{label}（共 {votes}，得 {count} 票）",
    ),
    "last digits": (
        "Some distances differ only in their last digits, where floats round, so all digits are "
        "shown.",
        "有些距离只在最后几位上不同（浮点数在那里有舍入），所以这里写出全部位数。",
    ),
    "stable": (
        'Equally distant rows stay in row order here, as with argsort(kind="stable"). '
        "The book's argsort() may give them in another order.",
        '距离相同的样本在这里按行号排列，相当于 argsort(kind="stable")；'
        "原书的 argsort() 顺序可能不同。",
    ),
    "order decided": (
        "A tie in distance decided the answer. pyknn takes equally distant rows in row order; in "
        "another order, which the book's argsort() may take, {label} would lose.",
        "有样本距离相同，其先后顺序会影响答案：pyknn 把它们按行号排列；"
        "原书的 argsort() 不保证这个顺序，换一种顺序，{label} 就可能落选。",
    ),
    "harmless tie": (
        "Rows {rows} tie for the last place. Earlier rows go first; any choice gives this answer.",
        "样本 {rows} 并列最后一个名额，行号小的优先；无论选哪一个，答案都不变。",
    ),
    "vote tie": (
        "A tie in votes decided the answer: {labels} have {votes} each. {label} wins because its "
        "nearest row ranks first.",
        "出现平票：{labels} 各得 {votes}。{label} 的最近邻名次最靠前，所以胜出。",
    ),
    "far outside": (
        "The query lies far outside the data: its {column} is {x}, but the rows have {low} to "
        "{high}. Is it in the same units, and scaled as they were?",
        "待分类点远远超出了训练样本的取值范围：“{column}”的值是 {x}，"
        "而训练样本在 {low} 到 {high} 之间。它的单位一致吗？是否做了同样的归一化？",
    ),
    "dominance": (
        "One feature dominates: {column} makes up {share} of the squared distance between rows, "
        "so the others hardly count. Try minmax scaling, which is what autoNorm does.",
        "有一个特征主导了距离：“{column}”占样本间距离平方的 {share}，其余特征几乎不起作用。"
        "可以像 autoNorm 那样先做归一化。",
    ),
    # The pictures
    "neighbours": ("The query and its neighbours", "待分类点和它的近邻"),
    "scaled minmax": ("scaled (minmax)", "已归一化"),
    "scaled standard": ("scaled (standard)", "已标准化"),
    "all rows": ("All rows", "全部训练样本"),
    "close-up": ("Close-up of the neighbours", "近邻放大图"),
    "ranks": ("neighbour, by rank", "近邻及其名次"),
    "circle": ("distance of the last neighbour", "第 k 近邻的距离"),
    "other classes": ("other classes", "其他类别"),
    "two columns": (
        "Only 2 of the {n:,} features are drawn. Distances use them all, so a row that looks near "
        "may not be a neighbour.",
        "图中只画出 {n:,} 个特征中的 2 个。距离按全部特征计算，所以看起来近的点未必是近邻。",
    ),
    "some ranks": ("Only the nearest {n} are numbered.", "只标出了最近的 {n} 个近邻。"),
    "sample": ("Of over {n:,} rows, a sample is drawn.", "样本超过 {n:,} 个时，只画出一部分。"),
    "flat": (
        "Both axes have the same scale, as in the distance, so {column} barely shows.",
        "两轴比例相同（距离就是这样算的），所以几乎看不出“{column}”的变化。",
    ),
    "error against k": ("Error against k", "误差随 k 的变化"),
    "errors against k": ("Error against k", "错误数随 k 的变化"),
    "errors": ("errors", "错误数"),
    "error": ("error", "误差"),
    "lowest": ("lowest {error} at k = {ks}", "k = {ks} 时最低，为 {error}"),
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
        self.quoted = dict(zip(classes, distinct_names(classes, [quoted])))
        self.columns = distinct_names(columns or [self.say("column", j=j) for j in range(width)])

    def say(self, key: str, **values: object) -> str:
        """The entry of WORDS, with its blanks filled in."""
        return WORDS[key][LANGUAGES.index(self.lang)].format(**values)

    def count(self, number: int, noun: str) -> str:
        """Such as "1 row" or "2 rows"."""
        return self.say(f"one {noun}" if number == 1 else f"{noun}s", n=number)

    def scaled(self, scale: str | None) -> list[str]:
        """What a subtitle says about the scaling, if there is any."""
        return [self.say(f"scaled {scale}")] if scale else []


def quoted(label: object) -> str:
    """A label as it stands in code."""
    return repr(str(label)) if isinstance(label, str) else str(label)


def distinct_names(values: list[Any], spellings: Iterable[Any] = (str, quoted)) -> list[str]:
    """Plain text if that tells the values apart, or else with quotes, or else numbered."""
    for spell in (*spellings, repr):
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
    for piece in BREAK.split(text):
        if width_of(lines[-1] + piece) > width:
            lines.append(piece.lstrip())
        else:
            lines[-1] += piece
    return [line for line in lines if line]
