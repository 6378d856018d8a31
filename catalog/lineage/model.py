"""Tracing one node: parse, resolve, summarize. A pure function of the job."""

from msgspec.structs import replace

from catalog.artifacts.lineage import Drift, NodeLineage
from catalog.lineage.dialects.adapters import dialect_of
from catalog.lineage.forms import merged
from catalog.lineage.jobs import Job, Outcome, TypedNames
from catalog.lineage.parse.alignment import Template
from catalog.lineage.parse.syntax import parse
from catalog.lineage.problems import Untraceable, problem
from catalog.lineage.resolve.column_names import without_duplicates
from catalog.lineage.resolve.expressions import evaluate
from catalog.lineage.resolve.materializations import configured, with_snapshot_columns
from catalog.lineage.resolve.parents import Parents
from catalog.lineage.resolve.queries import resolve_query
from catalog.lineage.resolve.scope import Context, Scope
from catalog.lineage.resolve.summary import summarize
from catalog.lineage.resolve.values import Field, Rowset, unknown


def trace_model(job: Job) -> Outcome:
    """Never raises, so that one model's SQL can't stop the others from being traced."""
    outcome = _trace_form(job)
    if job.other_form is None or outcome.lineage.status == "unavailable":
        return outcome
    form, sql = job.other_form
    own = job.own
    if outcome.has_all_columns and not own.has_all_columns:  # what `this` holds by then
        own = replace(own, columns=outcome.columns, has_all_columns=True)
    other = _trace_form(replace(job, sql=sql, own=own))
    return replace(
        outcome,
        lineage=merged(outcome.lineage, other.lineage, form),
        unmatched=list(dict.fromkeys(outcome.unmatched + other.unmatched)),
        types=other.types if form == "full" and other.types else outcome.types,
    )


def _trace_form(job: Job) -> Outcome:
    try:
        outcome = _trace(job)
        if outcome.lineage.problems and any(relation.leftover for relation in job.relations):
            # It may still name columns that its parents' tables have but their SQL no longer selects.
            built = [replace(r, columns=r.columns + r.leftover) for r in job.relations]
            as_built = _trace(replace(job, relations=built))
            if len(as_built.lineage.problems) < len(outcome.lineage.problems):
                # Its next build fails all the same, once the parents are rebuilt.
                mended = (each for each in outcome.lineage.problems if each not in as_built.lineage.problems)
                as_built.lineage.mistakes += [each for each in mended if each.fault == "sql"]
                return as_built
        return outcome
    except Untraceable as error:
        cause = error.problem
    except RecursionError:
        cause = problem("too_large", "the SQL is nested too deeply")
    except MemoryError:
        cause = problem("too_large", "the SQL is too large for the memory that there is")
    except Exception as error:
        cause = problem("internal_error", f"Catalog failed on this SQL, which is a bug: {error!r}")
    return Outcome(NodeLineage(status="unavailable", problems=[cause]))


def _trace(job: Job, may_repeat: bool = True) -> Outcome:
    dialect = dialect_of(job.adapter_type)
    query, text = parse(job.sql, dialect)
    if code := job.code:
        text.template = Template(code.text, job.sql, code.first_line, code.injected_lines, code.window_macros)
    parents = Parents(job, dialect)
    context = Context(dialect, text, parents, resolve_query, evaluate, "columns" in job.sql.lower())
    context.notes = [] if job.typing else None
    table = resolve_query(query, Scope(context))
    if job.own.node in parents.read and not job.own.has_all_columns and not table.gaps and may_repeat:
        # It reads its own table, whose columns are only now known.
        own = replace(job.own, columns=_columns(table), has_all_columns=True)
        return _trace(replace(job, own=own), may_repeat=False)
    for name, value in parents.own_columns:  # an earlier run filled these from the same sources
        value.same = [field.value for field in table.find(dialect.key(name))]
    context.problems.update(dict.fromkeys(parents.missed()))
    for key in job.keys:
        configured(key, table, context)
    if job.snapshot:
        table = with_snapshot_columns(table, job.snapshot, context)
    built = job.own.columns if job.own.has_all_columns and may_repeat else []
    table = _as_stored(table, built, context)
    lineage = summarize(table, context, job.own.node, text.template if code and code.is_incremental else None)
    undeclared = (relation for relation in parents.read.values() if not relation.is_declared)
    lineage.undeclared_parents = [relation.node for relation in undeclared if relation is not job.own]
    if built and not table.gaps:
        lineage.drift = _drift(table, built)
    outcome = Outcome(lineage, _columns(table), not table.gaps, list(parents.unmatched))
    if job.typing:
        from catalog.lineage.types.outputs import with_types  # a built project never loads it

        return with_types(outcome, query, table, context, job)
    return outcome


def _as_stored(table: Rowset, built: TypedNames, context: Context) -> Rowset:
    """The output under the names that the warehouse gave it, where it is built."""
    if not table.gaps and [field.name for field in table.fields] == [name for name, _ in built]:
        return table
    key = context.dialect.key
    unique = without_duplicates(table, context.dialect)
    if unique is not table and not context.dialect.renames_duplicates:
        for field in table.fields:
            if field.named and len(table.find(field.key)) > 1:
                reason = f"more than one output column is called `{field.name}`"
                context.problem("duplicate_column", reason, None)
    context.need_all_columns(table, "`*`")
    unclaimed = [name for name, _ in built if not unique.find(key(name))]
    # An adapter may report names in another case than they are stored in.
    stored = {name.lower(): name for name in unclaimed} | {key(name): name for name, _ in built}
    fields = []
    for at, field in enumerate(unique.fields):
        name = stored.get(field.key) or stored.get(field.name.lower())
        if not name and not field.named and len(built) == len(unique.fields) and built[at][0] in unclaimed:
            name = built[at][0]
        fields.append(Field(name, key(name), field.value) if name and name != field.name else field)
    result = Rowset(fields, table.rows, table.gaps)
    return _filled(result, built, context) if table.gaps else result


def _filled(table: Rowset, built: TypedNames, context: Context) -> Rowset:
    """Stand in for the unknown columns of a `*`: the built table's columns, or else those that the SQL names."""
    key = context.dialect.key
    learnt = [f.name for gap in table.gaps for f in gap.learnt.values() if f.key not in gap.excluded]
    order = {name: at for at, name in enumerate([name for name, _ in built] or learnt)}
    fields, listed = list(table.fields), {field.key for field in table.fields}
    for name in order:
        if key(name) not in listed:
            gaps = table.gaps_for(key(name))
            fields.append(Field(name, key(name), gaps[0].column(name) if len(gaps) == 1 else unknown()))
    if built:
        fields.sort(key=lambda field: order.get(field.name, len(order)))
    return Rowset(fields, table.rows, table.gaps)


def _columns(table: Rowset) -> TypedNames:
    """A column that is passed on keeps its type, so that children can still expand a struct."""
    return [(f.name, f.value.type if isinstance(f.value.type, str) else "") for f in table.fields]


def _drift(table: Rowset, built: TypedNames) -> Drift | None:
    selected, stored = dict.fromkeys(field.name for field in table.fields), dict(built)
    not_built = [name for name in selected if name not in stored]
    dropped = [name for name in stored if name not in selected]
    return Drift(not_built=not_built, no_longer_selected=dropped) if not_built or dropped else None
