"""How the dictionary's answers are put into words, wherever they are shown."""

import json
import re
from collections.abc import Sequence
from typing import Any

from catalog.artifacts.lineage import ColumnRef
from catalog.artifacts.results import FAILED
from catalog.dictionary.entries import Dictionary, End, Health, HealthStatus, Relationship
from catalog.wording import count

_MARKUP = re.compile(
    r"!\[[^\]]*\]\([^)]*\)|\[([^\]]*)\]\([^)]*\)|</?[a-zA-Z][^<>]*>|~~[^~]+~~|\*\*|^#+ .*$"
    r"|^```mermaid\b(?s:.*?)(?:^```|\Z)|`",
    re.MULTILINE,
)
_STRUCT = re.compile(r"(?is)(.*?\b(?:struct|row|object|tuple|nested)\s*[(<]).*[)>](.*)")
_SUMMARY_LENGTH = 160
_PLAIN_LINE = re.compile(rf"[\w ,.'-]{{0,{_SUMMARY_LENGTH}}}")

SCENARIOS = {"if_dropped": "If it is dropped", "if_changed": "If its values change"}
QUERIED = "Logged queries read what a drop takes away"
EFFECTS = {
    "fails": "Fails",
    "blocked": "Blocked",
    "stale": "Goes stale",
    "loses": "Loses columns",
    "rows": "Rows change",
    "null": "Becomes null",
    "values": "Values change",
    "loses_field": "Loses the field",
    "unknown": "May be affected",
}
USES = {
    "value": "selects",
    "filter": "filters on",
    "join": "joins on",
    "group": "groups by",
    "order": "orders by",
    "rows": "takes its rows from",
    "unused": "names",
    "reads": "reads",
}
# Why a node is affected, where that isn't one of USES. `{}` is the parent's name.
CAUSES = {
    "same_table": "is the same table as {}",
    "inlines": "inlines the ephemeral model {}, whose SQL would break",
    "test": "is skipped when a test of {} fails",
    "unit_test": "is skipped when a unit test that names a column of {} fails",
    "contract": "is skipped when {} breaks its contract",
    "key": "is skipped when {} loses its unique key",
    "incremental": "is skipped when the incremental run of {} fails",
}
# Why a whole value counts as read, and with it every field.
WHOLE = {
    "computed key": "the key is computed, so the whole value counts as read",
    "function": "a function takes the whole value",
    "path expression": "the path may match any field, so the whole value counts as read",
}
UNKNOWN_FIELD = "No type, YAML file or SQL names {}, though JSON can hold any key."
STOPS = {
    "contract": "Its own contract names the column, so it fails to build without it.",
    "key": "The column is in its unique key, so its next run fails without it.",
    "incremental": "Its stored table has the column, so an incremental run fails without it. Use --full-refresh.",
    "unit_test": "Its own unit test names the column, so that test fails and a build skips the model.",
    "test": "A test reads the column, so a build fails without it.",
}
DRIFT = {
    "missing": "Documented, but it doesn't exist",
    "not_built": "In the SQL, but not built yet",
    "no_longer_selected": "In the table, but no longer in the SQL",
}
# Why a node only may hold a sensitive value. `{}` is the node in which lineage lost sight of it.
DOUBTS = {
    "python": "{} is a Python model",
    "untraced": "the SQL of {} couldn't be traced",
    "partial": "the lineage of {} is partial",
    "computed key": "{} reads a key that is computed",
    "not selected": "{} has a column that its SQL no longer selects",
    "reader": "what {} shows of its tables isn't known",
}
NO_GLOSSARY = (
    "No terms yet. Define them under glossary in catalog.yml, and name them in a column's meta.term."
)
NO_REASON = "not stopped, since no reason is given"
_RELATIONSHIP_STATES = {
    "broken": "broken",
    "holds": "tested",
    "declared": "declared",
    "unverified": "not verified",
}
_VERDICTS = {"failing": "Failing", "warning": "Has warnings", "passing": "Healthy", "unknown": "Not verified"}
CHANGES = {
    "added": "was added",
    "removed": "was removed",
    "retyped": "has another type",
    "recomputed": "is computed differently",
    "rows": "chooses its rows differently",
    "rewritten": "has other code",
}
UNDER = {
    "outer join": "on the optional side of a join",
    "anti join": "picks the rows to leave out",
    "except": "picks the rows to leave out",
    "subquery": "in a subquery",
}
BRANCHES = "A union or a full join is on the way, so a filter may apply to only some of the rows."


def clause_phrase(kind: str, sql: str, join: str | None, table: str | None) -> str:
    """A clause's SQL, after its keyword unless its role (filter, group, order) already implies that."""
    if join:
        is_condition = sql and not re.match(r"(?i)using\b|natural\b", sql)
        return " ".join(filter(None, [join, "join", table, "on" if is_condition else "", sql]))
    if kind == "snapshot":
        return f"a version for each change of {sql}"
    return sql if kind in ("where", "group", "order", "function") else f"{kind} {sql}"


def short_type(type_: str) -> str:
    """`STRUCT(…)[]`, for where the struct's fields are listed below it."""
    match = _STRUCT.fullmatch(type_)
    if match is None:
        return type_
    closing = [")" if mark == "(" else ">" for mark in reversed(match[1]) if mark in "(<"]
    return f"{match[1]}…{''.join(closing)}{match[2]}"


def share(fraction: float) -> str:
    """A percentage that is never rounded to 0% or 100%."""
    if 0 < fraction < 0.01:
        return "<1%"
    return ">99%" if 0.99 < fraction < 1 else f"{fraction:.0%}"


def duration(seconds: float) -> str:
    if seconds < 1:
        return f"{seconds * 1000:.0f} ms"
    if seconds < 60:
        return f"{seconds:.1f} s"
    minutes, rest = divmod(round(seconds), 60)
    return f"{minutes} min {rest} s" if minutes < 60 else f"{minutes // 60} h {minutes % 60} min"


def describe_relationship(relationship: Relationship) -> str:
    """Its cardinality and state, such as "many to one, never null, tested where status = 'paid'"."""
    words = [f"{'one' if relationship.is_unique else 'many'} to {relationship.to_end}"]
    if relationship.is_required:
        words.append("never null")
    state = _RELATIONSHIP_STATES[relationship.state]
    if relationship.failures:
        state = f"broken by {count(relationship.failures, 'row')}"
    words.append(f"{state} where {relationship.where}" if relationship.where else state)
    return ", ".join(words)


def scope_of(dictionary: Dictionary) -> str:
    """A sentence that says which projects the answers cover."""
    if len(dictionary.projects) > 1:
        return f"Answers cover these {len(dictionary.projects)} projects. Any other that reads their tables isn't seen."
    return "Answers end at the edge of this project. Any other that reads its tables isn't seen."


def join_warning(table: str, to: str, to_columns: Sequence[str], end: End) -> str:
    """For a join whose far end isn't proven to be one row. static/joins.js has the same words."""
    if end == "many":
        return f"Rows multiply: a row of {table} is repeated for each row of {to} that it matches."
    return f"Rows may multiply: nothing proves that {to} has only one row for each {', '.join(to_columns)}."


def status_of(result: str) -> HealthStatus:
    """What one of dbt's statuses means for trust. A skipped or never-run check is unknown."""
    if result in FAILED:
        return "failing"
    if result == "warn":
        return "warning"
    return "passing" if result in ("success", "pass", "no-op", "reused") else "unknown"


def verdict_of(health: Health) -> tuple[HealthStatus, str]:
    """A node's status and its label, counting trouble upstream. The label is empty if nothing could be checked."""
    if health.upstream and not health.alerts:
        return "warning", "Trouble upstream"
    return health.status, _VERDICTS[health.status] if health.summary or health.alerts else ""


def summarize(markdown: str) -> str:
    """The start of a description's first paragraph, as plain text."""
    if _PLAIN_LINE.fullmatch(markdown):
        return markdown
    paragraph = _MARKUP.sub(lambda match: match[1] or "", markdown[:2000]).strip().partition("\n\n")[0]
    text = " ".join(paragraph.split())
    return text if len(text) <= _SUMMARY_LENGTH else text[:_SUMMARY_LENGTH].rsplit(" ", 1)[0] + "…"


def type_label(data_type: str, is_inferred: bool) -> str:
    return f"{data_type} (inferred)" if is_inferred else data_type


def way_phrase(how: str, is_certain: bool) -> str:
    if is_certain:
        return how
    return "may hold its hash" if how == "hashed" else "may hold"


def untagged_advice(tags: list[str]) -> str:
    if not tags:
        return "No tag counts as sensitive, since `sensitive` is empty in catalog.yml."
    return (
        f"Nothing is tagged as sensitive. To follow a column, give it one of these tags: {', '.join(tags)}."
    )


def as_text(value: Any) -> str:
    """A value of `meta` or of a config, as a person would write it."""
    if isinstance(value, list) and all(isinstance(each, str) for each in value):
        return ", ".join(value)
    return (
        value if isinstance(value, str) else json.dumps(value, default=str, ensure_ascii=False, skipkeys=True)
    )


def meta_text(meta: dict[str, Any]) -> str:
    return "; ".join(f"{key}: {as_text(value)}" for key, value in meta.items())


def inheritance_note(origin: str, derivation: Sequence[str]) -> str:
    """Says that a description is another column's: "Derived from orders.placed_at, cast to date"."""
    return f"Derived from {origin}, {', '.join(derivation)}" if derivation else f"Inherited from {origin}"


def with_derivation(description: str, origin: ColumnRef | None, derivation: Sequence[str]) -> str:
    """For formats with one place for a description, where a derived one mustn't pass as the column's own."""
    if origin and derivation:
        return f"{description} ({inheritance_note(origin.column, derivation)})"
    return description
