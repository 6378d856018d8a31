"""Answers as Markdown and Mermaid, in which names and descriptions stay text."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import lru_cache

from catalog.dictionary.answers import Arrival, Change, ColumnFacts, Diff, TableDescription, Trace
from catalog.dictionary.entries import Dictionary, Entries, Entry, EntryColumn, Link
from catalog.dictionary.wording import (
    CHANGES,
    DRIFT,
    EFFECTS,
    describe_relationship,
    meta_text,
    summarize,
    type_label,
    with_derivation,
)
from catalog.wording import count, kind_name

_SPECIAL = re.compile(r"[\\`*\[\]<>|#~&!$]|(?<!\w)_+|(?<!_)_+(?!\w)|^[-+=]|(?<=\d)[.)](?= )")
_LONGEST_COMMENT = 60_000  # GitHub refuses a comment of over 65,536 characters
_AFFECTED_SHOWN = 25
_LONGEST_SQL = 2_000


def dictionary_markdown(project: str, tables: Iterable[TableDescription]) -> str:
    lines = [f"# Data dictionary of {_text(project)}"]
    for table in tables:
        facts = [kind_name(table.resource_type), table.relation and _code(table.relation)]
        facts += [table.owner and f"owner: {_text(table.owner)}", table.health.verdict]
        facts += [_text(_labels(table))]
        lines += ["", f"## {_text(table.name)}", "", " · ".join(filter(None, facts))]
        if table.description:
            lines += ["", _text(table.description)]
        rows = [
            (
                _code(c.column),
                _text(type_label(c.data_type, c.is_type_inferred)),
                _text(with_derivation(c.description, c.inherited_from, c.derivation)),
                _text(", ".join(t.label for t in c.tests)),
                _text(_labels(c)),
            )
            for c in table.columns
        ]
        header = ["Column", "Type", "Description", "Tests"]
        if any(row[-1] for row in rows):
            header.append("Tags and meta")
        if rows:
            lines += ["", *_table(header, (row[: len(header)] for row in rows))]
    return "\n".join(lines) + "\n"


def _labels(found: TableDescription | ColumnFacts) -> str:
    inherited = [each.phrase for each in found.sensitive if each.is_inherited]
    meta = {
        key: value for key, value in found.meta.items() if key != "owner" or isinstance(found, ColumnFacts)
    }
    return "; ".join(filter(None, [", ".join(found.tags), meta_text(meta), *inherited]))


def index_markdown(dictionary: Dictionary, paths: Mapping[str, str]) -> str:
    """In the format of llms.txt. `paths` says where each table's Markdown is."""
    warehouse = f" on {_text(dictionary.adapter)}" if dictionary.adapter else ""
    lines = [
        f"# {_text(dictionary.project)}",
        "",
        f"> The data dictionary of a dbt project{warehouse}: {count(len(paths), 'table')}. Each link leads to Markdown"
        " with a table's columns, keys and relationships, under the table's name.",
    ]
    layers: dict[str, list[str]] = {layer: [] for layer in dictionary.layers}
    for id_, path in paths.items():
        entry = dictionary.entries[id_]
        summary = _text(summarize(entry.description))
        layers.setdefault(entry.layer, []).append(
            f"- [{_text(entry.name)}]({path}){summary and ': '}{summary}"
        )
    for layer, links in reversed(layers.items()):  # marts first, for a reader who stops early
        if links:
            lines += ["", f"## {_text(layer)}", "", *links]
    return "\n".join(lines) + "\n"


def table_markdown(entries: Entries, entry: Entry) -> str:
    """What it takes to write a query on one table, in few tokens."""
    facts = [kind_name(entry.kind), _code(entry.relation or "") or "can't be queried"]
    facts += [f"owner: {_text(entry.owner)}"] if entry.owner else []
    facts += [f"health: {entry.health.status}"] if entry.health.status != "unknown" else []
    paragraphs = [f"## {_text(entry.name)}", " · ".join(facts), _prose(entry.description)]
    paragraphs.append(_text(entry.grain))
    if entry.primary_key:
        paragraphs.append(f"Primary key: {', '.join(map(_code, entry.primary_key))}")
    for each in entry.relationships:
        other = entries[each.to].name
        theirs = ", ".join(_code(f"{other}.{column}") for column in each.to_columns) or _code(other)
        ours = ", ".join(map(_code, each.columns))
        paragraphs.append(f"Refers: {ours} → {theirs} ({_text(describe_relationship(each))})")
    referred = {each.to for each in entry.relationships}
    paragraphs += [
        _join_line(link, entries[link.to]) for link in entry.joining.links if link.to not in referred
    ]
    if entry.parents:
        paragraphs.append(f"Built from: {', '.join(_code(entries[id_].name) for id_ in entry.parents)}")
    columns = [_column_line(each) for each in entry.columns_and_fields() if each.drift != "missing"]
    paragraphs += ["\n".join(columns), "" if entry.all_columns_known else "It may have other columns."]
    return "\n\n".join(filter(None, paragraphs)) + "\n"


def _join_line(link: Link, to: Entry) -> str:
    pairs = zip(link.columns, link.to_columns, strict=True)
    on = " and ".join(f"{ours} = {to.name}.{theirs}" for ours, theirs in pairs)
    doubt = "" if link.ends[1] == "one" else ", so rows may repeat"
    return f"Joins: {_code(on)} ({link.ends[0]} to {link.ends[1]}{doubt})"


def _column_line(column: EntryColumn) -> str:
    line = f"- {_code(column.name)} {_text(column.type)}".rstrip()
    notes = [*column.keys, *column.tags]
    for held in column.sensitive:
        notes += [tag if held.doubt is None else f"maybe {tag}" for tag in held.tags]
    if column.drift == "not_built":
        notes.append(DRIFT[column.drift])
    if notes:
        line += f" ({_text(', '.join(dict.fromkeys(notes)))})"
    description = with_derivation(column.description, column.inherited_from, column.derivation)
    return f"{line}: {_prose(description)}" if description else line


def diff_markdown(diff: Diff) -> str:
    """For a pull request's comment, and short enough to be one."""
    lines = ["## What changed in the data", "", f"**{diff_headline(diff)}**"]
    lines += [line for note in diff.notes for line in ("", f"> {_text(note)}")]
    lines += _newly_reached(diff.sensitive)
    length = sum(map(len, lines))
    for shown, change in enumerate(diff.changes):
        section = "\n".join(_change(change))
        if (length := length + len(section) + 2) > _LONGEST_COMMENT:
            lines += ["", f"And {len(diff.changes) - shown:,} more: `catalog diff` lists them all."]
            break
        lines += ["", section]
    if diff.changes and diff.scope:
        lines += ["", diff.scope]
    return "\n".join(lines) + "\n"


def diff_headline(diff: Diff) -> str:
    tables = {each.node for each in diff.sensitive}
    reach = f" Sensitive data newly reaches {count(len(tables), 'table')}." if tables else ""
    if not diff.changes:
        return f"No column or table has changed.{reach}"
    return f"{count(len(diff.changes), 'change')}, {diff.breaking or 'none'} breaking.{reach}"


def _newly_reached(arrivals: list[Arrival]) -> Iterator[str]:
    rows = [
        (
            _code(each.origin),
            _text(", ".join(each.tags)),
            _code(each.title) + _in(each.project),
            each.way,
            _code(each.owner or ""),
        )
        for each in arrivals[:_AFFECTED_SHOWN]
    ]
    if rows:
        yield from ("", "#### ⚠️ Sensitive data newly reaches", "")
        yield from _table(("Origin", "Tags", "Reaches", "How", "Owner"), rows)
    if rest := len(arrivals) - len(rows):
        yield from ("", f"And {rest:,} more.")


def _change(change: Change) -> Iterator[str]:
    mark, opened = ("⚠️ Breaking: ", " open") if change.breaking else ("", "")
    yield f"#### {mark}{_code(change.title)}{_in(change.project)} {CHANGES[change.change]}"
    sides = (("-", change.before), ("+", change.after))
    if lines := [f"{mark} {line}" for mark, sql in sides for line in sql[:_LONGEST_SQL].splitlines()]:
        fence = "``" + _fence("\n".join(lines))
        yield from ("", f"{fence}diff", *lines, fence)
    if change.impact:
        rows = [
            # The owner is in backticks so that `@team` notifies nobody.
            (
                EFFECTS[r.effect],
                _code(r.name) + _in(r.project),
                kind_name(r.resource_type),
                _text(r.reason),
                _code(r.owner or ""),
            )
            for r in change.foremost(_AFFECTED_SHOWN)
        ]
        summary = f"<summary>Reaches {count(len(change.impact), 'node')}</summary>"
        yield from ("", f"<details{opened}>{summary}", "")
        yield from _table(("Effect", "Node", "Type", "Why", "Owner"), rows)
        if rest := len(change.impact) - len(rows):
            yield from ("", f"And {rest:,} more.")
        yield from ("", "</details>")


def _in(project: str) -> str:
    return project and f" in {_text(project)}"


def trace_mermaid(trace: Trace) -> str:
    numbers: dict[tuple[str, str], int] = {}
    lines = ["flowchart LR"]
    path: list[int] = []  # from the traced column to this hop
    for hop in trace.hops:
        number = numbers.setdefault((hop.node or hop.name, hop.column), len(numbers))
        if not hop.repeated:
            label = [f"<b>{_label(f'{hop.name}.{hop.column}')}</b>", *(_label(s.sql) for s in hop.steps)]
            label += [f"<i>{_label(each.phrase)}</i>" for each in hop.filters]
            lines.append(f'  c{number}["{"<br>".join(label)}"]')
        path[hop.depth :] = [number]
        if hop.depth:
            lines.append(f"  c{number} --> c{path[-2]}")
    return "\n".join(lines) + "\n"


def _label(text: str) -> str:
    text = " ".join(text.split())
    short = text if len(text) <= 120 else f"{text[:119]}…"
    return re.sub(r"[^\w .,()'+/=…-]", lambda match: f"#{ord(match[0])};", short)


def _table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> list[str]:
    cells = (
        [re.sub(r"(?<!\\)\|", r"\\|", cell) for cell in row] for row in (header, ["---"] * len(header), *rows)
    )
    return [f"| {' | '.join(row)} |" for row in cells]


@lru_cache(4096)  # types repeat
def _text(text: str) -> str:
    escaped = _SPECIAL.sub(lambda found: "\\" + "\\".join(found[0]), " ".join(text.split()))
    return escaped.replace("\\<", "&lt;")


def _prose(markdown: str) -> str:
    """A description on one line. It keeps its inline Markdown, but can't hold HTML or open a block."""
    line = " ".join(markdown.split())
    if "<" in line:
        line = re.sub(r"<(?=[A-Za-z/!?])", "&lt;", line)
    return f"\\{line}" if line.startswith(("#", "```", "~~~", ">")) else line


def _code(text: str) -> str:
    line = " ".join(text.split())
    if "`" in line:
        return f"{_fence(line)} {line} {_fence(line)}"
    return line and f"`{line}`"


def _fence(text: str) -> str:
    return "`" * (1 + max(map(len, re.findall("`+", text)), default=0))
