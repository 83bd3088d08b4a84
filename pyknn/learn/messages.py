"""Every sentence of the trace, the pictures and the pages, in English and Simplified Chinese.

Code asks for a message by its key and never looks inside the text, so any text can be reworded.
Both languages must have the same blanks, such as {k}.
"""

LANGUAGES = ("en", "zh")
MESSAGES = {
    "html_lang": ("en", "zh-Hans"),
    "comma": (", ", "、"),
    "name_and_value": ("{name}: {value}", "{name}：{value}"),
    "feature": ("feature {j}", "特征 {j}"),
    "row_number": ("row {n}", "样本 {n}"),
    "query": ("query", "待分类点"),
    "scaled.minmax": ("minmax scaled", "已归一化"),
    "scaled.standard": ("standardised", "已标准化"),
    # Counts
    "rows.one": ("1 row", "1 个训练样本"),
    "rows.many": ("{n:,} rows", "{n:,} 个训练样本"),
    "features.one": ("1 feature", "1 个特征"),
    "features.many": ("{n:,} features", "{n:,} 个特征"),
    "votes.one": ("1 vote", "1 票"),
    "votes.many": ("{n:,} votes", "{n:,} 票"),
    # The tables of the trace
    "table.row": ("row", "行号"),
    "table.rank": ("rank", "名次"),
    "table.label": ("label", "标签"),
    "table.distance": ("distance", "距离"),
    "table.voter": ("<- votes", "<- 参加投票"),
    # The heading of each step, and the lesson that some steps have
    "step.given": (
        "Which label does the query inX get, with k = {k}?",
        "取 k = {k}，待分类点 inX 属于哪一类？",
    ),
    "step.minmax": (
        "Scale each feature to 0..1: subtract its minimum, and divide by its range.",
        "归一化：每个特征减去最小值，再除以取值范围，落到 0 和 1 之间。",
    ),
    "lesson.minmax": (
        "The query is scaled with the numbers of the data. From here on, all values are scaled.",
        "待分类点也用训练样本的这两组数来换算。此后的数值都是归一化之后的。",
    ),
    "step.standard": (
        "Scale each feature: subtract its mean, and divide by its standard deviation.",
        "标准化：每个特征减去均值，再除以标准差。",
    ),
    "lesson.standard": (
        "The query is scaled with the numbers of the data. From here on, all values are scaled.",
        "待分类点也用训练样本的这两组数来换算。此后的数值都是标准化之后的。",
    ),
    "step.dataSetSize": ("Count the rows.", "数一数有多少个训练样本。"),
    "step.tile": (
        "tile copies the query once for each row, to get a table of the same shape as dataSet.",
        "tile 把待分类点复制 dataSetSize 行，得到一张和 dataSet 形状相同的表。",
    ),
    "step.diffMat": (
        "Subtract cell by cell: how far is the query from each row, in each feature?",
        "对应位置相减，得到待分类点与每个训练样本在各特征上的差。",
    ),
    "lesson.diffMat": (
        "subtract, square and the other functions that stand in for NumPy are in pyknn.textbook.",
        "subtract、square 等代替 NumPy 的函数都在 pyknn.textbook 里。",
    ),
    "step.sqDiffMat": (
        "Square each difference, so that plus and minus cannot cancel out.",
        "把每个差平方，这样正负就不会互相抵消。",
    ),
    "step.sqDistances": ("Add up each row.", "把每一行加起来。"),
    "lesson.sqDistances": (
        "axis=1 adds across: one sum for each row. axis=0 would add down: one for each feature.",
        "axis=1 是横着加，每个样本得到一个和；axis=0 是竖着加，每个特征得到一个和。",
    ),
    "step.distances": (
        "Take the square roots: these are the Euclidean (straight-line) distances to the query.",
        "开平方，得到每个训练样本到待分类点的欧氏距离（直线距离）。",
    ),
    "step.sortedDistIndicies": (
        "List the row numbers, nearest first: argsort gives positions, not distances.",
        "按距离从近到远列出行号：argsort 返回的是下标，而不是距离。",
    ),
    "step.classCount": (
        "Start with no votes: an empty dict, from label to count.",
        "准备一个空字典，用来记每个标签的票数。",
    ),
    "step.turn": (
        "Turn i = {i}: row {row} votes for {label}.",
        "当 i = {i} 时，样本 {row} 投票给 {label}。",
    ),
    "step.sortedClassCount": (
        "Sort the (label, count) pairs, most votes first.",
        "把（标签，票数）按票数从多到少排序。",
    ),
    "lesson.sortedClassCount": (
        "items() gives the pairs; the book has iteritems(), which Python 3 dropped. itemgetter(1) "
        "sorts by the count, and reverse=True puts the largest first.",
        "items() 取出每一对；原书写的是 iteritems()，Python 3 已经没有这个方法。"
        "itemgetter(1) 表示按票数排，reverse=True 表示从大到小。",
    ),
    "step.return": (
        "The first item of the first pair is the answer.",
        "第一对里的第一项就是答案。",
    ),
    "step.answer": (
        "Answer: {label}, with {count:,} of {votes}",
        "答案：{label}（共 {votes}，得 {count:,} 票）",
    ),
    "without_numpy": ("# without NumPy: {code}", "# 不用 NumPy：{code}"),
    # Notes under the steps
    "note.sizes": (
        "dataSet has {rows} of {features}, one feature in each column. Rows and features are "
        "counted from 0.",
        "dataSet 有 {rows}（每行一个）、{features}（每列一个），都从 0 开始编号。",
    ),
    "note.some_rows": (
        "Until the rows are sorted, the tables show only the {n} nearest.",
        "排序之前，表中只列出最近的 {n} 个样本。",
    ),
    "note.some_features": (
        "The tables show only the {count} that add most to the distances of these rows.",
        "表中只列出对这些距离影响最大的 {count}。",
    ),
    "note.constant": (
        "A constant feature becomes 0; NumPy would divide by 0.",
        "取值不变的特征记为 0；NumPy 在这里会除以 0。",
    ),
    "note.last_digits": (
        "Some distances differ only in their last digits, where floats round, so all digits are "
        "shown.",
        "有些距离只在最后几位上不同（浮点数在那里有舍入），所以这里写出全部位数。",
    ),
    "note.stable_sort": (
        'Equally distant rows stay in row order here, as with argsort(kind="stable"). '
        "The book's argsort() may give them in another order.",
        '距离相同的样本在这里按行号排列，相当于 argsort(kind="stable")；'
        "原书的 argsort() 顺序可能不同。",
    ),
    "note.first_vote": (
        "{label} is not in classCount yet, so .get({label}, 0) gives the default, 0.",
        "classCount 里还没有 {label}，所以 .get({label}, 0) 返回默认值 0。",
    ),
    "note.later_vote": (
        "{label} is in classCount, so .get({label}, 0) gives its count so far.",
        "classCount 里已经有 {label}，所以 .get({label}, 0) 返回它已得的票数。",
    ),
    "note.takes_lead": ("With this vote, {label} takes the lead.", "这一票使 {label} 转为领先。"),
    "note.skipped_turns": (
        "The turns between i = {before} and i = {i} are counted but not shown.",
        "i = {before} 与 i = {i} 之间的票已计入，过程从略。",
    ),
    # Notes under the answer
    "note.row_order_decided": (
        "A tie in distance decided the answer. pyknn takes equally distant rows in row order; in "
        "another order, which the book's argsort() may take, {label} would lose.",
        "有样本距离相同，其先后顺序会影响答案：pyknn 把它们按行号排列；"
        "原书的 argsort() 不保证这个顺序，换一种顺序，{label} 就可能落选。",
    ),
    "note.vote_tie": (
        "A tie in votes decided the answer: {labels} have {votes} each. {label} wins because its "
        "nearest row ranks first.",
        "出现平票：{labels} 各得 {votes}。{label} 的最近邻名次最靠前，所以胜出。",
    ),
    "note.far_outside": (
        "The query lies far outside the data: its {feature} is {x}, but the rows have {low} to "
        "{high}. Is the query in the same units as the rows, and scaled as they were?",
        "待分类点远远超出了训练样本的取值范围：“{feature}”的值是 {x}，"
        "而训练样本在 {low} 到 {high} 之间。它的单位一致吗？是否做了同样的归一化？",
    ),
    "note.dominant_feature": (
        "One feature dominates: {feature} makes up {share} of the squared distance between rows, "
        "so the other features hardly count. Try minmax scaling, which is what autoNorm does.",
        "有一个特征主导了距离：“{feature}”占样本间距离平方的 {share}，其余特征几乎不起作用。"
        "可以像 autoNorm 那样先做归一化。",
    ),
    # The picture of a run
    "picture.title": ("The query and its neighbours", "待分类点和它的近邻"),
    "picture.distances": ("Distance from the query", "到待分类点的距离"),
    "picture.vote": ("vote", "投票"),
    "picture.row": ("row {n}: {label}", "样本 {n}：{label}"),
    "picture.some_votes": (
        "Only {n} of the {k:,} votes are listed.",
        "共 {k:,} 票，只列出其中 {n} 票。",
    ),
    "picture.nearest_rows": (
        "The map shows the {n:,} nearest rows.",
        "图中是最近的 {n:,} 个样本。",
    ),
    "picture.two_features": (
        "The map shows only 2 of the {n:,} features. The lines below are the true distances.",
        "上图只画出 {n:,} 个特征中的 2 个。真正的距离见下图。",
    ),
    "picture.differences": (
        "Orange: the pixels that differ from the query.",
        "橙色：与待分类点不同的像素。",
    ),
    # The plots
    "error.title": ("Error against k", "误差随 k 的变化"),
    "error.axis": ("error", "误差"),
    "error_count.title": ("Error against k", "错误数随 k 的变化"),
    "error_count.axis": ("errors", "错误数"),
    "error.lowest": ("lowest {error} at k = {ks}", "k = {ks} 时最低，为 {error}"),
    "error.named_lowest": (
        "{name}: lowest {error} at k = {ks}",
        "{name}：k = {ks} 时最低，为 {error}",
    ),
    "regions.title": ("Decision regions", "决策区域"),
    "regions.meaning": (
        "A new point gets the label of the area that it falls in.",
        "新的点落在哪个区域，就被分到哪一类。",
    ),
    "regions.sample": (
        "Only a sample of {n:,} rows is drawn.",
        "图中只随机画出 {n:,} 个样本。",
    ),
    "two_features": (
        "The model uses only these 2 of the {n:,} features.",
        "模型只用了 {n:,} 个特征中的这 2 个。",
    ),
    # The page of `explain`
    "stepper.title": ("k-nearest neighbours, step by step", "k 近邻算法：一步一步看"),
    "stepper.previous": ("← Previous", "← 上一步"),
    "stepper.next": ("Next →", "下一步 →"),
    # The page of `explore`
    "explorer.title": ("Explore k-nearest neighbours", "动手试试 k 近邻算法"),
    "explorer.help": (
        "Drag the query, or use the arrow keys.",
        "拖动待分类点，或者按方向键。",
    ),
    "explorer.outline": (
        "Every point on the dashed line is as far from the query as the last neighbour.",
        "虚线上的每一点到待分类点的距离，都与第 k 个近邻相同。",
    ),
    "explorer.same_place": (
        "If several voters lie at one place, they are drawn in a ring around that place.",
        "几个投票的样本位置重合时，就围着那个位置画成一圈。",
    ),
    "explorer.query": ("{x_name} = {x}, {y_name} = {y}", "{x_name} = {x}，{y_name} = {y}"),
    "explorer.no_script": (
        "This page needs JavaScript. In a notebook, run the cell again, or save the page.",
        "本页需要 JavaScript。在 notebook 里，请重新运行这个单元格，或者把页面保存成文件。",
    ),
    "explorer.answer": ("Answer: ", "答案："),
    "explorer.neighbours": ("Rows that vote, nearest first: ", "投票的样本（从近到远）："),
    "explorer.tie": (
        "The vote is tied, so the tied label with the nearest row wins.",
        "出现平票：并列的标签中，近邻最近的胜出。",
    ),
    "explorer.scale": ("Scaling", "缩放"),
    "explorer.scale.None": ("none", "不缩放"),
    "explorer.scale.minmax": ("minmax", "归一化"),
    "explorer.scale.standard": ("standard", "标准化"),
    "explorer.metric": ("Distance", "距离"),
    "explorer.metric.euclidean": ("Euclidean", "欧氏距离"),
    "explorer.metric.manhattan": ("Manhattan", "曼哈顿距离"),
    "explorer.training_error": ("Training error", "训练误差"),
    "explorer.held_out_error": ("Held-out error", "留一法误差"),
    "explorer.errors": (
        "An error is the share of the {rows} that get a wrong label. In the training error, a row "
        "may vote for itself. In the held-out error, only the other rows vote (leave-one-out).",
        "误差是 {rows}中被分错的比例。算训练误差时，样本可以给自己投票；"
        "算留一法误差时，只有其余样本投票。",
    ),
}
