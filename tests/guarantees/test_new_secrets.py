"""A value that earlier commands wrote in the open becomes a secret."""

import shutil

import pytest

from catalog.parallel import head_start
from tests.guarantees.folders import contents, finds

VALUE = "SECRET01-value"
QUERIED = "{{ run_query('select v from vault').rows[0][0] if execute }}"


def code(value):
    return f"select '{value}' as v, 1 as id"


def holders(project):
    files = contents(project.folder / "target")
    return sorted(finds(VALUE, {name: text.decode(errors="replace") for name, text in files.items()}))


@pytest.fixture
def shop(project):
    """With enough other models that a cache would be appended to, and not written again."""
    project.sql(f"create table vault as select '{VALUE}' as v")
    columns = ", ".join(f"{number} as c{number}" for number in range(10))
    return project.models(**{f"other_{n}": f"select {n} as id, {columns}" for n in range(25)})


@pytest.mark.parametrize("state", [None, "target", "earlier"])
@pytest.mark.parametrize(
    ("before", "after", "name"),
    [
        (VALUE, "{{ env_var('DB_PASSWORD') }}", "DB_PASSWORD"),
        (VALUE, "{{ env_var('HASH_SALT') }}", "HASH_SALT"),  # a secret only since a template reads it
        (VALUE, "removed", "API_TOKEN"),
        ("{{ env_var('OPEN') }}", "{{ env_var('HASH_SALT') }}", "HASH_SALT"),
        (QUERIED, QUERIED, "DBT_ENV_SECRET_V"),
    ],
)
def test_no_file_keeps_it(shop, monkeypatch, before, after, name, state):
    monkeypatch.setenv("OPEN", VALUE)
    shop.models(a=code(before)).api.docs_generate(build=True, static=True)
    shutil.copytree(shop.folder / "target", shop.folder / "earlier")
    assert holders(shop)

    monkeypatch.setenv(name, VALUE)
    shop.models(a=code(after))
    for _ in range(2):
        shop.api.docs_generate(state=state)
        assert holders(shop) == []
        shown = shop.cli("diff", "--state", shop.folder / "target", "--format", "json")
        assert VALUE not in shown.output and "has changed since" not in shown.output
        if state and before == after:
            assert shop.api.dictionary().diff().changes == []
    assert (shown.exit_code, shown.stderr) == (0, "")
    assert len(shop.artifact("run_results.json")["results"]) == 26


def test_given_artifacts_are_left_as_they_are(shop, monkeypatch):
    shop.models(a=code(QUERIED)).api.docs_generate(build=True)
    target = shop.folder / "target"
    generate = ["docs", "generate", "--artifacts", target, "--target-path", target, "--state", target]
    assert shop.cli(*generate).exit_code == 0
    monkeypatch.setenv("API_TOKEN", VALUE)
    assert shop.cli(*generate).exit_code == 0
    given = ["compiled/shop/models/a.sql", "manifest.json", "run/shop/models/a.sql", "run_results.json"]
    assert holders(shop) == given
    assert shop.api.dictionary().diff().changes == []


def test_a_secret_that_the_project_spells_itself_costs_no_earlier_state(project, monkeypatch):
    monkeypatch.setenv("COIN_TOKEN", "wrapped-bitcoin")
    for coin in ("wrapped-bitcoin", "wrapped-bitcoin-2"):
        project.models(a=code(coin)).api.docs_generate()
    (change,) = project.api.dictionary().diff(project.folder / "target").changes
    assert change.before == "'wrapped-bitcoin'"


def test_a_secret_that_is_a_word_of_the_store_costs_no_earlier_state(project, monkeypatch):
    monkeypatch.setenv("DB_PASSWORD", "all_columns_known")
    for value in ("one", "two"):
        project.models(a=code(value)).api.docs_generate(
            build=True, state="target" if value == "two" else None
        )
    dictionary = project.api.dictionary()
    for found in (dictionary.diff(), dictionary.diff(project.folder / "target")):
        assert [change.before for change in found.changes] == ["'one'"]


def test_results_stay_readable_when_a_number_becomes_a_secret(project, monkeypatch):
    project.models(a="select {{ var('account') }} + nothing as n").api.run(vars={"account": 123456789012})
    monkeypatch.setenv("DBT_ENV_SECRET_ACCOUNT", "123456789012")
    project.models(a="select 1 as n").api.docs_generate()
    results = project.artifact("run_results.json")
    assert results["args"]["vars"] == {"account": "REDACTED"} and "123456789012" not in str(results)
    assert project.api.retry().success


def test_a_users_own_files_are_left_as_they_are(project, monkeypatch):
    theirs = ["out/run/env.sh", "out/run/notes/mine.sql", "out/cache/mine.msgpack", "scripts/deploy.sql"]
    project.models(a="select 1 as id").write(dict.fromkeys(theirs, VALUE))
    (project.folder / "out/run/shop").symlink_to(project.folder / "scripts")
    monkeypatch.setenv("DB_PASSWORD", VALUE)
    project.api.docs_generate(target_path="out")
    assert [(project.folder / name).read_text() for name in theirs] == [VALUE] * 4


@pytest.mark.parametrize("word", ["resource_type", "execution_time", "invocation_id"])
def test_one_that_spells_a_key_of_the_artifacts_leaves_them_whole(project, monkeypatch, word):
    monkeypatch.setenv("DBT_ENV_SECRET_V", word)
    project.models(a="select 1 as id").api.docs_generate(build=True)
    for name in ("manifest.json", "run_results.json"):
        assert "REDACTED" not in (project.folder / "target" / name).read_text()


def test_a_file_that_is_masked_keeps_its_permissions(shop, monkeypatch):
    shop.models(a=code(VALUE)).api.docs_generate(build=True)
    results = shop.folder / "target/run_results.json"
    results.chmod(0o600)
    monkeypatch.setenv("API_TOKEN", VALUE)
    shop.models(a=code("removed")).api.docs_generate()
    assert "REDACTED" in results.read_text() and results.stat().st_mode & 0o777 == 0o600


def test_caches_that_a_worker_searched_go_only_if_they_hold_it(shop, monkeypatch):
    monkeypatch.setattr("catalog.api.docs.leftovers._LEAST_SHARED_BYTES", 0)
    shop.models(a=code(VALUE)).api.docs_generate()
    assert "cache/parsed.msgpack" in holders(shop)

    monkeypatch.setenv("API_TOKEN", VALUE)
    shop.models(a=code("removed"))
    with head_start():
        shop.api.docs_generate()
    assert holders(shop) == []
    assert (shop.folder / "target/cache/site.msgpack").exists()
