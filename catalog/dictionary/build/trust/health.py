"""Can I trust it? A node's own results, and the trouble upstream of it."""

from collections import Counter
from collections.abc import Iterator
from datetime import datetime

from catalog.artifacts.history import Outcome, Trend
from catalog.artifacts.nodes import GraphNode, Node, Source
from catalog.artifacts.projects.views import Views
from catalog.artifacts.reader import Artifacts
from catalog.artifacts.results import FAILED
from catalog.dictionary.build.offline import offline_notice
from catalog.dictionary.build.trust.checks import NEVER_RUN, OUTDATED, Checks
from catalog.dictionary.build.trust.contents import Contents
from catalog.dictionary.build.trust.staleness import freshness_has_expired
from catalog.dictionary.entries import Alert, Entries, Health, HealthStatus, Test
from catalog.dictionary.wording import status_of
from catalog.graph.dag import Dag
from catalog.wording import count

NEAREST = 5  # how many alerts from upstream are named
_USUAL_OF = 5  # how many successful builds make a node's usual time
_NEVER_LOADED_DAYS = 365_000  # dbt dates an empty table's last load to the year 1
_ANONYMOUS = {"failing": "has a failure", "warning": "has a warning"}


def assess(
    entries: Entries,
    nodes: dict[str, GraphNode],
    dag: Dag,
    order: list[str],
    checks: Checks,
    artifacts: Artifacts,
) -> None:
    """Sets each entry's health. Unpublished nodes are walked too, and their alerts passed down without a name."""
    alerts: list[Alert] = []
    reaching: dict[str, int] = {}  # a bitmask of the alerts at or above a node, so that each counts once
    nearest: dict[str, dict[int, int]] = {}  # for each node, the distances of the alerts that it names
    contents = Contents(artifacts, nodes, dag, order)
    views = Views(artifacts)
    for id_ in order:
        entry = entries.get(id_)
        tests = [checks.summary(test) for test in checks.about.get(id_, ())]
        named = {test.id for test in entry.tests} if entry else set()
        health = _own_health(nodes[id_], tests, named, views.of(id_), contents)
        above, hops = 0, dict[int, int]()
        for parent in dag.parents[id_]:
            above |= reaching.get(parent, 0)
            for alert, distance in nearest.get(parent, {}).items():
                hops[alert] = min(distance + 1, hops.get(alert, distance + 1))
        closest = sorted(hops, key=lambda alert: (alerts[alert].level != "failing", hops[alert], alert))
        del closest[NEAREST:]
        if entry:
            health.upstream, health.upstream_count = [alerts[alert] for alert in closest], above.bit_count()
            entry.health = health
        nearest[id_] = {alert: hops[alert] for alert in closest}
        for own in health.alerts:
            above |= 1 << len(alerts)
            nearest[id_][len(alerts)] = 0
            alerts.append(own if entry else Alert(None, own.level, _ANONYMOUS[own.level], own.at))
        reaching[id_] = above


def _own_health(
    node: GraphNode, tests: list[Test], named: set[str], artifacts: Artifacts, contents: Contents
) -> Health:
    id_ = node.unique_id
    is_built = isinstance(node, Node) and node.is_refable and not node.is_ephemeral
    result = artifacts.outcomes.get(id_) if is_built or isinstance(node, Source) else None
    has_passed_tests = any(
        test.status in ("pass", OUTDATED) and test.id.startswith("test.") for test in tests
    )
    lost = list(contents.alerts(node, has_passed_tests=has_passed_tests))
    alerts = [*lost, *_result_alerts(node, result), *_test_alerts(id_, tests, named)]
    if id_ in artifacts.compile_errors:
        alerts.insert(0, Alert(id_, "failing", "does not compile"))
    if (facts := artifacts.warehouse.relations.get(id_)) and facts.error:
        alerts.append(Alert(id_, "warning", "could not be read from the warehouse"))
    alerts.sort(key=lambda alert: alert.level)

    statuses = [status_of(test.status) for test in tests]
    if result or is_built or _expects_freshness(node):
        statuses.append(status_of(result.status) if result else "unknown")
    doubts = [*_result_doubts(node, result, artifacts), *_test_doubts(tests)]
    if statuses and not lost and not (facts and facts.error):
        doubts += contents.doubts(node)
    if (is_built and result is None) or any(test.status == NEVER_RUN for test in tests):
        doubts += artifacts.notices
    if statuses:
        doubts += offline_notice(artifacts.warehouse)
    status: HealthStatus = "passing" if set(statuses) == {"passing"} and not doubts else "unknown"
    return Health(
        status=alerts[0].level if alerts else status,
        summary=", ".join(filter(None, [_result_summary(node, result, is_built), *_test_summary(tests)])),
        result=result,
        usual_seconds=_usual_seconds(artifacts.trends.get(id_)) if is_built else None,
        doubts=doubts,
        alerts=alerts,
    )


def _usual_seconds(trend: Trend | None) -> float | None:
    times = sorted([build.seconds for build in trend.builds if build.succeeded][-_USUAL_OF:]) if trend else []
    return round((times[len(times) // 2] + times[(len(times) - 1) // 2]) / 2, 3) if times else None


def _result_doubts(node: GraphNode, result: Outcome | None, artifacts: Artifacts) -> Iterator[str]:
    if result is None or result.status == "skipped":
        return
    if result.edited:
        yield "Its code has changed since that run."
    if result.skipped_at:
        yield "A later build skipped it."
    if result.partial_flag:
        yield f"It was last built with {result.partial_flag}."
    now = artifacts.manifest.metadata.generated_at
    if isinstance(node, Source) and result.status == "pass" and freshness_has_expired(node, result, now):
        yield "Its freshness was checked too long ago to tell."


def _test_doubts(tests: list[Test]) -> Iterator[str]:
    for reason, number in Counter(test.outdated for test in tests if test.status == OUTDATED).items():
        yield f"{count(number, 'test')} passed earlier, but {reason}."


def _expects_freshness(node: GraphNode) -> bool:
    rule = node.freshness if isinstance(node, Source) else None
    return rule is not None and any(period and period.count for period in (rule.warn_after, rule.error_after))


def _result_alerts(node: GraphNode, result: Outcome | None) -> Iterator[Alert]:
    if result and (level := status_of(result.status)) in ("failing", "warning"):
        text = "failed to build"
        if isinstance(node, Source):
            is_unchecked = result.status == "runtime error"
            text = "failed its freshness check" if is_unchecked else f"is stale{_age(result)}"
        yield Alert(node.unique_id, "failing" if level == "failing" else "warning", text, result.at)


def _age(check: Outcome) -> str:
    try:
        age = datetime.fromisoformat(check.at) - datetime.fromisoformat(check.max_loaded_at or "")
    except (TypeError, ValueError):
        return ""
    if age.days > _NEVER_LOADED_DAYS:
        return ": nothing has been loaded"
    minutes = int(age.total_seconds()) // 60
    old = count(minutes, "minute")
    if age.days > 1:
        old = count(age.days, "day")
    elif minutes >= 120:
        old = count(minutes // 60, "hour")
    return f": its newest row was {old} old"


def _test_alerts(id_: str, tests: list[Test], named: set[str]) -> Iterator[Alert]:
    for test in tests:
        at = test.outcome.at if test.outcome else ""
        name = f"the test {test.name}" if test.id in named else "a test"
        if test.status == "warn":
            yield Alert(id_, "warning", f"has a warning from {name}", at)
        elif test.status in FAILED:
            verb = "failed" if test.status == "fail" else "could not run"
            yield Alert(id_, "failing", f"{verb} {name}", at)


def _result_summary(node: GraphNode, result: Outcome | None, is_built: bool) -> str:
    if result is None and is_built:
        return "no build recorded"
    if result is None:
        return "freshness never checked" if _expects_freshness(node) else ""
    if isinstance(node, Source):
        return {"pass": "fresh", "runtime error": "freshness check failed"}.get(result.status, "stale")
    return {"passing": "built", "unknown": "build skipped"}.get(status_of(result.status), "build failed")


def _test_summary(tests: list[Test]) -> list[str]:
    verbs = {"failing": "failed", "warning": "warned", "passing": "passed"}
    tally = Counter(verbs.get(status_of(test.status), test.status) for test in tests)
    return [
        f"{count(tally[verb], 'test')} {verb}"
        for verb in (*verbs.values(), "skipped", OUTDATED, NEVER_RUN)
        if tally[verb]
    ]
