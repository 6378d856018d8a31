"""Values from the environment, `--vars` and the profile reach the warehouse, and are published only by origin."""

import json
import shutil

import pytest

from catalog.api.from_artifacts import docs_from_artifacts
from tests.guarantees.folders import finds, published_by
from tests.sandbox import Sandbox, model

pytestmark = pytest.mark.slow

# Outside values under ordinary names. Each has a marker, or digits that nothing else has.
OUTSIDE = {
    "REGION": "OUT01 x/y",
    "N": "86421",
    "COLUMN": "amount",
    "ONE": "1",
    "STAGE": "prod",
    "HOURS": "97531",
}
OUTSIDE_VARS = [
    "--vars",
    "{start: 2031-05-17, kinds: [OUT02, OUT03], filter: \"amount < 86422 or kind = 'OUT04'\"}",
]
OUTSIDE_FILES = {
    "macros/m.sql": '{% macro quoted(text) %}{{ return("\'" ~ text | upper ~ "\'") }}{% endmacro %}',
    "models/base.sql": "select 1 as id, 5 as amount, 'prod' as kind, date '2040-01-01' as day",
    "models/inner.sql": model(
        "select *, '{{ var('region') }}' as r from {{ ref('base') }}", materialized="ephemeral"
    ),
    "models/outer.sql": """
        {{ config(post_hook=after_commit("select '" ~ env_var('REGION') ~ "'"), meta={'n': env_var('N') | int}) }}
        select id + 1 as next_id, {{ env_var('COLUMN') }} as total, {{ quoted(env_var('REGION')) }} as region,
            {{ dbt.dateadd('day', env_var('N'), 'day') }} as due, id * {{ env_var('ONE') }} as same,
            '{{ config.get("place") }} {{ model.description }} {{ target.name }}' as told,
            {% if env_var('STAGE') == 'prod' %} kind {% else %} 'none' {% endif %} as kind -- {{ env_var('REGION') }}
        from {{ ref('inner') }}
        where day > '{{ var("start") }}' and ({{ var('filter') }}) and kind in ('prod', '{{ env_var("STAGE") }}')
        order by {{ env_var('ONE') }} limit {{ env_var('N') }}""",
    "models/fails.sql": model(
        "select error('no ' || '{{ env_var('REGION') | urlencode }}')", materialized="table"
    ),
    "models/refuses.sql": "{% if execute %}{{ exceptions.raise_compiler_error('not ' ~ var('kinds')[0]) }}{% endif %}",
    "models/stray.sql": "select {{ var('kinds')[1] }} as a from {{ ref('base') }}",
    "models/in_python.py": "def model(dbt, session):\n    return dbt.ref('base')",
    "models/schema.yml": """
        models:
          - name: outer
            description: "Sales of prod 1 in {{ env_var('REGION') }}"
            columns:
              - name: kind
                description: "{{ var('kinds') | join(' or ') }}"
                meta: {kinds: "{{ var('kinds') }}"}
                data_tests:
                  - accepted_values:
                      values: [prod, "{{ env_var('REGION') }}"]
                      config: {where: "total < {{ env_var('N') }}"}
        sources:
          - name: main
            freshness: {warn_after: {count: "{{ env_var('HOURS') }}", period: hour}}
            tables: [{name: base, loaded_at_field: day}]
        exposures:
          - {name: board, type: dashboard, url: "https://{{ env_var('N') }}.example", owner: {name: "{{ env_var('N') }}"}}
        """,
}


@pytest.fixture(scope="module")
def outside(tmp_path_factory):
    project = Sandbox(tmp_path_factory.mktemp("outside")).write(OUTSIDE_FILES)
    project.write({"profiles.yml": {"shop": {"target": "OUT05", "outputs": {"OUT05": project.output}}}})
    project.configure(
        vars={"region": "{{ env_var('REGION') }}"},
        models={"shop": {"+place": "{{ env_var('REGION') | replace(' ', '_') }}"}},
        **{"on-run-start": "select 1 as {{ var('kinds')[0] }}"},
    )
    with pytest.MonkeyPatch.context() as patch:
        for name, value in OUTSIDE.items():
            patch.setenv(name, value)
        project.cli("docs", "generate", "--build", "--static", *OUTSIDE_VARS)
    return project


def test_no_outside_value_is_published(outside):
    docs_from_artifacts(outside.folder / "target", outside.folder / "again", static=True)
    exports = {kind: outside.cli("export", "--format", kind).stdout for kind in ("json", "openlineage")}
    for published in (published_by(outside), published_by(outside, "again"), exports):
        assert finds(r"OUT0\d|\b(?:8642\d|97531)\b|2031-05", published) == {}
    page = published_by(outside, "again")["site/nodes/model.shop.outer.html"]
    assert "Sales of prod 1 in [env_var REGION]" in page
    assert "not [var kinds]" in published_by(outside, "again")["site/nodes/model.shop.refuses.html"]
    assert "no [env_var REGION]" in (outside.folder / ".catalog/history.json").read_text()


def test_the_warehouse_and_the_artifacts_get_ordinary_outside_values(outside, monkeypatch):
    monkeypatch.setenv("REGION", "")
    assert outside.rows('"outer"', "total, region, kind") == [(5, "OUT01 X/Y", "prod")]
    node = outside.artifact("manifest.json")["nodes"]["model.shop.outer"]
    assert (node["meta"], node["compiled_code"][-11:]) == ({"n": 86421}, "limit 86421")


def test_masked_sql_has_its_whole_lineage(outside):
    lineage = outside.artifact("lineage.json")["nodes"]["model.shop.outer"]
    sources = {
        name: [each["column"] for each in column["sources"]] for name, column in lineage["columns"].items()
    }
    assert lineage["status"] == "complete"
    assert sources == {
        **{"next_id": ["id"], "total": ["amount"], "due": ["day"], "same": ["id"], "kind": ["kind"]},
        **{"region": [], "told": []},
    }
    assert lineage["columns"]["next_id"]["steps"][-1]["sql"].startswith("id + 1")
    assert "[env_var ONE]" in lineage["columns"]["same"]["steps"][-1]["sql"]
    filters = {use["column"]: use["sql"] for use in lineage["indirect"] if use["role"] == "filter"}
    assert filters.keys() == {"day", "amount", "kind"}
    assert "day > '[var start]'" in filters["day"] and "('prod', '[env_var STAGE]')" in filters["kind"]


def test_a_value_in_dbts_earlier_artifacts_is_no_change_and_is_not_shown(project, monkeypatch):
    monkeypatch.setenv("REGION", "OUT01")
    project.models(a="select '{{ env_var('REGION') }}' as region").api.docs_generate(build=True)
    shutil.copytree(project.folder / "target", project.folder / "state")
    manifest = project.artifact("manifest.json")
    del manifest["metadata"]["env"]["catalog_provenance"]
    (project.folder / "state/manifest.json").write_text(json.dumps(manifest))
    project.api.docs_generate(state="state")
    assert finds("OUT01", published_by(project)) == {}
    assert project.cli("diff", "--state", "state", "--fail-on", "any").exit_code == 0


def test_a_number_from_outside_is_a_position_in_a_querys_result(project):
    template = "{{ run_query('select 5, 6').rows[0][var('n')] if execute }}"
    project.models(a=f"select {template} as x").build(vars={"n": 1})
    assert project.rows("a") == [(6,)]


@pytest.mark.parametrize("name", ["HASH_SALT", "REGION"])
def test_a_persisted_description_does_not_come_back_through_a_source(project, monkeypatch, name):
    monkeypatch.setenv(name, "q7z")
    described = {"description": f"In {{{{ env_var('{name}') }}}}"}
    project.models(
        a=model("select 1 as x", materialized="table", persist_docs={"relation": True, "columns": True})
    )
    models = [{"name": "a", "columns": [{"name": "x"} | described]} | described]
    project.write(
        {"models/a.yml": {"models": models, "sources": [{"name": "main", "tables": [{"name": "a"}]}]}}
    )
    project.api.docs_generate(build=True)
    assert finds(r"\bq7z\b", published_by(project)) == {}
    assert f"In [env_var {name}]" in published_by(project)["site/nodes/source.shop.main.a.html"]


def test_masking_leaves_lineage_its_record_of_each_render(project):
    project.write({"models/s.yml": {"sources": [{"name": "raw", "tables": [{"name": "a"}]}]}})
    project.models(
        b="""{% set a = source('raw', 'a') %}
            select {% for column in adapter.get_columns_in_relation(a) %}{{ column.name }}, {% endfor %}
            '{{ target.name }}' as place from {{ a }}""",
    ).api.docs_generate()
    assert "looked for source.shop.raw.a" in str(project.artifact("lineage.json")["nodes"]["model.shop.b"])


FILTERED = """select id, '{{ var('tag', 'OUT00') }}' as tag, '{{ env_var('HASH_SALT') }}' as salt
    from {{ ref('base') }} where id > {{ env_var('LEAST') }} limit {{ var('most', 9) }}"""


@pytest.mark.parametrize(
    ("before", "after", "changes"),
    [
        ({"LEAST": "86421"}, {"LEAST": "86422"}, [("rows", None)]),
        ({"tag": "OUT01"}, {"tag": "OUT02"}, [("recomputed", "tag")]),
        ({"most": 86421}, {"most": 86422}, [("rewritten", None)]),
        ({}, {"tag": "OUT01"}, [("recomputed", "tag")]),
        ({}, {"tag": "OUT00", "most": 9}, []),
        ({"HASH_SALT": "a"}, {"HASH_SALT": "b", "target": "prod"}, []),
    ],
)
def test_diff_sees_a_changed_outside_value(project, monkeypatch, before, after, changes):
    def generate(values, **flags):
        for name in ("LEAST", "HASH_SALT"):
            monkeypatch.setenv(name, values.get(name, "0"))
        project.api.docs_generate(build=True, vars=values, target=values.get("target"), **flags)

    project.use_targets(dev=project.output, prod=project.output | {"schema": "prod"})
    project.models(base="select 1 as id", a=model(FILTERED, materialized="incremental"))
    generate(before)
    shutil.copytree(project.folder / "target", project.folder / "state")
    generate(after, state="state")
    said = project.cli("diff", "--state", "state", "--format", "json").stdout
    assert [(each["change"], each.get("column")) for each in json.loads(said)["changes"]] == changes
    assert finds(r"OUT0[12]|\b8642\d\b", published_by(project) | {"diff": said}) == {}
