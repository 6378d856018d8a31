"""`catalog join`, held against what the warehouse does with each query."""

import io
import random
import subprocess
import sys
from functools import cache
from itertools import combinations, permutations

import duckdb
import networkx
import pytest
import sqlglot
from msgspec.structs import replace

from catalog import CatalogError
from catalog.dictionary.identifiers import is_plain
from catalog.dictionary.names import Meant
from catalog.dictionary.questions.joins.links import can_be_joined
from catalog.dictionary.questions.joins.report import report_join
from catalog.dictionary.questions.joins.sql import join_query
from tests.lookups.asking import ask
from tests.sandbox import Sandbox, model
from tests.warehouses.venues import project_on

pytestmark = pytest.mark.slow


def kinds(route):
    return [warning.kind for warning in route.warnings]


def path(route):
    return [table.name for table in route.tables]


def multiplies(run, sql):
    """Whether the last join adds rows."""
    tail = sql[sql.index("\nfrom ") :]
    before = tail[: tail.rindex("\nleft join ")]
    return run(f"select count(*) {tail}")[0][0] > run(f"select count(*) {before}")[0][0]


def check(run, route):
    """Runs the query, and returns how many of its joins multiply rows. Each must have been warned of."""
    run(f"select count(*) from ({route.sql}) whole")
    sql, found = route.sql, 0
    for step in reversed(route.steps):
        if multiplies(run, sql):
            assert step.to in [warning.node for warning in route.warnings], route.sql
            found += 1
        sql = sql[: sql.rindex("\nleft join ")]
    return found


@pytest.fixture(scope="module")
def retail(shop):
    with duckdb.connect(config={"threads": 1}) as connection:
        connection.execute(f"attach '{shop / 'elsewhere.duckdb'}' as retail (read_only)")
        yield cache(lambda sql: connection.execute(sql).fetchall())


def test_every_join_on_the_samples_pages_runs_and_multiplies_only_where_it_says(dictionary, retail):
    links = [link for entry in dictionary.store.values() for link in entry.joining.links]
    assert len(links) > 100
    for link in links:
        retail(f"describe {join_query([link])}")
        assert link.ends[1] != "one" or not multiplies(retail, join_query([link])), link.on


def test_every_route_between_the_samples_marts_runs_and_multiplies_only_where_it_warns(dictionary, retail):
    """Routes with a chasm are only planned, since some have billions of rows."""
    tables = [entry.id for entry in dictionary.store.values() if entry.joining.links]
    tables = [id_ for id_ in tables if dictionary.store[id_].stage in ("marts", "snapshot")]
    seen, multiplied = 0, 0
    for pair in combinations(tables, 2):
        try:
            route = dictionary.join(pair)
        except CatalogError as error:
            assert "no route" in str(error)
            continue
        seen += 1
        if "chasm" in kinds(route):
            retail(f"describe {route.sql}")
        else:
            multiplied += check(retail, route)
    assert seen > 40 and multiplied > 10


@pytest.mark.parametrize(
    ("tables", "through", "warnings"),
    [
        ("fct_orders dim_customers dim_stores", [], []),
        ("dim_customers fct_orders", [], ["multiplies"]),
        (
            "dim_customers dim_products",
            ["fct_orders", "fct_order_items"],
            ["multiplies", "multiplies", "fan"],
        ),
        ("fct_orders fct_payments fct_order_items", [], ["multiplies", "multiplies", "chasm"]),
        ("fct_payments fct_orders fct_order_items", [], ["multiplies", "chasm"]),
        ("fct_order_items product_price_history", [], []),
    ],
)
def test_routes_in_the_sample(dictionary, tables, through, warnings):
    route = dictionary.join(tables)
    assert [table.name for table in route.tables if not table.is_asked] == through
    assert [kind for kind in kinds(route) if kind != "ambiguous"] == warnings


def test_the_command_and_http(shop, dictionary, http):
    route = dictionary.join(["dim_customers", "fct_orders"])
    printed = ask(shop, "join", "dim_customers", "fct_orders", "--format", "sql")
    assert printed.stdout == f"{route.sql}\n" and "Rows multiply" in printed.stderr
    assert "One row per order_id (tested)" in ask(shop, "join", "dim_customers", "fct_orders").stdout
    assert http.get("/api/join?tables=dim_customers&tables=fct_orders").json()["sql"] == route.sql
    assert http.get("/api/join?tables=dim_customers").status_code == 400


@pytest.mark.parametrize("adapter", ["oracle", "bigquery", "snowflake", "spark", "trino", "redshift"])
def test_the_query_is_in_the_warehouses_dialect(dictionary, adapter):
    entries = {
        id_: replace(entry, relation=f"s.{entry.joining.alias}") for id_, entry in dictionary.store.items()
    }
    asked = [Meant("model.retail.fct_order_items"), Meant("snapshot.retail.product_price_history")]
    sql = report_join(entries, asked, adapter).sql
    assert not any(each.is_string for each in sqlglot.parse_one(sql, adapter).find_all(sqlglot.exp.Literal))
    assert " as " not in sql[sql.index("\nfrom ") :]


def test_no_reserved_word_is_left_bare(retail):
    words = retail(
        "select keyword_name from duckdb_keywords() where keyword_category in ('reserved', 'type_function')"
    )
    for (word,) in words:
        if is_plain(word):
            retail(f"select {word}.{word} from (select 1 as {word}) {word}")


def with_tests(name, **columns):
    return {"name": name, "columns": [{"name": c, "data_tests": tests} for c, tests in columns.items()]}


def refers(to, field="id"):
    return {"relationships": {"arguments": {"to": f"ref('{to}')", "field": field}}}


@pytest.fixture(scope="module")
def awkward(tmp_path_factory):
    project = Sandbox(tmp_path_factory.mktemp("joins"))
    twice = "select 1 as id, true as live union all select 1, false"
    project.models(
        user='select n as id, n // 2 as boss, n as "Full Name" from range(4) t(n)',
        order='select n as id, n % 2 as "from", n % 3 as "to", 1 as code from range(9) t(n)',
        failing=twice,
        conditional=twice,
        passing=model("select * from {{ ref('user') }}", materialized="ephemeral"),
        beyond="select id as person from {{ ref('passing') }} where id > 0",
        secret=model("select id from {{ ref('user') }}", docs={"show": False}),
        pairs="select a.id from {{ ref('user') }} a join {{ ref('user') }} b on a.boss = b.boss group by a.id, b.id",
        bosses="select b.id from {{ ref('user') }} a left join {{ ref('user') }} b on a.boss = b.id",
        targets="select 1 as yr, 2 as mon, 5 as goal",
        sales="select 1 as y, 2 as m",
        progress="select goal from {{ ref('sales') }} s join {{ ref('targets') }} t on s.y = t.yr and s.m = t.mon",
        visits="select 1 as visitor",
    )
    warn = {"unique": {"config": {"severity": "warn"}}}
    order = {
        "from": [refers("user")],
        "to": [refers("user")],
        "code": [refers("failing"), refers("conditional")],
    }
    properties = [
        with_tests("user", id=["unique"], boss=[refers("user")]),
        {"name": "order", "columns": [{"name": c, "quote": True, "data_tests": t} for c, t in order.items()]},
        with_tests("failing", id=[warn]),
        with_tests("conditional", id=[{"unique": {"config": {"where": "live"}}}]),
    ]
    semantic = [
        {
            "name": name,
            "model": f"ref('{name}')",
            "entities": [{"name": "person", "type": kind, "expr": column}],
        }
        for name, kind, column in [("user", "primary", "id"), ("visits", "foreign", "visitor")]
    ]
    project.write({"models/schema.yml": {"models": properties, "semantic_models": semantic}})
    assert project.api.docs_generate(build=True).success
    return project


@pytest.mark.parametrize(
    ("tables", "warnings", "multiplied"),
    [
        ("order user", ["ambiguous"], 0),
        ("order.to user", [], 0),
        ("order failing", ["multiplies"], 1),
        ("order conditional", ["unproven"], 1),
        ("order.from beyond", [], 0),
        ("user.id pairs", ["unproven"], 1),
        ("user.id bosses", ["unproven"], 1),
        ("sales targets", ["unproven"], 0),
        ("visits user", [], 0),
        ("user.boss user", [], 0),
    ],
)
def test_awkward_joins(awkward, tables, warnings, multiplied):
    route = awkward.api.dictionary().join(tables)
    assert (kinds(route), check(awkward.sql, route), len(route.steps)) == (warnings, multiplied, 1)


def test_two_keys_to_one_table_are_both_named(awkward):
    dictionary = awkward.api.dictionary()
    route = dictionary.join("order user")
    assert [route.steps[0].columns, route.other_routes[0][0].columns] == [["from"], ["to"]]
    assert dictionary.join("order.to user").steps[0].columns == ["to"]
    assert dictionary.join("sales targets").steps[0].to_columns == ["yr", "mon"]


@pytest.mark.parametrize(
    ("tables", "cause"),
    [
        ("order passing", "is ephemeral"),
        ("order secret", "is hidden"),
        ("order sales", "no route is known from order to sales"),
        ("order.id user", "no known route between these tables uses order.id"),
        ("order user order", "named twice"),
        ("order", "from 2 to"),
    ],
)
def test_what_cannot_be_joined(awkward, tables, cause):
    with pytest.raises(CatalogError, match=cause):
        awkward.api.dictionary().join(tables)


def test_a_snapshot_joins_by_its_current_rows(project):
    settings = {"unique_key": "id", "strategy": "check", "check_cols": "all", "hard_deletes": "new_record"}
    settings |= {"dbt_valid_to_current": "cast('9999-12-31' as timestamp)"}
    settings |= {"snapshot_meta_column_names": {"dbt_valid_to": "until"}}
    snapshots = [{"name": "history", "relation": "ref('prices')", "config": settings}]
    project.write({"models/schema.yml": {"models": [with_tests("prices", id=["unique"])]}})
    project.write({"snapshots/history.yml": {"snapshots": snapshots}})
    for rows, price in [(3, 1), (2, 2)]:
        project.models(prices=f"select n as id, {price} as price from range({rows}) t(n)").build()
    project.models(unbuilt="select id from {{ ref('prices') }}").api.docs_generate()
    dictionary = project.api.dictionary()
    route = dictionary.join("history prices")
    assert (kinds(route), len(project.rows("history"))) == ([], 6)
    assert sorted(project.sql(f"select id, price from ({route.sql})")) == [(0, 2), (1, 2)]
    assert "may need building" in dictionary.join("prices unbuilt").notes[0]


def test_a_placeholder_keeps_a_link_and_a_calculation_ends_it(project):
    people, visits = "from {{ ref('people') }}", "from {{ ref('visits') }}"
    project.models(
        people="select n as id from range(3) t(n)",
        visits="select nullif(n % 4, 3) as person from range(8) t(n)",
        filled=f"select coalesce(person, -1) as person {visits}",
        padded=f"select id as person {people} union all select -1",
        shifted=f"select coalesce(person + 1, -1) as person {visits}",
        widened=f"select id as person {people} union all select 'nobody'",
    )
    properties = [with_tests("people", id=["unique"]), with_tests("visits", person=[refers("people")])]
    project.write({"models/schema.yml": {"models": [*properties, with_tests("padded", person=["unique"])]}})
    assert project.api.docs_generate(build=True).success
    dictionary = project.api.dictionary()
    route = dictionary.join("filled padded")
    assert (path(route), kinds(route), check(project.sql, route)) == (["filled", "padded"], [], 0)
    for table in ("shifted", "widened"):
        with pytest.raises(CatalogError, match="no route"):
            dictionary.join([table, "people"])


def test_a_union_of_tenant_columns_is_one_too(project):
    project.models(sales="select 1 as tenant, 1 as buyer_id, 1 as shop_id, 1 as item_id")
    for noun in ("buyer", "shop", "item"):
        on = f"s.{noun}_id = t.{noun}_id and s.tenant = t.tenant"
        joined = f"select 1 as one from {{{{ ref('sales') }}}} s join {{{{ ref('{noun}s') }}}} t on {on}"
        project.models(**{f"{noun}s": f"select 1 as tenant, 1 as {noun}_id", f"by_{noun}": joined})
    known, unknown = "buyer_id, tenant from {{ ref('buyers') }}", "-1, tenant from {{ ref('shops') }}"
    project.models(all_buyers=f"select {known} union all select {unknown}").api.docs_generate(build=True)
    (step,) = project.api.dictionary().join("sales all_buyers").steps
    assert step.to_columns == ["buyer_id", "tenant"]


def test_routes_through_different_tables_are_both_named(project):
    project.models(
        regions="select 1 as id",
        stores="select 1 as id, 1 as region",
        buyers="select 1 as id, 1 as home",
        sales="select 1 as store, 1 as buyer",
    )
    properties = [
        with_tests("regions", id=["unique"]),
        with_tests("stores", id=["unique"], region=[refers("regions")]),
        with_tests("buyers", id=["unique"], home=[refers("regions")]),
        with_tests("sales", store=[refers("stores")], buyer=[refers("buyers")]),
    ]
    project.write({"models/schema.yml": {"models": properties}})
    code = (
        "import sys, catalog; catalog.Project('.', '.').docs_generate(); assert 'networkx' not in sys.modules"
    )
    project.build()
    subprocess.run([sys.executable, "-c", code], cwd=project.folder, check=True)
    dictionary = project.api.dictionary()
    route = dictionary.join("sales regions")
    assert {route.steps[0].to_name, route.other_routes[0][0].to_name} == {"stores", "buyers"}
    for tables in ("sales stores regions", "sales.store regions"):
        chosen = dictionary.join(tables)
        assert (path(chosen), kinds(chosen)) == (["sales", "stores", "regions"], [])
    assert [step.name for step in dictionary.join("sales.store buyers stores").steps] == ["sales", "sales"]
    assert kinds(dictionary.join("sales stores buyers regions")) == ["ambiguous"]


def test_lineage_as_graphs(shop, dictionary):
    nodes, columns = dictionary.graph(), dictionary.graph(columns=True)
    assert networkx.has_path(nodes, "source.retail.shop.orders", "model.retail.revenue_daily")
    assert columns.has_edge("source.retail.shop.orders.id", "model.retail.stg_orders.order_id")
    assert set(dictionary.graph("stg_orders fct_orders")) == {
        "model.retail.stg_orders",
        "model.retail.fct_orders",
    }
    for format, graph in [("graphml", nodes), ("graphml-columns", columns)]:
        read = networkx.read_graphml(io.BytesIO(ask(shop, "export", "--format", format).stdout_bytes))
        assert dict(read.nodes) == dict(graph.nodes) and set(read.edges) == set(graph.edges)


SHAPES = [
    "select id, ref, grp from {a} where id % 5 > 0",
    "select ref as id, id as ref, grp from {a}",
    "select ref as id, max(id) as ref, min(grp) as grp from {a} group by 1",
    "select id, ref, grp from {a} group by id, ref, grp",
    "select distinct grp as id, ref, grp from {a}",
    "select distinct on (ref) id, ref, grp from {a}",
    "select id, ref, grp from {a} union all select id, ref, grp from {b}",
    "select x.id, y.ref, x.grp from {a} x {join} {b} y on x.{one} = y.{other}",
    "select y.id, x.ref, y.grp from {a} x {join} {b} y on x.{one} = y.{other}",
    "select y.id, x.ref, y.grp from {a} x {join} {a} y on x.{one} = y.{other} where y.id > 0",
    "with c as (select * from {a}) select y.id, x.ref, x.grp from c x {join} c y on x.{one} = y.{other}",
    "select x.id, x.ref, g.grp from {a} x {join} (select grp from {b} group by grp) g on x.grp = g.grp",
    "select x.id, x.ref, x.grp from {a} x {join} {b} y on x.ref = y.id or x.grp = y.grp",
    "select id, ref, unnest(array[1, 2]) as grp from {a}",
    "select id, min(ref) as ref, unnest(array[1, 2]) as grp from {a} group by id",
    "select x.id, x.ref, x.grp from {a} x, (values (1), (2)) v(n)",
    "select x.id, y.ref, x.grp from {a} x join {a} y on x.grp = y.grp group by x.id, y.id, y.ref, x.grp",
]


def seeded_models(chance):
    rows = "select n as id, n % {} as ref, n % 3 as grp from generate_series(0, 11) t(n)"
    models = {"m0": rows.format(4), "m1": rows.format(5)}
    for shape in chance.sample(SHAPES, len(SHAPES)):
        a, b = (f"{{{{ ref('{chance.choice([*models][: chance.choice([2, 8])])}') }}}}" for _ in "ab")
        join = chance.choice(["join", "left join", "left join", "right join"])
        one, other = chance.choice(["id", "ref"]), chance.choice(["id", "id", "ref"])
        models[f"m{len(models)}"] = shape.format(a=a, b=b, join=join, one=one, other=other)
    return models


@pytest.mark.parametrize(("venue", "seed"), [("duckdb", 0), ("duckdb", 1), ("postgres", 2)])
def test_seeded_projects_multiply_only_where_warned(venue, seed, request, tmp_path):
    with project_on(venue, request, tmp_path) as project:
        check_seeded(project, random.Random(seed))


def check_seeded(project, chance):
    project.models(**seeded_models(chance)).configure(models={"+materialized": "table"})
    properties = [with_tests("m0", id=["unique"]), with_tests("m1", id=["unique"], ref=[refers("m0")])]
    project.write({"models/schema.yml": {"models": properties}})
    assert project.api.docs_generate(build=True).success
    warehouse = project.warehouse()
    with warehouse.session.opened("write"):
        check_keys_and_routes(project.api.dictionary(), lambda sql: warehouse.run(sql).rows, chance)


def check_keys_and_routes(dictionary, run, chance):
    tables = [entry for entry in dictionary.store.values() if can_be_joined(entry)]
    keys = [(entry, key) for entry in tables for key in entry.joining.keys if key.is_proven]
    assert {key.basis for _, key in keys} == {"tested", "grouped", "inherited"}
    for entry, key in keys:
        filled = " and ".join(f"{name} is not null" for name in key.columns)
        repeats = f"select 1 from {entry.relation} where {filled} group by {', '.join(key.columns)} having count(*) > 1"
        assert not run(repeats), (key, entry.sql)
    names = [entry.name for entry in tables if entry.joining.links]
    asked = [*chance.sample(list(permutations(names, 2)), 25), *(chance.sample(names, 3) for _ in range(10))]
    routes = [dictionary.join(each) for each in asked]
    assert sum(check(run, route) for route in routes) > 0
    assert any(step.to_end == "one" for route in routes for step in route.steps)
