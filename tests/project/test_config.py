import pytest

from catalog import CatalogError


def test_layers_add_up_merge_or_replace(project):
    outer = {"+tags": "a", "+meta": {"x": 1, "y": 1}, "+materialized": "table", "+pre-hook": "select 1"}
    project.configure(
        models={"shop": outer | {"+grants": {"select": ["a"]}, "marts": {"tags": ["b"], "+own": 1}}}
    )
    project.write({
        "models/marts/m.sql": "{{ config(tags='d', meta={'y': 3}, pre_hook='select 2', grants={'+select': 'b'}) }} 1",
        "models/p.yml": {"models": [{"name": "m", "config": {"tags": "c", "meta": {"y": 2}, "materialized": "view"}}]},
    })  # fmt: skip
    config = project.nodes()["m"].config
    assert config["tags"] == ["a", "b", "c", "d"]
    assert config["meta"] == {"x": 1, "y": 3}
    assert [hook["sql"] for hook in config["pre-hook"]] == ["select 1", "select 2"]
    assert (config["materialized"], config["own"], config["grants"]) == ("view", 1, {"select": ["a", "b"]})


def test_the_root_project_beats_a_packages_own_config(project):
    project.package("pkg", {"models/m.sql": "{{ config(materialized='table', alias='kept') }} 1"})
    node = project.configure(models={"pkg": {"+materialized": "view"}}).nodes()["m"]
    assert (node.materialized, node.alias) == ("view", "kept")


def test_custom_schemas_and_aliases(project):
    project.models(m="{{ config(schema='marts', alias='other') }} select 1 as x").build()
    assert project.sql("select * from main_marts.other") == [(1,)]
    override = "{% macro generate_schema_name(custom, node) %} {{ custom }}_{{ node.name }} {% endmacro %}"
    assert project.write({"macros/m.sql": override}).nodes()["m"].schema == "marts_m"


def test_disabled_nodes_may_share_a_name_and_take_their_tests_with_them(project):
    project.write({
        "models/a/m.sql": "{{ config(enabled=false) }} 1",
        "models/b/m.sql": "select 1 as id",
        "models/off.sql": "{{ config(enabled=false) }} 1",
        "models/p.yml": {"models": [{"name": "off", "columns": [{"name": "id", "tests": ["unique"]}]}]},
    })  # fmt: skip
    assert project.statuses() == {"m": "success"}
    assert sorted(project.artifact("manifest.json")["disabled"]) == ["model.shop.m", "model.shop.off"]


def test_descriptions_docs_blocks_and_exposures(project):
    exposure = {
        "name": "board",
        "type": "dashboard",
        "owner": {"name": "Finance"},
        "depends_on": ["ref('m')"],
    }
    project.models(m="1").write({
        "models/d.md": "Outside.\n{% docs m %}\nIt's **m**.\n{% enddocs %}",
        "models/p.yaml": {"models": [{"name": "m", "description": "{{ doc('m') }}"}], "exposures": [exposure]},
    })  # fmt: skip
    nodes = project.nodes()
    assert nodes["m"].description == "It's **m**."
    assert nodes["board"].depends_on.nodes == ["model.shop.m"]


def test_generic_tests_have_dbts_ids(project):
    columns = [{"name": "customer_id", "tests": ["unique"]}]
    project.configure(name="jaffle_shop").models(customers="1")
    project.write({"models/p.yml": {"models": [{"name": "customers", "columns": columns}]}})
    assert "test.jaffle_shop.unique_customers_customer_id.c5af1ff4b1" in project.api.parse().nodes


def test_versions(project):
    versions = [
        {"v": 1, "columns": [{"include": "all", "exclude": ["b"]}]},
        {"v": 2},
        {"v": 3, "defined_in": "next"},
    ]
    entry = {
        "name": "m",
        "latest_version": 2,
        "columns": [{"name": "a"}, {"name": "b"}],
        "versions": versions,
    }
    project.write({"models/p.yml": {"models": [entry]}}).models(m_v1="1", m="2", next="3")
    assert (
        project.compiled(
            "{{ ref('m').identifier }} {{ ref('m', v=1).identifier }} {{ ref('m', version='3').name }}"
        )
        == "m_v2 m_v1 m_v3"
    )
    assert list(project.api.parse().nodes["model.shop.m.v1"].columns) == ["a"]


def test_a_private_model_is_for_its_group(project):
    project.write({"models/g.yml": {"groups": [{"name": "finance", "owner": {"name": "Finance"}}]}})
    project.models(
        a="{{ config(access='private', group='finance') }} 1",
        b="{{ config(group='finance') }} {{ ref('a') }}",
    ).nodes()
    with pytest.raises(CatalogError, match="c.sql: the model 'a' is private to the group 'finance'"):
        project.models(c="{{ ref('a') }}").nodes()


def test_the_semantic_layer_and_functions_are_linked(project):
    project.models(orders="{{ function('twice') }}").write({
        "functions/twice.sql": "x * 2",
        "models/p.yml": """
            functions:
              - {name: twice, arguments: [{name: x, data_type: int}], returns: {data_type: int}}
            semantic_models:
              - name: sales
                model: ref('orders')
                measures: [{name: total, agg: sum, expr: amount, create_metric: true}, {name: n, agg: sum, expr: 1}]
            metrics:
              - {name: count, label: Count, type: simple, type_params: {measure: n}, filter: "{{ Dimension('x') }}"}
              - {name: mean, label: Mean, type: ratio, type_params: {numerator: total, denominator: count}}
            saved_queries:
              - {name: daily, query_params: {metrics: [mean]}}
        """,
    })  # fmt: skip
    parents = {name: node.depends_on.nodes for name, node in project.nodes().items()}
    assert parents["daily"] == ["metric.shop.mean"]
    assert parents["mean"] == ["metric.shop.total", "metric.shop.count"]
    assert parents["count"] == ["semantic_model.shop.sales"]
    assert parents["orders"] == ["function.shop.twice"]
    assert project.statuses(select="twice") == {"twice": "success"}


def test_dbtignore(project):
    assert list(project.models(a="1", scratch_b="{{ oops").write({".dbtignore": "scratch_*"}).nodes()) == [
        "a"
    ]


def test_a_semantic_model_over_a_source_is_refused(project):
    layer = """
        sources: [{name: raw, tables: [{name: events}]}]
        semantic_models:
          - name: events
            model: source('raw', 'events')
    """
    with pytest.raises(CatalogError, match=r"layer\.yml:4: a semantic model's `model` should be a ref"):
        project.write({"models/layer.yml": layer}).api.parse()
