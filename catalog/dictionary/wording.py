"""How the dictionary's answers are put into words, wherever they are shown."""

import re

_MARKUP = re.compile(
    r"!\[[^\]]*\]\([^)]*\)|\[([^\]]*)\]\([^)]*\)|</?[a-zA-Z][^<>]*>|\*\*|`|^#+ .*$", re.MULTILINE
)
_SUMMARY_LENGTH = 160
_PLAIN_LINE = re.compile(rf"[\w ,.'-]{{0,{_SUMMARY_LENGTH}}}")

EFFECTS = {
    "fails": "Fails",
    "blocked": "Blocked",
    "loses": "Loses columns",
    "rows": "Rows change",
    "values": "Values change",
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
CHANGES = {
    "added": "was added",
    "removed": "was removed",
    "retyped": "has another type",
    "recomputed": "is computed differently",
    "rows": "chooses its rows differently",
    "rewritten": "has other code",
}


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def share(fraction: float) -> str:
    """Only none and all are 0% and 100%."""
    return "<1%" if 0 < fraction < 0.01 else ">99%" if 0.99 < fraction < 1 else f"{fraction:.0%}"


def kind_name(kind: str) -> str:
    return kind.replace("_", " ")


def summarize(markdown: str) -> str:
    """The start of a description's first paragraph, as plain text."""
    if _PLAIN_LINE.fullmatch(markdown):
        return markdown
    paragraph = _MARKUP.sub(lambda match: match[1] or "", markdown[:2000]).strip().partition("\n\n")[0]
    text = " ".join(paragraph.split())
    return text if len(text) <= _SUMMARY_LENGTH else text[:_SUMMARY_LENGTH].rsplit(" ", 1)[0] + "…"
