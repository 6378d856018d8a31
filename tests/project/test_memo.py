"""A parse or an offline compilation from the cache equals a cold one, whatever changed in between."""

import json
import shutil

import pytest
from msgspec.structs import replace

from catalog.api.invocation import Invocation
from catalog.api.offline import compile_offline
from catalog.engine.context import RunContext
from catalog.errors import CatalogError
from catalog.flags import read_flags
from catalog.project.resources import nodes
from catalog.project.workspace import open_workspace
from catalog.templating import compilation, renderer
from tests.sandbox import DUCKDB

pytestmark = pytest.mark.slow


def macro(name, body):
    return f"{{% macro {name}() %}}{{{{ return({body}) }}}}{{% endmacro %}}"


def reading(expression):
    """A model that shows a value in its config and in its SQL."""
    return f"{{{{ config(meta={{'seen': {expression}}}) }}}} select 1 as id -- {{{{ {expression} }}}}"


def schema(**model):
    column = {"name": "id", "description": "{{ env_var('D', 'none') }}", "data_tests": ["unique"]}
    return {"models": [{"name": "plain", "description": "{{ doc('d') }}", "columns": [column]} | model]}


def sources(**table):
    column = {"name": "id", "description": "{{ env_var('D', 'none') }}", "data_tests": ["not_null"]}
    return {
        "sources": [
            {
                "name": "raw",
                "description": "{{ var('about', '') }}",
                "tables": [{"name": "t", "columns": [column]} | table],
            }
        ]
    }


@pytest.fixture
def shop(project, monkeypatch):
    monkeypatch.setenv("SET", "first")
    configs = {"+note": "{{ env_var('NOTE', 'same') }}", "+tags": "{{ var('tag', 'none') }}"}
    project.configure(vars={"n": 1, "listed": []}, models=configs)
    project.package(
        "pkg",
        {"macros/p.sql": macro("default__which", "'pkg'"), "models/theirs.sql": reading("var('theirs', 0)")},
    )
    project.write(
        {
            "macros/m.sql": macro("own", "1"),
            "models/d.md": "{% docs d %}One{% enddocs %}",
            "models/plain.yml": schema(),
            "models/sources.yml": sources(),
            "seeds/s.csv": "id\n1\n",
        }
    )
    return project.models(
        plain="select 1 as id",
        child="select * from {{ ref('s') }}, {{ source('raw', 't') }}, {{ ref('by_var') }}",
        passing="{{ config(materialized='ephemeral') }} select * from {{ ref('by_env') }}",
        below="select * from {{ ref('passing') }}",
        by_graph="select {{ graph.nodes | length if execute }}, {{ selected_resources | length }}",
        by_columns="select {{ adapter.get_columns_in_relation(ref('s')) | map(attribute='name') | join(',') }}",
        by_var=reading("[var('n'), var('unset', 0), var('listed') | length]"),
        by_env=reading("[env_var('SET'), env_var('SET') | length, env_var('UNSET', 'default')]"),
        by_macro=reading("[own(), adapter.dispatch('which', 'pkg')(), added is defined, type_int()]"),
        by_target=reading("[target.name, target.threads, dbt_metadata_envs]"),
        by_flag=reading("flags.FAIL_FAST"),
        by_context=reading("context['invocation_args_dict'].empty"),
        by_adapter=reading("adapter.config.args.favor_state"),
        by_declared_vars=reading("ref.config.vars.to_dict().get('unread')"),
        by_built_in=reading("should_full_refresh()"),
        with_a_date=reading("modules.datetime.date(2024, 1, 31)"),
        with_a_zone=reading(
            "modules.pytz.timezone('Asia/Tokyo').localize(modules.datetime.datetime(2024, 1, 1))"
        ),
        printing="{{ log('logged', true) }}{{ exceptions.warn('warned') }} select 1",
    )


def parsed(project, **flags):
    """The manifest, as returned and as written, or the errors; and all that was printed."""
    project.events.clear()
    try:
        manifest = project.api.parse(**flags)
    except CatalogError as error:
        return str(error), printed(project)
    written = json.loads((project.folder / flags.get("target_path", "target") / "manifest.json").read_bytes())
    written["metadata"] = written["metadata"]["env"]
    return repr(manifest.graph_nodes()), written, compiled(project, **flags), printed(project)


def printed(project):
    return [replace(event, invocation_id="") for event in project.events]


def compiled(project, **flags):
    folders = {"project_dir": project.folder, "profiles_dir": project.folder}
    invocation = Invocation(
        open_workspace(read_flags(folders, flags, {"offline": True}), project.events.append)
    )
    artifacts = compile_offline(invocation, invocation.manifest.nodes).artifacts
    manifest = artifacts.manifest
    return (
        {n.name: n.compiled_code for n in manifest.nodes.values()},
        manifest.metadata.env,
        artifacts.compile_errors,
    )


VERSIONS = [{"v": 1, "defined_in": "plain"}, {"v": 2, "defined_in": "by_flag"}]
SCHEMA_NAME = "{% macro generate_schema_name(name, node) %}{{ env_var('S', 'x') }}{% endmacro %}"
CHANGES = {
    "sql": {"files": {"models/plain.sql": "{{ config(alias='x') }} select * from {{ ref('s') }}"}},
    "disabled subject": {"files": {"models/plain.sql": "{{ config(enabled=false) }}"}},
    "removed model": {"files": {"models/plain.sql": None}},
    "broken model": {"files": {"models/plain.sql": "{{ 1 + }}"}},
    "seed": {"files": {"seeds/s.csv": "id,more\n2,3\n"}},
    "parent's alias": {"files": {"models/by_var.sql": "{{ config(alias='moved') }} select 1"}},
    "ephemeral parent": {"files": {"models/by_var.sql": "{{ config(materialized='ephemeral') }} select 1"}},
    "ephemeral's sql": {"files": {"models/passing.sql": "{{ config(materialized='ephemeral') }} select 2"}},
    "added model": {"files": {"models/new.sql": "select 1"}},
    "var appended to while compiling": {
        "files": {"models/a.sql": "{{ var('listed').append(1) if execute }}"}
    },
    "property": {"files": {"models/plain.yml": schema(config={"tags": ["t"]})}},
    "misspelt property": {"files": {"models/plain.yml": schema(descripton="x")}},
    "versions": {"files": {"models/plain.yml": schema(versions=VERSIONS)}},
    "moved properties": {"files": {"models/plain.yml": None, "models/a/b.yml": schema()}},
    "source": {"files": {"models/sources.yml": sources(identifier="u")}},
    "docs block": {"files": {"models/d.md": "{% docs d %}Two{% enddocs %}"}},
    "edited macro": {"files": {"macros/m.sql": macro("own", "2")}},
    "macro that calls another": {"files": {"macros/m.sql": macro("own", "pkg.default__which()")}},
    "moved macro": {"files": {"macros/m.sql": None, "macros/n.sql": macro("own", "1")}},
    "added macro": {"files": {"macros/n.sql": macro("added", "2")}},
    "overridden macro": {"files": {"macros/n.sql": macro("default__which", "'root'")}},
    "overridden built-in": {"files": {"macros/n.sql": macro("duckdb__type_int", "'mine'")}},
    "naming macro": {"files": {"macros/n.sql": SCHEMA_NAME}, "then": {"S": "y"}},
    "package's macro": {"files": {"dbt_packages/pkg/macros/p.sql": macro("default__which", "'new'")}},
    "package's settings": {"files": {"dbt_packages/pkg/dbt_project.yml": "name: pkg\nmodels: {+tags: t}"}},
    "added package": {"files": {"dbt_packages/added/dbt_project.yml": "name: added"}},
    "appended var": {"files": {"models/a.sql": "{% do var('listed').append(1) %} select 1"}},
    "project's var": {"settings": {"vars": {"n": 2, "listed": []}}},
    "var that only the run's config shows": {"settings": {"vars": {"n": 1, "listed": [], "unread": 1}}},
    "removed var": {"settings": {"vars": {"listed": []}}},
    "var of another type": {"settings": {"vars": {"n": True, "listed": []}}},
    "var within a var": {"settings": {"vars": {"n": "{{ var('m', 5) }}", "listed": []}}},
    "var for one package": {"settings": {"vars": {"n": 1, "listed": [], "pkg": {"theirs": 2}}}},
    "package's own var": {"files": {"dbt_packages/pkg/dbt_project.yml": "name: pkg\nvars: {theirs: 3}"}},
    "var in properties": {"flags": {"vars": {"about": "Given"}}},
    "var in the project's config": {"flags": {"vars": {"tag": "given"}}},
    "project's config": {"settings": {"models": {"+materialized": "table"}}},
    "quoting": {"settings": {"quoting": {"schema": False}}},
    "given var": {"flags": {"vars": {"unset": 3}}},
    "given var of the same value": {"flags": {"vars": {"n": 1}}},
    "variable": {"environment": {"SET": "second"}},
    "new variable": {"environment": {"UNSET": "given"}},
    "variable in properties": {"environment": {"D": "one"}, "then": {"D": "two"}},
    "variable that equals its default": {"environment": {"NOTE": "same"}},
    "recorded variable": {"environment": {"DBT_ENV_CUSTOM_ENV_A": "a"}},
    "profile": {"output": DUCKDB | {"schema": "other"}},
    "threads": {"flags": {"threads": 9}},
    "flags": {"flags": {"fail_fast": True, "empty": True, "favor_state": True}},
    "full refresh": {"flags": {"full_refresh": True}},
    "warnings as errors": {"flags": {"warn_error": True}},
}


@pytest.mark.parametrize("change", CHANGES.values(), ids=CHANGES)
def test_after_a_change_the_result_is_that_of_a_cold_parse(shop, monkeypatch, change):
    before, flags = parsed(shop), change.get("flags", {})
    shop.write(change.get("files", {})).configure(change.get("settings"))
    shop.use_targets(dev=change.get("output", DUCKDB))
    for number, environment in enumerate((change.get("environment", {}), change.get("then", {}))):
        for name, value in environment.items():
            monkeypatch.setenv(name, value)
        assert before != parsed(shop, **flags) == parsed(shop, **flags, target_path=f"cold{number}")


@pytest.mark.parametrize(
    "expression",
    [
        "run_started_at | string",
        "context['invocation_id']",
        "modules.datetime.datetime.now() | string",
        "py_current_timestring()",
        "range(99999) | random ~ range(99999) | random",
        "lipsum(1)",
    ],
)
def test_what_differs_in_each_command_is_read_again(project, expression):
    project.models(a=reading(expression))
    assert project.nodes()["a"].meta != project.nodes()["a"].meta
    project.models(a=f"select '{{% if execute %}}{{{{ {expression} }}}}{{% endif %}}'")
    assert compiled(project) != compiled(project)


NOW = "{{ run_started_at.astimezone(modules.pytz.timezone('UTC')) }}"


@pytest.mark.parametrize(
    "code",
    [
        "{{ config(meta={'at': var('now')}) }}",
        "{% set at %}{{ var('now') }}{% endset %}{{ config(meta={'at': at}) }}",
        "{% macro at() %}{{ var('now') }}{% endmacro %}{{ config(meta={'at': at()}) }}",
        "{{ config(meta={'at': render('{{ var(\"now\") }}')}) }}",
        "{{ config(meta={'at': var('now')}) }} {{ var('now') }}",
        "{{ var('now') }} {{ config(meta={'at': var('now')}) }}",
        "{{ var('configuring') }}",
        "{{ var('nested') }}",
    ],
)
def test_the_clock_in_a_var_is_read_again_if_it_may_decide_anything(project, code):
    configuring = "{{ config(meta={'at': run_started_at | string}) }}"
    nested = "{{ config(meta={'at': var('now')}) }}"
    project.configure(vars={"now": NOW, "configuring": configuring, "nested": nested}).models(a=code)
    assert project.nodes()["a"].meta != project.nodes()["a"].meta


def test_a_model_that_only_prints_the_clock_is_compiled_again_but_not_parsed_again(project, monkeypatch):
    project.configure(vars={"now": NOW})
    project.models(a="select '{{ var('now') }}' {% if true %}, '{{ var('now') }}'{% endif %}")
    _, cold, cold_sql, _ = parsed(project)
    monkeypatch.setattr(nodes, "_parse", None)
    _, cached, sql, _ = parsed(project)
    assert cached == cold
    assert json.loads(cached["metadata"]["catalog_provenance"])["reads"]["model.shop.a"]["clock"]
    assert sql[0] != cold_sql[0]


def test_the_clock_in_a_text_that_two_files_share_is_read_again(project):
    project.models(a="select 1", b="select 1")
    for name in "ab":
        project.write(
            {f"models/{name}.yml": {"models": [{"name": name, "description": "{{ invocation_id }}"}]}}
        )
    assert project.nodes()["b"].description != project.nodes()["b"].description


def test_a_config_that_only_another_model_read_is_checked_again(project):
    project.models(a="{{ config(alais='x') }} select 1", b="select '{{ config.get('alais') }}'").nodes()
    with pytest.raises(CatalogError, match="Did you mean `alias`"):
        project.models(b="select 1").nodes()


def test_the_warehouse_is_asked_again(project):
    table = "api.Relation.create(target.database, 'main', 't')"
    project.models(
        rows="{{ run_query('select * from t')[0][0] if execute }}",
        columns=f"{{{{ adapter.get_columns_in_relation({table})[0].name if execute }}}}",
        listed="{{ adapter.check_schema_exists(target.database, 'more') }}",
        t1="{{ config(materialized='incremental') }}{{ is_incremental() }}",
        found="{{ load_relation(ref('t1')) is not none and adapter.get_relation(none, 'main', 'u') is not none }}",
    )
    project.sql("create table t as select 1 as first")
    assert list(project.api.compile().code.values()) == ["first", "False", "False", "1", "False"]
    project.sql("create or replace table t as select 2 as second; create schema more")
    project.sql("create table t1 (a int); create table u (a int)")
    assert list(project.api.compile().code.values()) == ["second", "True", "True", "2", "True"]


def test_only_what_changed_or_cannot_be_kept_is_parsed_again(shop, monkeypatch):
    shop.api.parse()
    again, parse = [], nodes._parse
    monkeypatch.setattr(nodes, "_parse", lambda *given: again.append(given[1].name) or parse(*given))
    shop.models(plain="select 2 as id").api.parse()
    assert again == ["by_graph", "plain", "printing", "with_a_date", "with_a_zone"]


def test_only_what_an_edit_reaches_is_compiled_again(project, monkeypatch):
    compiled(project.models(a="select 1", b="select * from {{ ref('a') }}", c="select * from {{ ref('b') }}"))
    again, compile_ = [], RunContext.compile
    monkeypatch.setattr(RunContext, "compile", lambda self: again.append(self.node.name) or compile_(self))
    compiled(project.models(a="select 2"))
    assert again == ["a", "b"]


def renders_from_now(monkeypatch):
    """A list that gets the name of each node that is parsed or compiled."""
    again, parse, compile_ = [], nodes._parse, RunContext.compile
    monkeypatch.setattr(nodes, "_parse", lambda *given: again.append(given[1].name) or parse(*given))
    monkeypatch.setattr(RunContext, "compile", lambda self: again.append(self.node.name) or compile_(self))
    return again


def test_an_edited_macro_reaches_only_the_nodes_that_called_it(project, monkeypatch):
    project.write({"macros/a.sql": macro("outer", "inner()"), "macros/b.sql": macro("inner", "1")})
    compiled(project.models(a="select {{ outer() }}", b="select {{ outer() if execute }}", c="select 1"))
    again = renders_from_now(monkeypatch)
    sql = compiled(project.write({"macros/b.sql": macro("inner", "2")}))[0]
    assert sql == {"a": "select 2", "b": "select 2", "c": "select 1"}
    assert again == ["a", "a", "b"]


def test_a_var_reaches_only_the_nodes_that_read_it(project, monkeypatch):
    def rendered_with(declared, **given):
        again.clear()
        project.write({"dbt_project.yml": f"{settings}\nvars: {declared}"})
        sql = compiled(project, vars=given)[0]
        return sorted(set(again)), sql["a"], sql["b"]

    settings = (project.folder / "dbt_project.yml").read_text()
    project.write({"macros/a.sql": macro("rate", "var('rate', 0)")})
    project.models(a="{{ rate() }}", b="{{ var('day', 'none') if execute }}", c="select 1")
    again = renders_from_now(monkeypatch)
    assert rendered_with("{rate: 1.1}") == (["a", "b", "c"], "1.1", "none")
    assert rendered_with("{rate: 1.1, unread: 1}  # a comment") == ([], "1.1", "none")
    assert rendered_with("{rate: 1.10}") == (["a"], "1.10", "none")
    assert rendered_with("{rate: 1.10}", day="mon") == (["b"], "1.10", "mon")
    assert rendered_with("{rate: 1.10, day: '{{ var(\"rate\") }}'}") == (["b"], "1.10", "1.10")
    assert rendered_with("{rate: 2, day: '{{ var(\"rate\") }}'}") == (["a", "b"], "2", "2")


@pytest.mark.parametrize("name", ["tag", "api_key"])
def test_a_var_in_the_projects_configs_or_a_given_secret_reaches_every_node(project, monkeypatch, name):
    project.configure(models={"+tags": "{{ var('tag', 'none') }}"}).models(a="select 1", b="select 1")
    project.api.parse(vars={name: "q7z-first"})
    again = renders_from_now(monkeypatch)
    project.api.parse(vars={name: "q7z-second"})
    assert again == ["a", "b"]


def test_check_and_parse_share_their_cache(project, monkeypatch):
    project.models(a="select 1 as id").api.parse()
    monkeypatch.setattr(nodes, "_parse", None)
    assert project.api.check().success


def test_an_undefined_name_is_reported_from_the_cache_too(project):
    project.models(a="select 1 {{ misspelt }} as id")
    first, second = (project.api.check().problems for _ in range(2))
    assert first == second != []


def test_a_source_that_parsing_did_not_reach_is_looked_up_again(project):
    project.models(a="select * from {{ source('raw', 't') if execute }}")
    for identifier in ("one", "two"):
        project.write({"models/sources.yml": sources(identifier=identifier)})
        assert identifier in compiled(project)[0]["a"]


def test_templates_are_compiled_once_and_still_locate_errors(project, monkeypatch):
    project.write({"macros/m.sql": "{% macro half(n) %}\n{{ 1 // n }}{% endmacro %}"})
    project.models(a="select\n{{ half(var('n')) }}")
    monkeypatch.setattr(renderer, "_templates", {})
    project.api.parse(vars={"n": 1})
    renderer._templates.clear()
    monkeypatch.setattr(compilation, "compile_source", None)
    with pytest.raises(CatalogError, match=r"(?s)models/a.sql:2: ZeroDivision.*half \(macros/m.sql:2\)"):
        project.api.parse(vars={"n": 0})


def test_templates_compile_alike_on_several_cores(shop, monkeypatch):
    alone = parsed(shop.models(broken="{{ 1 + }}"), target_path="alone")
    monkeypatch.setattr(compilation, "_CHARACTERS_PER_PROCESS", 100)
    monkeypatch.setattr(renderer, "_templates", {})
    assert parsed(shop) == alone


def test_a_damaged_or_copied_cache_changes_nothing(shop, tmp_path):
    before = parsed(shop)
    for path in (shop.folder / "target/cache").glob("*.msgpack"):
        path.write_bytes(path.read_bytes().replace(b"select", b"delete"))
    assert parsed(shop) == before
    copy = shutil.copytree(shop.folder, tmp_path / "copy")
    assert shop.nodes(project_dir=copy, profiles_dir=copy)["s"].root_path == str(copy)


def test_no_secret_is_stored(project, monkeypatch):
    monkeypatch.setenv("HASH_SALT", "q7z-salt")
    monkeypatch.setenv("DBT_ENV_SECRET_A", "k9x-known")
    monkeypatch.setenv("INNOCENT", "k9x-known")
    project.models(
        a=reading("env_var('HASH_SALT') | upper"),
        b="select '{{ var('api_key') }}' {{ 'as a' if env_var('HASH_SALT') }}",
        c=reading("env_var('INNOCENT')"),
    )
    project.api.compile(vars={"api_key": "w8y-key{{ 1 }}"})
    project.api.compile(inline="select 'w8y-key{{ 2 }}{{ 3 }}'", vars={"api_key": "w8y-key{{ 1 }}"})
    compiled(project, vars={"api_key": "w8y-key{{ 1 }}"})
    stored = b"".join(path.read_bytes().lower() for path in project.folder.glob("target/cache/*.msgpack"))
    assert stored
    assert [secret for secret in (b"q7z-salt", b"w8y-key", b"k9x-known") if secret in stored] == []


@pytest.mark.parametrize("given", [{}, {"api_key": "r0tated-key"}])
def test_a_credential_that_leaves_the_project_leaves_the_cache(project, monkeypatch, given):
    project.models(a=reading("var('api_key')"), **{f"m{n}": "select 1" for n in range(40)})
    project.configure(vars={"api_key": "q7z-written"}).api.parse()
    assert b"q7z-written" in (project.folder / "target/cache/parsed.msgpack").read_bytes()
    monkeypatch.setenv("API_KEY", "q7z-written")
    project.configure(vars={"api_key": "{{ env_var('API_KEY') }}"}).api.parse(vars=given)
    assert b"q7z-written" not in (project.folder / "target/cache/parsed.msgpack").read_bytes()


def test_a_vars_value_leaves_the_cache_once_it_is_given_as_a_secret(project):
    project.models(a=reading("var('region')")).api.parse(vars={"region": "q7z-given"})
    project.api.parse(vars={"region": "q7z-given", "api_key": "q7z-given"})
    assert b"q7z-given" not in (project.folder / "target/cache/parsed.msgpack").read_bytes()


@pytest.mark.parametrize("store", ["context", "builtins.context", "graph", "model"])
def test_what_a_naming_macro_keeps_for_later_nodes_is_read_again(project, monkeypatch, store):
    keep = f"{{% if not {store}.get('kept') %}}{{% do {store}.update(kept=var('v') ~ env_var('E')) %}}{{% endif %}}"
    name = f"{{% macro generate_schema_name(name, node) %}}{keep}{{{{ {store}['kept'] }}}}{{% endmacro %}}"
    project.write({"macros/n.sql": name}).models(a="select 1", b="select 1")
    for var, variable in ("ax", "bx", "by"):
        monkeypatch.setenv("E", variable)
        assert {node.schema for node in project.nodes(vars={"v": var}).values()} == {var + variable}


@pytest.mark.parametrize(
    ("description", "is_plain"),
    [
        ("\"{{ doc('d') }}\"", True),
        ('"{{ doc(\\"d\\") }}"', True),
        ("'{{ doc(''d'') }}'", True),
        ('\'{{ doc( "shop", "d" ) }}\'', True),
        ("\"{{ doc(var('block', 'd')) }}\"", False),
        ("\"{{ doc('' ~ 'd') }}\"", False),
        ("\"{{ do\\\n      c('d') }}\"", False),
        ("\"{% set read = doc %}{{ read('d') }}\"", False),
        ("'{{ doc(\"\\x64\") }}'", False),
    ],
)
def test_a_docs_block_reaches_only_the_files_that_may_name_it(project, monkeypatch, description, is_plain):
    def parsed_after(d, other):
        again.clear()
        blocks = f"{{% docs d %}}{d}{{% enddocs %}}{{% docs other %}}{other}{{% enddocs %}}"
        assert project.write({"models/d.md": blocks}).nodes()["a"].description == d
        return again

    again, parse = [], nodes._parse
    monkeypatch.setattr(nodes, "_parse", lambda *given: again.append(given[1].name) or parse(*given))
    project.models(a="select 1", b="select 1")
    project.write({"models/a.yml": f"models:\n  - name: a\n    description: {description}"})
    assert parsed_after("One", "One") == ["a", "b"]
    assert parsed_after("Two", "One") == ["a"]
    assert parsed_after("Two", "Two") == ([] if is_plain else ["a"])


def test_a_new_docs_block_replaces_a_packages(project):
    described = {"models": [{"name": "theirs", "description": "{{ doc('d') }}"}]}
    block = "{{% docs d %}}{}{{% enddocs %}}".format
    project.package(
        "pkg", {"models/theirs.sql": "select 1", "models/p.yml": described, "models/d.md": block("Theirs")}
    )
    assert project.nodes()["theirs"].description == "Theirs"
    assert project.write({"models/d.md": block("Ours")}).nodes()["theirs"].description == "Ours"
