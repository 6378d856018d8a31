"""Packages from a stand-in hub on loopback, from git, from an archive and from a folder."""

import io
import json
import subprocess
import tarfile
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest
import yaml

from catalog import CatalogError
from catalog.project.packages.declared import Requirement, digest


def package_files(name, version, needs=()):
    return {
        "dbt_project.yml": f"name: {name}",
        "macros/m.sql": f"{{% macro version() %}}{version}{{% endmacro %}}",
        "packages.yml": yaml.safe_dump({"packages": list(needs)}),
    }


class Hub:
    def __init__(self, folder, url):
        self.folder, self.url = folder, url

    def archive(self, name, files):
        with tarfile.open(self.folder / name, "w:gz") as archive:
            for path, text in files.items():
                member = tarfile.TarInfo(f"wrapper/{path}")
                member.size = len(text)
                archive.addfile(member, io.BytesIO(text.encode()))
        return f"{self.url}/{name}"

    def release(self, name, version, needs=()):
        path = self.folder / f"api/v1/acme/{name}.json"
        path.parent.mkdir(parents=True, exist_ok=True)
        listing = json.loads(path.read_text()) if path.exists() else {"versions": {}}
        tarball = self.archive(f"{name}-{version}.tgz", package_files(name, version, needs))
        listing["versions"][version] = {
            "name": name,
            "packages": list(needs),
            "downloads": {"tarball": tarball},
        }
        path.write_text(json.dumps(listing))


@pytest.fixture
def hub(tmp_path, monkeypatch):
    folder = tmp_path / "hub"
    folder.mkdir()
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=folder)) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        url = f"http://127.0.0.1:{server.server_port}"
        monkeypatch.setenv("DBT_PACKAGE_HUB_URL", url)
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        yield Hub(folder, url)
        server.shutdown()


def ask_for(project, *packages):
    return project.write({"packages.yml": {"packages": list(packages)}})


def test_ranges_transitive_packages_and_the_lock(project, hub):
    for version in ("1.0.0", "1.2.0", "1.10.0", "1.11.0-b1", "2.0.0"):
        hub.release("utils", version)
    hub.release("dates", "0.1.0", [{"package": "acme/utils", "version": [">=1.1.0", "<2.0.0"]}])
    ask_for(
        project,
        {"package": "acme/dates", "version": "0.1.0"},
        {"package": "acme/utils", "version": ">=1.0.0"},
    )
    assert project.cli("deps").exit_code == 0
    assert project.compiled("{{ dates.version() }} {{ utils.version() }}") == "0.1.0 1.10.0"
    hub.release("utils", "1.12.0")
    project.api.deps()
    assert project.compiled("{{ utils.version() }}") == "1.10.0"
    project.api.deps(upgrade=True)
    assert project.compiled("{{ utils.version() }}") == "1.12.0"


def test_a_failure_leaves_the_installed_packages(project, hub):
    hub.release("utils", "1.0.0")
    ask_for(project, {"package": "acme/utils", "version": "1.0.0"}).api.deps()
    with pytest.raises(CatalogError, match=r"no version of acme/utils is >2.0.0. The latest are 1.0.0"):
        ask_for(project, {"package": "acme/utils", "version": ">2.0.0"}).api.deps()
    with pytest.raises(CatalogError, match="404"):
        ask_for(project, {"package": "acme/absent", "version": "1.0.0"}).api.deps()
    assert project.compiled("{{ utils.version() }}") == "1.0.0"


def test_git_tarball_and_local(project, hub, tmp_path, monkeypatch):
    def git(*arguments):
        identity = ["-c", "user.name=Test", "-c", "user.email=test@example.com"]
        subprocess.run(["git", *identity, *arguments], cwd=tmp_path / "repo", check=True, capture_output=True)

    project.write({f"../repo/sub/{path}": text for path, text in package_files("from_git", "tagged").items()})
    project.write({f"../near/{path}": text for path, text in package_files("near", "local").items()})
    for arguments in (["init"], ["add", "."], ["commit", "-m", "one"], ["tag", "v1"]):
        git(*arguments)
    project.write({"../repo/sub/macros/m.sql": "{% macro version() %}later{% endmacro %}"})
    git("commit", "-am", "two")
    monkeypatch.setenv("DBT_ENV_SECRET_URL", hub.archive("t.tgz", package_files("packed", "archived")))
    repository = {"git": (tmp_path / "repo").as_uri(), "revision": "v1", "subdirectory": "sub"}
    ask_for(
        project,
        repository,
        {"tarball": "{{ env_var('DBT_ENV_SECRET_URL') }}", "name": "packed"},
        {"local": "../near"},
    )
    for _ in range(2):  # the second time from the lock
        project.api.deps()
        assert (
            project.compiled("{{ from_git.version() }} {{ packed.version() }} {{ near.version() }}")
            == "tagged archived local"
        )
    assert hub.url not in (project.folder / "package-lock.yml").read_text()
    assert (tmp_path / "near/dbt_project.yml").exists()


def test_the_lock_has_dbts_hash():
    entries = [
        {"local": "p"},
        {"git": "https://example.com/g.git", "revision": "v1"},
        {"package": "a/b", "version": [">=1.0.0"]},
    ]
    assert (
        digest([Requirement(**entry, unrendered=entry) for entry in entries])
        == "b755f5abb4d0015a90839b2693474e9cc9958335"
    )


def test_an_archive_cannot_write_outside_its_folder(project, hub):
    with pytest.raises(CatalogError, match="can't be unpacked"):
        ask_for(project, {"tarball": hub.archive("t.tgz", {"../../escaped": "x"}), "name": "x"}).api.deps()
