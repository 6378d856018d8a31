"""`clean` and `deps` remove only what Catalog made. tests/portal holds the same for the site and its branch."""

import shutil

import pytest

from catalog import CatalogError
from tests.guarantees.folders import contents
from tests.project.hub import ask_for, commit, package_files
from tests.sandbox import model


def write_package(project, folder, name):
    project.write({f"{folder}/{path}": text for path, text in package_files(name, "1").items()})


@pytest.mark.parametrize(
    "path",
    [
        *("", ".", "..", "/", "../elsewhere", "target/..", "models", "models/marts", "handbook", "images"),
        *(".git", ".catalog", "profiles.yml", "vendor", "vendor/near/macros", "real", "to_models/marts"),
        "to_elsewhere/data",
    ],
)
def test_clean_refuses_before_it_removes_anything(project, tmp_path, path):
    settings = {"docs-paths": ["handbook"], "asset-paths": ["images"], "clean-targets": ["target", path]}
    project.configure(settings).models(**{"marts/a": "select 1"})
    project.write(dict.fromkeys(["target/manifest.json", "real/macros/m.sql", "../elsewhere/data/x"], ""))
    write_package(ask_for(project, {"local": "vendor/near"}), "vendor/near", "near")
    for link, real in (("macros", "real/macros"), ("to_models", "models"), ("to_elsewhere", "../elsewhere")):
        (project.folder / link).symlink_to(real)
    before = contents(tmp_path)
    with pytest.raises(CatalogError, match=r"dbt_project.yml:\d+: .* won't be cleaned"):
        project.api.clean()
    assert contents(tmp_path) == before


def test_clean_removes_links_and_not_what_they_lead_to_and_leaves_files(project, tmp_path):

    project.configure({"clean-targets": ["target", "dbt_packages"], "docs-paths": ["."]})
    write_package(ask_for(project, {"local": "../near"}), "../near", "near")
    project.api.deps()
    (project.folder / "target").symlink_to(tmp_path / "near")
    assert [path.name for path in project.api.clean()] == ["target", "dbt_packages"]
    assert (tmp_path / "near/macros/m.sql").exists()
    project.configure({"clean-targets": ["db.duckdb", "absent"], "docs-paths": []}).write({"db.duckdb": ""})
    assert "only folders are cleaned" in project.cli("clean").output
    assert (project.folder / "db.duckdb").exists()


def test_clean_leaves_the_users_files_in_a_shared_folder(project):
    places = {"target-path": "out", "packages-install-path": "vendor", "clean-targets": ["out", "vendor"]}
    theirs = dict.fromkeys(
        ["out/notes.md", "out/site/CNAME", "out/run/me.sh", "out/cache/x", "vendor/a.js"], ""
    )
    project.configure(places).models(a="select 1 as x").write(theirs)
    write_package(project, "vendor/mine", "mine")
    before = contents(project.folder / "out"), contents(project.folder / "vendor")
    ask_for(project, {"git": commit(project, package_files("utils", "1"))}).api.deps()
    project.api.compile()
    project.api.docs_generate(build=True, static=True)
    project.api.dictionary().search("a")
    assert project.cli("clean").output.count("that neither Catalog nor dbt wrote") == 2
    assert (contents(project.folder / "out"), contents(project.folder / "vendor")) == before


def test_clean_leaves_the_users_files_in_the_usual_folders(project):
    theirs = [
        "target/goals.xlsx",
        "target/index.html",
        "target/run/shop/notes.md",
        "target/cache/mine.msgpack",
        "target/cache/dictionary/notes.md",
        "target/cache/inherited/notes.md",
        "logs/mine.log",
        "exports/a.csv",
    ]
    dbts = ["target/partial_parse.msgpack", "target/run/old/seeds/s.csv", "logs/dbt.log", "logs/dbt.log.1"]
    project.configure({"clean-targets": ["target", "dbt_packages", "logs", "exports"]})
    project.models(a="select 1 as x").write(dict.fromkeys(theirs, ""))
    write_package(project, "dbt_packages/mine", "mine")
    folders = [project.folder / name for name in project.settings["clean-targets"]]
    before = list(map(contents, folders))
    ask_for(project, {"git": commit(project, package_files("utils", "1"))}).api.deps()
    project.write(dict.fromkeys(dbts, "")).api.docs_generate(build=True)
    assert project.api.clean() == []
    assert list(map(contents, folders)) == before


def test_clean_removes_all_that_was_written(project):
    project.configure({"clean-targets": ["target", "dbt_packages"]}).models(a="select 1 as x")
    write_package(ask_for(project, {"package": "acme/utils", "version": "1"}), "dbt_packages/utils", "utils")
    project.api.compile()
    project.api.docs_generate(build=True, static=True)
    project.api.dictionary().search("a")
    project.write({"target/index.html": "<title>dbt Docs</title>"})
    assert [path.name for path in project.api.clean()] == ["target", "dbt_packages"]


@pytest.mark.parametrize("target_path", ["target", "target/dev"])
def test_clean_removes_every_commands_caches(project, tmp_path, target_path):
    project.configure({"target-path": target_path, "clean-targets": ["target"]})
    project.models(
        a="select 1 as x, 2 as y",
        b=model("select x from {{ ref('a') }}", persist_docs={"columns": True, "inherited": True}),
    )
    project.write({"log.csv": "query\nselect x from a", "bi/q.sql": "select y from a"})
    project.api.docs_generate(build=True, usage=[str(project.folder / "log.csv")])
    state = str(shutil.copytree(project.folder / target_path, tmp_path / "state"))
    project.models(a="select 1 as x").api.ls(select="state:affected", state=state)
    project.api.check(state=state, consumers=[project.folder / "bi"])
    project.api.dictionary().diff(state)
    caches = {path.name for path in (project.folder / target_path / "cache").iterdir()}
    assert caches >= {"usage.json", "inherited", "affected-now", "consumers-before"}
    assert "Left" not in project.cli("clean").output
    assert not (project.folder / "target").exists()


@pytest.mark.parametrize("folder", ["dbt_packages", "vendor", ".."])
def test_deps_removes_only_its_own_packages(project, folder):
    project.configure({"packages-install-path": folder}).write({f"{folder}/notes.txt": "theirs"})
    for name in ("mine", "in_place"):
        write_package(project, f"{folder}/{name}", name)
    write_package(project, "lib/near", "near")
    url, packages = commit(project, package_files("utils", "1")), project.folder / folder
    before = {path.name for path in packages.iterdir()}
    local = [{"local": "lib/near"}, {"local": f"{folder}/in_place"}]
    ask_for(project, {"git": url}, *local).api.deps()
    assert {path.name for path in packages.iterdir()} == before | {"utils", "near"}
    assert "mine, which `deps` did not install" in project.said("warn")
    ask_for(project).api.deps()
    assert {path.name for path in packages.iterdir()} == before
    assert (project.folder / "lib/near/macros/m.sql").exists()


def test_deps_replaces_what_dbt_installed_but_no_folder_of_the_users(project):
    ask_for(project, {"git": commit(project, package_files("utils", "new"))})
    project.write({"package-lock.yml": {"packages": [{"package": "acme/old", "name": "old"}]}})
    for folder in ("dbt_packages/utils", "dbt_packages/old", "vendor/utils"):
        write_package(project, folder, folder.partition("/")[2])
    project.api.deps()
    assert [path.name for path in (project.folder / "dbt_packages").iterdir()] == ["utils"]
    assert project.compiled("{{ utils.version() }}") == "new"
    with pytest.raises(CatalogError, match="did not make this and won't replace it"):
        project.configure({"packages-install-path": "vendor"}).api.deps()
    assert project.compiled("{{ utils.version() }}") == "1"


def test_a_full_disk_leaves_the_old_packages_and_their_lock(project, monkeypatch):
    def move(source, destination):
        destination.mkdir()
        raise OSError(28, "No space left on device")

    ask_for(project, {"git": commit(project, package_files("utils", "1"))}).api.deps()
    commit(project, package_files("utils", "2"))
    before = contents(project.folder)
    monkeypatch.setattr(shutil, "move", move)
    with pytest.raises(CatalogError, match="dbt_packages: can't be written: No space left"):
        project.api.deps(upgrade=True)
    assert contents(project.folder) == before


@pytest.mark.parametrize("folder", ["target", "scratch"])
def test_clean_keeps_a_database(project, folder):
    project.use_targets(dev={"type": "duckdb", "path": f"{folder}/db.duckdb"})
    project.configure({"clean-targets": ["target", "scratch"]}).write({f"{folder}/notes.txt": ""})
    project.models(a="select 1 as x").build()
    project.api.clean()
    assert not (project.folder / "target/manifest.json").exists()
    assert project.rows("a") == [(1,)]
