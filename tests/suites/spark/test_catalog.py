"""What `docs generate` reads from Spark, and the macros that Spark spells its own way."""

from tests.sandbox import model

TEXT = "First line\nType: VIEW\nLocation: it's ${env:HOME} \\ here"


def test_a_schema_takes_two_queries_and_gives_counts_sizes_and_comments(project):
    listed = [
        {"name": name, "description": TEXT, "columns": [{"name": "x", "description": TEXT}]} for name in "ab"
    ]
    project.configure(models={"+persist_docs": {"relation": True, "columns": True}})
    project.write({"models/p.yml": {"models": listed}, "seeds/s.csv": f'x\n"{TEXT}"\nb\nc'}).models(
        a=model("select x, named_struct('n', 1) as nested, 1 as p from {{ ref('s') }}", materialized="table"),
        b="select x from {{ ref('s') }}",
    ).build()
    assert (TEXT,) in project.rows("b")
    project.events.clear()
    assert project.api.docs_generate().success
    assert (
        len(project.said("debug").split("\nshow table extended") + project.said("debug").split("describe "))
        <= 4
    )
    table, view = (project.artifact("catalog.json")["nodes"][f"model.shop.{name}"] for name in "ab")
    assert [(each["metadata"]["type"], each["metadata"]["comment"]) for each in (table, view)] == [
        ("BASE TABLE", TEXT),
        ("VIEW", TEXT),
    ]
    assert [(c["name"], c["type"], c["comment"]) for c in table["columns"].values()] == [
        ("x", "string", TEXT),
        ("nested", "struct<n:int>", None),
        ("p", "int", None),
    ]
    assert view["columns"]["x"]["comment"] == TEXT
    assert table["stats"]["row_count"]["value"] == 3
    assert table["stats"]["bytes"]["value"] > 0


def test_the_quick_way_to_read_columns_gives_the_same_as_describe(project):
    types = "tinyint smallint int bigint float double decimal(12,2) string binary boolean date timestamp timestamp_ntz"
    items = ", ".join(f"cast(null as {kind}) as `c {number}: x`" for number, kind in enumerate(types.split()))
    project.models(
        flat=model(f"select {items}", materialized="table"), nested="select array(1) as a, 2 as b"
    ).build()
    project.api.docs_generate()
    for name in ("flat", "nested"):
        columns = project.artifact("catalog.json")["nodes"][f"model.shop.{name}"]["columns"].values()
        assert [(c["name"], c["type"], None) for c in columns] == project.sql(f"describe table {{s}}.{name}")


def test_a_broken_view_costs_the_others_nothing(project):
    project.write({f"seeds/{name}.csv": f"{name}_id\n1" for name in "stu"}).models(
        v="select * from {{ ref('u') }}"
    )
    project.configure(
        seeds={"+persist_docs": {"columns": True}}, models={"+persist_docs": {"columns": True}}
    ).build()
    project.sql("drop table {s}.u")
    project.api.docs_generate()
    nodes = project.artifact("catalog.json")["nodes"]
    assert [list(nodes[f"seed.shop.{name}"]["columns"]) for name in "st"] == [["s_id"], ["t_id"]]


def test_listagg_in_any_order(project):
    project.write({"seeds/s.csv": "g,n,word\n1,1,a\n1,2,b\n2,,c\n2,1,\n2,3,b"})
    calls = [
        ("word", "order by g desc, coalesce(n, 9)"),
        ("word", "order by n nulls last, g desc"),
        ("distinct word", "order by word desc"),
    ]
    items = ", ".join(
        f"{{{{ dbt.listagg({value!r}, \"''\", {order!r}) }}}} as c{n}"
        for n, (value, order) in enumerate(calls)
    )
    project.models(a=f"select {items} from {{{{ ref('s') }}}}").build()
    assert project.rows("a") == [("bcab", "abbc", "cba")]


def test_a_source_in_another_catalog(project):
    """JDBC's is the one catalog of Iceberg's kind that comes with Spark."""
    catalog = "spark.sql.catalog.lake"
    project.sql(f"""
        set {catalog} = org.apache.spark.sql.execution.datasources.v2.jdbc.JDBCTableCatalog;
        set {catalog}.url = `jdbc:derby:memory:lake;create=true`;
        create table lake.app.orders (id int)
    """)
    project.write(
        {
            "models/s.yml": {
                "sources": [{"name": "lake", "schema": "lake.app", "tables": [{"name": "orders"}]}]
            }
        }
    )
    project.models(a="select * from {{ source('lake', 'orders') }}").build()
    assert project.api.docs_generate().success
    assert list(project.artifact("catalog.json")["sources"]["source.shop.lake.orders"]["columns"]) == ["id"]
    traced = project.artifact("lineage.json")["nodes"]["model.shop.a"]["columns"]["id"]
    assert traced["sources"] == [{"node": "source.shop.lake.orders", "column": "id"}]
