import csv
import io

import duckdb
import msgspec
import pytest

from catalog.artifacts.lineage import ColumnRef, Lineage
from catalog.artifacts.nodes import Node
from catalog.artifacts.reader import read_artifacts
from catalog.dictionary.build.assembly import build_dictionary
from catalog.dictionary.build.layers import layer_of
from catalog.dictionary.entries import Entry, EntryColumn, Relationship
from catalog.dictionary.export.rows import dictionary_csv
from catalog.dictionary.identifiers import identifier
from catalog.dictionary.questions.coverage import coverage_of, total
from catalog.dictionary.questions.sample_query import sample_query
from tests.dictionary.awkward import by_name, explained


def test_a_description_passes_through_renames_and_copies_with_its_origin(named):
    column = named["paid"].column("order_id")
    assert column.description == "The receipt number."
    assert column.inherited_from == ColumnRef("source.shop.raw.orders", "id")


def test_a_description_never_passes_through_a_calculation(named):
    assert named["raw.orders"].column("cents").description == "What was paid."
    assert named["stg_orders"].column("amount").description == ""
    assert named["paid"].column("amount").description == ""


def test_a_union_inherits_only_what_its_branches_agree_on(named):
    assert named["same_id"].column("order_id").description == "The receipt number."
    assert named["either_id"].column("id").description == ""


def test_a_warehouse_comment_fills_a_gap_and_says_so_downstream(named):
    column = named["mirror_notes"].column("note")
    assert (column.description, column.from_comment) == ("Typed by the till.", True)


def test_a_documented_column_that_does_not_exist_is_drift(named):
    assert {c.name: c.drift for c in named["stg_orders"].columns if c.drift} == {"coupon": "missing"}
    assert [column.name for column in named["raw.orders"].columns if column.name.lower() == "id"] == ["id"]


def test_nothing_is_drift_where_nothing_lists_the_columns(target):
    artifacts = read_artifacts(target)
    artifacts.catalog.nodes.clear()
    entry = by_name(build_dictionary(artifacts, Lineage()))["stg_orders"]
    assert [column.drift for column in entry.columns] == [None, None, None]
    assert sample_query(entry, "duckdb").startswith("select\n    *\n")


def test_keys_come_from_the_warehouse_and_from_tests(named):
    assert named["raw.orders"].primary_key == ["id"]
    assert named["stg_orders"].primary_key == ["order_id"]
    assert named["raw.orders"].relationships == [
        Relationship(["customer_id"], "source.shop.raw.people", ["id"], "test", "holds", "unknown")
    ]
    assert [test.about for test in named["raw.people"].tests] == ["source.shop.raw.orders"]


def test_keys_come_from_constraints(project):
    project.models(a="select 1 as x, 2 as y", b="select x, y as z from {{ ref('a') }}")
    foreign = {"type": "foreign_key", "columns": ["x", "z"], "to": "ref('a')", "to_columns": ["x", "y"]}
    models = [
        {"name": "a", "constraints": [{"type": "primary_key", "columns": ["X", "y"]}]},
        {"name": "b", "constraints": [foreign]},
    ]
    project.write({"models/p.yml": {"models": models}}).api.docs_generate(build=True)
    named = by_name(explained(project.folder / "target"))
    assert named["a"].primary_key == ["x", "y"]
    assert named["b"].relationships == [
        Relationship(["x", "z"], "model.shop.a", ["x", "y"], "constraint", "unverified", "unknown")
    ]


def test_the_copyable_query_runs(target, named):
    with duckdb.connect(target.parent / "db.duckdb", read_only=True) as database:
        assert database.sql(sample_query(named["front"], "duckdb")).fetchall() == [("a", 1)]
        assert len(database.sql(sample_query(named["stg_orders"], "duckdb")).columns) == 5


@pytest.mark.parametrize(
    ("path", "declared", "expected"),
    [
        ("finance/marts/a.sql", None, ("marts", "marts")),
        ("01_bronze/a.sql", None, ("01_bronze", "staging")),
        ("finance/fct_a.sql", None, ("marts", "marts")),
        ("finance/a.sql", None, ("finance", "other")),
        ("a.sql", None, ("models", "other")),
        ("staging/a.sql", "Gold", ("Gold", "marts")),
    ],
)
def test_layers(path, declared, expected):
    node = Node(unique_id="m", name=path.split("/")[-1][:-4], resource_type="model", path=path)
    assert layer_of(node, declared) == expected


def test_coverage_counts_inherited_descriptions_and_not_phantom_columns(named):
    measured = coverage_of(named["stg_orders"], named["stg_orders"].columns)
    assert (measured.columns, measured.described_columns, measured.inherited_columns) == (5, 3, 3)
    assert (measured.tested_columns, measured.traced_columns, measured.drifted_columns) == (2, 5, 1)
    assert total([measured, measured]).columns == 10
    assert total([]).tables == 0


def test_an_entry_can_be_stored_and_read_alone(named):
    for entry in named.values():
        assert msgspec.msgpack.decode(msgspec.msgpack.encode(entry), type=Entry) == entry


def rows_of(content):
    return list(csv.DictReader(io.StringIO(content.decode("utf-8-sig"))))


def test_the_csv_has_a_row_for_each_column(dictionary, named):
    row = rows_of(dictionary_csv(dictionary.entries, [named["stg_orders"]]))[0]
    assert (row["column"], row["description"]) == ("order_id", "The receipt number.")
    assert row["description_from"] == row["comes_from"] == "raw.orders.id"


@pytest.mark.parametrize("text", ["=1+1", "+1", "-1", "@SUM(A1)", "\t=1"])
def test_the_csv_holds_no_formula(text):
    entry = Entry(id="m", kind="model", name=text, layer=text, stage="other", owner=text)
    entry.columns = [EntryColumn(text, text, description=text)]
    [row] = rows_of(dictionary_csv({}, [entry]))
    assert {cell for cell in row.values() if text in cell} == {f"'{text}"}


@pytest.mark.parametrize(
    ("adapter", "spelt"),
    [
        *(
            (each, "`order`, id, `ID`")
            for each in ("mysql", "mariadb", "tidb", "doris", "singlestore", "glue")
        ),
        *((each, '"order", "id", ID') for each in ("snowflake", "oracle", "oceanbase_oracle", "exasol")),
        *((each, '"order", id, "ID"') for each in ("postgres", "duckdb", "one that we don't know")),
    ],
)
def test_names_are_quoted_as_the_adapters_dialect_needs(adapter, spelt):
    assert ", ".join(identifier(name, adapter) for name in ("order", "id", "ID")) == spelt
