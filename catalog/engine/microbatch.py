"""A microbatch model: one run of the incremental materialization for each period of time."""

from collections.abc import Iterator
from datetime import UTC, datetime, timedelta

from catalog.artifacts.metadata import timestamp
from catalog.artifacts.nodes import Node
from catalog.artifacts.results import RunResult
from catalog.engine.context import Batch, RunContext
from catalog.engine.materializing import materialize
from catalog.engine.runtime import Runtime
from catalog.errors import CatalogError

# Each batch size, with the spelling of a batch's id. Parsing an id back gives the start of its period.
_ID_FORMATS = {"hour": "%Y%m%dT%H", "day": "%Y%m%d", "month": "%Y%m", "year": "%Y"}


def run_batches(runtime: Runtime, node: Node) -> RunResult:
    appending = bool(RunContext(runtime, node).call("is_incremental"))
    batches = list(_batches(runtime, node, appending))
    done: list[Batch] = []
    errors: list[str] = []
    for batch in batches:
        context = RunContext(runtime, node, batch)
        if batch is not batches[0]:
            context.values |= {"pre_hooks": [], "should_full_refresh": lambda: False}
        if batch is not batches[-1]:
            context.values["post_hooks"] = []
        try:
            materialize(context)
            done.append(batch)
        except CatalogError as error:
            runtime.warehouse.rollback()
            errors.append(f"batch {batch.id}: {error}")
            if not done or runtime.flags.fail_fast:  # the first batch makes the table that the others need
                break
    finished = set(done)
    spans = {"successful": done, "failed": [batch for batch in batches if batch not in finished]}
    return RunResult(
        unique_id=node.unique_id,
        status="success" if not errors else "partial success" if done else "error",
        message="\n".join(errors) or f"{len(done)} batches",
        batch_results={
            outcome: [
                [timestamp(batch.event_time_start), timestamp(batch.event_time_end)] for batch in listed
            ]
            for outcome, listed in spans.items()
        },
    )


def _batches(runtime: Runtime, node: Node, appending: bool) -> Iterator[Batch]:
    config, flags = node.config, runtime.flags
    size = config.get("batch_size")
    if not (config.get("event_time") and config.get("begin") and size in _ID_FORMATS):
        raise CatalogError(
            "a microbatch model needs event_time, begin, and a batch_size of hour, day, month or year"
        )
    if appending and node.unique_id in runtime.failed_batches:
        starts = [_moment(start) for start, _ in runtime.failed_batches[node.unique_id]]
        yield from (
            Batch(f"{start:{_ID_FORMATS[size]}}", start, _shifted(start, size, 1)) for start in starts
        )
        return
    until = _moment(flags.event_time_end or runtime.workspace.names["run_started_at"])
    end = _shifted(until - timedelta(microseconds=1), size, 1)
    start = _shifted(_moment(flags.event_time_start or config["begin"]), size, 0)
    if appending and not flags.event_time_start:
        start = max(start, _shifted(end, size, -1 - int(config["lookback"])))
    while start < end:
        yield Batch(f"{start:{_ID_FORMATS[size]}}", start, start := _shifted(start, size, 1))


def _moment(value: object) -> datetime:
    moment = datetime.fromisoformat(str(value))
    return moment.astimezone(UTC) if moment.tzinfo else moment.replace(tzinfo=UTC)


def _shifted(moment: datetime, size: str, periods: int) -> datetime:
    """The start of the period that is so many after the one holding `moment`."""
    start = datetime.strptime(f"{moment:{_ID_FORMATS[size]}}", _ID_FORMATS[size]).replace(tzinfo=UTC)
    if size in ("hour", "day"):
        return start + timedelta(**{f"{size}s": periods})
    year, month = divmod(start.year * 12 + start.month - 1 + periods * (12 if size == "year" else 1), 12)
    return start.replace(year=year, month=month + 1)
