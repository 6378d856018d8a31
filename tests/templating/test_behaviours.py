"""The behaviours of dbt's Jinja that real projects rely on."""

from decimal import Decimal

import pytest

from catalog import CatalogError


def while_parsing(project, expression):
    """What an expression gives during the first render."""
    project.models(probe=f"{{{{ config(meta={{'seen': ({expression}) | string}}) }}}} select 1")
    return project.nodes()["probe"].meta["seen"]


@pytest.mark.parametrize(
    ("expression", "expected"),
    [
        ("execute", "False"),
        ("ref('other')", '"db"."main"."probe"'),
        ("graph", "{}"),
        ("adapter.get_columns_in_relation(this)", "[]"),
        ("adapter.get_relation('db', 'main', 'other')", "None"),
        ("config.get('materialized') == ''", "True"),
        ("run_query('select 1') is undefined", "True"),
        ("is_incremental()", "False"),
        ("unknown.anything(1)['more'] is undefined", "True"),
    ],
)
def test_the_first_render_needs_no_warehouse(project, expression, expected):
    assert while_parsing(project.models(other="select 1"), expression) == expected
    assert not (project.folder / "db.duckdb").exists()


def test_a_value_out_of_a_macro_absorbs_nothing(project):
    project.write({"macros/m.sql": "{% macro m() %}{{ return(nothing) }}{% endmacro %}"})
    with pytest.raises(CatalogError, match=r"models/a.sql:2: 'nothing' is undefined"):
        project.models(a="select\n{{ m().attribute }}").nodes()


def test_a_macro_that_a_package_lacks_is_named_with_the_nearest(project):
    macros = "{% macro to_cents() %}1{% endmacro %}{% macro m() %}{{ shop.to_cent() }}{% endmacro %}"
    project.write({"macros/m.sql": macros})
    with pytest.raises(
        CatalogError, match=r"the package shop has no macro 'to_cent'. Did you mean 'to_cents'\?"
    ):
        project.compiled("{{ m() }}")


def test_unknown_names_and_missing_arguments_print_as_nothing(project):
    project.write({"macros/m.sql": "{% macro m(a, b) %}{{ b is undefined }}{% endmacro %}"})
    assert project.compiled("[{{ unknown }}] {{ m(1) }}") == "[] True"


def test_edges_come_from_rendering(project):
    project.write({"macros/m.sql": "{% macro m() %}{{ config(tags='t') }}{{ ref('c') }}{% endmacro %}"})
    project.models(a="1", b="1", c="1", d="-- depends_on: {{ ref('a') }}\n{{ ref('B' | lower) }} {{ m() }}")
    node = project.nodes()["d"]
    assert node.depends_on.nodes == ["model.shop.a", "model.shop.b", "model.shop.c"]
    assert node.tags == ["t"]


def test_a_ref_hidden_from_the_first_render_says_how_to_declare_it(project):
    project.models(a="select 1", b="select * from {% if execute %}{{ ref('a') }}{% endif %}")
    assert "-- depends_on: {{ ref('a') }}" in project.failure(select="b")


def test_return_leaves_at_once_and_text_keeps_its_white_space(project):
    project.write(
        {
            "macros/m.sql": "{% macro v() %}lost{{ return([1]) }}lost{% endmacro %}{% macro t() %} x {% endmacro %}"
        }
    )
    assert project.compiled("{{ v() + [2] }}|{{ t() }}|") == "[1, 2]| x |"


def test_a_bare_name_is_looked_up_for_the_node_being_rendered(project):
    macros = "{% macro who() %}pkg{% endmacro %}{% macro ask() %}{{ who() }}{% endmacro %}"
    project.package("pkg", {"macros/m.sql": macros, "models/theirs.sql": "{{ ask() }}"})
    project.write(
        {"macros/m.sql": "{% macro who() %}root{% endmacro %}{% macro type_int() %}mine{% endmacro %}"}
    )
    assert project.compiled("{{ pkg.ask() }} {{ type_int() }} {{ dbt.type_int() }}") == "root mine integer"
    assert project.api.compile().code["model.pkg.theirs"] == "pkg"


DISPATCHING = """
    {% macro f() %}{{ adapter.dispatch('f', 'pkg')() }}{% endmacro %}
    {% macro default__f() %}pkg default{% endmacro %}
    {% macro duckdb__f() %}pkg duckdb{% endmacro %}
"""


def test_dispatch_goes_package_by_package_then_by_prefix(project):
    project.package("pkg", {"macros/m.sql": DISPATCHING})
    assert project.compiled("{{ pkg.f() }}") == "pkg duckdb"
    project.write({"macros/m.sql": "{% macro default__f() %}root default{% endmacro %}"})
    assert project.compiled("{{ pkg.f() }}") == "root default"
    project.configure(dispatch=[{"macro_namespace": "pkg", "search_order": ["absent", "pkg", "shop"]}])
    assert project.compiled("{{ pkg.f() }}") == "pkg duckdb"


def test_dispatch_can_send_built_ins_to_a_package(project):
    project.package(
        "pkg", {"macros/m.sql": "{% macro default__listagg(a, b, c, d) %}{{ a }}{{ b }}{% endmacro %}"}
    )
    project.configure(dispatch=[{"macro_namespace": "dbt", "search_order": ["pkg", "dbt"]}])
    assert project.compiled("{{ dbt.listagg(measure='x') }} {{ dbt.length('y') }}") == "x',' length(y)"


def test_a_dispatch_with_no_candidate_names_what_it_tried(project):
    with pytest.raises(CatalogError, match="duckdb__nope, default__nope"):
        project.models(a="{{ adapter.dispatch('nope')() }}").nodes()


@pytest.mark.parametrize("packages", ["packages=['pkg']", "['pkg']", "('pkg', 'shop')"])
def test_a_dispatch_with_a_list_of_packages_says_what_to_write(project, packages):
    with pytest.raises(CatalogError, match=r"models/a.sql:1: .*'f' gives a list.*`macro_namespace`"):
        project.models(a=f"{{{{ adapter.dispatch('f', {packages})() }}}}").nodes()


def test_a_var_is_rendered_by_its_reader(project):
    project.configure(vars={"parent": "{{ ref('a') }}", "sum": "{{ 1 + 1 }}", "listed": ["{{ 1 }}"]}).models(
        a="1"
    )
    assert project.compiled("{{ var('parent') }} {{ var('sum') is string }} {{ var('listed') }}") == (
        '"db"."main"."a" True [\'{{ 1 }}\']'
    )
    assert project.nodes()["probe"].depends_on.nodes == ["model.shop.a"]


def test_the_precedence_of_vars(project):
    own = dict.fromkeys("abcd", "pkg")
    project.package("pkg", {"models/theirs.sql": "{% for v in 'abcd' %}{{ var(v) }} {% endfor %}"}, vars=own)
    project.configure(vars={"b": "root", "c": "root", "pkg": {"c": "scoped", "d": "scoped"}})
    assert project.api.compile(vars={"d": "cli"}).code["model.pkg.theirs"].split() == [
        "pkg",
        "root",
        "scoped",
        "cli",
    ]
    assert project.compiled("{{ var('a', 'unseen') }}") == "unseen"
    assert "the var 'a' is not set" in project.models(probe="{{ var('a') }}").failure(select="probe")


def test_yaml_renders_to_native_values_and_sql_to_text(project):
    meta = {
        "lone": "{{ [1, 2] }}",
        "mixed": "{{ 1 }}0",
        "flag": "{{ 'true' | as_bool }}",
        "n": "{{ '3' | as_number }}",
    }
    project.configure(models={"+meta": meta, "+post-hook": "select '{{ this }}'"})
    assert project.compiled("{{ '3' | as_number is string }}") == "True"
    config = project.nodes()["probe"].config
    assert config["meta"] == {"lone": [1, 2], "mixed": "10", "flag": True, "n": 3}
    assert config["post-hook"][0]["sql"] == "select '{{ this }}'"


def test_as_bool_after_a_comparison_gives_the_comparisons_result(project):
    meta = {
        "same": "{{ target.type == 'duckdb' | as_bool() }}",
        "other": "{{ target.type == 'bigquery' | as_bool() }}",
        "listed": "{{ target.type in ['duckdb', 'spark'] | as_bool() }}",
    }
    project.configure(models={"+meta": meta})
    project.models(a="select 1")
    assert project.nodes()["a"].config["meta"] == {"same": True, "other": False, "listed": True}


def test_a_relation_is_a_mapping_and_a_key(project):
    project.models(a="select 1", e="{{ config(materialized='ephemeral') }} select 1")
    facts = "{{ r is mapping }} {{ r.get('metadata', {}).get('type', '').endswith('Relation') }} {{ {r: 1}[ref('a')] }}"
    assert project.compiled("{% set r = ref('a') %}" + facts) == "True True 1"
    assert project.compiled("{{ ref('e').is_cte }}").endswith("True")


def test_query_results_have_agates_types(project):
    query = "select 1.5::double as f, [1, 2] as l, {'k': 1} as s, '007' as t, 'null' as n, 2 as i"
    project.write(
        {
            "macros/m.sql": f'{{% macro m() %}}{{{{ print(run_query("{query}").rows[0].values()) }}}}{{% endmacro %}}'
        }
    )
    project.api.run_operation("m")
    assert str((Decimal("1.5"), "[1, 2]", '{"k": 1}', "007", "null", 2)) in project.said()


def test_statement_results(project):
    sql = """
        {% call statement('s', fetch_result=True) %} select 1 as a union all select 2 {% endcall %}
        {% if execute %}{% set r = load_result('s') %}{{ r['data'] }} {{ r.table.columns['a'].values() }}{% endif %}
    """
    assert project.compiled(sql) == "[(1,), (2,)] (1, 2)"


def test_templates_may_mutate_and_use_underscores(project):
    project.package(
        "pkg",
        {"macros/m.sql": "{% macro _count() %}{% do graph.update(n=graph.get('n', 0) + 1) %}{% endmacro %}"},
    )
    assert project.compiled("{{ pkg._count() }}{{ pkg._count() }}{{ graph.n }}") == "2"


def test_templates_cannot_reach_pythons_internals(project):
    project.write({"macros/m.sql": "{% macro m() %}{{ ''.__class__.__mro__ }}{% endmacro %}"})
    with pytest.raises(CatalogError, match="unsafe"):
        project.models(a="{{ m() }}").nodes()


def test_a_model_compiles_after_its_parents_are_built(project):
    columns = "{{ adapter.get_columns_in_relation(ref('a')) | map(attribute='name') | join(' + ') }}"
    project.models(a="select 1 as x, 2 as y", b=f"select {columns} as total from {{{{ ref('a') }}}}").build()
    assert project.rows("b") == [(3,)]


def test_ref_can_be_overridden_around_the_built_in(project):
    override = "{% macro ref(name) %}{{ return(builtins.ref(name).include(database=false)) }}{% endmacro %}"
    assert project.write({"macros/m.sql": override}).models(a="1").compiled("{{ ref('a') }}") == '"main"."a"'


@pytest.mark.parametrize(
    ("expression", "expected"),
    [
        ("tojson({'a': [1]})", '{"a": [1]}'),
        ("fromjson('oops', 'fallback')", "fallback"),
        ("fromyaml('a: 1').a", "1"),
        ("toyaml([1]) | trim", "- 1"),
        ("zip([1], [2]) | list", "[(1, 2)]"),
        ("set([1, 1]) | length", "1"),
        ("local_md5('a')", "0cc175b9c0f1b6a831c399e269772661"),
        ("modules.re.sub('a', 'b', 'aa')", "bb"),
        ("modules.datetime.date(2024, 1, 31) + modules.datetime.timedelta(days=1)", "2024-02-01"),
        ("modules.pytz.timezone('UTC').zone", "UTC"),
        ("target.name ~ target.type ~ target.schema ~ flags.WHICH", "devduckdbmaincompile"),
        ("env_var('SURELY_NOT_SET', 'default')", "default"),
        ("api.Relation.create(schema='s', identifier='a\"b')", '"s"."a""b"'),
        ("model.name ~ model['config'].materialized", "probeview"),
        ("context['dbt']['type_int']()", "integer"),
        ("builtins.ref.config.dependencies['shop'].project_name ~ adapter.config.quoting.schema", "shopTrue"),
        ("context.update(note=1) or context.get('note')", "1"),
        ("dbt.hash in [dbt.hash]", "True"),
        ("dates_in_range('20240228', '20240301')", "['20240228', '20240229', '20240301']"),
    ],
)
def test_context_functions(project, expression, expected):
    assert project.compiled(f"{{{{ {expression} }}}}") == expected


def test_an_error_in_a_macro_names_both_files_and_lines(project):
    project.write(
        {
            "macros/m.sql": "{# note #}\n{% macro m() %}\n\n{{ exceptions.raise_compiler_error('no') }}{% endmacro %}"
        }
    )
    with pytest.raises(CatalogError) as caught:
        project.models(a="select\n\n  {{ ref('a',\n version=1) }}\n{{ m() }}").nodes()
    assert str(caught.value) == "models/a.sql:5: no\n  in macro m (macros/m.sql:4)"


def test_endless_recursion_is_an_error(project):
    project.write({"macros/m.sql": "{% macro m() %}{{ m() }}{% endmacro %}"})
    with pytest.raises(CatalogError, match="more than 100 deep"):
        project.models(a="{{ m() }}").nodes()
