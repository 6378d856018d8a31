"""A microbatch model: one run of the incremental materialization for each period of time."""

from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from functools import partial

from catalog.artifacts.metadata import timestamp
from catalog.artifacts.nodes import Node
from catalog.artifacts.results import RunResult
from catalog.engine.context import Batch, RunContext
from catalog.engine.materializations.steps import between_hooks, finish, replace
from catalog.engine.materializing import materialize
from catalog.engine.runtime import Runtime
from catalog.errors import CatalogError
from catalog.warehouses.relation import Relation

Progress = tuple[list[Batch], list[str]]  # the batches that were done, and the errors of others

# Each batch size, with the spelling of a batch's id. Parsing an id back gives the start of its period.
_ID_FORMATS = {"hour": "%Y%m%dT%H", "day": "%Y%m%d", "month": "%Y%m", "year": "%Y"}


def run_batches(runtime: Runtime, node: Node) -> RunResult:
    """A later run does only the latest batches, so a first build that is killed mustn't look like a whole one."""
    warehouse, whole = runtime.warehouse, RunContext(runtime, node)
    warehouse.recover(whole.this, node.config)
    unfinished = warehouse.suffixed(whole.this, "__dbt_batches")
    leftover = warehouse.relations.get(unfinished)
    appending = bool(whole.call("is_incremental")) and not (leftover and leftover.is_view)
    batches = list(_batches(runtime, node, appending))
    if leftover and leftover.is_table:
        warehouse.drop_relation(leftover)
    if appending or not batches:
        done, errors = _run_each(runtime, node, batches, afresh=False)
    elif warehouse.has_transactions and "table" in warehouse.renamable:
        done, errors = _build_aside(runtime, node, batches, unfinished.incorporate(type="table"))
    else:
        done, errors = _build_marked(runtime, node, batches, unfinished.incorporate(type="view"))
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


def _run_each(
    runtime: Runtime, node: Node, batches: list[Batch], *, afresh: bool, aside: Relation | None = None
) -> Progress:
    done: list[Batch] = []
    errors: list[str] = []
    for batch in batches:
        context, replaces = RunContext(runtime, node, batch), afresh and not done
        context.values["should_full_refresh"] = partial(bool, replaces)
        if aside or batch is not batches[0]:
            context.values["pre_hooks"] = []
        if aside or batch is not batches[-1]:
            context.values["post_hooks"] = []
        if aside:
            context.this = aside
            context.values |= dict.fromkeys(
                ("create_indexes", "apply_grants", "persist_docs"), lambda *_, **__: ""
            )
        try:
            materialize(context)
            done.append(batch)
        except CatalogError as error:
            runtime.warehouse.rollback()
            if runtime.warehouse.cancelled and (afresh or not done):
                raise
            errors.append(f"batch {batch.id}: {error}")
            # The first batch makes the table that the others need.
            if not done or runtime.flags.fail_fast or runtime.warehouse.cancelled:
                break
    return done, errors


def _build_aside(runtime: Runtime, node: Node, batches: list[Batch], aside: Relation) -> Progress:
    """The batches gather in another table, which then takes the model's place."""
    warehouse = runtime.warehouse
    first, last = RunContext(runtime, node, batches[0]), RunContext(runtime, node, batches[-1])
    try:
        first.call("run_hooks", first.lookup("pre_hooks"), inside_transaction=False)
        warehouse.begin()
        first.call("run_hooks", first.lookup("pre_hooks"), inside_transaction=True)
        done, errors = _run_each(runtime, node, batches, afresh=True, aside=aside)
        if done:
            last.values |= {"pre_hooks": []} | ({} if batches[-1] in done else {"post_hooks": []})
            with warehouse.configured(node.config), between_hooks(last):
                finish(last, replace(last, "table", partial(warehouse.rename_relation, aside), at_once=False))
    except CatalogError:
        warehouse.after("rollback", partial(warehouse.drop_relation, aside))
        raise
    return done, errors


def _build_marked(runtime: Runtime, node: Node, batches: list[Batch], mark: Relation) -> Progress:
    """Where a table's files go by its name. Until the last batch, a view tells the next run to start again."""
    warehouse, statements = runtime.warehouse, runtime.warehouse.statements
    if is_ours := not warehouse.relations.get(mark):
        warehouse.query(statements.create_view_as(mark, statements.select_values(["1 as unfinished"]), {}))
    done, errors = _run_each(runtime, node, batches, afresh=True)
    if done or is_ours:
        warehouse.drop_relation(mark)
    return done, errors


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
