"""Superset's export. `superset/` has two that Superset 6.1.0 made on the sample project, with only the database's
host changed, and the SQL that it ran when each chart was opened in a browser."""

import json
import shutil
import zipfile
from pathlib import Path

import pytest
import sqlglot
import yaml
from sqlglot import exp
from sqlglot.optimizer.pushdown_projections import pushdown_projections
from sqlglot.optimizer.qualify import qualify
from sqlglot.optimizer.scope import traverse_scope

from catalog import Project, open_dictionary
from catalog.consumers.discovery import read_consumers
from catalog.settings import ConsumerSettings
from tests.consumers.test_tracing_consumers import sources, traced
from tests.guarantees.folders import unpacked
from tests.sandbox import copy_of_sample

EXPORTS = Path(__file__).parent / "superset"
GENERATED = json.loads((EXPORTS / "generated_sql.json").read_text())


def read(path, events=None):
    return read_consumers([ConsumerSettings(path=str(path))], path, ([] if events is None else events).append)


@pytest.fixture(scope="module")
def sample(tmp_path_factory):
    folder = copy_of_sample(tmp_path_factory.mktemp("superset"))
    shutil.make_archive(str(folder / "bi/sales"), "zip", EXPORTS, "sales")
    shutil.copytree(EXPORTS / "customers", folder / "bi/customers")
    assert Project(project_dir=str(folder)).docs_generate(build=True, consumers=[folder / "bi"]).success
    return folder


def columns_behind(nodes, node, names=None):
    """The models' columns that a consumer's fields, and its rows, depend on."""
    columns = nodes[node]["columns"]
    refs = [ref for name in (columns if names is None else names) for ref in columns[name].get("sources", [])]
    found = set()
    for ref in refs + nodes[node].get("indirect", []):
        if ref["node"].startswith("consumer."):
            found |= columns_behind(nodes, ref["node"], [ref["column"]])
        else:
            found.add((ref["node"].rpartition(".")[2], ref["column"]))
    return found


def columns_in(sql, schema):
    """By sqlglot's optimizer, which lineage doesn't use."""
    query = pushdown_projections(
        qualify(sqlglot.parse(sql, "postgres")[0], schema=schema, db="analytics", dialect="postgres")
    )
    return {
        (table.name, column.name)
        for scope in traverse_scope(query)
        for column in scope.columns
        if isinstance(table := scope.sources.get(column.table), exp.Table)
    }


@pytest.mark.parametrize("title", GENERATED)
def test_a_chart_reads_the_columns_that_supersets_own_sql_does(sample, title):
    nodes = json.loads((sample / "target/lineage.json").read_text())["nodes"]
    tables = json.loads((sample / "target/catalog.json").read_text())["nodes"].values()
    schema = {
        "analytics": {each["metadata"]["name"]: dict.fromkeys(each["columns"], "int") for each in tables}
    }
    chart = f"consumer.superset.chart.{title.lower().replace(' ', '_')}"
    assert nodes[chart]["status"] == "complete"
    assert columns_behind(nodes, chart) == {
        each for sql in GENERATED[title] for each in columns_in(sql, schema)
    }


def test_impact_ends_at_the_charts_and_the_dashboard(sample):
    dictionary = open_dictionary(sample)
    failing = {
        each.name
        for each in dictionary.impact("fct_orders.refund_amount").if_dropped
        if each.effect == "fails"
    }
    assert {name for name in failing if name.startswith(("chart.", "dashboard."))} == {
        "chart.net_revenue",
        "dashboard.sales",
    }
    assert "dashboard.sales" in {
        each.name for each in dictionary.impact("fct_orders.store_id").if_dropped
    }  # its filter


def test_a_time_axis_is_not_a_copy_of_its_column(sample):
    nodes = json.loads((sample / "target/lineage.json").read_text())["nodes"]
    columns = nodes["consumer.superset.chart.margin_by_month"]["columns"]
    assert [columns[name]["kind"] == "passthrough" for name in ("order_date", "Order size")] == [False, True]


def test_no_database_address_is_published(sample):
    assert "warehouse.example.com" in (EXPORTS / "sales/databases/retail.yaml").read_text()
    written = [path for path in (sample / "target").rglob("*") if path.is_file()]
    assert not [path for path in written if b"warehouse.example.com" in unpacked(path)]


def test_links_are_on_the_server_that_the_settings_name():
    settings = ConsumerSettings(path=str(EXPORTS), url="https://bi.example.com")
    links = {each.name: each.url for each in read_consumers([settings], EXPORTS, print)}
    assert links["dashboard.sales"] == "https://bi.example.com/superset/dashboard/sales/"
    assert links["chart.net_revenue"] == "https://bi.example.com/explore/?slice_id=1"


def test_exports_that_overlap_give_each_chart_once(tmp_path):
    for name in ("monday", "tuesday"):
        shutil.make_archive(str(tmp_path / name), "zip", EXPORTS, "sales")
    assert [each.id for each in read(tmp_path)] == [each.id for each in read(EXPORTS / "sales")]


def export(folder, params, viz_type="pie", **dataset):
    columns = [{"column_name": name} for name in ("id", "amount", "status")]
    metrics = [{"metric_name": "amount", "expression": "sum(amount)"}]
    dataset = {
        "table_name": "orders",
        "catalog": "db",
        "schema": "shop",
        "uuid": "d",
        "columns": columns,
        "metrics": metrics,
    } | dataset
    chart = {"slice_name": "c", "uuid": "c", "dataset_uuid": "d", "viz_type": viz_type, "params": params}
    (folder / "dataset.yaml").write_text(yaml.safe_dump(dataset))
    (folder / "chart.yaml").write_text(yaml.safe_dump(chart))
    return read(folder)


@pytest.mark.parametrize("adapter", ["duckdb", "postgres", "snowflake", "bigquery", "oracle"])
def test_a_metric_may_have_a_columns_name_in_any_dialect(tmp_path, adapter):
    custom = {
        "expressionType": "SQL",
        "sqlExpression": "upper(Status) || extract(year from current_date)",
        "label": "Loud",
    }
    nodes = traced(export(tmp_path, {"groupby": [custom], "metric": "amount"}), adapter)
    assert sources(nodes["consumer.superset.chart.c"]) == {"loud": ["status"], "amount": ["amount (metric)"]}
    assert nodes["consumer.superset.dataset.orders"].status == "complete"


def test_every_branch_of_a_datasets_jinja_is_read(tmp_path):
    sql = "select id, status, {% if url_param('x') %} amount {% else %} id {% endif %} as amount from orders {# note #}"
    dataset = traced(export(tmp_path, {}, sql=sql))["consumer.superset.dataset.orders"]
    assert (dataset.status, sources(dataset)["amount"]) == ("complete", ["amount", "id"])


@pytest.mark.parametrize(
    ("params", "changes", "reason"),
    [
        ({"metric": "gone"}, {}, "its dataset has no metric gone"),
        ({"groupby": ["gone"]}, {}, "its dataset has no column gone"),
        ({"metric": "amount"}, {"viz_type": "plugin"}, "its type, plugin, isn't known"),
        ({"metric": "amount"}, {"uuid": "other"}, "its dataset isn't in the export"),
        ({}, {"sql": "select * from {{ dataset(3) }}"}, "depends on the Jinja {{ dataset(3) }}"),
        ("{not json", {}, "its params are missing or damaged"),
    ],
)
def test_what_is_not_resolved_says_why(tmp_path, params, changes, reason):
    nodes = traced(export(tmp_path, params, **changes))
    assert any(reason in problem.reason for node in nodes.values() for problem in node.problems)


def test_a_damaged_file_is_named_and_the_rest_are_read(tmp_path):
    (tmp_path / "cut.zip").write_bytes(b"PK\x03\x04")
    with zipfile.ZipFile(tmp_path / "huge.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("charts/a.yaml", b" " * (33 << 20))
    (tmp_path / "chart.yaml").write_text("slice_name: a\nparams: [\n")
    (tmp_path / "database.yaml").write_text("sqlalchemy_uri: [postgresql://a:secret@h\n")
    shutil.copytree(EXPORTS / "customers", tmp_path / "customers")
    events = []
    assert len(read(tmp_path, events)) == 2
    chart, cut, huge = (event.message for event in events)
    assert chart.startswith("chart.yaml:3: this isn't valid YAML")
    assert cut == "cut.zip: it can't be unpacked: it is damaged, or isn't a zip file"
    assert huge == "huge.zip: a file in it is over the limit of 32 MiB"
