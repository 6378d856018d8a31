"""What `trace` lists for a column, held against the column's values in DuckDB."""

import random
from collections import Counter

import duckdb
import pytest

from tests.lookups.pipelines import DEALS, pipeline, with_refs
from tests.sandbox import model

pytestmark = pytest.mark.slow


def listed(trace):
    return [each for hop in trace.hops for each in hop.filters]


def values(connection, query):
    return Counter(connection.sql(query).fetchall())


@pytest.mark.parametrize("seed", range(2))
def test_a_filter_that_is_not_listed_changes_no_value(project, seed):
    models, filters = pipeline(random.Random(seed), 20)
    project.models(**with_refs(models)).configure(models={"+materialized": "table"})
    project.api.docs_generate(build=True)
    dictionary, left_out = project.api.dictionary(), 0
    with duckdb.connect(config={"threads": 1}) as replay:
        for name in list(models)[1:]:
            real = project.rows(name)
            for at, column in enumerate(("id", "buyer", "amount", "status")):
                trace = dictionary.trace(f"{name}.{column}")
                assert trace.complete
                shown = " ".join(each.sql for each in listed(trace))
                upstream = {each.name for each in dictionary.selected(f"+{name}")}
                ctes = (
                    f"{n} as materialized ({sql})"
                    for n, sql in with_refs(models, "{}").items()
                    if n in upstream
                )
                query = f"with {', '.join(ctes)} select {column} from {name}"
                for unlisted in (each for each in filters if each in query and each not in shown):
                    query, left_out = query.replace(unlisted, "true"), left_out + 1
                assert values(replay, query) == Counter((row[at],) for row in real), (name, column)
    assert left_out > 20  # or listing every filter for every column would pass


def rebuilt(hops, at=0):
    """A query for a table, from nothing but the answer. The traced value is the column `v`."""
    hop = hops[at]
    if hop.name == "deals":
        return "select *, amount as v from deals"
    below = {}
    for index in range(at + 1, len(hops)):
        if hops[index].depth <= hop.depth:
            break
        if hops[index].depth == hop.depth + 1:
            below[hops[index].name] = f"({rebuilt(hops, index)})"
    clauses = {kind: [each for each in hop.filters if each.kind == kind] for kind in ("join", "where")}
    joins = [
        f"{each.join} join (select id as k from {below.pop(each.table)}) on {each.sql.replace('other.id', 'k')}"
        for each in clauses["join"]
    ]
    source = next(iter(below.values()), "(select *, amount as v from deals)")
    where = " and ".join(["true", *(each.sql for each in clauses["where"])])
    keywords = {
        "group": "group by",
        "having": "having",
        "qualify": "qualify",
        "order": "order by",
        "limit": "limit",
    }
    rest = " ".join(f"{keywords[each.kind]} {each.sql}" for each in hop.filters if each.kind in keywords)
    value = hop.steps[0].sql.replace("worth", "v") if hop.steps else "v"
    others = "" if at == 0 else "id, buyer, status, "
    return f"select {others}{value} as v from {source} t {' '.join(joins)} where {where} {rest}"


def test_the_listed_steps_and_filters_give_the_columns_values(project):
    choose = random.Random(0).choice
    models = {"deals": DEALS}

    def condition():
        return choose(["status <> 'lost'", "buyer > 1", "id % 7 > 0", "buyer <> 5 and id > 9"]).replace(
            "id", "t.id"
        )

    for n in range(12):
        models[f"first{n}"] = (
            f"select id, buyer, status, amount + {n} as worth from <deals> t where {condition()}"
        )
        models[f"side{n}"] = f"select id, buyer, status from <deals> t where {condition()}"
        join = choose(["", f"join (select id from <side{n}>) other on t.id = other.id"]) if n % 2 else ""
        join = join.replace(f"(select id from <side{n}>)", f"<side{n}>")
        ending = choose(
            ["", "qualify rank() over (partition by t.buyer order by t.id) < 9", "order by t.id limit 99"]
        )
        models[f"second{n}"] = (
            f"select t.id, t.buyer, t.status, worth * 3 as worth from <first{n}> t {join} where t.id <> {n} {ending}"
        )
        total = ["count(*)", "sum(worth)", "1"][n % 3]
        models[f"last{n}"] = (
            f"select buyer, {total} as total from <second{n}> group by 1 having count(*) >= 8"
        )
    project.models(**with_refs(models)).api.docs_generate(build=True)
    dictionary = project.api.dictionary()
    with duckdb.connect() as replay:
        replay.sql(f"create table deals as {DEALS}")
        for n in range(12):
            real = Counter((total,) for _, total in project.rows(f"last{n}"))
            assert real
            assert values(replay, rebuilt(dictionary.trace(f"last{n}.total").hops)) == real, n


def test_the_sample(dictionary):
    count = dictionary.trace("revenue_daily.order_count")
    assert [each.phrase for each in listed(count)] == [
        "filter: status = 'completed'",
        "group: order_date, store_id",
        "filter: not is_test_order",
        "join: inner join int_order_totals on real_orders.order_id = totals.order_id",
        "group: order_id",
        "join: inner join stg_products on items.product_id = products.product_id",
    ]
    assert "source.retail.shop.orders" in count.row_sources
    assert "not is_test_order" in [
        each.sql for each in dictionary.describe("fct_order_items.line_total").filters
    ]
    [window] = listed(dictionary.trace("fct_payments.payment_id"))
    assert window.phrase.startswith("load window: processed_at >= (")


def test_lines_are_those_of_the_file(project):
    project.models(
        a=model("select 1 as id\nunion all\nselect 2", materialized="ephemeral"),
        b="",
    ).write({"macros/m.sql": "{% macro plus(x) %}\n{{ x }}\n+ 1\n{% endmacro %}"})
    lines = [
        "",
        "",
        "{{ config(",
        "materialized='table') }}",
        "{# a",
        "note #}",
        "select",
        "{{ plus('id') }} as x,",
    ]
    lines += ["id * 2 as y", "from {{ ref('a') }}", "where id > {{ var('least', 0) }}", "limit 5"]
    (project.folder / "models/b.sql").write_bytes("\r\n".join(lines).encode())
    project.api.docs_generate(build=True)
    x, y = (project.api.dictionary().trace(f"b.{name}").hops[0] for name in "xy")
    assert [each.line for each in (*x.steps, *y.steps, *y.filters)] == [
        None,
        9,
        11,
        12,
    ]  # x starts in a macro


def test_filters_of_different_branches_are_not_passed_off_as_one_condition(project):
    branch = "select id from {{{{ ref('a') }}}} where id = {}".format
    project.models(a="select 1 as id", one=branch(1), two=f"{branch(1)} union all {branch(2)}")
    project.api.docs_generate(build=True)
    notes = ["only some of the rows" in project.cli("trace", f"{name}.id").stdout for name in ("one", "two")]
    assert notes == [False, True]
