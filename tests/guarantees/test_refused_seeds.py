"""When a warehouse refuses a seed's value, the error has that value's line in the file."""

import pytest

from tests.warehouses.venues import project_on


@pytest.fixture(params=["duckdb", "postgres"])
def project(request, tmp_path):
    with project_on(request.param, request, tmp_path) as sandbox:
        yield sandbox


@pytest.mark.parametrize(
    ("kind", "good", "bad"),
    [
        ("decimal(5,2)", "10.5", "N/A"),
        ("decimal(5,2)", "10.5", '"1,5"'),
        ("decimal(5,2)", "10.5", "123456.5"),
        ("date", "2024-01-31", "soon"),
        ("boolean", "true", "maybe"),
        ("json", "[1]", '"{""a"": oops}"'),
        ("uuid", "6ba7b810-9dad-11d1-80b4-00c04fd430c8", '"first\nsecond"'),
    ],
)
def test_the_line_counts_titles_blank_rows_and_line_breaks(project, kind, good, bad):
    text = f'Prices\nnote,odd,n\n"two\nlines",{good},1\n\n{bad},{bad},2\nx,{good},3\n'
    project.configure(seeds={"+column_types": {"note": "varchar", "odd": kind}})
    message = project.write({"seeds/s.csv": text}).failure()
    assert message.startswith("seeds/s.csv:6: ")
    assert "column odd" in message.replace('"', "") and bad.strip('"')[-4:] in message
    assert "seed.csv" not in message and "line 2" not in message.lower()


def test_the_line_is_right_in_a_file_that_is_read_in_parts(project):
    rows = [f'{number},"{"x" * 200}\ny"' for number in range(60_000)]
    rows[55_000] = "none,x"
    project.configure(seeds={"+column_types": {"n": "integer"}})
    message = project.write({"seeds/s.csv": "\n".join(["n,note", *rows])}).failure()
    assert message.startswith("seeds/s.csv:110002: ")
