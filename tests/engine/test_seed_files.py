import csv
import io

import pytest
from hypothesis import given
from hypothesis import strategies as st

from catalog import CatalogError
from catalog.engine.seed_files import SeedSettings, read_seed


@pytest.mark.parametrize(
    ("cells", "kind", "values"),
    [
        (["1", "-2", " 3"], "integer", ["1", "-2", "3"]),
        (["1.0", "2"], "integer", ["1", "2"]),
        (["2147483648"], "bigint", ["2147483648"]),
        (["9" * 30], "decimal", ["9" * 30]),
        (["9" * 50], "text", ["9" * 50]),
        (["007", "8"], "text", ["007", "8"]),
        (["+4912345"], "text", ["+4912345"]),
        (["1.5", "", "null"], "float", ["1.5", None, None]),
        (["0.1234567890123456789"], "decimal", ["0.1234567890123456789"]),
        (["TRUE", "false"], "boolean", ["true", "false"]),
        (["2024-1-5"], "date", ["2024-01-05"]),
        (["2024-02-30"], "text", ["2024-02-30"]),
        (["01/02/2024"], "text", ["01/02/2024"]),
        (["2024-01-05 10:00:00"], "timestamp", ["2024-01-05 10:00:00"]),
        (["2024-01-05T10:00:00+02:00"], "timestamp", ["2024-01-05 08:00:00"]),
        (["", ""], "integer", [None, None]),
    ],
)
def test_types(cells, kind, values):
    column = read_seed("a,b\n" + "".join(f"{cell},x\n" for cell in cells)).columns[0]
    assert (column.type, column.values) == (kind, values)


@pytest.mark.parametrize(
    "text",
    [
        "id,price\r\n1,2.5\r\n2,3\r\n",
        "id;price\n1;2,5\n2;3\n",
        "id\tprice\n1\t2.5\n2\t3",
        "sep=|\nid|price\n1|2.5\n2|3\n",
        "Prices\n\nid,price\n1,2.5\n\n2,3\n\n\n",
        "Prices;\n;\nid;price\n1;2,5\n2;3\n;\n",
        "id, price\n1, 2.5\n2, 3\n",
        " id , price ,\n1,2.5,\n2,3,\n",
    ],
)
def test_a_file_as_people_save_it_reads_as_the_clean_one(text):
    assert read_seed(text) == read_seed("id,price\n1,2.5\n2,3\n")


@pytest.mark.parametrize(
    ("text", "values"),
    [
        ('a,b\n"1,234.5",x\n7,x', ["1234.5", "7"]),
        ("a;b\n1.234,5;x\n7;x", ["1234.5", "7"]),
        ("a;b\n1 234,5;x\n7;x", ["1234.5", "7"]),
        ("a;b\n1,234;x\n7;x", ["1,234", "7"]),
        ('a,b\n"1,2",x\n7,x', ["1,2", "7"]),
        ("a;b\n192.168.100.200;x", ["192.168.100.200"]),
        ("a;b\n555 123 456;x", ["555 123 456"]),
    ],
)
def test_numbers_are_respelt_only_when_one_reading_fits(text, values):
    assert read_seed(text).columns[0].values == values


@pytest.mark.parametrize("spelt", ["31/01/2024", "1/31/2024", "31.01.2024", "2024/01/31", "31 Jan 2024"])
def test_other_date_spellings_stay_text_with_a_note_until_they_are_asked_for(spelt):
    notes = []
    assert read_seed(f"day\n{spelt}", note=notes.append).columns[0].values == [spelt]
    date_format = notes[0].split("'")[-2]
    column = read_seed(f"day\n{spelt}", SeedSettings(date_format=date_format)).columns[0]
    assert (column.type, column.values) == ("date", ["2024-01-31"])
    assert read_seed(f"day\n{spelt}", SeedSettings(column_types={"day": "date"})).columns[0].values == [
        "2024-01-31"
    ]


def test_day_and_month_are_never_guessed():
    with pytest.raises(CatalogError, match="`date_format` to '%d/%m/%Y' or '%m/%d/%Y'"):
        read_seed("day\n01/02/2024", SeedSettings(column_types={"day": "date"}))


def test_line_breaks_and_quotes_reach_the_warehouse(project):
    texts = ["one\ntwo", "one\r\ntwo", "one\rtwo", 'say "so"', "back\\", " x "]
    file = io.StringIO()
    csv.writer(file).writerows([("n", "note"), *enumerate(texts)])
    project.write({"seeds/s.csv": file.getvalue().encode()}).build()
    assert project.rows("s") == list(enumerate(texts))


def test_a_single_column_is_not_split_or_taken_for_a_title():
    assert read_seed("note\n1;2\n\n3;4\n").columns[0].values == ["1;2", None, "3;4"]


@pytest.mark.parametrize(
    ("text", "line", "cause"),
    [
        ("a,b\n1,2\n1\n", 3, "has 1 values, and the header has 2"),
        ('a,b\n"x\ny",2\n1,2,3\n', 4, "has 3 values"),
        ('a,b\n1,2\n"open,2\n', 3, "never closed"),
        ("a,A\n1,2\n", 1, "a name of its own"),
    ],
)
def test_errors_name_the_line(text, line, cause):
    with pytest.raises(CatalogError, match=cause) as caught:
        read_seed(text)
    assert caught.value.line == line


@given(st.lists(st.tuples(*[st.text("ab ,;\"'\n\t|\\é0", min_size=1).map("x{}".format)] * 2), max_size=8))
def test_any_text_survives(rows):
    file = io.StringIO()
    csv.writer(file).writerows([("first", "second"), *rows])
    assert read_seed(file.getvalue()).typed().rows == rows
