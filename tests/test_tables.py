import gzip
import re
import unicodedata

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from pyknn import file2matrix, img2vector, read_table
from pyknn.errors import InputError, as_argument
from pyknn.files import MAX_LINE
from pyknn.tables import read_queries
from pyknn.tables.sheet import MAX_COLUMNS

NAMES = ["width", "Höhe", "Na", "kind"]
ROWS = [[1.5, -2.0, 300.0], [0.25, 7.0, 1.0], [2.0, 0.5, 40.0], [9.0, 1.125, 0.0]]
LABELS = ["café", "猫", "NA", "Ωmega"]


@pytest.fixture(scope="module")
def save(tmp_path_factory):
    folder = tmp_path_factory.mktemp("tables")

    def save(content, name="t.csv"):
        (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return folder / name

    return save


TAB_RUNS_UNDER_A_TITLE = "\n".join(
    "\t\t".join(map(str, row))
    for row in [["On", 3, 5], NAMES, *([*row, y] for row, y in zip(ROWS, LABELS))]
)


@st.composite
def ways_to_save(draw):
    """The same table with any mixture of the habits of people and programs."""
    choose = lambda *options: draw(st.sampled_from(options))  # noqa: E731
    gap = choose(",", ";", "\t", "\t\t", " ", "   ", "|")
    mark = choose(".", ",") if gap[0] in ";\t" else "."
    dress = choose("{}", '"{}"', " {} ", ' "{}" ')
    rows = [[f"{x:g}".replace(".", mark) for x in row] + [y] for row, y in zip(ROWS, LABELS)]
    header = choose([], [NAMES])
    end = choose("", gap)
    lines = [gap.join(map(dress.format, row)) + end for row in header + rows]
    for _ in range(choose(0, 1, 3)):
        lines.insert(draw(st.integers(0, len(lines))), choose("", "  ", gap * 3))
    titles = ["My shapes", "My shapes" + gap * 3, "# Shapes\n# by size\n"]
    titles += (
        ["Shapes, as of 2026", "Four shapes by size", gap.join(["On", "3", "5"])] if header else []
    )
    text = "\n".join([*choose([], *[[title] for title in titles]), *lines]) + choose("", "\n")
    text = choose("", "\ufeff") + unicodedata.normalize(choose("NFC", "NFD"), text)
    return text.replace("\n", choose("\n", "\r\n", "\r")), bool(header)


@settings(max_examples=5 * settings.default.max_examples)
@given(ways_to_save(), st.booleans())
@example((TAB_RUNS_UNDER_A_TITLE, True), False)
def test_any_way_of_saving_gives_the_clean_result(save, way, zipped):
    text, has_header = way
    table = read_table(save(gzip.compress(text.encode()), "t.gz") if zipped else save(text))
    assert (table.rows, table.labels) == (ROWS, LABELS)
    assert table.columns == (NAMES[:3] if has_header else ["column 1", "column 2", "column 3"])


@pytest.mark.parametrize(
    ("text", "options", "rows", "labels"),
    [
        ("1\t\t2\ta\n3\t4\t\t\tb\n", {}, [[1, 2], [3, 4]], ["a", "b"]),
        ("1;a, b\n2,5;c\n", {}, [[1], [2.5]], ["a, b", "c"]),
        ("1,234;a\n2,500;c\n", {}, [[1.234], [2.5]], ["a", "c"]),
        ('"1,5","2",a\n"3","4",b\n', {}, [[1.5, 2], [3, 4]], ["a", "b"]),
        ("1,route 66 by 5\n2,a;b\n", {}, [[1], [2]], ["route 66 by 5", "a;b"]),
        ('1 "a ""b"""\n2 "\n', {}, [[1], [2]], ['a "b"', '"']),
        ("\u22121,.5,1E3,01\n", {}, [[-1, 0.5, 1000]], ["01"]),
        ('"x\n(cm)",y\n1,a\n', {}, [[1]], ["a"]),
        ("sep=;\nx;y\n1;a\n", {}, [[1]], ["a"]),
        ("Id,Kind,x\n7,a,1\n", {"label": "kind", "ignore": "ID"}, [[1]], ["a"]),
        ("7,a,1\n8,b,2\n", {"label": 2, "ignore": ["1"]}, [[1], [2]], ["a", "b"]),
        ("x,2020,y\n1,2,a\n", {"header": True}, [[1, 2]], ["a"]),
        ("x,2020,y\n1,2,a\n", {"label": "y"}, [[1, 2]], ["a"]),
        ("1,2\n3,4\n", {"label": None}, [[1, 2], [3, 4]], []),
        ("1;2,5\n3;4\n", {"regress": True}, [[1], [3]], [2.5, 4]),
        ("?,?,a\n1,2,b\n3,NA,c\n5,6,\n", {"drop_missing": True}, [[1, 2]], ["b"]),
        ("Survey, Berlin, 3rd go\n\nw,h,kind\n1,2,a\n", {}, [[1, 2]], ["a"]),
        ("1.200;0.5;a\n950;4;b\n", {}, [[1.2, 0.5], [950, 4]], ["a", "b"]),
        ("1.200;5;a\n9.500;4;b\n", {}, [[1.2, 5], [9.5, 4]], ["a", "b"]),
        ("0,1,2,3\n1,2,3,4\n", {}, [[0, 1, 2], [1, 2, 3]], ["3", "4"]),
        ("0,1,2\n0.5,1.0,7\n", {"header": True}, [[0.5, 1]], ["7"]),
        ("1,2,a\n3,?,b\n", {}, [[1, 2], [3, None]], ["a", "b"]),
        ("1,2,a\n\n\nNA,nan,b\n", {}, [[1, 2], [None, None]], ["a", "b"]),
        ("1\t2\ta\n3\t\tb\n", {}, [[1, 2], [3, None]], ["a", "b"]),
        (",,a\n1,2,b\n", {}, [[None, None], [1, 2]], ["a", "b"]),
        ("1,,a\n3,,b\n", {}, [[1, None], [3, None]], ["a", "b"]),
        ("M,2,a\nF,4,b\n", {}, [["M", 2], ["F", 4]], ["a", "b"]),
        (
            "M,2,a\nM,4,b\n?,5,b\nnone,1,b",
            {"ignore": 2},
            [["M"], ["M"], [None], ["none"]],
            [*"abbb"],
        ),
        ("1,1\n2,1.0\n3,1.10\n4,1.1\n", {}, [[1], [2], [3], [4]], ["1", "1", "1.10", "1.1"]),
        ("1,1\n2,1.0\n", {"keep": 2}, [[1], [2]], ["1", "1.0"]),
        ("1,ZA\n2,NA\n3,ZA\n", {}, [[1], [2], [3]], ["ZA", "NA", "ZA"]),
        ("1,male\n2,NA\n3,male\n", {"drop_missing": True}, [[1], [3]], ["male", "male"]),
        ("1,male\n2,NA\n3,male\n", {"keep": 2}, [[1], [2], [3]], ["male", "NA", "male"]),
        ('1,"a, b,\nc, d"\n2,e\n', {}, [[1], [2]], ["a, b,\nc, d", "e"]),
        ('1,"a"" ,b" \n2,e\n', {}, [[1], [2]], ['a" ,b', "e"]),
        ("950;2,5;a\n1,200;3;b\n", {}, [[950, 2.5], [1.2, 3]], ["a", "b"]),
        ("1:a\n2:b\n", {"delimiter": ":"}, [[1], [2]], ["a", "b"]),
        ("1\ta,1\n2\tb,2\n", {"delimiter": "tab"}, [[1], [2]], ["a,1", "b,2"]),
        ("1,é\n".encode("cp1252"), {"encoding": "cp1252"}, [[1]], ["é"]),
        ("1,é\n".encode("utf-16"), {"encoding": "utf-16"}, [[1]], ["é"]),
    ],
)
def test_particular_files(save, text, options, rows, labels):
    table = read_table(save(text), **options)
    assert (table.rows, table.labels) == (rows, labels)


MANY = "".join(f"{i % 7},{i % 5},{i % 2}\n" for i in range(30))


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        ("1,2,a\n3,4,\n", {}, "line 2, column 3: the label is missing.*drop_missing=True"),
        ("1,2,a\n3,b\n5,6,c\n", {}, "line 2, column 3: the row has 2.*delimiter="),
        ("1,2,a\n3,4,5,b\n5,6,c\n", {}, "line 2, column 4: the row has 4"),
        ("1,a\n1,2,3,4,b\n5,6,7,8,c\n", {}, "line 1, column 3: the row has 2"),
        ("x,y\n1,2,b\n5,6,c\n", {}, "line 1, column 3: the row has 2"),
        ("2 3\na 1 2 3\nb 4 5 6\n", {"label": 1}, "line 1, column 3: the row has 2"),
        ("1,2,a\n3,4,a\n3,inf,b\n", {}, "line 3, column 2: 'inf' is text"),
        ("1,2,a\n3,1_0,b\n", {}, "line 2, column 2: '1_0' is text"),
        ("x,y,z\ncm,cm,name\n1,2,a\n", {}, "line 2, column 1: 'cm' is text.*remove the row"),
        ("1,2,a\n3,1e999,b\n", {}, "line 2, column 2: the number is too large"),
        ("1,a\n9007199254740993,b\n", {}, "line 2, column 1: a 64-bit float cannot hold"),
        ("1,x,a\n3,4,b\n", {}, "line 1, column 2: .*header=True.*header=False"),
        ("1,2,a\n3,4,b\n", {"label": "a"}, "line 1, column 1: .*header=True"),
        ("0,1,target\n" + MANY, {}, "line 1: .*may be a header.*header=True or header=False"),
        ("400,470,500,kind\n" + MANY.replace("\n", ",a\n"), {}, "line 1: .*may be a header"),
        ("0,1,2\n0.5,1.0,7\n", {}, "line 1: the row may be a header of numbers"),
        ("0,1,2,3\n9,9,9,1\n", {}, "line 1: the row may be a header of numbers"),
        (
            "w kind\n1 5 a\n2 9 b\n3 4 a\n",
            {},
            "line 1: the row may be a header with no name for the row",
        ),
        ("1 2 a\n3,4,b\n5,6,c\n7,8,c\n", {}, "line 1, column 2: the row has 1"),
        ("1.200;5;a\n950;4;b\n", {}, "line 1, column 1: '1.200' may have a decimal or a thousands"),
        ("x,y\n1,a\n", {"header": False}, "line 1, column 1: 'x' is text"),
        (",x,y\n0,5,a\n1,6,b\n", {}, "line 1, column 1 has no name.*ignore=1"),
        ("1,2,a\n", {"regress": True}, "line 1, column 3: 'a' is text.*label="),
        ("1.234;2,5;a\n", {}, "line 1, column 2: '2,5' has a comma, but other numbers"),
        ("1,234\t2\ta\n12\t3\tb\n", {}, "line 1, column 1: '1,234' may have"),
        ('1,"a\n2,b\n3,"c\n', {}, "line 1: a quote is not closed"),
        ("".join(f"1,{i}\n" for i in range(21)), {}, "column 2: 21 different.*label="),
        ("1,a\n2,é\n".encode("cp1252"), {}, "line 2 is not utf-8 text.*encoding='cp1252'"),
        ("1,a\n".encode("utf-16-le"), {}, "line 1 is not utf-8 text.*encoding='cp1252'"),
        ("1,a\n2,b\n", {"encoding": "utf-16"}, "line 1 is not utf-16 text"),
        ('1,a\n2,b\n3,"c\n', {}, "line 3: a quote is not closed"),
        ('1,a\n"2"5,b\n', {}, "line 2: a quote is not closed, or is out of place"),
        ("950;a\n1,200;b\n900;a\n1,300;b\n", {}, "line 2, column 1: '1,200' may have a decimal or"),
        ("1,2,3\n" + MANY.replace(",", "0,"), {}, "line 1: .*may be a header.*header=True"),
        (MANY + "0.4o,1,1\n", {}, "line 31, column 1: '0.4o' is text.*ignore=1"),
        (MANY + "#DIV/0!,1,1\n" * 9, {}, "line 31, column 1: '#DIV/0!' is text"),
        ("".join(f"{i}.5,a\nunknown,b\n" for i in range(20)), {}, "line 2, column 1: 'unknown'"),
        (
            "p,x,y\n" + "".join(f"${i},1,a\n" for i in range(20)),
            {},
            "column 1: the whole column is written like '.0'",
        ),
        ("red,a\nblue,b\n", {}, "line 1: the row may be a header, or data.*header=True"),
        ("c,d,y\n" + "r,s,a\n" * 4 + "c,d,y\n", {}, "line 6: the header is repeated"),
        ("1,male\n2,NA\n3,male\n", {}, "line 2, column 2: the label is missing"),
        ("1,?,a\n", {"drop_missing": True}, "has no complete data rows"),
        ("x,y,z\n1,2,a\n", {"keep": "x", "ignore": 1}, "column 1 is both kept and ignored"),
        ("+1 1:0.5 3:2\n-1 2:1e-3\n", {}, "is in libsvm's sparse format; save it as CSV"),
        ("1,苹果\n".encode("gbk"), {}, "line 1 is not utf-8 text.*encoding='gbk'"),
        ("red,2,a\nblue,3,b\n" * 6 + "Total,30,\n", {}, "line 13: the row holds the totals"),
        ("\n,,\n", {}, "has no rows"),
        ("x,y\n", {}, "has no data rows"),
        ("1\n2\n", {}, "line 1: no feature column is left"),
        ("x,y\n1,a\n", {"label": "z"}, "line 1: the label column 'z' is not in the table.*1 to 2"),
        ("x,y\n1,a\n", {"label": 0}, "line 1: the label column '0' is not in the table"),
        ("x,x,y\n1,2,a\n", {"ignore": "x"}, "the ignored column 'x' fits several columns"),
        ("x,y\n1,a\n", {"ignore": "y"}, "the label column is ignored"),
        ("1,a\n" + "1" * (MAX_LINE + 1), {}, "line 2 is longer than the limit"),
        ("1," * MAX_COLUMNS + "a", {}, "line 1 has over the limit of 100,000 columns"),
        ("1," + "a" * 200_000, {}, "line 1: field larger than field limit"),
    ],
    ids=lambda value: ascii(value)[:30],
)
def test_what_is_ambiguous_is_refused_by_place(save, text, options, message):
    with pytest.raises(ValueError, match=r"t\.csv.*" + message) as caught:
        read_table(save(text), **options)
    assert "--" not in caught.value.describe({}, as_argument)


def test_errors_and_notes_advise_keyword_arguments(save):
    path = save("1,2,a\n3,4,\n")
    with pytest.raises(InputError) as caught:
        read_table(path)
    assert caught.value.place == {"file": str(path), "line": 2, "column": 3}
    assert caught.value.options == (("drop_missing", True),)
    with pytest.raises(InputError, match="column 1: .*holds text.*give ignore=1 to read_table$"):
        file2matrix(save("M,2,a\nF,4,b\n"))
    path = save("1,2,a\n3,?,b\n")
    with pytest.raises(InputError, match="column 2: .*give drop_missing=True to read_table$"):
        file2matrix(path)
    with pytest.raises(InputError, match="has no rows$"):
        file2matrix(save(""))
    with_ids = save("".join(f"{i},{i % 3},{i % 2}\n" for i in range(30)))
    assert read_table(with_ids).notes[-1].endswith("may be an id; give ignore=1 or keep=1")


def test_notes_name_what_the_commands_would_leave_out(save):
    path = save("id,name,x,gap,y\n" + "".join(f"{i},Mr {i},{i % 3},,{i % 2}\n" for i in range(30)))
    table = read_table(path)
    assert table.columns == ["id", "name", "x", "gap"]
    assert [note.partition("t.csv: ")[2] for note in table.notes[1:]] == [
        "id seems to be an id; to leave it out, give ignore=1",
        "name seems to be free text (30 different values); to leave it out, give ignore=2",
        "gap seems to be empty; to leave it out, give ignore=4",
    ]
    assert len(read_table(path, keep="id", ignore=[2, 4]).notes) == 1


def test_leading_zeros_mark_a_few_codes_wherever_they_stand(save):
    path = save("94110,1.5,a\n" * 200 + "02134,2.5,b\n")
    assert read_table(path).categories == {0: {"94110", "02134"}}
    assert file2matrix(path)[0][-2:] == [[94110, 1.5], [2134, 2.5]]
    for cells in ([f"{i:03}" for i in range(150)] * 2, ["01", "02"], ["05", "0.5"] * 2, "0101"):
        assert not read_table(save("".join(f"{x},a\n" for x in cells))).categories


def test_keep_leaves_numbers_as_numbers(save):
    assert read_table(save("10001,a\n94110,b\n" * 3), keep=1).rows[0] == [10001]


def test_bad_options_and_archives(save):
    with pytest.raises(ValueError, match="'klingon' is not a known encoding"):
        read_table(save("1,a"), encoding="klingon")
    with pytest.raises(ValueError, match="the delimiter is '::'"):
        read_table(save("1,a"), delimiter="::")
    with pytest.raises(ValueError, match="t.xlsx is an Excel workbook.*save the table as CSV$"):
        read_table(save(b"PK\3\4\x14\0", "t.xlsx"))
    whole = gzip.compress(MANY.encode())
    for damaged in (whole[:-9], b"1,a\n", whole[:10] + b"\xff" * 30):
        with pytest.raises(ValueError, match="t.gz is not a whole gzip file"):
            read_table(save(damaged, "t.gz"))


def test_notes_tell_all_that_was_left_out(save):
    path = save("Pets\nsize,pet\n1,cat\n?,dog\n3,Cat\n4,dog\n")
    table = read_table(path, drop_missing=True)
    assert [note.removeprefix(f"{path}: ") for note in table.notes] == [
        "3 rows, 1 feature column (size), label column 2 (pet), header on line 2",
        "skipped as a title: line 1",
        "dropped 1 row with missing values: line 4",
        "labels differ only in letter case: 'cat', 'Cat'",
    ]
    table_of_slips = read_table(save("red,1,a\n" * 5 + "red.,1,a\nＲed,2,a\n", "slips.csv"))
    assert table_of_slips.notes[1].endswith("values of column 1 look alike: 'red', 'red.', 'Ｒed'")
    assert table.lines == [3, 5, 6] and table.notes[0] in repr(table)


TRAINING = "id,w,h,kind\n1,1,50,tall\n2,50,1,wide\n"


@pytest.mark.parametrize(
    "text",
    [
        "2,49",
        "w,h\n2,49",
        " H ;W\n49;2",
        "kind,h,note,w\n?,49,hi,2",
        "9,2,49,?",
        TRAINING[:12] + "9,2,49,",
    ],
)
def test_queries_are_matched_to_the_training_columns(save, text):
    training = read_table(save(TRAINING), ignore="id")
    assert read_queries(save(text, "q.csv"), training).rows == [[2, 49]]


@pytest.mark.parametrize(
    ("text", "labelled", "message"),
    [
        ("w,depth\n2,49", False, "line 1: no column is named 'h'"),
        ("w,h,h\n2,49,3", False, "line 1: a column's name repeats"),
        ("2", False, "line 1 has 1 column.*give the 2 features"),
        ("9,2,49", False, "the extra column may be the label or an ignored one"),
        ("9,2,", False, "line 1: an empty cell may be a missing value"),
        ("9\t\t49", False, "line 1: an empty cell may be a missing value"),
        ("0,1\n2.0,49.0", False, "line 1: the row may be a header of column numbers"),
        (",0,1\n0,2.0,49.0", False, "line 1: the row may be a header of column numbers"),
        ("h w\n49,2\n2,49", False, "line 1: the row names the columns but does not line up"),
        ("2,49\n3,48\n4,x", False, "line 3, column 2: 'x' is text.*fix it$"),
        ("w,h\n2,49", True, "has no label column"),
    ],
)
def test_queries_that_cannot_be_matched(save, text, labelled, message):
    training = read_table(save(TRAINING), ignore="id")
    with pytest.raises(ValueError, match=message):
        read_queries(save(text, "q.csv"), training, labelled=labelled)


@pytest.mark.parametrize("regress", [False, True])
def test_an_id_does_not_push_a_feature_into_the_labels_place(save, regress):
    training = read_table(save("1,50,0\n50,1,1\n"), regress=regress)
    with pytest.raises(
        ValueError, match="line 1, column 3: the column stands where the label does"
    ):
        read_queries(save("1,2,49\n2,3,48\n3,49,2", "q.csv"), training)
    for text in ("2,49,1.0", "2,49,?", "2,49,"):
        assert read_queries(save(text, "q.csv"), training).rows == [[2, 49]]


def test_queries_for_a_table_without_names(save):
    training = read_table(save("a;1,5\nb;2,5\n"), label=1)
    for text in ("1,25", "x\n1,25", "a;1,25"):
        assert read_queries(save(text, "q.csv"), training).rows == [[1.25]]


WORDS = [
    [colour, size, "yes" if size == "big" else "no"]
    for colour in ("red", "sky blue", "green")
    for size in ("big", "small", "big")
]
DOORS = [
    [doors, kind, "ab"[i % 2]] for i in range(3) for doors in ("5more", "2", "3") for kind in "xy"
]


@pytest.mark.parametrize("rows", [WORDS, DOORS])
@pytest.mark.parametrize("gap", [",", ";", "\t", "|", " "])
@pytest.mark.parametrize("top", ["", "{header}", "Cars\n\n{header}", "Cars{gap}{gap}\n{header}"])
def test_a_table_of_text_gets_its_delimiter_and_header(save, rows, gap, top):
    dress = '"{}"' if gap == " " else "{}"
    top = top.format(header=gap.join(["one", "two", "class\n"]), gap=gap)
    table = read_table(save(top + "\n".join(gap.join(map(dress.format, row)) for row in rows)))
    assert [[*row, y] for row, y in zip(table.rows, table.labels)] == rows
    assert table.columns == (["one", "two"] if top else ["column 1", "column 2"])


def test_text_that_comes_late_or_rarely(save):
    table = read_table(save("2,a\n3,b\n" * 60 + "5more,a\n" * 30))
    assert table.categories == {0: {"2", "3", "5more"}} and table.rows[0] == ["2"]
    path = save("2,a\n3,b\n" * 60 + "5more,a\n")
    with pytest.raises(InputError, match="line 121, column 1: '5more' is text"):
        read_table(path)
    assert read_table(path, keep=1).categories == {0: {"2", "3", "5more"}}


ARFF = """@RELATION 'the weather'

@attribute 'sky, today' {sunny, 'it\\'s wet', NA}
@attribute "wind"\tREAL % knots
@attribute floor{1,2}
@attribute day date "yyyy-MM-dd"
@attribute play {yes, no}
@data
% The first day
sunny, 1.5, 1, 2026-01-01, yes
'it\\'s wet',?,2,?,no % wet
NA,3,?,"2026-01-03",no
"""


def test_arff(save):
    table = read_table(save("% A comment\n" * 300 + ARFF), ignore="day")
    assert table.rows == [["sunny", 1.5, "1"], ["it's wet", None, "2"], ["NA", 3, None]]
    assert (table.columns, table.labels) == (["sky, today", "wind", "floor"], ["yes", "no", "no"])
    assert table.lines == [310, 311, 312]
    assert read_queries(save(ARFF, "q.arff"), table, labelled=True).rows == table.rows


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("sunny, 1.5", "suny, 1.5", "line 10, column 1: 'suny' is not among the values"),
        ("1.5", "1.5o", "line 10, column 2: '1.5o' is text"),
        ("NA,3,?,", "{0 NA, 1 3}%", "line 12 is not a row of 5 values; sparse"),
        ("REAL", "relational", "line 4 is not a numeric, nominal"),
        (ARFF[ARFF.index("@data") :], "", "has no @data line"),
    ],
)
def test_bad_arff(save, old, new, message):
    with pytest.raises(InputError, match=message):
        read_table(save(ARFF.replace(old, new)))


MIXED = "colour,doors,size,y\n" + "red,2,1.5,a\nblue,5more,,b\n?,2,3,a\nred,5more,4,b\n"


@pytest.mark.parametrize(
    ("text", "rows"),
    [
        ("red,2.0,7", [["red", "2", 7]]),
        ("pink,5more,", [["pink", "5more", None]]),
        ("red\t\t\nred\t2\t1", [["red", None, None], ["red", "2", 1]]),
        ("red,,\nNA,2,1", [["red", None, None], [None, "2", 1]]),
        ("red,5more,?\nred,2,1\nred,2,1", [["red", "5more", None], *[["red", "2", 1]] * 2]),
        (",,\nred,2,1\n\n,,\n", [[None] * 3, ["red", "2", 1], [None] * 3]),
        ("Cars\n,,\nsize,doors,colour\n,,\n1,2,red", [[None] * 3, ["red", "2", 1]]),
    ],
)
def test_every_query_row_is_read_as_in_training(save, text, rows):
    assert (
        read_queries(save(text, "q.csv"), read_table(save(MIXED)), drop_missing=True).rows == rows
    )


@pytest.mark.parametrize("gap", [",", ";", "|", " "])
@pytest.mark.parametrize("width", [1, 2])
def test_numbers_within_text_do_not_choose_a_querys_delimiter(save, gap, width):
    cell = '"size 5"' if gap == " " else "size 5"
    training = read_table(save(gap.join([*[cell] * width, "a\n"])), delimiter=gap, header=False)
    assert read_queries(save(gap.join([cell] * width), "q.csv"), training).rows == training.rows


def test_a_single_column_of_text(save):
    training = read_table(save("my doors\ty\n" + "2\t0\na, b\t1\n" * 3))
    assert read_queries(save("my doors\n2\na, b\na, b", "q.csv"), training).rows == [
        ["2"],
        ["a, b"],
        ["a, b"],
    ]


def test_text_that_recurs_at_the_top_is_data(save):
    assert len(read_table(save("more red a\nmore red b\n" + "2 red a\n4 blue b\n" * 3)).rows) == 8


def test_a_blank_line_within_a_single_column_is_a_query(save):
    queries = read_queries(save('\nx\n1\n\n""\n2\n\n', "q.csv"), read_table(save("x,y\n1,a\n")))
    assert queries.rows == [[1], [None], [None], [2]]


@pytest.mark.parametrize(
    ("training", "queries", "message"),
    [
        ("x;y\n950;a\n1200;b\n", "x\n1.250\n", "q.csv, line 2, column 1: '1.250' may have"),
        ("x,z,y\n950,1,a\n1200,2,b\n", "1,250;2\n", "q.csv, line 1, column 1: '1,250' may have"),
        ("x,x,y\n1,2,a\n", "x,y\n1,a\n", "t.csv, line 1: a column's name repeats"),
        (MIXED, "color,doors,size\nred,2,1", "no column is named 'colour'"),
        ("r,s,a\nr,t,a\nr,t,b\nr,s,b\nr,s,b", "c,d\nr,s", "q.csv, line 1: the row may be a header"),
        (
            "r,s,a\nr,t,a\nr,t,b\nr,s,b\nr,s,b",
            "7,r,s\n8,r,t",
            "column 3: the column stands where the label",
        ),
    ],
)
def test_queries_that_would_be_misread(save, training, queries, message):
    with pytest.raises(InputError, match=message):
        read_queries(save(queries, "q.csv"), read_table(save(training)))


SCRAPS = ["@relation r\n@attribute x real\n", "@attribute y {a}\n", "@data\n", "%"]
SCRAPS += [*',;\t "\n\n\r?a#-.e\ufeff\0', "1", "2.5", "NA", "é", "1,2,a\n", "x,y,z\n", "٣", "²"]


@settings(max_examples=8 * settings.default.max_examples)
@given(
    st.one_of(st.text(), st.binary(), st.lists(st.sampled_from(SCRAPS), max_size=25).map("".join)),
    st.fixed_dictionaries(
        {},
        optional={
            "label": st.sampled_from([1, "x", None]),
            "header": st.booleans(),
            "delimiter": st.sampled_from(",\t "),
            "drop_missing": st.booleans(),
        },
    ),
)
def test_any_text_gives_a_table_or_our_own_error(save, text, options):
    training, path = read_table(save("x,y,z\n1,2,a\n", "train.csv")), save(text)
    for read in (lambda: read_table(path, **options), lambda: read_queries(path, training)):
        try:
            table = read()
        except ValueError as error:
            assert type(error) is InputError and str(error).startswith(str(path))
            assert "\n" not in str(error) and error.place["file"] == str(path)
        else:
            assert table.rows and {len(row) for row in table.rows} == {len(table.columns)}
            assert len(table.labels) in (0, len(table.rows))


def test_the_books_readers(save):
    assert file2matrix(save("1\t2\tyes\n3\t4\tno\n")) == ([[1, 2], [3, 4]], ["yes", "no"])
    assert file2matrix(save("1\t3\n2\t-1\n"))[1] == [3, -1]
    assert file2matrix(save("1\t3\n2\t2.5\n"))[1] == ["3", "2.5"]
    assert img2vector(save("\ufeff011\r\n100\r\n\r\n")) == [0, 1, 1, 1, 0, 0]
    for text, message in [
        ("01\n0", "line 2 has 1 pixels"),
        ("0x", "column 2: 'x'"),
        ("", "no pixels"),
    ]:
        with pytest.raises(ValueError, match=re.escape(message)):
            img2vector(save(text))
