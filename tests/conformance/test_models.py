"""Views, tables and seeds, and what is added to them."""

from datetime import date

import pytest


def model(sql, **config):
    return f"{{{{ config(**{config!r}) }}}}\n{sql}"


@pytest.mark.parametrize(
    "kinds",
    [("view", "table", "table", "view", "view"), ("table", "materialized_view", "materialized_view", "view")],
)
def test_a_model_can_be_rebuilt_as_any_kind(project, kinds):
    for number, kind in enumerate(kinds):
        project.models(a=model(f"select {number} as x", materialized=kind)).build(full_refresh=True)
        assert project.rows("a") == [(number,)]


@pytest.mark.parametrize(
    "broken",
    [{"sql": "select no_such_column"}, {"sql": "select 2 as x", "post_hook": "select no_such_column"}],
)
def test_a_failed_model_leaves_the_previous_table(project, broken):
    project.models(a=model("select 1 as x", materialized="table")).build()
    assert project.models(a=model(materialized="table", **broken)).statuses() == {"a": "error"}
    assert project.rows("a") == [(1,)]


def test_seeds_keep_their_values(project):
    text = '\ufeffid,code,Order Note,day,big\r\n1,007,"it\'s ""é"", ok",2024-01-31,9007199254740993\r\n2,8,,,\r\n'
    project.write({"seeds/s.csv": text.encode()}).build()
    assert project.rows("s") == [
        (1, "007", 'it\'s "é", ok', date(2024, 1, 31), 9007199254740993),
        (2, "8", None, None, None),
    ]


def test_a_seed_follows_its_file_and_a_bad_one_leaves_the_table(project):
    project.write({"seeds/s.csv": "a\n1\n"}).build()
    project.configure(seeds={"+column_types": {"b": "integer"}}).write({"seeds/s.csv": "a,b\nx,02\n"}).build()
    assert project.write({"seeds/s.csv": "a,b\ny,not a number\n"}).statuses() == {"s": "error"}
    assert project.rows("s") == [("x", 2)]


def test_comments_reach_the_catalog_as_text(project):
    text = 'It\'s "odd"; drop table a; -- $$ \\ %s'
    project.write(
        {
            "models/p.yml": {
                "models": [
                    {"name": "a", "description": text, "columns": [{"name": "X", "description": text}]}
                ]
            }
        }
    )
    config = {
        "materialized": "table",
        "persist_docs": {"relation": True, "columns": True},
        "indexes": [{"columns": ["x"]}],
    }
    for _ in range(2):
        project.models(a=model("select 1 as x", **config)).build()
    project.api.docs_generate()
    table = project.artifact("catalog.json")["nodes"]["model.shop.a"]
    assert table["metadata"]["comment"] == text
    assert [column["comment"] for column in table["columns"].values()] == [text]


CONTRACT = """
    models:
      - name: a
        config: {materialized: table, contract: {enforced: true}}
        constraints: [{type: check, expression: id > 0}]
        columns:
          - {name: id, data_type: int, constraints: [{type: primary_key}]}
          - {name: label, data_type: varchar(10), constraints: [{type: not_null}]}
"""


def test_contracts(project):
    def attempt(items):
        return project.models(a=f"select {items}")

    label = "cast('x' as varchar(10)) as label"
    project.write({"models/p.yml": CONTRACT})
    for _ in range(2):
        attempt(f"{label}, 1 as id").build()
    message = attempt("1.5 as id, 1 as extra").failure()
    assert [line.split(":")[0].strip().lower() for line in message.splitlines()[1:]] == [
        "id",
        "label",
        "extra",
    ]
    assert attempt(f"0 as id, {label}").statuses() == {"a": "error"}
    assert project.rows("a") == [(1, "x")]
    project.api.docs_generate()
    (key,) = project.artifact("warehouse.json")["relations"]["model.shop.a"]["keys"]
    assert key["type"] == "primary_key"


DAY = "dbt.date(2024, 1, 31)"


@pytest.mark.parametrize(
    ("call", "expected"),
    [
        (f"dbt.cast(dbt.dateadd('month', 1, {DAY}), 'date')", date(2024, 2, 29)),
        (f"dbt.cast(dbt.dateadd('quarter', -1, {DAY}), 'date')", date(2023, 10, 31)),
        (f"dbt.datediff({DAY}, dbt.date(2024, 2, 1), 'month')", 1),
        (f"dbt.datediff({DAY}, dbt.date(2024, 2, 3), 'week')", 0),
        (f"dbt.datediff({DAY}, dbt.date(2024, 2, 4), 'week')", 1),
        (f"dbt.datediff({DAY}, dbt.date(2023, 12, 31), 'day')", -31),
        (f"dbt.cast(dbt.date_trunc('month', {DAY}), 'date')", date(2024, 1, 1)),
        (f"dbt.last_day({DAY}, 'quarter')", date(2024, 3, 31)),
        ("dbt.concat([\"'a'\", \"'b'\"])", "ab"),
        ("dbt.hash(\"'a'\")", "0cc175b9c0f1b6a831c399e269772661"),
        ("dbt.split_part(\"'a-b-c'\", \"'-'\", -1)", "c"),
        ("dbt.right(\"'abc'\", 2)", "bc"),
        ("dbt.position(\"'b'\", \"'abc'\")", 2),
        ("dbt.length(dbt.replace(\"'abc'\", \"'b'\", \"'xx'\"))", 4),
        ('dbt.string_literal(dbt.escape_single_quotes("it\'s"))', "it's"),
        ("dbt.safe_cast(\"'12'\", dbt.type_int())", 12),
    ],
)
def test_cross_database_macros(project, call, expected):
    project.models(a=f"select {{{{ {call} }}}} as x").build()
    assert project.rows("a") == [(expected,)]


def test_date_spine(project):
    project.models(a="{{ dbt.date_spine('day', dbt.date(2024, 2, 28), dbt.date(2024, 3, 1)) }}").build()
    assert project.rows("a", "cast(date_day as date)") == [(date(2024, 2, 28),), (date(2024, 2, 29),)]
