"""A package writes nothing outside its own folder, and shows nothing from outside it."""

import tarfile
import tempfile

import pytest

from catalog import CatalogError, limits
from tests.project.hub import ask_for, commit, git, package_files

FILES = package_files("packed", "1")


@pytest.fixture(autouse=True)
def outside(tmp_path, monkeypatch):
    """A folder of the user's, which must stay as it is. Packages are unpacked near it."""
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    folder = tmp_path / "outside"
    folder.mkdir()
    (folder / "dbt_project.yml").write_text("name: theirs")
    yield folder
    assert {path.name: path.read_text() for path in folder.iterdir()} == {"dbt_project.yml": "name: theirs"}


def install(project, hub, files):
    return ask_for(project, {"tarball": hub.archive("t.tgz", FILES | files), "name": "packed"}).api.deps()


@pytest.mark.parametrize("member", [{"../../../../outside/x": "x"}, {"pipe": (tarfile.FIFOTYPE, "")}])
def test_a_path_that_leads_out_or_a_device_is_refused(project, hub, member):
    with pytest.raises(CatalogError, match="can't be unpacked"):
        install(project, hub, member)


def test_links_that_lead_out_are_left_out(project, hub, outside):
    members = {
        "absolute": (tarfile.SYMTYPE, str(outside)),
        "absolute/written_through": "x",
        "relative": (tarfile.SYMTYPE, "../../../../outside"),
        "up": (tarfile.SYMTYPE, ".."),
        "up/chained": (tarfile.SYMTYPE, "../../../outside"),
        "hard": (tarfile.LNKTYPE, str(outside / "dbt_project.yml")),
        "dangling": (tarfile.LNKTYPE, "wrapper/absent"),
        "inside": (tarfile.SYMTYPE, "macros/m.sql"),
        "twin": (tarfile.LNKTYPE, "wrapper/dbt_project.yml"),
    }
    install(project, hub, members)
    installed = project.folder / "dbt_packages/packed"
    assert [path.name for path in installed.rglob("*") if path.is_symlink()] == ["inside"]
    assert not (installed / "hard").exists()
    assert (installed / "twin").read_text() == (installed / "dbt_project.yml").read_text()


def test_a_packages_name_is_no_path(project, hub):
    with pytest.raises(CatalogError, match="letters, digits and _"):
        install(project, hub, {"dbt_project.yml": "name: ../../outside"})


@pytest.mark.parametrize(
    ("limit", "value", "message"),
    [
        ("ARCHIVE_BYTES", 100, "t.tgz is over the limit"),
        ("ARCHIVE_BYTES", 50_000, "can't be unpacked: it is over the limit"),
        ("ARCHIVE_MEMBERS", 3, "over the limit of 3 files"),
    ],
)
def test_limits(project, hub, monkeypatch, limit, value, message):
    monkeypatch.setattr(limits, limit, value)
    with pytest.raises(CatalogError, match=message):
        install(project, hub, {"large": "0" * 100_000})


def test_a_repository_reaches_nothing_outside(project, outside):
    (outside.parent / "repo").mkdir()
    (outside.parent / "repo/link").symlink_to(outside)
    url = commit(project, FILES)
    for subdirectory in (str(outside), "../../../outside", "link"):
        with pytest.raises(CatalogError, match="leads out of"):
            ask_for(project, {"git": url, "subdirectory": subdirectory}).api.deps()
    ask_for(project, {"git": url}).api.deps()
    assert not {"link", ".git"} & {path.name for path in (project.folder / "dbt_packages/packed").iterdir()}


def test_within_a_git_hook_the_users_repository_is_untouched(project, monkeypatch):
    ask_for(project, {"git": commit(project, FILES)})
    git(project.folder, "init")
    monkeypatch.setenv("GIT_DIR", str(project.folder / ".git"))
    project.api.deps()
    assert git(project.folder, "rev-list", "--all") == ""
