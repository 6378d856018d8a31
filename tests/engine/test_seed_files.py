import csv
import io

import pytest
from hypothesis import given
from hypothesis import strategies as st

from catalog import CatalogError
from catalog.engine.seed_files import read_seed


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
        " id , price ,\n1,2.5,\n2,3,\n",
    ],
)
def test_a_file_as_people_save_it_reads_as_the_clean_one(text):
    assert read_seed(text) == read_seed("id,price\n1,2.5\n2,3\n")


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
