import pytest

from catalog import Project


def profile(schema):
    return f"shop: {{target: dev, outputs: {{dev: {{type: duckdb, schema: {schema}}}}}}}"


def test_the_look_up_order(project, tmp_path, monkeypatch):
    places = {name: tmp_path / name for name in ("flag", "env", "cwd")} | {
        "home": tmp_path / ".dbt",
        "own": project.folder,
    }
    for name, folder in places.items():
        folder.mkdir(exist_ok=True)
        (folder / "profiles.yml").write_text(profile(name))
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("DBT_PROFILES_DIR", str(places["env"]))
    monkeypatch.chdir(places["cwd"])

    def found(*profiles_dir):
        return Project(project.folder, *profiles_dir).debug()["schema"]

    assert (found(places["flag"]), found()) == ("flag", "env")
    monkeypatch.delenv("DBT_PROFILES_DIR")
    for name in ("cwd", "home", "own"):
        assert found() == name
        (places[name] / "profiles.yml").unlink()


def test_only_the_chosen_target_reads_its_variables(project, monkeypatch):
    monkeypatch.setenv("THREADS", "7")
    project.use_targets(
        dev={"type": "duckdb", "path": "{{ env_var('NOT_SET') }}"},
        prod={"type": "duckdb", "threads": "{{ env_var('THREADS') }}", "schema": "{{ var('s') }}"},
    )
    target = project.api.debug(target="prod", vars={"s": "live"})
    assert (target["threads"], target["schema"]) == (7, "live")


@pytest.mark.parametrize("command", ["debug", "build"])
def test_a_secret_is_never_printed(project, monkeypatch, command):
    monkeypatch.setenv("DBT_ENV_SECRET_KEY", "hunter2")
    project.use_targets(
        dev={"type": "duckdb", "settings": {"threads": "{{ env_var('DBT_ENV_SECRET_KEY') }}"}}
    )
    result = project.models(a="select 1").cli(command)
    assert result.exit_code
    assert "hunter2" not in result.output


def test_attached_databases_and_external_sources(project):
    project.use_targets(dev={"type": "duckdb", "path": "db.duckdb", "attach": [{"path": "other.duckdb"}]})
    source = {"name": "files", "meta": {"external_location": "data/{name}.csv"}, "tables": [{"name": "n"}]}
    project.write({"data/n.csv": "n\n4\n", "models/s.yml": {"sources": [source]}})
    project.models(
        a="{{ config(database='other', materialized='table') }} select * from {{ source('files', 'n') }}"
    ).build()
    assert project.sql("select * from other.main.a") == [(4,)]
    assert project.api.docs_generate().success
    assert list(project.artifact("catalog.json")["nodes"]["model.shop.a"]["columns"]) == ["n"]


def test_a_setting_that_is_no_value_names_its_target(project):
    project.use_targets(dev={"type": "duckdb", "settings": {"threads": "{{ [log] | as_native }}"}})
    result = project.cli("parse")
    assert (result.exit_code, "profiles.yml:" in result.output) == (2, True)
