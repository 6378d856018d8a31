"""The look-ups' answers, laid out for a person."""

from collections.abc import Iterable, Mapping

from click import style

from catalog.artifacts.lineage import ColumnRef
from catalog.cli.terminal.coverage import coverage, what_next
from catalog.cli.terminal.findings import validation
from catalog.cli.terminal.glossary import glossary, one_term
from catalog.cli.terminal.joins import join_route
from catalog.cli.terminal.layout import (
    Lines,
    aligned,
    bold,
    clean,
    dim,
    few,
    in_project,
    indented,
    marked,
    printable,
    section,
)
from catalog.cli.terminal.privacy import newly_reached, privacy
from catalog.dictionary import answers as a
from catalog.dictionary.entries import Test, Use
from catalog.dictionary.export.markup import diff_headline, diff_markdown, trace_mermaid
from catalog.dictionary.fields import field_name, name_of
from catalog.dictionary.wording import (
    BRANCHES,
    CHANGES,
    DRIFT,
    EFFECTS,
    NO_REASON,
    QUERIED,
    SCENARIOS,
    STOPS,
    UNDER,
    USES,
    WHOLE,
    describe_relationship,
    duration,
    inheritance_note,
    meta_text,
    short_type,
    status_of,
    summarize,
    type_label,
)
from catalog.wording import count, kind_name

Names = Mapping[str, str]  # by unique id

_COLOURS = {
    **dict.fromkeys(("failing", "fails", "blocked"), "red"),
    **dict.fromkeys(("warning", "stale", "loses", "rows", "null", "values", "loses_field"), "yellow"),
    "passing": "green",
}
_SHOWN = 15  # rows of a secondary list, such as what a change reaches


def as_lines(answer: a.Answer, format: str, names: Names) -> Iterable[str]:
    match answer:
        case a.SearchResults():
            return search(answer)
        case a.TableDescription():
            return table(answer, names)
        case a.ColumnDescription():
            return column(answer, names)
        case a.Trace():
            return [trace_mermaid(answer)] if format == "mermaid" else trace(answer)
        case a.ImpactReport():
            return [answer.selector] if format == "selector" else impact(answer, names)
        case a.Diff():
            return [diff_markdown(answer)] if format == "markdown" else diff(answer)
        case a.CoverageReport():
            return what_next(answer) if format == "next" else coverage(answer, names)
        case a.Glossary():
            return one_term(answer) if format == "term" else glossary(answer)
        case a.Privacy():
            return privacy(answer)
        case a.JoinRoute():
            return join_route(answer)
        case a.Runs():
            return runs(answer)
        case a.Validation():
            return validation(answer)
    raise TypeError(f"{type(answer).__name__} has no layout for the terminal")


def search(results: a.SearchResults) -> Lines:
    for typed, meant in results.corrections.items():
        yield dim(f"Showing {meant} for {typed}")
    if results.missed and results.total:
        yield dim(f"The best match lacks: {', '.join(results.missed)}")
    for hit in results.hits:
        others = f", also in {count(hit.also_in_count, 'other table')}" if hit.also_in_count else ""
        kind = kind_name(hit.resource_type) + (hit.project and f" in {clean(hit.project)}")
        yield f"{marked(hit.title, hit.title_matches)}  {dim(kind + others)}"
        if hit.excerpt:
            yield f"    {marked(hit.excerpt, hit.excerpt_matches)}"
        if hit.matching_columns:
            yield f"    {dim('Columns:')} {', '.join(hit.matching_columns)}"
        if hit.related_to:
            yield dim(f"    Related to {hit.related_to}")
        elif hit.missed != results.missed and hit.missed:
            yield dim(f"    Lacks: {', '.join(hit.missed)}")
    yield dim(f"{len(results.hits):,} of {count(results.total, 'result')}" if results.total else "No results")


def table(found: a.TableDescription, names: Names) -> Lines:
    yield f"{bold(found.name)}  {dim(', '.join(filter(None, [kind_name(found.resource_type), found.materialized])))}"
    yield from indented(found.description or "No description")
    yield ""
    yield from _facts(
        {
            "Relation": found.relation,
            "File": found.path,
            "Owner": found.owner,
            "Grain": found.grain,
            "Terms": ", ".join(found.terms),
            "Tags": ", ".join(found.tags),
            "Sensitive": few(each.phrase for each in found.sensitive),
            **found.facts,
            "Rows": None if found.row_count is None else f"{found.row_count:,}",
            "Usage": found.usage.phrase if found.usage else None,
            "Row counts": _latest([f"{each.rows:,}" for each in found.row_counts]),
            "Build times": _latest([duration(b.seconds) if b.succeeded else "failed" for b in found.builds]),
            "Reads": few(names[id_] for id_ in found.parents),
            "Read by": few(names[id_] for id_ in found.children),
            "Lineage": "; ".join(problem.reason for problem in found.problems),
        },
        found.health,
    )
    columns, rows = [c for c in found.columns if not c.field_of], []
    for each in columns:
        rows.append(
            (
                clean(each.column),
                dim(type_label(_short_type(each, each.fields), each.is_type_inferred)),
                dim(" ".join(each.keys)),
                _about(each),
            )
        )
        rows += [(key, type_, "", about) for key, type_, about in _field_tree(each.fields, 1)]
    yield from section(count(len(columns), "column"), rows)
    elements = [
        (clean(e.name), dim(e.section), clean(e.expression), clean(summarize(e.description)))
        for e in found.elements
    ]
    yield from section("Definition", elements)
    relationships = [
        (
            clean(f"{', '.join(each.columns)} → {names[each.to]}.{', '.join(each.to_columns) or '?'}"),
            style(clean(describe_relationship(each)), fg="red" if each.state == "broken" else None),
        )
        for each in found.relationships
    ]
    yield from section("Relationships", relationships)
    yield from _tests(found.tests)


def _type(column: a.ColumnFacts) -> str:
    return dim(type_label(column.data_type, column.is_type_inferred))


def column(found: a.ColumnDescription, names: Names) -> Lines:
    yield f"{bold(f'{found.name}.{found.column}')}  {_type(found)}"
    yield from indented(found.description or "No description")
    if found.inherited_from:
        yield dim(f"  {inheritance_note(_ref(found.inherited_from, names), found.derivation)}")
    elif found.description_origin == "comment":
        yield dim("  From a comment in the warehouse")
    yield from _note(found.note)
    yield ""
    yield from _facts(
        {
            "Relation": found.relation,
            "Owner": found.owner,
            "Terms": ", ".join(found.terms),
            "Keys": ", ".join(found.keys),
            "Tags": ", ".join(found.tags),
            "Meta": meta_text(found.meta),
            "Sensitive": few(each.phrase for each in found.sensitive),
            "Stops": few(f"{each.tag} ({each.reason or NO_REASON})" for each in found.stops),
            "Made by": " → ".join(step.sql for step in found.steps) or found.kind,
            "From": few(_ref(source, names) for source in found.sources),
            "Used by": _uses(found.uses, names),
            "Read by": _uses(found.readers, names) if found.readers != found.uses else "",
            "Usage": found.usage.phrase if found.usage else None,
            "Drift": DRIFT.get(found.drift or ""),
        },
        found.health,
    )
    tree = zip(_field_tree(found.fields, 0), found.fields, strict=True)
    fields = [
        (*row, dim(clean(f"→ {_uses(field.readers, names)}")) if field.readers else "") for row, field in tree
    ]
    yield from section(count(len(fields), "known field"), fields)
    filters = [(clean(each.name), _clause(each)) for each in found.filters]
    yield from section("Rows removed by", filters, _SHOWN)
    yield from _tests(found.tests)


def _field_tree(fields: list[a.FieldFacts], indent: int) -> list[tuple[str, str, str]]:
    """Each field's key, indented under the field that holds it, with its type and description."""
    rows = []
    for at, field in enumerate(fields):
        inner = [each for each in fields[at + 1 : at + 2] if len(each.path) > len(field.path)]
        key = "  " * (len(field.path) - len(fields[0].path) + indent) + clean(
            field_name("", (field.path[-1],))
        )
        rows.append((key, dim(_short_type(field, inner)), clean(summarize(field.description))))
    return rows


def _short_type(found: a.ColumnFacts | a.FieldFacts, fields: list[a.FieldFacts]) -> str:
    return short_type(found.data_type) if fields else found.data_type


def _uses(uses: list[Use], names: Names) -> str:
    def phrase(use: Use) -> str:
        name = f"{names[use.node]}.{use.column}" if use.column else f"{names[use.node]} ({USES[use.role]} it)"
        return f"{name} ({WHOLE[use.whole]})" if use.whole else name

    return few(map(phrase, uses))


def _note(note: str) -> list[str]:
    return [style(clean(note), fg="yellow")] if note else []


def _clause(each: a.Filter) -> str:
    label, _, sql = each.phrase.partition(": ")
    notes = [
        each.scope and f"in {each.scope}",
        each.line and f"line {each.line}",
        UNDER.get(each.under or ""),
    ]
    where = ", ".join(note for note in notes if note)
    return f"{dim(f'{label}:')} {clean(sql)}" + (dim(f"  ({clean(where)})") if where else "")


def trace(found: a.Trace) -> Lines:
    # For each hop: whether a sibling follows it, and whether it has sources. Found by walking backwards.
    follows, open_depths = [], set[int]()
    for hop in reversed(found.hops):
        follows.append((hop.depth in open_depths, hop.depth + 1 in open_depths))
        open_depths = {depth for depth in open_depths if depth < hop.depth} | {hop.depth}
    rails: list[str] = []
    for hop, (has_next, has_sources) in zip(found.hops, reversed(follows), strict=True):
        rails[hop.depth :] = ["│  " if has_next else "   "]
        branch = "".join(rails[1:-1])
        if hop.depth:
            branch += "├─ " if has_next else "└─ "
        note = hop.kind or ("its rows" if hop.column == "*" else hop.resource_type)
        if hop.repeated:
            note = "as above"
        if hop.whole:
            note += f"; {WHOLE[hop.whole]}"
        yield f"{dim(branch)}{bold(f'{hop.name}.{hop.column}')}  {dim(note)}"
        details = [style(f"= {clean(step.sql)}", fg="cyan") for step in reversed(hop.steps)]
        for each in hop.filters:
            details.append(_clause(each))
            details += [
                dim(f"  from {clean(step.sql)}") for step in reversed(each.steps) if step not in hop.steps
            ]
        if hop.repeated_by:
            details.append(dim(f"rows may repeat, by the outer join of {clean(few(hop.repeated_by))}"))
        details += [style(f"incomplete: {clean(problem.reason)}", fg="yellow") for problem in hop.problems]
        yield from (dim("".join(rails[1:]) + ("│  " if has_sources else "   ")) + line for line in details)
    yield from _note(found.note)
    if found.has_filtered_branches:
        yield BRANCHES
    if not found.complete:
        yield style("Part of this path could not be traced.", fg="yellow")


def impact(found: a.ImpactReport, names: Names) -> Lines:
    yield bold(found.name if found.column is None else f"{found.name}.{found.column}")
    yield from _note(found.note)
    for scenario, heading in SCENARIOS.items():
        reached = getattr(found, scenario)
        tests = len({test for each in reached for test in each.tests})
        tally = f"{count(len(reached), 'node')}, {count(tests, 'test')}" if reached else "nothing downstream"
        yield from ("", f"{bold(heading)}: {tally}", *aligned(map(_reached, reached)))
    queried = [(clean(each.title), each.usage.phrase) for each in found.queried]
    yield from section(QUERIED, queried, _SHOWN)
    notes = [
        found.stopped_by and STOPS[found.stopped_by],
        found.tests and f"Its own tests: {len(found.tests):,}",
        found.owners and f"Owners to tell: {', '.join(found.owners)}",
        found.partial and f"Lineage is incomplete in: {few(names[id_] for id_ in found.partial)}",
        found.withheld and "Nodes that aren't published lie downstream too.",
        found.scope,
    ]
    if any(notes):
        yield from ("", *(clean(note) for note in notes if note))


def diff(found: a.Diff) -> Lines:
    yield from newly_reached(found.sensitive)
    for change in found.changes:
        mark = style("Breaking: ", fg="red", bold=True) if change.breaking else ""
        yield f"{mark}{bold(change.title)}{in_project(change.project)} {CHANGES[change.change]}"
        for sign, colour, sql in (("-", "red", change.before), ("+", "green", change.after)):
            yield from (style(f"  {sign} {printable(line)}", fg=colour) for line in sql.splitlines())
        yield from aligned(map(_reached, shown := change.foremost(_SHOWN)))
        if rest := len(change.impact) - len(shown):
            yield dim(f"  and {rest:,} more, which --format json lists")
        yield ""
    yield from (style(clean(note), fg="yellow") for note in found.notes)
    if found.changes and found.scope:
        yield dim(found.scope)
    yield bold(diff_headline(found))


def _reached(each: a.Reached) -> list[str]:
    kind = "" if each.resource_type == "model" else f" ({kind_name(each.resource_type)})"
    why = f"{each.reason}: {few(each.columns)}" if each.columns else each.reason
    if each.other_columns:
        why += f"; also changes {few(each.other_columns)}"
    effect = style(EFFECTS[each.effect], fg=_COLOURS.get(each.effect))
    return [
        effect,
        clean(each.name) + dim(kind) + in_project(each.project),
        clean(each.owner or ""),
        dim(clean(why)),
    ]


def _about(found: a.ColumnFacts) -> str:
    note = DRIFT.get(found.drift or "") or ("inherited" if found.inherited_from else "")
    if found.derivation and not found.drift:
        note = f"derived: {', '.join(found.derivation)}"
    tags = dict.fromkeys(tag + ("" if each.certain else "?") for each in found.sensitive for tag in each.tags)
    held = [style(clean(f"[{', '.join(tags)}]"), fg="red")] if tags else []
    return " ".join([*held, clean(summarize(found.description)), dim(note and f"({note})")]).strip()


def runs(found: a.Runs) -> Lines:
    def timed(nodes: list[a.Timed]) -> list[tuple[str, str]]:
        return [(clean(each.name), duration(each.seconds)) for each in nodes]

    if not found.critical_path:
        yield "No successful build is recorded."
    else:
        yield f"One after another, all builds take {duration(found.total_seconds)}."
    yield from section(f"Critical path: {duration(found.critical_seconds)}", timed(found.critical_path))
    yield from section("Slowest builds", timed(found.slowest), _SHOWN)
    flaky = [
        (clean(t.test_name), clean(t.status), f"changed {count(t.flips, 'time')} in {count(t.runs, 'run')}")
        for t in found.flaky_tests
    ]
    yield from section("Flaky tests", flaky, _SHOWN)


def _tests(tests: list[Test]) -> Lines:
    rows = [
        (
            style(clean(t.status), fg=_COLOURS.get(status_of(t.status))),
            clean(t.label),
            dim("tests another table" if t.about else t.column or ""),
        )
        for t in tests
    ]
    return section(count(len(tests), "test"), rows)


def _facts(facts: Mapping[str, str | None], health: a.Trust) -> Lines:
    rows = [(dim(label), clean(fact)) for label, fact in facts.items() if fact]
    if health.verdict:
        rows.append(
            (dim("Health"), f"{style(health.verdict, fg=_COLOURS.get(health.status))}. {health.summary}")
        )
    more = [f"and {health.more_upstream:,} more upstream"] if health.more_upstream else []
    return aligned([*rows, *(("", clean(line)) for line in (*health.alerts, *more, *health.doubts))])


def _latest(values: list[str]) -> str:
    return " → ".join(values[-6:]) if len(values) > 1 else ""


def _ref(ref: ColumnRef, names: Names) -> str:
    name = f"{names[ref.node] if ref.node else ref.relation}.{name_of(ref)}"
    return f"{name} ({WHOLE[ref.whole]})" if ref.whole else name
