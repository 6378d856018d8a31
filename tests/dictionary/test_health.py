import json

from catalog.artifacts.history import Outcome
from catalog.artifacts.lineage import Lineage
from catalog.artifacts.reader import read_artifacts
from catalog.dictionary.build.assembly import build_dictionary
from catalog.dictionary.build.trust.health import NEAREST
from catalog.dictionary.wording import verdict_of
from tests.dictionary.awkward import by_name, explained
from tests.sandbox import model


def reassessed(target, change):
    artifacts = read_artifacts(target)
    change(artifacts)
    return by_name(build_dictionary(artifacts, Lineage()))


def test_each_kind_of_result(named):
    assert named["spend"].health.status == "passing"
    assert named["stg_orders"].health.summary == "built, 1 test warned, 2 tests passed"
    assert [alert.text for alert in named["broken"].health.alerts] == ["failed to build"]
    assert named["raw.people"].health.alerts[0].text.startswith("is stale: its newest row was ")
    assert (named["after_broken"].health.status, named["after_broken"].health.summary) == (
        "unknown",
        "build skipped",
    )


def test_trouble_reaches_everything_downstream_nearest_first(named):
    upstream = named["after_broken"].health.upstream
    assert [alert.node for alert in upstream] == ["model.shop.broken", "source.shop.raw.people"]
    assert verdict_of(named["board_pack"].health) == ("warning", "Trouble upstream")


def test_trouble_that_arrives_by_two_paths_counts_once(named):
    assert named["diamond"].health.upstream_count == 1


def test_only_the_nearest_few_are_named(target):
    def fail_everything(artifacts):
        artifacts.outcomes = dict.fromkeys(artifacts.outcomes, Outcome(status="error", at="2027-01-01"))

    health = reassessed(target, fail_everything)["board_pack"].health
    assert (len(health.upstream), health.upstream_count) == (NEAREST, 7)  # three builds and four tests
    assert [alert.node for alert in health.upstream[:2]] == ["model.shop.spend", "model.shop.paid"]


def test_never_run_is_not_passed(target):
    def forget_tests(artifacts):
        artifacts.outcomes = {
            id_: each for id_, each in artifacts.outcomes.items() if id_.startswith("model.")
        }

    named = reassessed(target, forget_tests)
    assert (named["stg_orders"].health.status, named["stg_orders"].health.summary) == (
        "unknown",
        "built, 3 tests never run",
    )
    assert named["raw.people"].health.summary == "freshness never checked"


def test_what_dbt_writes_for_docs_generate_is_not_a_result(target, tmp_path):
    results = json.loads((target / "run_results.json").read_text())
    results["args"]["which"] = "generate"
    (tmp_path / "run_results.json").write_text(json.dumps(results))
    for name in ("manifest.json", "lineage.json"):
        (tmp_path / name).write_bytes((target / name).read_bytes())
    assert {entry.health.status for entry in explained(tmp_path).entries.values()} == {"unknown"}


def test_a_compile_error_is_a_failure_here_and_downstream(target):
    named = reassessed(
        target, lambda artifacts: artifacts.compile_errors.update({"model.shop.paid": "no macro"})
    )
    assert (named["paid"].health.status, named["paid"].details.compile_error) == ("failing", "no macro")
    assert named["spend"].health.upstream[0].text == "does not compile"


def test_a_failure_upstream_is_named_before_nearer_warnings(project):
    warned = [
        {"name": f"c{n}", "data_tests": [{"not_null": {"config": {"severity": "warn"}}}]} for n in range(6)
    ]
    project.models(
        far=model("select 1 as id union all select 1", docs={"show": False}),
        near=f"select {', '.join(f'null as c{n}' for n in range(6))} from {{{{ ref('far') }}}}",
        report="select * from {{ ref('near') }}",
    )
    models = [
        {"name": "far", "columns": [{"name": "id", "data_tests": ["unique"]}]},
        {"name": "near", "columns": warned},
    ]
    project.write({"models/p.yml": {"models": models}}).api.run()
    project.api.test()
    project.api.docs_generate()
    health = project.api.dictionary().describe("report").health
    assert (health.alerts[0], health.more_upstream) == ("far failed the test unique_far_id", 2)
    for name in (
        "index",
        "attention",
        "nodes/model.shop.far",
        "nodes/model.shop.report",
    ):  # though it is hidden
        assert "failed the test unique_far_id" in (project.folder / f"target/site/{name}.html").read_text()


def test_unpublished_trouble_is_counted_without_its_name(target):
    [alert] = by_name(explained(target, {"model.shop.spend"}))["spend"].health.upstream
    assert (alert.node, alert.text) == (None, "has a warning")
