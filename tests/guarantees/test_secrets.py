"""Secrets, folders and rows are planted in a project, every command runs, and all that it leaves is searched."""

import io
import json
import re
import shutil
import zipfile
from urllib.parse import quote, quote_plus

import httpx
import pytest
from hypothesis import given
from hypothesis import strategies as st
from starlette.requests import Request

from catalog import CatalogError
from catalog.masking.redaction import scrub
from catalog.portal.server.live import Live
from tests.guarantees.folders import contents, finds, published_by
from tests.portal.browsing import hosted
from tests.project.hub import ask_for, commit, package_files
from tests.sandbox import Sandbox, model

pytestmark = pytest.mark.slow

# Each has a marker that no way of quoting changes.
ENVIRONMENT = {
    "DBT_ENV_SECRET_FILE": "SECRET01-file",
    "DBT_ENV_SECRET_ROW": 'it\'s "SECRET02" /é\\+',
    "DBT_ENV_SECRET_REPOSITORY": "SECRET03 link",
    "STORAGE_PASSWORD": "SECRET04'x",
    "SOURCE_URL": "postgres://me:SECRET05%2Fx@db.example/shop",
}
VARS = ["--vars", "{api_key: SECRET06-key}"]
PRIVATE = "row01@private.example"
FILES = {
    "seeds/people.csv": f"id,email,note\n1,{PRIVATE},ROW02 note\n1,{PRIVATE},ROW03 note\n",
    "seeds/ragged.csv": "a,b\n1,2\nROW04,ROW05,ROW06\n",
    "macros/m.sql": """
        {% macro tell(password) %}{{ log(password, true) }}{{ print(target.path) }}
        {% do run_query("select '" ~ password ~ "'::int") %}{% endmacro %}""",
    "models/flows.sql": """
        {{ config(meta={'from': env_var('SOURCE_URL'), 'home': env_var('HOME') ~ '/notes'}) }}
        select '{{ target.path }}' as file, '{{ var("api_key") }}' as k, '{{ env_var("SOURCE_URL") }}' as url,
        '{{ env_var("STORAGE_PASSWORD") | replace("'", "''") }}' as p, '{{ env_var("PROJECT") }}/data' as folder,
        id from {{ ref('people') }}""",
    "models/typed_in.sql": "select 'host=db user=me password=TYPED01x' as a, 'https://TYPED02@db.example' as b",
    "models/quotes_a_secret.sql": model("select value::int as n from vault", materialized="table"),
    "models/quotes_a_row.sql": model("select note::int as n from {{ ref('people') }}", materialized="table"),
    "models/unquoted.sql": model("select error(note) as n from {{ ref('people') }}", materialized="table"),
    "models/compiling.sql": """{% do run_query("select note::date from " ~ ref('people')) %} select 1""",
    "models/in_python.py": """
        def model(dbt, session):
            return int(dbt.ref("people").fetchall()[0][2])""",
    "models/plain.sql": "select id, email from {{ ref('people') }}",
    "models/schema.yml": {
        "models": [{"name": "plain", "columns": [{"name": "email", "data_tests": ["unique"]}]}],
        "sources": [
            {
                "name": "main",
                "freshness": {"warn_after": {"count": 1, "period": "day"}},
                "tables": [{"name": "people", "loaded_at_field": "note::timestamp"}],
            }
        ],
        "unit_tests": [
            {
                "name": "differs",
                "model": "plain",
                "given": [{"input": "ref('people')", "rows": [{"id": 1, "email": "ROW07"}]}],
                "expect": {"rows": [{"id": 1, "email": "ROW08"}]},
            }
        ],
    },
}
BUILDING = [
    *(
        ["deps"],
        ["debug"],
        ["parse"],
        ["seed"],
        ["run"],
        ["retry"],
        ["test", "--store-failures"],
        ["snapshot"],
    ),
    *(
        ["source", "freshness"],
        ["ls", "--output", "json"],
        ["compile", "-s", "flows"],
        ["show", "-s", "flows"],
    ),
    ["run-operation", "tell", "--args", "{password: SECRET07-argument}"],
    ["run", "--log-format", "json", "-s", "quotes_a_secret"],
    ["docs", "generate", "--static", "--profile-columns", "--include-schema", "main*", "--state", "earlier"],
]
ASKING = [
    *(["search", "flows"], ["describe", "flows"], ["trace", "flows.url"], ["impact", "people"], ["coverage"]),
    *(["coverage", "--next"], ["glossary"]),
    ["privacy"],
    *(["export", "--format", kind] for kind in ("csv", "markdown", "json", "openlineage")),
    ["diff", "--state", "earlier", "--format", "json"],
]
PATHS = [
    "",
    "nodes",
    "search?q=flows",
    "describe/compiling",
    "trace/flows.folder",
    "diff",
    "export",
    "describe/x",
]


@pytest.fixture(scope="module")
def left(tmp_path_factory):
    """What is published, and what else was written or printed: texts by name."""
    home = tmp_path_factory.mktemp("FOLDER01")
    output = {
        "type": "duckdb",
        "path": "{{ env_var('DBT_ENV_SECRET_FILE') }}/db.duckdb",
        "secrets": [{"type": "http", "bearer_token": "SECRET08-token"}],
    }
    project = Sandbox(home / "FOLDER02", output).write(FILES)
    (project.folder / ENVIRONMENT["DBT_ENV_SECRET_FILE"]).mkdir()
    commit(project, package_files("utils", "1"))
    (home / ENVIRONMENT["DBT_ENV_SECRET_REPOSITORY"]).symlink_to("repo")
    ask_for(project, {"git": f"{home.as_uri()}/{{{{ env_var('DBT_ENV_SECRET_REPOSITORY') | urlencode }}}}"})
    with pytest.MonkeyPatch.context() as patch:
        for name, value in (ENVIRONMENT | {"HOME": str(home), "PROJECT": str(project.folder)}).items():
            patch.setenv(name, value)
        project.api.deps()
        project.sql(f"create table vault as select $${ENVIRONMENT['DBT_ENV_SECRET_ROW']}$$ as value")
        project.cli("compile", "--target-path", "earlier", *VARS)
        project.write({"models/flows.sql": FILES["models/flows.sql"].replace("/data", "/other")})
        others = {" ".join(each): project.cli(*each, "--debug", *VARS).output for each in BUILDING}
        published = {" ".join(each): project.cli(*each).stdout for each in ASKING}
        workbook = zipfile.ZipFile(io.BytesIO(project.api.dictionary().export("xlsx")))
        published |= {name: workbook.read(name).decode() for name in workbook.namelist()}
        with (
            hosted(project.folder / "target") as site,
            httpx.Client(base_url=site.server, trust_env=False) as client,
        ):
            published |= {f"/api/{path}": client.get(f"/api/{path}").text for path in PATHS}
    for folder in ("target", "earlier", "dbt_packages", "logs"):
        for name, content in contents(project.folder / folder).items():
            is_published = name.startswith(("site/", "static_index"))
            (published if is_published else others)[f"{folder}/{name}"] = content.decode(errors="replace")
    for path in (project.folder / "package-lock.yml", *project.folder.glob(".catalog/*.*")):
        others[path.name] = path.read_text()
    return published, others


def test_no_secret_is_anywhere(left):
    published, others = left
    assert finds(r"SECRET0\d", published | others) == {}


def test_no_folder_row_or_typed_password_is_published(left):
    assert finds(r"FOLDER0\d|ROW0\d|TYPED0\d", left[0]) == {}


def test_each_was_on_its_way_there(left):
    """Or the searches above would prove nothing."""
    published, others = left
    assert others["target/compiled/shop/models/flows.sql"].count("REDACTED") == 4
    assert "'[env_var PROJECT]/other' as folder" in published["export --format openlineage"].replace("\\", "")
    assert "string '*****' to INT32" in others["run"]
    assert {"ROW02", "ROW07"} <= set(re.findall(r"ROW0\d", others["history.json"]))
    for name, error in {
        "quotes_a_row": "string …",
        "compiling": "format: …",
        "in_python": "ValueError",
    }.items():
        assert error in published[f"target/site/nodes/model.shop.{name}.html"]
    assert json.loads(others["target/lineage.json"])["nodes"]["model.shop.flows"]["status"] == "complete"


@given(st.text(min_size=6, max_size=12).map(lambda text: f"MARK{text}".strip()))
def test_a_secret_is_known_in_any_spelling(secret):
    spelt = [secret, quote(secret, safe=""), quote_plus(secret), json.dumps(secret), repr(secret)]
    spelt += [secret.replace("'", "''"), f"{secret[:5]}..."]
    assert "MARK" not in scrub(" and ".join(spelt), [secret])


@pytest.mark.parametrize(
    "password", ["!SECRET01", "*SECRET01", "'a{% SECRET01'", "'{{ SECRET01.x }}'", "[SECRET01]"]
)
def test_a_profile_that_cannot_be_read_does_not_quote_its_password(project, password):
    lines = ["shop:", " outputs:", "  default:", "   type: postgres", "   host: 127.0.0.1", "   user: me"]
    lines += ["   dbname: d", "   schema: s", f"   password: {password}"]
    result = project.write({"profiles.yml": "\n".join(lines)}).cli("parse")
    assert (result.exit_code, "profiles.yml:9" in result.output, "SECRET01" in result.output) == (
        2,
        True,
        False,
    )


def test_debug_hides_a_secret_in_what_the_warehouse_says(project, monkeypatch):
    monkeypatch.setenv("DBT_ENV_SECRET_A", "SECRET01")
    project.use_targets(dev={"type": "duckdb", "path": "{{ env_var('DBT_ENV_SECRET_A') }}.duckdb"})
    said = project.cli("debug").output
    assert "doesn't exist yet" in said and "SECRET01" not in said


def test_a_secret_that_is_a_word_or_a_name_breaks_nothing(project, monkeypatch):
    for name, value in {"A": "model", "B": "1", "C": "schema_2024"}.items():
        monkeypatch.setenv(f"DBT_ENV_SECRET_{name}", value)
    project.use_targets(dev=project.output | {"schema": "{{ env_var('DBT_ENV_SECRET_C') }}"})
    project.models(a="select 1 as x", b="select x from {{ ref('a') }}").api.docs_generate(build=True)
    assert (
        project.artifact("manifest.json")["nodes"]["model.shop.a"]["schema"] == "schema_2024"
    )  # for --defer
    assert [hop.name for hop in project.api.dictionary().trace("b.x").hops] == ["b", "a"]
    assert not any(b"schema_2024" in content for content in contents(project.folder / "target/site").values())


def test_a_watched_page_is_told_no_secret_or_folder(tmp_path, monkeypatch):
    monkeypatch.setenv("DBT_ENV_SECRET_A", "SECRET01")
    monkeypatch.setenv("DBT_ENV_SECRET_B", "not text: \udcff")
    live = Live(tmp_path, 0)
    live.failed("/srv/FOLDER01/a.sql: SECRET01")
    state = live.routes()[0].endpoint(Request({"type": "http", "query_string": b""}))
    assert json.loads(state.body)["error"].splitlines()[-1] == "a.sql: *****"


def test_retry_does_not_run_with_a_secret_that_was_not_saved(project):
    project.models(a="select oops, '{{ var('token') }}'").api.run(vars={"token": "SECRET01"})
    with pytest.raises(CatalogError, match="--vars"):
        project.api.retry()


@pytest.mark.parametrize(
    "name", ["DB_PWD", "HASH_SALT", "stripeKey2", "DB_PASSWORD_PROD", "SLACK_WEBHOOK_URL"]
)
def test_a_short_secret_is_in_no_file_and_modifies_nothing(project, monkeypatch, name):
    monkeypatch.setenv(name, "q7z")
    secret = f"env_var('{name}')"
    project.models(
        a=f"""{{{{ config(materialized='table', meta={{'a': {secret}, 'b': var('pin')}},
                post_hook="select '" ~ {secret} ~ "'") }}}}
            select '{{{{ {secret} | upper }}}}' as a, {{{{ var('pin') }}}} as b, 19 as c""",
        fails=model(f"select '{{{{ {secret} }}}}'::int", materialized="table"),
    )
    flags = ["--vars", "{pin: 19}"]
    said = project.cli("docs", "generate", "--build", "--debug", *flags).output
    said += (
        project.cli("compile", "-s", "a", *flags).output
        + project.cli("ls", "--output", "json", *flags).output
    )
    project.cli("build", *flags)
    files = contents(project.folder / "target") | contents(project.folder / ".catalog")
    texts = {name: content.decode(errors="replace") for name, content in files.items()}
    assert finds(r"\bq7z\b", texts | {"said": said}) == {}
    assert "'REDACTED' as a, REDACTED as b, 19 as c" in texts["run/shop/models/a.sql"]
    assert project.rows("a") == [("Q7Z", 19, 19)]
    shutil.copytree(project.folder / "target", project.folder / "state")
    assert project.api.ls(select="state:modified", state="state", vars={"pin": 19}) == []
    assert project.cli("diff", "--state", "state", "--fail-on", "any").exit_code == 0


def test_a_secret_that_is_a_key_is_in_no_file_and_modifies_nothing(project, monkeypatch):
    for name, value in {"A_TOKEN": "q7-z", "B_TOKEN": "w8-y", "REGION": "north"}.items():
        monkeypatch.setenv(name, value)
    keyed = (
        "{env_var('A_TOKEN'): {'in': env_var('REGION')}, env_var('B_TOKEN'): 2, 'x' ~ env_var('B_TOKEN'): 3}"
    )
    in_yaml = f"{{{{ {keyed} }}}}"
    project.models(
        a=f"{{{{ config(meta={keyed}) }}}} select '{{{{ config.get('meta') | join(' ') }}}}' as keys",
        b="select 1 as id",
    )
    column = {"name": "id", "meta": in_yaml, "config": {"meta": in_yaml}}
    project.write({"models/b.yml": {"models": [{"name": "b", "meta": in_yaml, "columns": [column]}]}})
    project.configure(models={"+own": in_yaml})
    assert project.cli("docs", "generate", "--build", "--static").exit_code == 0
    assert project.rows("a") == [("q7-z w8-y xw8-y",)]
    files = contents(project.folder / "target")
    assert [name for name, text in files.items() if re.search(rb"q7-z|w8-y", text)] == []
    assert "north" not in published_by(project)["site/nodes/model.shop.a.html"]
    meta = project.artifact("manifest.json")["nodes"]["model.shop.a"]["meta"]
    assert meta == {"REDACTED": {"in": "north"}, "REDACTED_2": 2, "xREDACTED_3": 3}
    shutil.copytree(project.folder / "target", project.folder / "state")
    assert project.api.ls(select="state:modified", state=project.folder / "state") == []


def test_a_secret_name_does_not_garble_the_projects_own_text(project, monkeypatch):
    monkeypatch.setenv("COIN_TOKEN", "wrapped-bitcoin")
    project.configure(vars={"token": "USD Coin"}).models(
        a="select 'wrapped-bitcoin' as next_cursor_id",
        b="select {{ var('page_token') }}, '{{ var('token') }}' as coin from {{ ref('a') }}",
    )
    project.api.docs_generate(build=True, vars={"page_token": "next_cursor_id"})
    assert finds("REDACTED", published_by(project)) == {}
    assert "next_cursor_id, 'USD Coin'" in (project.folder / "target/compiled/shop/models/b.sql").read_text()


def test_credentials_in_the_projects_files_are_not_published(project):
    project.configure(
        vars={"service": {"password": "TYPED01", "host": "db.example"}, "credentials": {"id": "TYPED07"}}
    ).models(
        a="""
        {{ config(pre_hook="set variable s3_secret_access_key='TYPED02'", meta={'api_key': 'TYPED03'}) }}
        {{ config(meta={'Authorization': 'Bearer TYPED08', 'db_pass': 'TYPED09', 'webhook_url': 'TYPED00'}) }}
        {% set client_secret = 'TYPED04-long' %}
        select '{{ env_var('SVC_PASSWORD', 'TYPED05') }}' as a, '{{ var('service').password | lower }}' as b,
            '{{ client_secret }}' as c, '{{ var('service').host }}' as d, 'password=' || d || 'x' as e,
            'Y' as has_password, has_password = 'Y' as f, '{{ var('credentials').id }}' as g"""
    ).write(
        {
            "models/a.yml": "models: [{name: a, columns: [{name: a, meta: {credentials: {id: TYPED06}}, description: The secret 'sauce'}]}]"
        }
    )
    project.api.docs_generate(build=True)
    assert finds(r"TYPED0\d", published_by(project)) == {}
    lineage = project.artifact("lineage.json")["nodes"]["model.shop.a"]
    assert lineage["status"] == "complete"
    assert "sauce" in project.cli("describe", "a.a").stdout and "has_password = 'Y'" in str(lineage)
    assert "'db.example'" in str(lineage) and "'password=' || d || 'x'" in str(lineage)


def test_a_macros_empty_default_is_no_connection_string(project):
    signature = 'connect(user="reader", password=none, role=none)'
    project.write({"macros/m.sql": f"{{% macro {signature} %}}{{% endmacro %}}"}).models(a="select 1 as a")
    project.api.docs_generate()
    assert "password=none, role" in (project.folder / "target/site/nodes/macro.shop.connect.html").read_text()
    assert scrub("Server=x;Pwd=Null)S3cr3t;") == "Server=x;Pwd=*****;"
    assert scrub("https://x.test/?token=None,S3cr3t") == "https://x.test/?token=*****"


def test_retry_needs_no_secret_that_the_nodes_left_do_not_read(project):
    project.models(a="select '{{ var('api_key') }}' as k", b="select {{ var('n') }} as n from missing")
    project.api.run(vars={"api_key": "SECRET01", "n": 7})
    project.sql("create table missing as select 1")
    assert project.api.retry().success
    assert (project.rows("a"), project.rows("b")) == ([("SECRET01",)], [(7,)])


def test_a_secret_of_the_profile_or_of_a_batch_is_in_no_file(project, monkeypatch):
    monkeypatch.setenv("FILE_PWD", "q7z")
    monkeypatch.setenv("HASH_SALT", "w8y")
    project.use_targets(dev=project.output | {"path": "{{ env_var('FILE_PWD') }}/db.duckdb"})
    (project.folder / "q7z").mkdir()
    batched = {
        "incremental_strategy": "microbatch",
        "event_time": "day",
        "batch_size": "year",
        "begin": "2024-01-01",
    }
    sql = "select date '2024-02-03' as day, '{{ target.path }} {{ env_var('HASH_SALT') }}' as a"
    project.models(a=model(sql, materialized="incremental", **batched)).build(
        event_time_start="2024-01-01T00:00:00", event_time_end="2025-01-01T00:00:00"
    )
    texts = {
        name: content.decode(errors="replace")
        for name, content in contents(project.folder / "target").items()
    }
    assert finds(r"\b(?:q7z|w8y)\b", texts) == {}
    assert project.rows("a", "a") == [("q7z/db.duckdb w8y",)]


def test_a_secret_in_the_location_of_a_source_is_in_no_file(project, monkeypatch):
    monkeypatch.setenv("SHARE_KEY", "q7z")
    project.write({"q7z/people.csv": "id\n1\n"})
    location = f"{project.folder}/{{{{ env_var('SHARE_KEY') }}}}/{{name}}.csv"
    tables = [{"name": "people", "columns": [{"name": "id", "tests": ["unique"]}]}, {"name": "absent"}]
    project.write(
        {
            "models/a.yml": {
                "sources": [{"name": "s", "meta": {"external_location": location}, "tables": tables}]
            }
        }
    ).models(
        e=model("select id from {{ source('s', 'people') }}", materialized="ephemeral"),
        a=model("select id from {{ ref('e') }}", materialized="table"),
        fails=model("select id from {{ source('s', 'absent') }}", materialized="table"),
    )
    said = project.cli("docs", "generate", "--build").output
    files = contents(project.folder / "target") | contents(project.folder / ".catalog")
    texts = {name: content.decode(errors="replace") for name, content in files.items()}
    assert finds(r"\bq7z\b", texts | {"said": said}) == {}
    assert project.rows("a") == [(1,)]
    (column,) = project.artifact("lineage.json")["nodes"]["model.shop.e"]["columns"]["id"]["sources"]
    assert column["node"] == "source.shop.s.people"
