import gzip
import json
import re
import unicodedata
from pathlib import Path

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from pyknn import file2matrix, img2vector, read_table
from pyknn.errors import InputError, as_argument
from pyknn.files import MAX_LINE
from pyknn.tables.sheet import MAX_COLUMNS

TABLES = Path(__file__).parent / "tables"
NAMES = ["width", "Höhe", "Na", "kind"]
ROWS = [[1.5, -2.0, 300.0], [0.25, 7.0, 1.0], [2.0, 0.5, 40.0], [9.0, 1.125, 0.0]]
LABELS = ["café", "猫", "NA", "Ωmega"]


def read_queries(path, training):
    return read_table(path, like=training, label=None)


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


def cases(folder):
    """Each file in a folder of tables/, with what FOLDER.json expects of it."""
    expected = json.loads((TABLES / f"{folder}.json").read_text("utf-8"))
    assert sorted(expected) == sorted(path.name for path in (TABLES / folder).iterdir())
    return [pytest.param(TABLES / folder / name, case, id=name) for name, case in expected.items()]


@pytest.mark.parametrize(("path", "case"), cases("read"))
def test_particular_files(path, case):
    table = read_table(path, **case.get("options", {}))
    assert (table.rows, table.labels) == (case["rows"], case["labels"])


@pytest.mark.parametrize(("path", "case"), cases("refused"))
def test_what_is_ambiguous_is_refused_by_place(path, case):
    with pytest.raises(InputError, match=f"{re.escape(path.name)}.*{case['message']}") as caught:
        read_table(path, **case.get("options", {}))
    assert "--" not in caught.value.describe({}, as_argument)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("1,a\n" + "1" * (MAX_LINE + 1), "line 2.* longer than the limit"),
        ("1," * MAX_COLUMNS + "a", "line 1: the row has over the limit of 100,000 columns"),
        ("1," + "a" * 200_000, "line 1: .*field larger than field limit"),
    ],
    ids=["line", "columns", "cell"],
)
def test_limits(save, text, message):
    with pytest.raises(InputError, match=message):
        read_table(save(text))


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
    with pytest.raises(ValueError, match="t.xlsx.* an Excel workbook.*save the table as CSV$"):
        read_table(save(b"PK\3\4\x14\0", "t.xlsx"))
    whole = gzip.compress(b"1,a\n" * 30)
    for damaged in (whole[:-9], b"1,a\n", whole[:10] + b"\xff" * 30):
        with pytest.raises(ValueError, match="t.gz.* not a whole gzip file"):
            read_table(save(damaged, "t.gz"))


def test_notes_tell_all_that_was_left_out(save):
    path = save("Pets\nsize,pet\n1,cat\n?,dog\n3,Cat\n4,dog\n")
    table = read_table(path, drop_missing=True)
    assert [note.removeprefix(f"{path}: ") for note in table.notes] == [
        "3 rows, 1 feature column (size), label column 2 (pet), header on line 2",
        "skipped as a title: line 1",
        "labels look alike: 'cat', 'Cat'",
        "dropped 1 row with missing values: line 4",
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
    ("text", "message"),
    [
        ("w,depth\n2,49", "line 1: no column is named 'h'"),
        ("w,h,h\n2,49,3", "line 1: a column's name repeats"),
        ("2", "line 1: the row has 1 column.*give the 2 features"),
        ("9,2,49", "the extra column may be the label or an ignored one"),
        ("9,2,", "line 1: an empty cell may be a missing value"),
        ("9\t\t49", "line 1: an empty cell may be a missing value"),
        ("0,1\n2.0,49.0", "line 1: the row may be a header of column numbers"),
        (",0,1\n0,2.0,49.0", "line 1: the row may be a header of column numbers"),
        ("h w\n49,2\n2,49", "line 1: the row names the columns but does not line up"),
        ("2,49\n3,48\n4,x", "line 3, column 2: 'x' is text.*fix it$"),
    ],
)
def test_queries_that_cannot_be_matched(save, text, message):
    training = read_table(save(TRAINING), ignore="id")
    with pytest.raises(ValueError, match=message):
        read_queries(save(text, "q.csv"), training)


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
    assert read_table(save(ARFF, "q.arff"), like=table).rows == table.rows


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("sunny, 1.5", "suny, 1.5", "line 10, column 1: 'suny' is not among the values"),
        ("1.5", "1.5o", "line 10, column 2: '1.5o' is text"),
        ("NA,3,?,", "{0 NA, 1 3}%", "line 12: the line is not a row of 5 values.*sparse"),
        ("REAL", "relational", "line 4: the line is not a numeric, nominal"),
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
    assert read_queries(save(text, "q.csv"), read_table(save(MIXED))).rows == rows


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


def test_a_second_file_gets_the_types_and_spellings_of_the_first(save):
    rows = "".join(
        f"{code},{doors},{y}\n" for code, doors, y in [("02134", 2, 1), ("94110", "5+", 0)] * 3
    )
    training = read_table(save("zip,doors,y\n" + rows))
    test = read_table(save("y,doors,zip\n1.0,2.0,02134\n0.0,2,94110\n", "q.csv"), like=training)
    assert (test.rows, test.labels) == ([["02134", "2"], ["94110", "2"]], ["1", "0"])
    assert (test.columns, list(test.categories)) == (training.columns, [0, 1])


def test_a_second_file_has_labels_only_if_it_holds_them(save):
    training = read_table(save(TRAINING), ignore="id")
    for text in ("w,h\n2,49", "w,h,kind\n2,49,?"):
        assert read_table(save(text, "q.csv"), like=training).labels == []
    path = save("w,h,kind\n2,49,tall\n3,4,\n", "q.csv")
    with pytest.raises(InputError, match="line 3, column 3: the label is missing"):
        read_table(path, like=training)
    assert read_table(path, like=training, drop_missing=True).labels == ["tall"]


def test_options_beside_like_must_agree_with_it(save):
    path = save(TRAINING)
    training = read_table(path, ignore="id")
    assert read_table(path, like=training, label="kind", ignore="id").rows == training.rows
    for options in ({"label": "w"}, {"ignore": "h"}, {"regress": True}):
        with pytest.raises(InputError, match="the options differ"):
            read_table(path, like=training, **options)
    with pytest.raises(TypeError, match="give a table from read_table"):
        read_table(path, like=path)


@pytest.mark.parametrize(
    "form",
    ["2024-03-{:02}", "{:02}.03.2024", "3/{}/24", "{} Mar 2024", "March {}, 2024", "202403{:02}"]
    + ["2024-03-{:02}T08:00:00Z", "3/{}/2024 8:00 PM", "2024年3月{}日", "{}-Mar-24", "08:{:02}:00"],
)
def test_every_spelling_of_a_date_is_named_as_one(save, form):
    rows = "".join(f"{form.format(i % 3 + 1)}\t{i % 4}\t{i % 2}\n" for i in range(8))
    assert "when seems to be a date" in read_table(save("when\tx\ty\n" + rows)).notes[1]


@pytest.mark.parametrize("form", ["1{0}-2{0}", "Marketing 1{}", "16:{}", "9023145{}", "v1.{}.10"])
def test_what_only_resembles_a_date_is_a_feature(save, form):
    rows = "".join(f"{form.format(i % 3)},{i % 4},{i % 2}\n" for i in range(8))
    assert len(read_table(save("band,x,y\n" + rows)).notes) == 1


def test_groups_come_from_the_named_column_or_from_an_id_that_repeats(save):
    rows = [f"{i},{i // 6},{i // 2},{i % 2},{'pq?'[i // 4]},{i % 5},{i % 2}\n" for i in range(12)]
    path = save("row_id,site_id,patient_id,class_id,team,x,y\n" + "".join(rows))
    assert read_table(path).groups == [str(i // 2) for i in range(12)]
    assert read_table(path, ignore="patient_id").groups == read_table(path).groups
    assert read_table(path, keep="patient_id").groups == [*"000000111111"]
    assert read_table(path, keep=["patient_id", "site_id"]).groups is None
    assert read_table(path, group=None).groups is None
    table = read_table(path, group="team")
    assert table.groups[:8] == [*"ppppqqqq"] and len(set(table.groups[8:])) == 4
    assert "team" not in table.columns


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
@pytest.mark.slow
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
        ("01\n0", "line 2: the line has 1 pixels"),
        ("0x", "column 2: 'x'"),
        ("", "no pixels"),
    ]:
        with pytest.raises(ValueError, match=re.escape(message)):
            img2vector(save(text))
