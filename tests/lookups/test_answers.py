"""`describe`, `trace`, `impact` and `coverage` on the sample."""

import msgspec
import pytest

from catalog import Project
from catalog.cli.terminal import answers
from catalog.dictionary.names import UnknownName
from tests.lookups.asking import ask, ask_json

CLV = "dim_customers.customer_lifetime_value"


@pytest.mark.parametrize(
    ("lookup", "argument", "path"),
    [
        ("search", "net revenue", "search?q=net+revenue&limit=20"),
        ("describe", "fct_orders", "describe/fct_orders"),
        ("describe", CLV, f"describe/{CLV}"),
        ("trace", CLV, f"trace/{CLV}"),
        ("impact", "shop.orders.is_test", "impact/shop.orders.is_test"),
        ("coverage", None, "coverage"),
        ("glossary", "turnover", "glossary?term=turnover"),
        ("runs", None, "runs"),
        ("privacy", None, "privacy"),
    ],
)
def test_the_terminal_python_and_http_agree(shop, dictionary, http, lookup, argument, path):
    arguments = [argument] if argument else []
    record = msgspec.json.decode(msgspec.json.encode(getattr(dictionary, lookup)(*arguments)))
    over_http = http.get(f"/api/{path}").json()
    assert over_http.pop("page")["offset"] == 0
    assert record == ask_json(shop, lookup, *arguments) == over_http


def test_every_node_and_column_can_be_printed(shop, dictionary):
    names = dictionary.store.names
    for id_, entry in dictionary.store.items():
        assert entry.name in next(answers.table(dictionary.describe(id_), names))
        for name in (f"{id_}.{column.name}" for column in entry.columns):
            assert list(answers.column(dictionary.describe(name), names))
            assert list(answers.trace(dictionary.trace(name)))
            assert list(answers.impact(dictionary.impact(name), names))


def test_a_column_says_where_its_description_was_written(shop, dictionary):
    found = dictionary.describe("fct_orders.order_id")
    assert (found.description_origin, found.inherited_from.node) == ("inherited", "source.retail.shop.orders")
    assert {test.label: test.status for test in found.tests if not test.about}["unique"] == "pass"
    assert "Inherited from shop.orders.id" in ask(shop, "describe", "fct_orders.order_id").stdout


def test_a_trace_reaches_the_sources_with_its_sql_and_filters(shop, dictionary):
    found = dictionary.trace(CLV)
    assert found.complete
    assert {source.node.partition(".")[0] for source in found.sources} == {"source"}
    printed = ask(shop, "trace", CLV).stdout
    assert all(
        part in printed
        for part in ("└─ int_customer_orders.total_spent", "= sum(", "filter:", "is_test_order")
    )

    diagram = ask(shop, "trace", CLV, "--format", "mermaid").stdout.splitlines()
    assert diagram[0] == "flowchart LR"
    assert sum("-->" in line for line in diagram) == len(found.hops) - 1


def test_dropping_a_column_that_only_a_where_clause_uses(shop, dictionary):
    found = dictionary.impact("stg_orders.is_test_order")
    effects = {each.name: (each.effect, each.role) for each in found.if_dropped}
    assert [name for name, (effect, _) in effects.items() if effect == "fails"] == ["fct_orders"]
    assert effects["fct_orders"] == ("fails", "filter")
    assert effects["revenue_daily"] == effects["weekly_trading_dashboard"] == ("blocked", None)
    assert dictionary.describe("weekly_trading_dashboard").owner in found.owners
    assert "filters on a column of stg_orders" in ask(shop, "impact", "stg_orders.is_test_order").stdout


def test_the_selector_feeds_select(shop, dictionary, tmp_path):
    def selected(name):
        selector = ask(shop, "impact", name, "--format", "selector").stdout
        nodes = Project(shop, target_path=tmp_path).ls(select=selector, indirect_selection="empty")
        return {node.unique_id for node in nodes}

    reached = dictionary.impact("stg_orders.is_test_order").if_dropped
    assert selected("stg_orders.is_test_order") == {
        "model.retail.stg_orders",
        *(each.node for each in reached if each.resource_type == "model"),
    }
    # Never empty, which would select everything.
    assert selected("weekly_trading_dashboard") == {"exposure.retail.weekly_trading_dashboard"}


@pytest.mark.parametrize(
    ("typed", "node", "column"),
    [
        ("FCT_Orders.Order_ID", "model.retail.fct_orders", "order_id"),
        ("model.retail.fct_orders.order_id", "model.retail.fct_orders", "order_id"),
        ('"fct_orders"."order_id"', "model.retail.fct_orders", "order_id"),
        ("retail.fct_orders", "model.retail.fct_orders", None),
        ("shop.orders", "source.retail.shop.orders", None),
        ("source:shop.orders.id", "source.retail.shop.orders", "id"),
        ("metric:net_revenue", "metric.retail.net_revenue", None),
        ("is_test_order", "model.retail.stg_orders", "is_test_order"),
    ],
)
def test_names(dictionary, typed, node, column):
    found = dictionary.describe(typed)
    assert (found.node, getattr(found, "column", None)) == (node, column)


@pytest.mark.parametrize(
    ("typed", "candidate"),
    [
        ("fct_odrers", "fct_orders"),
        ("fct_orders.order_di", "fct_orders.order_id"),
        ("fct_odrers.order_id", "fct_orders.order_id"),
        ("shop.order.is_tset", "shop.orders.is_test"),
        ("customer_lifetime_valeu", CLV),
        ("order_id", "stg_orders.order_id"),
    ],
)
def test_a_misspelt_or_ambiguous_name_gets_candidates(shop, dictionary, http, typed, candidate):
    with pytest.raises(UnknownName) as raised:
        dictionary.describe(typed)
    assert candidate in raised.value.candidates
    assert all(dictionary.describe(each) for each in raised.value.candidates)
    result = ask(shop, "impact", typed)
    assert (result.exit_code, result.stdout) == (2, "")
    assert raised.value.candidates[0] in result.stderr
    response = http.get(f"/api/trace/{typed}")
    assert response.status_code == (409 if typed == "order_id" else 404)
    assert candidate in response.json()["candidates"]


def test_tracing_a_table_offers_its_columns(shop):
    assert "stg_orders.order_id" in ask(shop, "trace", "stg_orders").stderr


def test_coverage_adds_up_and_can_fail(shop, dictionary):
    found = dictionary.coverage()
    for groups in (found.by_folder, found.by_owner):
        assert sum(each.counts.columns for each in groups) == found.overall.counts.columns
    unused = {f"{each.name}.{each.column}" for each in found.unused}
    assert "dim_stores.city" in unused
    assert not unused & {"stg_orders.is_test_order", "shop.orders.loaded_at"}  # a filter, and freshness
    assert [each.name for each in dictionary.coverage("path:models/staging").by_folder] == ["models/staging"]

    share = found.overall.tested_columns
    assert ask(shop, "coverage", "--fail-under", f"tested_columns={share}", "1").exit_code == 0
    failed = ask(shop, "coverage", "--fail-under", f"tested-columns={share + 0.1}")
    assert (failed.exit_code, "By owner" in failed.stdout, "tested_columns" in failed.stderr) == (
        1,
        True,
        True,
    )
    assert ask(shop, "coverage", "--fail-under", "loved=5").exit_code == 2


def test_drift_is_worded_alike_everywhere(project):
    project.models(a="select 1 as id, 2 as old").build()
    project.write({"models/a.yml": "models: [{name: a, columns: [{name: gone}]}]"})
    project.models(a="select 1 as id, 3 as new").api.docs_generate()
    page = (project.folder / "target/site/nodes/model.shop.a.html").read_text()
    for column, words in {
        "gone": "Documented, but it doesn't exist",
        "new": "In the SQL, but not built yet",
        "old": "In the table, but no longer in the SQL",
    }.items():
        assert words in page
        for command in (["coverage"], ["describe", "a"], ["describe", f"a.{column}"]):
            assert words in project.cli(*command).stdout
    assert (
        "In the SQL, but not built yet" in (project.folder / "target/site/llms/model.shop.a.md").read_text()
    )


def test_coverage_finds_drift_and_unused_columns(project):
    project.models(
        a="select 1 as kept, 2 as filtered, 3 as idle", b="select kept from {{ ref('a') }} where filtered"
    )
    project.write({"models/p.yml": {"models": [{"name": "a", "columns": [{"name": "gone"}]}]}})
    project.api.docs_generate(build=True)
    found = project.api.dictionary().coverage()
    assert [(each.column, each.finding) for each in found.drift] == [("gone", "missing")]
    assert [(each.name, each.column, each.finding) for each in found.unused] == [
        ("a", "idle", "unused"),
        ("b", "kept", "table_unused"),
    ]


def test_a_referenced_key_is_not_unused(project):
    project.models(
        a="select 1 as tested, 2 as constrained, 3 as idle, 4 as kept",
        b="select kept, 1 as x, 2 as y from {{ ref('a') }}",
    )
    tested = {"relationships": {"arguments": {"to": "ref('a')", "field": "tested"}}}
    constraint = {"type": "foreign_key", "to": "ref('a')", "to_columns": ["constrained"]}
    columns = [{"name": "x", "data_tests": [tested]}, {"name": "y", "constraints": [constraint]}]
    project.write({"models/p.yml": {"models": [{"name": "b", "columns": columns}]}})
    project.api.docs_generate(build=True)
    assert [each.column for each in project.api.dictionary().coverage("a").unused] == ["idle"]


@pytest.mark.parametrize("lookup", ["export", "coverage"])
def test_a_term_that_matches_nothing_is_refused(shop, http, lookup):
    refused = ask(shop, lookup, "--exclude", "stg_orders", "dim_custmers")
    assert (refused.exit_code, refused.stdout) == (2, "")
    assert "'dim_custmers' matches no enabled node. Did you mean 'dim_customers'?" in refused.stderr
    for flags in (["--exclude", ""], ["--exclude", "stg_orders,dim_dates"], ["-s", "stg_orders", "tag:nil"]):
        assert ask(shop, lookup, *flags).exit_code == 2
    assert http.get(f"/api/{lookup}?exclude=tag:nil").status_code == 400
    assert ask(shop, lookup, "--exclude", "dim_customers").exit_code == 0
