import shutil
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import httpx
import jsonschema
import openapi_spec_validator
import pytest
from playwright.sync_api import expect

from catalog.api.docs.watch import Watch
from catalog.events import ignore
from tests.lookups.asking import served
from tests.portal.browsing import hosted
from tests.sandbox import DUCKDB

pytestmark = pytest.mark.slow


@pytest.mark.parametrize(
    ("path", "listed"),
    [("nodes?", "nodes"), ("search?q=order&", "hits"), ("impact/stg_orders?", "if_dropped")],
)
def test_pages_join_up(http, path, listed):
    whole, items, following = http.get(f"/api/{path}limit=1000").json(), [], f"/api/{path}limit=7"
    while following:
        page = http.get(following).json()
        items += page[listed]
        following = page["page"]["next"]
    assert items == whole[listed]
    assert len(items) == page["page"]["totals"][listed] > 7


def test_the_openapi_document_lists_every_path_and_parameter(http):
    document = http.get("/api/openapi.json").json()
    assert list(document["paths"]) == http.get("/api/").json()["paths"]
    openapi_spec_validator.validate(document)
    values = {
        "q": "order",
        "select": "+fct_orders",
        "exclude": "stg_orders",
        "format": "csv",
        "namespace": "x",
        "term": "turnover",
        "tables": "fct_orders dim_customers",
        "sql": "select staus from fct_orders",
    }
    for path, item in document["paths"].items():
        query = {
            each["name"]: values.get(each["name"], 1)
            for each in item["get"]["parameters"]
            if each["in"] == "query"
        }
        response = http.get(path.replace("{name}", "fct_orders.status"), params=query)
        assert response.status_code == (404 if path == "/api/diff" else 200), path
        if path not in ("/api/diff", "/api/export"):
            schema = item["get"]["responses"]["200"]["content"]["application/json"]["schema"]
            jsonschema.validate(response.json(), schema | {"components": document["components"]})


def test_compression_and_etags(http):
    response = http.get("/api/describe/fct_orders")
    assert response.headers["content-encoding"] == "gzip"
    again = http.get("/api/describe/fct_orders", headers={"If-None-Match": response.headers["etag"]})
    assert (again.status_code, again.content) == (304, b"")


@pytest.mark.parametrize(
    ("method", "path", "status"),
    [
        ("POST", "nodes", 405),
        ("GET", "nothing", 404),
        ("GET", "diff", 404),
        ("GET", "diff?state=target", 400),
        ("GET", "nodes?limit=0", 400),
        ("GET", "nodes?offset=x", 400),
        ("GET", "nodes?limti=5", 400),
        ("GET", "nodes?select=colour:red", 400),
        ("GET", "export?format=pdf", 400),
        ("GET", "validate", 400),
        ("GET", f"nodes?select={'fct_orders+' * 101}", 400),
        ("GET", f"search?q={'a' * 1_001}", 400),
    ],
)
def test_a_bad_request_gets_a_reason(http, method, path, status):
    response = http.request(method, f"/api/{path}")
    assert (response.status_code, bool(response.json()["error"])) == (status, True)


def test_many_clients_at_once(http):
    paths = ["/api/search?q=revenue", "/api/search?q=custmer", "/api/impact/stg_orders", "/api/coverage"] * 25
    with ThreadPoolExecutor(50) as clients:
        responses = list(clients.map(http.get, paths))
    assert {response.status_code for response in responses} == {200}
    assert len({response.content for response in responses}) == 4


def test_the_api_tells_only_what_its_site_publishes(project):
    project.models(open="select 1 as id", secret="select id from {{ ref('open') }}")
    with served(project.folder, "--select", "open") as http:
        etag = http.get("/api/nodes").headers["etag"]
        for path in ("nodes", "search?q=id", "impact/open", "describe/secrte", "export?select=open%2B"):
            assert "secret" not in http.get(f"/api/{path}").text
        project.api.docs_generate(site_dir=project.folder / "private")
        assert http.get("/api/nodes").status_code == 503
        project.api.docs_generate()
        assert "secret" in http.get("/api/nodes", headers={"If-None-Match": etag}).text


def test_watch_reloads_on_a_save_and_survives_a_broken_one(project, page):
    project.models(a="select 1 as first_column").build()
    with served(project.folder, "--watch") as http:
        page.goto(f"{http.base_url}nodes/model.shop.a.html")
        project.models(a="select 1 as first_column, 2 as second_column")
        expect(page.locator("#column-second_column")).to_be_visible(timeout=20_000)

        fails_to_compile = "select {{ exceptions.raise_compiler_error('<b>no</b>') if execute }}"
        for broken, error in (("select {{ ref('nowhere') }}", "nowhere"), (fails_to_compile, "<b>no</b>")):
            project.models(a=broken)
            expect(page.get_by_role("alert")).to_contain_text(error, timeout=20_000)
            assert "column-second_column" in http.get("/nodes/model.shop.a.html").text
            assert http.get("/api/describe/a.second_column").status_code == 200

        project.models(a="select 3 as third_column")
        expect(page.locator("#column-third_column")).to_be_visible(timeout=20_000)
        expect(page.get_by_role("alert")).to_have_count(0)
        page.close()
        # DuckDB would refuse a writer if the server still had the file open.
        subprocess.run([sys.executable, "-m", "catalog", "build", "--quiet"], cwd=project.folder, check=True)
    assert "_live" not in (project.folder / "target/site/index.html").read_text()


def test_watch_follows_artifacts_in_the_target_path(project, page):
    project.models(a="select 1 as id").api.compile()
    with served(project.folder, "--watch", "--artifacts", "target") as http:
        page.goto(f"{http.base_url}browse/folders.models.html")
        project.models(newcomer="select 1 as id").api.compile()
        expect(page.get_by_role("link", name="newcomer")).to_be_visible(timeout=20_000)
        page.close()


def test_watch_follows_a_folder_named_logs_and_points_out_a_syntax_error(project, page):
    project.models(**{"logs/a": "select 1 as id", "odd": "select from where ("}).api.compile()
    with served(project.folder, "--watch") as http:
        page.goto(f"{http.base_url}nodes/model.shop.a.html")
        for broken in ("select 1 as id,, 2 frm (", "selct 1 as id, 2 as other", "select 'open as id"):
            project.models(**{"logs/a": broken})
            expect(page.locator("#source")).to_contain_text(broken, timeout=20_000)
            expect(page.get_by_role("alert")).to_contain_text("models/logs/a.sql", timeout=20_000)
        expect(page.get_by_role("alert")).to_contain_text("odd.sql")  # it was wrong from the start
        project.models(odd="select emial from (select 1 as email)")
        expect(page.get_by_role("alert")).to_contain_text("Did you mean `email`?", timeout=20_000)
        project.models(**{"logs/a": "select 1 as mended", "odd": "select 1 as id"})
        expect(page.locator("#column-mended")).to_be_visible(timeout=20_000)
        expect(page.get_by_role("alert")).to_have_count(0, timeout=20_000)
        page.close()


def test_watch_outlives_the_folder_of_artifacts(project, page):
    project.models(a="select 1 as id").api.compile(target_path="from_dbt")
    with served(project.folder, "--watch", "--artifacts", "from_dbt") as http:
        page.goto(f"{http.base_url}browse/folders.models.html")
        shutil.rmtree(project.folder / "from_dbt")
        expect(page.get_by_role("alert")).to_contain_text("manifest.json", timeout=20_000)
        for name in ("second", "third"):
            project.models(**{name: "select 1 as id"}).api.compile(target_path="from_dbt")
            expect(page.get_by_role("link", name=name)).to_be_visible(timeout=20_000)
            expect(page.get_by_role("alert")).to_have_count(0)
            shutil.rmtree(project.folder / "from_dbt")
        page.close()


def test_watch_catches_up_when_a_lock_is_released(project, monkeypatch):
    def banner_becomes(text):
        for _ in range(400):
            error = client.get("/_live/state").json()["error"] or "none"
            if text in error:
                return
            time.sleep(0.05)
        pytest.fail(f"the banner is {error!r}")

    monkeypatch.setattr("catalog.warehouses.duckdb.session.LOCK_PATIENCE_SECONDS", 0)
    site = project.models(a="select 1 as id").api.docs_generate(build=True).site_dir
    watch = Watch(lambda _: project.api.docs_generate(), project_dir=project.folder, outputs=[site.parent])
    hold = [
        sys.executable,
        "-c",
        "import duckdb; held = duckdb.connect('db.duckdb'); print(flush=True); input()",
    ]
    with (
        watch.running(site, ignore) as live,
        hosted(site.parent, live) as portal,
        httpx.Client(base_url=portal.server, trust_env=False) as client,
    ):
        with subprocess.Popen(
            hold, cwd=project.folder, stdin=subprocess.PIPE, stdout=subprocess.PIPE
        ) as holder:
            holder.stdout.readline()
            project.models(a="select 1 as saved_meanwhile")
            banner_becomes("db.duckdb is open in")
            holder.communicate(b"\n")
        banner_becomes("none")
        assert "saved_meanwhile" in client.get("/nodes/model.shop.a.html").text


def test_serve_honours_vars_and_target_when_there_is_a_site(project):
    project.use_targets(dev=DUCKDB, prod=DUCKDB | {"schema": "live"})
    project.models(a="select 1 as {{ var('name', 'usual') }}").api.docs_generate()
    for flags, shown in ((["--vars", "name: other"], "column-other"), (["--target", "prod"], "live")):
        assert shown not in (project.folder / "target/site/nodes/model.shop.a.html").read_text()
        with served(project.folder, *flags) as http:
            assert shown in http.get("/nodes/model.shop.a.html").text
