"""A query's clauses, the columns that each governs, and their lines in the model's file."""

import msgspec
import pytest

from catalog.artifacts.lineage import Lineage, Step
from catalog.lineage.parse.alignment import Template
from tests.lineage.helpers import trace

SIDES = """
with sold as (select customer_id, sum(amount) as won from orders where status = 'completed' group by 1),
lost as (select customer_id, sum(amount) as gone from orders where status = 'cancelled' group by 1)
"""
SOLD, LOST = "status = 'completed'", "status = 'cancelled'"


def filters(lineage, column):
    governing = [c for c in lineage.clauses if c.governs is None or column in c.governs]
    return {clause.sql for clause in governing if clause.role == "filter"}


@pytest.mark.parametrize(
    ("query", "won", "gone"),
    [
        ("select won, gone from sold left join lost using (customer_id)", {SOLD}, {SOLD, LOST}),
        ("select * from sold s left join lost l on l.customer_id = s.customer_id", {SOLD}, {SOLD, LOST}),
        ("select won, gone from sold right join lost using (customer_id)", {SOLD, LOST}, {LOST}),
        ("select won, gone from sold join lost using (customer_id)", {SOLD, LOST}, {SOLD, LOST}),
        ("select won, gone from sold full join lost using (customer_id)", {SOLD, LOST}, {SOLD, LOST}),
        ("select won, (select max(gone) from lost) as gone from sold", {SOLD}, {SOLD, LOST}),
        ("select won, gone from sold, (select max(gone) as gone from lost)", {SOLD}, {SOLD, LOST}),
        ("select won, 1 as gone from sold semi join lost using (customer_id)", {SOLD, LOST}, {SOLD, LOST}),
        ("select won, 1 as gone from sold", {SOLD}, {SOLD}),
        ("select count(*) as won, count(gone) as gone from sold left join lost using (customer_id)",
         {SOLD}, {SOLD, LOST}),
        ("select count(*) as won, 1 as gone from sold left join lost on won > gone", {SOLD, LOST}, {SOLD}),
        ("select won, gone from sold left join lost using (customer_id) where gone is null",
         {SOLD, LOST, "gone is null"}, {SOLD, LOST, "gone is null"}),
    ],
)  # fmt: skip
def test_a_filter_governs_the_columns_that_depend_on_it(query, won, gone):
    lineage = trace(SIDES + query)
    assert (filters(lineage, "won"), filters(lineage, "gone")) == (won, gone)


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("select status, count(*) as n from orders group by 1 having count(*) >= 3 order by 2 desc limit 5",
         [("group", "status"), ("having", "count(*) >= 3"), ("order", "n desc"), ("limit", "5")]),
        ("select status, id % 2 as odd, sum(amount) from orders group by all", [("group", "status, odd")]),
        ("select status, id from orders group by rollup (1, 2)", [("group", "rollup (status, id)")]),
        ("select id % 2, count(*) from orders group by 1", [("group", "id % 2")]),
        ("select distinct status, id from orders", [("distinct", "status, id")]),
        ("select distinct on (1) status, id from orders order by 2", [("distinct on", "status"), ("order", "id")]),
        ("select id from orders qualify rank() over (order by id) = 1",
         [("qualify", "rank() over (order by id) = 1")]),
        ("select id from orders limit 2 offset 4", [("limit", "2"), ("offset", "4")]),
        ("select id from orders using sample 10 rows", [("sample", "RESERVOIR (10 ROWS)")]),
        ("select id from orders where false and 1 = 0", [("where", "FALSE"), ("where", "1 = 0")]),
        ("select id from orders union select 1 except select 2", [("union", "distinct"), ("except", "distinct")]),
        ("select id, unnest([1, 2]) from orders", [("function", "unnest([1, 2])")]),
        ("select id from orders order by 1", []),
    ],
)  # fmt: skip
def test_every_clause_is_a_record(query, expected):
    assert [(clause.kind, clause.sql) for clause in trace(query).clauses] == expected


@pytest.mark.parametrize("kind", ["inner", "left", "right", "full", "semi", "anti"])
def test_a_join_has_its_kind_and_keys(kind):
    [clause] = trace(
        f"select 1 from orders o {kind} join payments p on p.order_id = o.id and paid > 0"
    ).clauses
    assert (clause.join.kind, clause.join.table, clause.join.node) == (kind, "payments", "payments")
    assert clause.sql == "p.order_id = o.id and paid > 0"
    assert [(one.column, other.column) for one, other in clause.join.keys] == [("id", "order_id")]
    assert clause.repeats == (kind in ("left", "right"))


def test_a_filter_on_a_computed_column_has_its_steps():
    ranked = "select *, row_number() over (order by id) as place from orders"
    [clause] = trace(f"with ranked as ({ranked}) select id from ranked where place = 1").clauses
    assert [step.sql for step in clause.steps] == ["row_number() over (order by id)"]


def test_a_file_without_clauses_still_opens():
    step = {"scope": None, "sql": "a + 1", "line": 3}
    node = {"status": "complete", "columns": {"b": {"kind": "expression", "steps": [step]}}}
    [read] = msgspec.convert({"nodes": {"model.p.m": node}}, Lineage).nodes.values()
    assert (read.clauses, read.columns["b"].steps) == ([], [Step(None, "a + 1", 3)])


def test_lines_are_the_files_or_are_left_out():
    code = "{{ config(\n  x=1) }}\nselect\n{% for c in cs %}\n  sum({{ c }}),\n{% endfor %}\n{{ a() }},\n{{ b() }}\nfrom t"
    sql = "\nselect\n\n  sum(p),\n\n  sum(q),\n\none\n+ two,\nthree\nfrom t"
    template = Template(code, sql, first_line=2, injected_lines=0)
    assert [template.file_line(line) for line in (2, 4, 6, 8, 9, 10, 11)] == [4, 6, 6, None, None, None, 10]


@pytest.mark.parametrize(
    ("code", "sql", "windows"),
    [
        ("where a {% if is_incremental() %} and b > {{ x }} {% endif %} and c", "where a  and b > 3  and c", ["b > 3"]),
        ("where a {% if is_incremental() %} and b > {{ x }} {% endif %} and c", "where a  and c", []),
        ("where {% if is_incremental() %}{{ m() }}{% endif %} and c", "where b > 3 and c", ["b > 3"]),
        ("{% if is_incremental() %} where a and b > 3 {% else %} where a {% endif %}", " where a and b > 3 ", ["b > 3"]),
    ],
)  # fmt: skip
def test_a_load_window_is_what_only_one_kind_of_run_has(code, sql, windows):
    template = Template(code, sql, None, 0)
    present = [text for text in ("a", "b > 3", "c") if f" {text}" in sql]
    assert [text for text in present if template.depends_on_load(Step(None, text, 1))] == windows
