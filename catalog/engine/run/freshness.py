"""How long ago each source was last loaded."""

from collections.abc import Sequence
from datetime import UTC, date, datetime

from catalog.artifacts.metadata import timestamp
from catalog.artifacts.nodes import PERIOD_SECONDS, Freshness, Period, Source
from catalog.artifacts.results import FreshnessResult, FreshnessResults, RunResult
from catalog.engine.context import standalone_context
from catalog.engine.run.outcomes import summarize
from catalog.engine.run.runner import run_selected
from catalog.engine.runtime import Runtime
from catalog.errors import CatalogError
from catalog.graph.dag import Dag
from catalog.templating.renderer import explaining_errors


def has_thresholds(source: Source) -> bool:
    return source.freshness is not None and any(
        map(_seconds, (source.freshness.warn_after, source.freshness.error_after))
    )


def check_freshness(runtime: Runtime, *, standalone: bool) -> FreshnessResults:
    measured = runtime.freshness

    def check(runtime: Runtime, source: Source) -> RunResult:
        result = measured[source.unique_id] = _measure(runtime, source)
        hours = (result.max_loaded_at_time_ago_in_s or 0) / 3600
        age = "it has no rows" if hours > 1e7 else f"its latest row was loaded {hours:,.1f} hours ago"
        return RunResult(unique_id=source.unique_id, status=result.status, message=age)

    dag = Dag(dict.fromkeys(runtime.selected_ids, ()))
    with_hooks = standalone and runtime.workspace.behaviours.source_freshness_run_project_hooks
    run = run_selected(runtime, dag, check, with_hooks=with_hooks and bool(runtime.selected))
    if standalone:  # otherwise the build has run the hooks, and prints the summary
        summarize(runtime, run.results, run.elapsed_time)
    results = []
    for outcome in (outcome for outcome in run.results if outcome.unique_id in runtime.selected):
        result = measured.get(outcome.unique_id)
        if result:
            result.timing = outcome.timing
            result.thread_id = outcome.thread_id
            result.execution_time = outcome.execution_time
        results.append(
            result
            or FreshnessResult(unique_id=outcome.unique_id, status="runtime error", error=outcome.message)
        )
    return FreshnessResults(
        metadata=runtime.workspace.metadata("sources", 3), results=results, elapsed_time=run.elapsed_time
    )


def _measure(runtime: Runtime, source: Source) -> FreshnessResult:
    limits = source.freshness or Freshness()
    loaded_at, now = map(_in_utc, _load_time_and_now(runtime, source, limits))
    age = (now - loaded_at).total_seconds()
    if 0 < _seconds(limits.error_after) < age:
        status = "error"
    elif 0 < _seconds(limits.warn_after) < age:
        status = "error" if runtime.flags.warn_error else "warn"
    else:
        status = "pass"
    return FreshnessResult(
        unique_id=source.unique_id,
        status=status,
        max_loaded_at=timestamp(loaded_at),
        snapshotted_at=timestamp(now),
        max_loaded_at_time_ago_in_s=age,
        criteria=limits,
        adapter_response={},
    )


def _load_time_and_now(runtime: Runtime, source: Source, limits: Freshness) -> Sequence[object]:
    context, relation = standalone_context(runtime, source.name), runtime.warehouse.names.relation_for(source)
    context.values["this"] = relation
    with explaining_errors(runtime.shared.shown_path(source)):
        if source.loaded_at_query:
            query = context.render(source.loaded_at_query)
            found = context.call("collect_freshness_custom_sql", relation, query)
        elif source.loaded_at_field:
            found = context.call("collect_freshness", relation, source.loaded_at_field, limits.filter)
        elif modified := runtime.warehouse.inspector.last_modified(relation):
            return modified, datetime.now(UTC)
        else:
            raise CatalogError(
                "this source has a freshness limit, so it needs a loaded_at_field or a loaded_at_query"
            )
    # An override may give the result of `load_result`, or just its table.
    return list((found.result if hasattr(found, "result") else found).rows[0])


def _seconds(limit: Period | None) -> float:
    """Zero for no limit. A limit of zero is the shortest there is."""
    if limit is None or limit.count is None:
        return 0
    return max(limit.count * PERIOD_SECONDS[limit.period or ""], 1e-9)


def _in_utc(value: object) -> datetime:
    if not isinstance(value, date | None):
        raise CatalogError(f"the load time should be a timestamp, not a {type(value).__name__}: cast it")
    moment = datetime.fromisoformat((value or date.min).isoformat())  # an empty table is as stale as can be
    return moment if moment.tzinfo else moment.replace(tzinfo=UTC)
