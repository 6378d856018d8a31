"""Consumers in the dictionary: lineage, impact, coverage, privacy, diff and what is published."""

import shutil

import duckdb
import pytest

from catalog import open_dictionary
from catalog.api.from_artifacts import docs_from_artifacts
from catalog.errors import CatalogError
from tests.consumers.shop import ORDERS
from tests.guarantees.folders import unpacked
from tests.sandbox import Sandbox


def generated(project, **flags):
    assert project.api.docs_generate(build=True, **flags).success
    return open_dictionary(project.folder)


def effects(reached):
    return {each.name: (each.effect, each.columns) for each in reached}


def site_text(project):
    files = (path for path in (project.folder / "target/site").rglob("*") if path.is_file())
    return "".join(unpacked(path).decode(errors="replace") for path in files)


def test_a_dashboards_number_is_explained_back_to_the_model(dashboard):
    dictionary = generated(dashboard)
    trace = dictionary.trace("dashboard.sales.revenue: orders.total")
    assert trace.complete  # though its view has a field that isn't resolved
    assert {(hop.name, hop.column) for hop in trace.hops} >= {("orders", "amount"), ("orders", "status")}
    assert not [each for hop in trace.hops for each in hop.filters]
    joins = [
        each.sql for hop in dictionary.trace("tile.mailing.customers.email").hops for each in hop.filters
    ]
    assert joins == ["orders.customer_id = customers.id"]
    assert not dictionary.trace("view.orders.dynamic").complete
    page = (dashboard.folder / "target/site/nodes/consumer.bi.dashboard.sales.html").read_text()
    assert 'href="https://bi.example.com/dashboards/1"' in page
    assert "it uses Liquid" in site_text(dashboard)


def test_impact_ends_at_the_tiles_that_show_the_column(dashboard):
    dictionary = generated(dashboard)
    dropped = effects(dictionary.impact("orders.amount").if_dropped)
    assert dropped["view.orders"] == ("loses", ["total"])
    assert dropped["tile.revenue"] == ("fails", [])
    assert dropped["dashboard.sales"] == ("fails", ["revenue: orders.total"])
    assert not {"tile.regions", "tile.mailing"} & dropped.keys()
    # Only the field that isn't resolved may read this, and no tile shows that field.
    assert effects(dictionary.impact("orders.note").if_dropped) == {
        "view.orders": ("unknown", ["dynamic"]),
        "explore.sales": ("unknown", ["orders.dynamic"]),
    }
    for name in ("customers.id", "orders.customer_id", "customers"):
        found = dictionary.impact(name)
        for reached in (found.if_dropped, found.if_changed):
            assert {each for each in effects(reached) if "tile" in each} == {"tile.regions", "tile.mailing"}


def test_tags_reach_the_tile_and_no_other(dashboard):
    (origin,) = generated(dashboard).privacy().origins
    assert {(each.name, each.column, each.certain) for each in origin.reaches} == {
        ("view.customers", "email", True),
        ("explore.sales", "customers.email", True),
        ("tile.mailing", "customers.email", True),
        ("dashboard.sales", "mailing: customers.email", True),
    }


def test_what_is_not_resolved_may_hold_a_tagged_value(shop):
    parents = ["ref('orders')", "ref('customers')"]
    exposures = [
        {
            "name": name,
            "type": "ml",
            "owner": {"name": "F"},
            "depends_on": parents,
            "meta": {"columns": [read]},
        }
        for name, read in (("silent", "orders.id"), ("explicit", "customers.id"))
    ]
    shop.write(
        {"models/e.yml": {"exposures": exposures}, "bi/picked.sql": "select {{ x }} as x from customers"}
    )
    shop.write(
        {"bi/moved.sql": "select email from elsewhere.customers", "bi/safe.sql": "select id from customers"}
    )
    (origin,) = generated(shop).privacy().origins
    assert {(each.name, each.certain) for each in origin.reaches} == {
        ("silent", False),
        ("picked", False),
        ("moved", False),
    }


def test_every_export_runs_and_most_have_the_tile(dashboard):
    dictionary = generated(dashboard.models(regions="select distinct region from {{ ref('customers') }}"))
    for format_ in ("csv", "markdown", "json", "graphml", "graphml-columns"):
        assert b"tile.revenue" in dictionary.export(format=format_)
    assert b"model.shop.regions" in dictionary.export(format="openlineage")


QUERIES = {
    "paid": "select sum(amount) as revenue from main.orders where status = 'paid'",
    "everything": "select * from orders",
    "joined": "with c as (select * from db.main.customers) select region, count(*) n from orders o "
    "join c on c.id = o.customer_id group by 1",
}


@pytest.mark.parametrize("column", ["id", "customer_id", "amount", "status", "note"])
def test_the_queries_said_to_fail_are_those_that_do(shop, column):
    shop.configure(models={"+materialized": "table"}).write({f"bi/{n}.sql": q for n, q in QUERIES.items()})
    said = {e.name for e in generated(shop).impact(f"orders.{column}").if_dropped if e.effect == "fails"}
    failing = set()
    with duckdb.connect(shop.folder / "db.duckdb") as connection:
        connection.execute(f"alter table orders drop column {column}")
        for name, query in QUERIES.items():
            try:
                connection.execute(query)
            except duckdb.BinderException:
                failing.add(name)
    assert said == failing


def test_a_column_that_a_query_reads_is_not_unused(shop):
    coverage = generated(shop.write({"bi/paid.sql": QUERIES["paid"]})).coverage()
    assert {each.column for each in coverage.unused if each.name == "orders"} == {"id", "customer_id", "note"}
    assert coverage.overall.counts.columns == 8


@pytest.mark.parametrize(
    "sql",
    [
        "select amount from other_target.orders",
        "select amount frm x from orders where ((",
        "select {{ pick }} from orders",
    ],
)
def test_a_query_that_is_not_resolved_may_read_anything_of_its_tables(shop, sql):
    dictionary = generated(shop.write({"bi/q.sql": sql}))
    assert effects(dictionary.impact("orders.note").if_dropped) == {"q": ("unknown", [])}
    assert dictionary.describe("q").problems
    assert not dictionary.impact("customers.region").if_dropped
    assert "orders" not in {each.name for each in dictionary.coverage().unused}


def test_names_maps_another_targets_schema(shop):
    listed = {"path": "bi", "names": {"Prod.Analytics": "main"}, "owner": "BI"}
    shop.write({"bi/q.sql": "select amount from prod.analytics.orders", "catalog.yml": {"consumers": listed}})
    found = generated(shop).impact("orders.amount")
    assert (effects(found.if_dropped), found.owners) == ({"q": ("fails", [])}, ["BI"])


@pytest.mark.parametrize(
    "meta",
    [
        {"sql": "select sum(amount) as total from orders"},
        {"sql": "select sum(amount) as total from prod.analytics.orders;"},
        {"columns": ["orders.amount"]},
        {"columns": "orders.AMOUNT"},
        {"columns": {"orders": ["amount"]}},
        {"columns": [{"name": "total", "sql": "sum(amount)"}]},
    ],
)
def test_an_exposure_that_states_its_columns_is_affected_only_by_them(shop, meta):
    parents = ["ref('orders')", "ref('customers')"]
    exposure = {"name": "board", "type": "dashboard", "owner": {"name": "F"}, "depends_on": parents}
    dictionary = generated(
        shop.write({"models/e.yml": {"exposures": [exposure | {"config": {"meta": meta}}]}})
    )
    assert effects(dictionary.impact("orders.amount").if_dropped) == {"board": ("fails", [])}
    assert not dictionary.impact("orders.note").if_dropped
    assert effects(dictionary.impact("customers.region").if_dropped) == {"board": ("unknown", [])}


def test_diff_names_the_tile_that_a_change_breaks(dashboard, tmp_path):
    generated(dashboard)
    shutil.copytree(dashboard.folder / "target", tmp_path / "state")
    dashboard.models(orders=ORDERS.replace(" 10.0 as amount,", ""))
    (change,) = generated(dashboard).diff(tmp_path / "state").changes
    assert (change.column, change.breaking) == ("amount", True)
    assert effects(change.impact)["tile.revenue"] == ("fails", [])


def test_a_consumer_of_a_withheld_table_is_withheld(shop):
    shop.models(salaries="select 1 as id, 5 as bonus_paid")
    shop.write(
        {
            "bi/open.sql": "select amount from orders",
            "bi/mixed.sql": "select amount, bonus_paid from orders join salaries using (id)",
            "bi/vague.sql": "select bonus_paid from orders, hr.x.\nsalaries",
            "bi/broken.sql": "select bonus_paid (( from orders,\nsalaries",
        }
    )
    dictionary = generated(shop, exclude="salaries")
    found = dictionary.impact("orders.amount")
    assert (list(effects(found.if_dropped)), found.withheld) == (["open"], True)
    text = site_text(shop)
    assert "salaries" not in text
    assert "bonus_paid" not in text
    assert not generated(shop, exclude_resource_types=["consumer"]).impact("orders.amount").if_dropped


def test_the_summary_counts_only_what_is_published(project):
    project.models(a="select 1 as x", b="select 1 as y, 2 as z").build()
    queries = {"bi/of_a.sql": "select x from a", "bi/of_b.sql": "select y, gone from b"}
    project.write({"catalog.yml": {"consumers": ["bi"]}, **queries}).api.docs_generate(select="a")
    assert [line for line in project.said().splitlines() if line.startswith("Traced")] == [
        "Traced 1 column in 1 model",
        "Traced 1 field in 1 consumer",
    ]


def test_look_ups_on_artifacts_follow_edits_to_consumers(shop, tmp_path):
    generated(shop.write({"bi/q.sql": "select amount from orders"}))
    for column in ("amount", "note"):
        shop.write({"bi/q.sql": f"select {column} from orders"})
        dictionary = open_dictionary(artifacts=shop.folder / "target", target_path=tmp_path / "out")
        assert list(effects(dictionary.impact(f"orders.{column}").if_dropped)) == ["q"]


def test_secrets_and_folders_stay_out_of_the_site(shop, tmp_path, monkeypatch):
    monkeypatch.setenv("DBT_ENV_SECRET_SALT", "pepper-and-salt-91")
    outside = tmp_path / "private_home" / "reports"
    outside.mkdir(parents=True)
    (outside / "q.sql").write_text(
        "-- url: https://me:hunter2hunter2@bi.example.com/q\n"
        "select md5(note || 'pepper-and-salt-91') as hashed from orders -- password = 'tr0ub4dor-and-3'"
    )
    (tmp_path / "elsewhere.sql").write_text("select 'linked-in-text' as x from orders")
    (outside / "link.sql").symlink_to(tmp_path / "elsewhere.sql")
    assert generated(shop, consumers=[outside]).describe("q").path == "reports/q.sql"
    text = site_text(shop) + (shop.folder / "target/lineage.json").read_text()
    for hidden in ("pepper-and-salt", "hunter2", "tr0ub4dor", "private_home", "linked-in-text"):
        assert hidden not in text


@pytest.mark.parametrize(
    ("listed", "cause"),
    [
        (["nowhere"], "no such file or folder"),
        (["."], "this is a dbt project"),
        ([{"path": "bi", "ulr": "x"}], "catalog.yml:3: there is no setting 'ulr'"),
        ([{"path": "bi", "url": "javascript:x"}], "must start with https"),
        ([3], "is a path"),
    ],
)
def test_a_wrong_setting_is_refused(shop, listed, cause):
    with pytest.raises(CatalogError, match=cause):
        shop.write({"catalog.yml": {"consumers": listed}}).api.docs_generate(offline=True)


def test_a_query_reads_across_projects(shop, tmp_path):
    shop.api.docs_generate(build=True)
    finance = Sandbox(tmp_path / "finance", shop.output | {"path": "ledger.duckdb"}).configure(name="finance")
    finance.models(orders="select 1 as id, 2 as tax").api.docs_generate(build=True)
    both = "select amount + tax as gross from db.main.orders join ledger.main.orders o using (id)"
    shop.write({"bi/both.sql": both, "bi/which.sql": "select id from {{ ref('orders') }}"})
    folders = [shop.folder / "target", finance.folder / "target"]
    docs_from_artifacts(folders, tmp_path / "out", consumers=[shop.folder / "bi"])
    dictionary = open_dictionary(target_path=tmp_path / "out")
    assert {ref.node for ref in dictionary.describe("both.gross").sources} == {
        "model.shop.orders",
        "model.finance.orders",
    }
    dropped = dictionary.impact("model.finance.orders.tax").if_dropped
    assert effects(dropped) == {"both": ("fails", []), "which": ("unknown", [])}


def test_a_second_run_traces_nothing(shop, monkeypatch):
    generated(shop.write({f"bi/q{n}.sql": f"select amount + {n} as x from orders" for n in range(9)}))
    monkeypatch.delattr("catalog.lineage.model.trace_model")
    assert generated(shop).describe("q8.x").sources
