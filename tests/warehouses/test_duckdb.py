"""dbt-duckdb's profile keys, against the real engine where that needs no extension."""

import duckdb
import pytest

from tests.sandbox import DUCKDB


@pytest.mark.parametrize(
    "path", ["main.duckdb", "temp.db", "system.duckdb", "my.shop.duckdb", "a=b/c d.duckdb"]
)
def test_the_database_is_named_as_duckdb_names_it(project, path, monkeypatch):
    (project.folder / path).parent.mkdir(exist_ok=True)
    monkeypatch.chdir(project.folder)
    project.use_targets(dev=DUCKDB | {"path": path}).models(
        a="select current_database() = '{{ this.database }}'"
    )
    project.build()
    assert project.rows("a") == [(True,)]


def test_attach_options_may_be_quoted_and_may_say_read_only(project):
    duckdb.connect(project.folder / "other.duckdb").close()
    attach = [
        {"path": "other.duckdb", "options": {"READ_ONLY": True}},
        {"path": "new.duckdb", "options": {"storage_version": "'v1.2.0'"}},
    ]
    project.use_targets(dev=DUCKDB | {"attach": attach})
    listed = "select database_name, readonly from duckdb_databases() where not internal order by 1"
    assert project.sql(listed) == [("db", False), ("new", False), ("other", True)]


def credentials(project, **keys):
    """Nothing connects."""
    return project.use_targets(dev=DUCKDB | keys).warehouse().credentials


@pytest.mark.parametrize(
    "keys", [{"settings": {"motherduck_token": "t"}}, {"attach": [{"path": "md:shop?motherduck_token=t"}]}]
)
def test_a_motherduck_token_is_there_when_the_database_opens(project, keys):
    profile = credentials(project, **keys)
    assert profile.startup_config() == {"motherduck_token": "t"}
    assert not [each for each in profile.attach if "token" in each.statement(each.path, read_only=False)]


def test_secrets(project):
    secret = {"type": "http", "extra_http_headers": "map {'a': 'b'}", "scope": ["x", "y"]}
    assert list(
        credentials(project, secrets=[secret], use_credential_provider="aws").secret_statements()
    ) == [
        "create or replace secret secret_1 (extra_http_headers map {'a': 'b'}, scope ['x', 'y'], type http)",
        "create or replace secret secret_2 (type s3, provider credential_chain)",
    ]
