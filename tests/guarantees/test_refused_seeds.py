"""When a warehouse refuses a seed's value, the error has that value's line in the file."""

import pytest

from tests.warehouses.venues import project_on

TYPES = {"note": "varchar", "price": "decimal(5,2)", "day": "date", "is_sold": "boolean"}


@pytest.fixture(params=["duckdb", "postgres"])
def project(request, tmp_path):
    with project_on(request.param, request, tmp_path) as sandbox:
        yield sandbox.configure(seeds={"+column_types": TYPES})


@pytest.mark.parametrize(
    ("row", "value", "column"),
    [
        ("N/A,N/A,2024-01-31,true", "N/A", "price"),
        ('x,"1,5",2024-01-31,true', "1,5", "price"),
        ("it's,1.5,soon,true", "soon", "day"),
        ("x,1.5,2024-01-31,maybe", "maybe", "is_sold"),
    ],
)
def test_the_line_counts_titles_blank_rows_and_line_breaks(project, row, value, column):
    text = f'Prices\nnote,price,day,is_sold\n"two\nlines",10.5,2024-01-30,false\n\n{row}\n'
    message = project.write({"seeds/s.csv": text}).failure()
    assert message.startswith(f"seeds/s.csv:6: '{value}' doesn't fit {TYPES[column]}, the type of '{column}'")
    assert len(message.splitlines()) == 2


def test_a_refusal_that_quotes_no_value_gets_no_line(project):
    project.configure(seeds={"+column_types": {"a": "integer not null"}})
    message = project.write({"seeds/s.csv": "a,b\n1,x\n,y\n"}).failure()
    assert message.startswith("seeds/s.csv: ") and "null" in message.lower()
