"""The official client, against both transports."""

import json
import signal
import subprocess
import sys

import httpx
import pytest
from mcp import Client, StdioServerParameters

from catalog.dictionary import answers
from catalog.dictionary.declarations import LOOKUPS
from catalog.portal.mcp.brevity import LONGEST, brief_file, brief_page
from tests.lookups.asking import ask, run_async, served
from tests.portal.browsing import hosted

pytestmark = pytest.mark.slow

PING = {"jsonrpc": "2.0", "id": 1, "method": "ping"}


def stdio(folder, *flags):
    return StdioServerParameters(command=sys.executable, args=["-m", "catalog", "mcp", *flags], cwd=folder)


def talk(server, conversation, **options):
    async def run():
        async with Client(server, read_timeout_seconds=60, **options) as client:
            await conversation(client)

    run_async(run())


async def call(client, tool, is_error=False, **arguments):
    result = await client.call_tool(tool, arguments)
    text = result.content[0].text
    assert result.is_error == is_error, text
    assert len(text) <= LONGEST
    return text if is_error or tool == "export" else json.loads(text)


@pytest.mark.parametrize(("transport", "mode"), [("stdio", "auto"), ("http", "auto"), ("http", "legacy")])
def test_every_tool(shop, http, dictionary, transport, mode):
    async def conversation(client):
        tools = {tool.name: tool for tool in (await client.list_tools()).tools}
        assert set(tools) == {*LOOKUPS, "check"}
        assert all(tool.annotations.read_only_hint for tool in tools.values())
        assert ("state" in tools["diff"].input_schema["properties"]) == (transport == "stdio")
        values = {
            "query": "revenue",
            "name": "fct_orders",
            "column": "fct_orders.status",
            "sql": "select status from fct_orders",
            "tables": ["fct_orders", "dim_customers"],
        }
        found = {
            name: await call(
                client, name, name == "diff", **{k: values[k] for k in tool.input_schema["required"]}
            )
            for name, tool in tools.items()
        }
        assert found["search"]["hits"][0]["title"] == dictionary.search("revenue").hits[0].title
        assert found["impact"]["selector"] == dictionary.impact("fct_orders").selector
        assert (found["validate"]["verdict"], found["check"]["success"]) == ("valid", True)
        assert found["export"].startswith("# Data dictionary")

        names, offset = [], 0
        while offset is not None:
            answer = await call(client, "nodes", select=["+fct_orders"], limit=3, offset=offset)
            names += [each["name"] for each in answer["nodes"]]
            offset = offset + 3 if answer["page"]["next"] else None
        assert names == [each.name for each in dictionary.nodes("+fct_orders").nodes]

        assert "fct_orders" in await call(client, "describe", True, name="fct_ordrs")
        assert "`name` is missing" in await call(client, "impact", True)
        assert "It takes: name" in await call(client, "impact", True, table="x")
        assert "`limit`" in await call(client, "nodes", True, limit=0)
        assert "`format`" in await call(client, "export", True, format="xlsx")
        assert "no tool" in await call(client, "build", True)

    talk(stdio(shop) if transport == "stdio" else f"{http.base_url}mcp", conversation, mode=mode)
    assert not (shop / "retail.duckdb").exists()  # connecting would have made it


def test_stdio_follows_the_portal_and_the_files(project):
    async def conversation(client):
        assert "docs generate" in await call(client, "nodes", True)
        project.api.docs_generate()
        assert len((await call(client, "nodes"))["nodes"]) == 2
        project.models(b="{{ print('noise') }} select idd from {{ ref('a') }}")
        assert "b.sql" in (await call(client, "nodes"))["stale"]
        (problem,) = (await call(client, "check"))["problems"]
        assert (problem["path"], problem["nearest"]) == ("models/b.sql", "id")
        project.api.docs_generate(select=["a"])
        assert [each["name"] for each in (await call(client, "nodes"))["nodes"]] == ["a"]

    project.models(a="select 1 as id", b="select id from {{ ref('a') }}")
    talk(stdio(project.folder), conversation)


def test_stdio_ends_on_a_signal(shop):
    command = [sys.executable, "-m", "catalog", "mcp", "--debug"]
    with subprocess.Popen(
        command, cwd=shop, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
    ) as server:
        print(json.dumps(PING), file=server.stdin, flush=True)
        assert json.loads(server.stdout.readline())["id"] == 1
        server.terminate()
        assert (server.wait(30), server.stdout.read()) == (-signal.SIGTERM, "")


def test_check_over_http_tells_no_more_than_the_portal(project, monkeypatch):
    async def conversation(client):
        project.models(
            b="select idd, 'hunter2' as password from {{ ref('a') }}",
            c="{{ exceptions.raise_compiler_error(env_var('REGION')) if execute }}",
        )
        report = await call(client, "check")
        assert [each["code"] for each in report["problems"]] == ["unknown_column", "compile_error"]
        assert report["problems"][0]["nearest"] == "id"
        assert not any(word in str(report) for word in ("hunter2", "atlantis"))
        project.api.docs_generate(select=["a"])
        assert "only part" in await call(client, "check", True)

    monkeypatch.setenv("REGION", "atlantis")
    project.models(a="select 1 as id")
    with served(project.folder) as http:
        talk(f"{http.base_url}mcp", conversation)


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({}, 200),
        ({"Origin": "http://localhost:6274"}, 200),
        ({"Host": "other.example"}, 400),
        ({"Origin": "https://other.example"}, 403),
        ({"Origin": "http://localhost.other.example"}, 403),
        ({"Origin": "null"}, 403),
    ],
)
def test_host_and_origin(http, headers, status):
    assert (
        http.post("/mcp", json=PING, headers={"Accept": "application/json"} | headers).status_code == status
    )


def test_a_large_request_and_a_stream_are_refused(http):
    assert http.post("/mcp", json=PING | {"params": {"x": "x" * 300_000}}).status_code == 413
    assert http.get("/mcp").status_code == 405


def test_without_the_sdk(shop, monkeypatch):
    monkeypatch.setitem(sys.modules, "mcp.server", None)
    result = ask(shop, "mcp")
    assert (result.exit_code, result.stdout) == (2, "")
    assert "uv tool install '.[mcp]'" in result.stderr
    with hosted(shop / "target") as site:
        response = httpx.post(f"{site.server}/mcp", json=PING, trust_env=False)
    assert (response.status_code, "uv tool install '.[mcp]'" in response.text) == (501, True)


def test_a_wide_table_leaves_room_for_its_columns_and_its_joins(project):
    columns = ", ".join(f"{n} as a_rather_long_name_for_column_{n}" for n in range(300))
    project.models(a=f"select 1 as id, {columns}", b="select * from {{ ref('a') }}")
    project.write(
        {"models/a.yml": {"models": [{"name": "a", "columns": [{"name": "id", "tests": ["unique"]}]}]}}
    )
    project.api.docs_generate(build=True)
    dictionary = project.api.dictionary()
    sql = json.loads(brief_page(dictionary.join("a b"), (), 0, 50, {}))["sql"]
    assert "left out" in sql and sql.endswith("on a.id = b.id")
    table = json.loads(brief_page(dictionary.describe("b"), ("columns",), 0, 50, {}))
    assert (len(table["columns"]), table["columns"][0]) == (50, {"column": "id", "data_type": "INTEGER"})


def test_long_answers_are_cut_into_pages_that_join_up():
    nodes = [
        answers.Named(node=str(n), name="x" * (n % 900), resource_type="model", owner=None)
        for n in range(999)
    ]
    seen = []
    while len(seen) < len(nodes):
        text = brief_page(answers.Nodes(nodes=nodes), ("nodes",), len(seen), 1000, {})
        page = json.loads(text)
        seen += [each["node"] for each in page["nodes"]]
        assert len(text) <= LONGEST
        assert page["page"]["next"] == (
            f"There is more: call again with offset={len(seen)}." if len(seen) < len(nodes) else None
        )
    assert seen == [each.node for each in nodes]

    whole, read = "".join(f"line {n}\n" for n in range(9_000)), ""
    while len(read) < len(whole):
        part, _, more = brief_file(whole, len(read)).partition("\n[There is more")
        read += part
        assert not more or f"offset={len(read)}," in more
    assert read == whole
