import csv
import io

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.guarantees.seeding import read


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
    column = read("a,b\n" + "".join(f"{cell},x\n" for cell in cells)).columns[0]
    assert (column.type, column.values) == (kind, values)


def test_line_breaks_and_quotes_reach_the_warehouse(project):
    texts = ["one\ntwo", "one\r\ntwo", "one\rtwo", 'say "so"', "back\\", " x "]
    file = io.StringIO()
    csv.writer(file).writerows([("n", "note"), *enumerate(texts)])
    project.write({"seeds/s.csv": file.getvalue().encode()}).build()
    assert project.rows("s") == list(enumerate(texts))


@given(st.lists(st.tuples(*[st.text("ab ,;\"'\n\t|\\é0", min_size=1).map("x{}".format)] * 2), max_size=8))
def test_any_text_survives(rows):
    file = io.StringIO()
    csv.writer(file).writerows([("first", "second"), *rows])
    assert read(file.getvalue()).typed().rows == rows
