"""What the look-ups read, and when they say that it is stale."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import msgspec
import pytest

import catalog
from catalog import CatalogError, open_dictionary
from catalog.dictionary.answers import Diff
from catalog.dictionary.entries import Dictionary
from catalog.dictionary.store.file import FORMAT_FOLDERS, Origin, store_path
from tests.lookups.asking import ask


@pytest.fixture
def generated(project):
    project.models(a="select 1 as id", b="select id from {{ ref('a') }}").api.docs_generate()
    return project


def test_other_commands_leave_the_answers_alone(generated):
    generated.api.ls()
    result = generated.cli("trace", "b.id")
    assert ("└─ a.id" in result.stdout, result.stderr) == (True, "")


@pytest.mark.parametrize(
    ("act", "named"),
    [
        (lambda project: project.models(a="select 2 as id"), "models/a.sql"),
        (lambda project: project.models(c="select 2 as id"), "models"),
        (lambda project: project.build(), "run_results.json"),
    ],
)
def test_staleness_is_told_beside_the_answer(generated, act, named):
    act(generated)
    result = generated.cli("describe", "a", "--format", "json")
    assert result.stdout.startswith("{")
    assert f"{named} has changed" in result.stderr


def test_artifacts_need_no_project_and_are_only_read(shop, tmp_path, monkeypatch):
    artifacts = shutil.copytree(
        shop / "target", tmp_path / "from_dbt", ignore=shutil.ignore_patterns("site", "cache")
    )
    held = sorted(artifacts.rglob("*"))
    monkeypatch.chdir(tmp_path)
    events = []

    def data_type():
        return (
            open_dictionary(artifacts="from_dbt", on_event=events.append)
            .describe("fct_orders.status")
            .data_type
        )

    assert (data_type(), data_type(), len(events)) == ("VARCHAR", "VARCHAR", 1)
    assert sorted(artifacts.rglob("*")) == held
    assert "fct_orders" in ask(tmp_path, "search", "orders", "--artifacts", artifacts).stdout
    (artifacts / "catalog.json").unlink()
    assert (data_type(), len(events)) != ("VARCHAR", 1)


def test_nothing_to_read_and_a_damaged_store_are_errors(generated):
    with pytest.raises(CatalogError, match="docs generate"):
        generated.api.dictionary(target_path="elsewhere")
    path = store_path(generated.folder / "target")
    path.write_bytes(path.read_bytes()[:-50])
    with pytest.raises(CatalogError, match="damaged"):
        generated.api.dictionary()


def test_a_store_that_other_code_of_this_version_wrote_is_refused_or_rebuilt(generated, tmp_path):
    code = shutil.copytree(Path(catalog.__file__).parent, tmp_path / "elsewhere/catalog")

    def describe(*flags):
        command = [sys.executable, "-m", "catalog", "describe", "b", *flags]
        environment = os.environ | {"PYTHONPATH": str(code.parent)}
        return subprocess.run(command, cwd=generated.folder, env=environment, capture_output=True, text=True)

    answer = describe("--artifacts", "target").stdout
    assert "b" in answer and describe().returncode == 0  # the same code, in another place
    entries = code / "dictionary/entries.py"
    renamed = 'parents: list[str] = field(default_factory=list, name="upstream")'
    entries.write_text(entries.read_text().replace("parents: list[str] = []", renamed))
    refused = describe()
    assert (refused.returncode, refused.stdout) == (2, "")
    assert "another version of Catalog wrote it. Run `catalog docs generate`." in refused.stderr
    assert describe("--artifacts", "target").stdout == answer


def test_every_stored_record_is_defined_in_code_that_the_format_follows():
    records, left = set(), list(msgspec.inspect.multi_type_info([Dictionary, Diff, Origin]))
    while left:
        part = left.pop()
        if isinstance(part, tuple):
            left += part
        elif isinstance(part, msgspec.Struct) and getattr(part, "cls", None) not in records:
            records |= {part.cls} if hasattr(part, "cls") else set()
            left += msgspec.structs.astuple(part)
    homes = {each.__module__.split(".")[1] for each in records if each.__module__.count(".") > 1}
    assert homes == set(FORMAT_FOLDERS)


def test_any_meta_can_be_stored(project):
    meta = "{big: 123456789012345678901234567890, day: 2020-01-02, nested: {1: one}}"
    project.models(a="select 1 as id").write(
        {"models/p.yml": f"models: [{{name: a, config: {{meta: {meta}}}}}]"}
    )
    project.api.docs_generate()
    assert "123456789012345678901234567890" in project.cli("describe", "a", "--format", "json").stdout


@pytest.mark.parametrize(
    ("arguments", "unwanted"),
    [
        (["--help"], "msgspec jinja2"),
        (["impact", "fct_orders"], "whoosh"),
        (["search", "orders"], "xlsxwriter"),
    ],
)
def test_a_command_imports_only_what_it_needs(shop, arguments, unwanted):
    command = [sys.executable, "-X", "importtime", "-m", "catalog", *arguments]
    log = subprocess.run(command, cwd=shop, capture_output=True, text=True, check=True).stderr
    imported = {line.rpartition("|")[2].strip() for line in log.splitlines()}
    assert (
        imported & {"sqlglot", "duckdb", "starlette", "agate", "watchfiles", "networkx", *unwanted.split()}
        == set()
    )
