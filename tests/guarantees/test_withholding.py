"""Withheld means withheld. Everything private here has `zz` in its name or 987654 in its code."""

import json
import os
import re
import shutil
import subprocess

import pytest

from catalog import CatalogError
from catalog.api.from_artifacts import docs_from_artifacts
from tests.guarantees.folders import unpacked
from tests.lookups.asking import served
from tests.sandbox import Sandbox, model

pytestmark = pytest.mark.slow

MARKER = re.compile(rb"zz[a-z_]{3}|987654", re.IGNORECASE)
PRIVATE = {"tags": ["private"]}
HIDDEN = {"docs": {"show": False}}
EPHEMERAL = {"materialized": "ephemeral"}
EXPORTS = [f"export?format={each}" for each in ("csv", "json", "markdown", "openlineage")]


def leaks(project):
    target = project.folder / "target"
    files = [*(target / "site").rglob("*"), target / "static_index.html"]
    ours = {path for path in files if path.is_file() and "static" not in path.parts[len(target.parts) :]}
    found = {path.name: MARKER.findall(path.name.encode() + without_noise(path)) for path in ours}
    return {name: markers for name, markers in found.items() if markers}


def without_noise(path):
    """Images, hashes and a clock's microseconds could spell a marker by chance."""
    return re.sub(rb"(?:base64,|sha256-)[\w+/=]+|\d\.\d+", b"", unpacked(path))


def page(project, name):
    return (project.folder / f"target/site/nodes/model.shop.{name}.html").read_text()


def write_guarded(folder):
    project = Sandbox(folder).models(
        zzdeep=model("select 1 as id,\n{{ zzmacro() }} + {{ var('zzvariable', 1) }} as zzbonus", **EPHEMERAL, **PRIVATE),
        inlined=model("select id\nfrom {{ ref('zzdeep') }}\nwhere zzbonus > 987654", **EPHEMERAL, **PRIVATE),
        through=model("select id from {{ ref('inlined') }}", **EPHEMERAL),
        report="with own as (select id from {{ ref('through') }})\nselect id + 1 as next from own where id > 0",
        zzbroken=model("select zzmissing", **PRIVATE),
        middle=model("select * from {{ ref('zzbroken') }}", **PRIVATE),
        skipped="select 1 as id from {{ ref('middle') }}",
        bad_sql=model("select zzfunction(987654) as id", **EPHEMERAL, **PRIVATE),
        fails_inside="select id from {{ ref('bad_sql') }}",
        casts=model("select cast('x' || id as text) as zzcolumn from (select 1 as id)", materialized="table", **PRIVATE),
        quotes_a_column=model("select cast(columns(*) as int) as n from {{ ref('casts') }}", materialized="table"),
        backstage=model("select id * 987654 as id from {{ ref('report_base') }} where id < 987654", **HIDDEN),
        backstage_cte=model("select 987654 as id", **EPHEMERAL, **HIDDEN),
        backstage_broken=model("select zzfunction(987654) as id", **HIDDEN),
        report_base="select 1 as id",
        front="select id from {{ ref('backstage') }} union all select id from {{ ref('backstage_cte') }}",
        own_error="select no_such_function(1) as id",
    )  # fmt: skip
    relationship = {"relationships": {"to": "ref('zzdeep')", "field": "zzbonus"}}
    tested = [{"name": "id", "data_tests": ["not_null", relationship]}]
    return project.write(
        {
            "macros/m.sql": "{% macro zzmacro() %}987654{% endmacro %}",
            "models/p.yml": {
                "models": [{"name": name, "columns": tested} for name in ("through", "skipped")]
            },
            "tests/zztest.sql": model("select 987654 from {{ ref('report_base') }} where false", **PRIVATE),
        }
    )


@pytest.fixture(scope="module")
def guarded(tmp_path_factory):
    """Built, and published whole, before its private models change."""
    project = write_guarded(tmp_path_factory.mktemp("guarded") / "shop")
    project.api.docs_generate(build=True, static=True)
    assert leaks(project)
    shutil.copytree(project.folder / "target", project.folder / "before")
    for name in ("inlined", "backstage", "backstage_cte"):
        path = project.folder / f"models/{name}.sql"
        path.write_text(path.read_text().replace("987654", "9876541"))
    project.models(zzuncompiled=model("{{ exceptions.raise_compiler_error('zzcause') if execute }}", **EPHEMERAL, **PRIVATE))  # fmt: skip
    project.models(relay=model("select * from {{ ref('zzuncompiled') }}", **EPHEMERAL, **PRIVATE))
    return project.models(uncompiled="select 1 as id from {{ ref('relay') }}")


@pytest.mark.parametrize(
    "flags", [[], ["--static", "--state", "before"], ["--artifacts", "target", "--static"]]
)
def test_no_byte_of_a_partial_portal_tells_of_what_is_withheld_or_hidden(guarded, monkeypatch, flags):
    monkeypatch.chdir(guarded.folder)
    guarded.api.docs_generate(static=True)
    assert guarded.cli("docs", "generate", "--exclude", "tag:private", *flags).exit_code in (0, 1)
    assert leaks(guarded) == {}
    assert "no_such_function" in re.search('<pre class="error".*', page(guarded, "own_error"))[0]
    assert "The message is left out" in page(guarded, "fails_inside")


def test_nor_does_its_api(guarded):
    with served(guarded.folder, "--exclude", "tag:private", "--state", "before") as http:
        os.utime(guarded.folder / "models/zzdeep.sql")
        paths = [
            "",
            "diff",
            "coverage",
            "glossary",
            "privacy",
            "runs",
            "search?q=zzdee",
            "describe/zzdee",
            *EXPORTS,
        ]
        for node in http.get("/api/nodes").json()["nodes"] + [{"node": "model.shop.backstage"}]:
            paths += [f"{lookup}/{node['node']}{end}" for lookup in ("describe", "impact", "trace") for end in ("", ".id")]  # fmt: skip
        for path in paths:
            answer = re.sub(rb"zzdee\b", b"", http.get(f"/api/{path}").content)  # the question is echoed
            assert not MARKER.search(answer), path
        assert http.get("/api/").json()["stale"]
        assert http.get("/api/nodes?select=zzd*%2B").status_code == 400
        changes = {(each["name"], each["change"]) for each in http.get("/api/diff").json()["changes"]}
        assert ("backstage", "recomputed") in changes


def test_line_numbers_follow_the_sql_that_is_shown(guarded):
    guarded.api.docs_generate(exclude="tag:private", vars={"zzvariable": 987654})
    assert leaks(guarded) == {}
    [entry] = guarded.api.dictionary().selected("report")
    [step], [clause] = entry.column("next").steps, entry.clauses
    lines = entry.sql.splitlines()
    assert (step.sql in lines[step.line - 1], clause.sql in lines[clause.line - 1]) == (True, True)


def test_compiled_sql_whose_ctes_are_not_listed_is_left_out(guarded, tmp_path, monkeypatch):
    manifest = json.loads((guarded.folder / "before/manifest.json").read_text())
    manifest["nodes"]["model.shop.report"]["extra_ctes"] = []
    (tmp_path / "manifest.json").write_text(json.dumps(manifest))
    monkeypatch.chdir(guarded.folder)
    assert guarded.cli("docs", "generate", "--artifacts", tmp_path, "--select", "report").exit_code == 0
    assert leaks(guarded) == {}


@pytest.fixture
def small(project, monkeypatch):
    def selector(name, definition):
        return {"name": name, "definition": definition}

    public = {"union": ["*", {"exclude": ["zzpay"]}]}
    misspelt = {"union": ["*", {"exclude": ["zzpya"]}]}
    project.models(zzpay="select 987654 as pay", open="select 1 as id").write(
        {
            "seeds/days.csv": "day\n1\n",
            "selectors.yml": {"selectors": [selector("public", public), selector("misspelt", misspelt)]},
        }
    )
    project.api.compile(target_path="artifacts")
    monkeypatch.chdir(project.folder)
    return project


SOURCES = pytest.mark.parametrize("source", [[], ["--artifacts", "artifacts"]], ids=["project", "artifacts"])


@SOURCES
def test_a_narrowing_that_cannot_be_honoured_stops_it(small, source):
    for flags, cause in [
        (["--exclude", "zzpya"], "Did you mean 'zzpay'?"),
        (["--exclude", "days", "tag:privat"], "'tag:privat' matches no"),
        (["--exclude", "zzpay,days"], "'zzpay,days' matches no"),
        (["--select", "open", "opne+"], "'opne' matches no"),
        (["--select", "open", "--exclude", "open"], "nothing to publish"),
        (["--select", ""], "is empty"),
        (["--exclude", " "], "is empty"),
        (["--selector", ""], "is empty"),
        (["--selector", "misspelt"], "'zzpya' in the selector 'misspelt'"),
        (["--selector", "public", "--select", "open"], "only one"),
        (["--exclude", "state:new"], "--state"),
        (["--exclude-resource-type", "models"], "Did you mean 'model'?"),
        (["--resource-type", "snapshot"], "nothing to publish"),
    ]:
        result = small.cli("docs", "generate", *source, *flags)
        assert (result.exit_code, cause in result.output) == (2, True), flags
        assert not (small.folder / "target/site").exists()


@SOURCES
def test_every_kind_of_narrowing_is_honoured(small, source):
    for flags, env in [
        (["--exclude-resource-type", "model"], {}),
        (["--resource-type", "seed"], {}),
        ([], {"DBT_EXCLUDE_RESOURCE_TYPES": "model"}),
        ([], {"DBT_ENGINE_RESOURCE_TYPES": "seed"}),
        (["--selector", "public"], {}),
        (["--selector", "public", "--exclude", "open"], {}),
        (["--exclude", "state:unmodified,zzpay", "--state", "artifacts"], {}),
    ]:
        assert small.cli("docs", "generate", *source, *flags, env=env).exit_code == 0, flags
        assert leaks(small) == {}
        assert (small.folder / "target/site/nodes/seed.shop.days.html").exists()
        assert "open" not in flags or not (small.folder / "target/site/nodes/model.shop.open.html").exists()


@pytest.mark.parametrize("flags", [{}, {"exclude": "days"}])
def test_a_default_selector_narrows_the_portal(small, flags):
    default = {"name": "usual", "default": True, "definition": "open days"}
    small.write({"selectors.yml": {"selectors": [default]}}).api.docs_generate(**flags)
    assert leaks(small) == {}
    assert small.api.dictionary().describe("open").lineage == "complete"


def test_serving_with_a_narrowing_does_not_reuse_the_whole_site(small):
    small.api.docs_generate()
    with served(small.folder, "--exclude-resource-type", "model", "--watch") as http:
        assert http.get("/nodes/model.shop.zzpay.html").status_code == 404
    small.api.docs_generate()
    with served(small.folder, "--resource-type", "seed") as http:
        assert http.get("/nodes/model.shop.zzpay.html").status_code == 404


def test_the_python_api_takes_one_selector_as_a_string(small):

    docs_from_artifacts("artifacts", exclude="zzpay")
    assert leaks(small) == {}
    with pytest.raises(CatalogError, match="no flag `exclud`"):
        docs_from_artifacts("artifacts", exclud="zzpay")


def test_publishing_never_widens_a_partial_portal_unasked(small, monkeypatch):
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", os.devnull)
    for variable in ("AUTHOR_NAME", "AUTHOR_EMAIL", "COMMITTER_NAME", "COMMITTER_EMAIL"):
        monkeypatch.setenv(f"GIT_{variable}", "test")
    subprocess.run(["git", "init", "--quiet"], check=True)

    def publish(*flags):
        code = small.cli("docs", "publish", *flags).exit_code
        grep = subprocess.run(["git", "grep", "--quiet", "zzpay", "gh-pages", "--"], capture_output=True)
        return code, grep.returncode == 0

    small.api.docs_generate()
    assert publish("--exclude", "zzpay") == (2, False)  # the site has it
    small.api.docs_generate(exclude="zzpay")
    assert publish("--artifacts", "artifacts") == (2, False)
    assert publish("--exclude", "open") == (2, False)
    assert publish("--exclude", "zzpay") == (0, False)
    shutil.rmtree(small.folder / "target")  # as in a fresh checkout
    assert publish("--artifacts", "artifacts") == (2, False)
    assert publish() == (2, False)
    assert publish("--artifacts", "artifacts", "--exclude", "zzpya") == (2, False)
    assert publish("--artifacts", "artifacts", "--exclude", "zzpay") == (0, False)
    assert publish("--artifacts", "artifacts", "--whole") == (0, True)
