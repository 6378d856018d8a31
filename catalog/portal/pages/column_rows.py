"""The rows of a node's table of columns.

This is the one piece of HTML that Python writes: a large project has hundreds of thousands of columns, and a
template takes five times as long for each. Every user's text here is escaped, or sanitised by `Prose`.

The rows are most of a site's size, so they leave out the end tags that HTML implies, and only the first link to each
table has an address. The others are `<a>table.column</a>`, or `<a>table</a>` for a column of the row's own name,
which static/node.js completes.
"""

import html
from collections import Counter
from functools import cache

from markupsafe import Markup

from catalog.artifacts.lineage import ColumnRef
from catalog.dictionary.entries import Entries, Entry, EntryColumn, Test, Use
from catalog.dictionary.fields import field_name, name_of, named_keys, sources_of
from catalog.dictionary.questions.privacy import as_sensitive
from catalog.dictionary.usage_wording import reads_phrase
from catalog.dictionary.wording import (
    DRIFT,
    NO_REASON,
    WHOLE,
    as_text,
    describe_relationship,
    inheritance_note,
    share,
    short_type,
    status_of,
)
from catalog.portal.addresses import column_anchor, node_file
from catalog.portal.pages.prose import Prose
from catalog.settings import term_id

_SHOWN, _MOST_LINKS = 2, 42  # how many links a cell shows, and how many it has with those folded away
_DEEPEST = 4  # deeper fields are indented no further
_MOST_ORIGINS = 3  # of the sensitive values in one column
_KINDS: dict[str | None, str] = {
    "rename": "<small>Renamed from</small>",
    "expression": "<small>Calculated from</small>",
    "aggregate": "<small>Aggregated from</small>",
    "window": "<small>Window over</small>",
    "unknown": "<small>Partly traced to</small>",
}
_WITHOUT_SOURCES: dict[str | None, str] = {
    "constant": "<small>A constant</small>",
    "expression": "<small>Calculated, from no column</small>",
    "aggregate": "<small>Aggregated from whole rows</small>",
    "window": "<small>Window over whole rows</small>",
    "unknown": "<small>Not traced</small>",
}
_ROLES = {
    "filter": "filters",
    "join": "joins",
    "group": "groups",
    "order": "orders",
    "rows": "shapes",
    "reads": "read by",
}
_UNRESOLVED = '<span class="badge warning">Not resolved</span>'
_KEYS = {
    "primary": ' <abbr class="key" title="Primary key">PK</abbr>',
    "foreign": ' <abbr class="key foreign" title="Foreign key">FK</abbr>',
}


class ColumnRows:
    """Its links start in `nodes/`."""

    def __init__(self, entries: Entries, prose: Prose) -> None:
        self._entries = entries
        self._prose = prose.render
        self._description = cache(self._start_description)
        self._text = cache(html.escape)
        self._anchor = cache(column_anchor)
        self._file = cache(node_file)
        names = Counter(html.escape(entry.name) for entry in entries.values())
        # Those that several nodes have, or that read as another node's column.
        self.ambiguous = {n for n, holders in names.items() if holders > 1 or n.rpartition(".")[0] in names}
        self._linked: dict[str | None, str] = {}  # the names of the nodes that this table has a whole link to
        self._own = ""  # the row's column

    def render(self, entry: Entry) -> Markup:
        text, tests = self._text, {test.id: test for test in entry.tests if not test.about}
        is_profiled, rows = entry.is_profiled, []
        self._linked.clear()
        for column in entry.columns_and_fields():
            self._own, name, keys = column.name, text(column.name), ""
            about = self._description(column.description) if column.description else "<td>"
            if origin := column.inherited_from:
                note = inheritance_note(self._reference(origin.node, origin.column), column.derivation)
                about += f'<p class="note{" derived" if column.derivation else ""}">{note}'
            if column.from_comment:
                about += '<p class="note">A comment in the warehouse'
            if column.unresolved:
                about += f'<p class="note">{_UNRESOLVED} {text(column.unresolved)}'
            if column.terms:
                about += f'<p class="note">In the glossary: {self.terms(column)}'
            if column.keys or column.tests or column.tags or column.meta or column.drift:
                keys = "".join(_KEYS.get(key, "") for key in column.keys)
                about += self._notes(entry, column, tests)
            if column.sensitive or column.stops:
                about += self.sensitive(column)
            profile = self._profile(column) if is_profiled else ""
            origins = self._origins(column) if column.kind else ""
            uses = self._uses(column.readers or column.uses) if column.uses else ""
            if column.usage:
                uses += f'<small class="reads">{reads_phrase(column.usage)}</small>'
            type_ = text(short_type(column.type) if column.fields or column.field_of else column.type)
            if column.is_inferred:
                type_ = self._inferred_type(column, type_)
            marks, label = "", name
            if column.field_of:
                outer = field_name(column.field_of, named_keys(column.path)[:-1])
                marks = f' class="field" data-depth="{min(len(named_keys(column.path)), _DEEPEST)}"'
                label = f'<span class="visually-hidden">{text(outer)}</span>{text(column.name[len(outer) :])}'
            # Browsers take it for the row's heading by themselves, unless the next cell is empty.
            head = '<th scope="row">' if about == "<td>" else "<th>"
            rows.append(
                f'<tr id="column-{name}"{marks}>{head}{label}{keys}<p>{type_}'
                f"{about}<td>{origins}<td>{uses}{profile}"
            )
        return Markup("".join(rows))

    def _start_description(self, markdown: str) -> str:
        """The start of its cell. One paragraph of plain words needs no markup."""
        prose = self._prose(markdown)
        words = prose[3:-4]
        is_plain = "<" not in words and prose == f"<p>{words}</p>"
        return f"<td>{words}" if is_plain else f'<td class="prose">{prose}'

    def _profile(self, column: EntryColumn) -> str:
        figures = ""
        if profile := column.profile:
            figures = f"<small>{self._text(share(profile.null_share))} null</small>"
            if profile.distinct is not None:
                figures += f" <small>{profile.distinct:,} distinct</small>"
        return f'<td class="profile">{figures}'

    def _inferred_type(self, column: EntryColumn, type_: str) -> str:
        label = f'{type_} <i title="From the SQL, not from the warehouse">inferred</i>'
        if column.built_type:
            label += f"<br>built as {self._text(column.built_type)}"
        if column.broken_contract:
            label += f"<br><b>the contract says {self._text(column.broken_contract)}</b>"
        return label

    def terms(self, holder: Entry | EntryColumn) -> str:
        pages = (self._node(term_id(link.term)) for link in holder.terms)
        return ", ".join(f'<a class="term" href="{page}">{name}</a>' for page, name in pages)

    def sensitive(self, holder: Entry | EntryColumn) -> str:
        """The tagged values that it holds, each with its origin, and the tags that it stops."""
        text, notes = self._text, []
        for held in holder.sensitive[:_MOST_ORIGINS]:
            found, origin = as_sensitive(self._entries, held), held.origin
            badge = "badge sensitive" if found.certain else "badge warning"
            note = "".join(f'<a class="{badge}" href="../privacy.html">{text(tag)}</a> ' for tag in held.tags)
            where = f" at <code>{text(found.field)}</code>" if found.field else ""
            named = text(found.origin)
            if origin.node:
                named = f'<a href="{self._file(origin.node)}{self._anchor(name_of(origin))}">{named}</a>'
            if not found.is_inherited:
                note += f"Tagged here{where}"
            elif found.doubt:
                note += (
                    f"May hold {'a hash of ' if found.how == 'hashed' else ''}{named}, as {text(found.doubt)}"
                )
            else:
                note += f"{found.how.capitalize()}{where} from {named}"
            notes.append(note)
        if rest := holder.sensitive[_MOST_ORIGINS:]:
            notes.append(f'And {len(rest):,} more, which <a href="../privacy.html">Privacy</a> lists')
        for stop in holder.stops:
            inside = f" at {field_name('', stop.path)[1:]}" if stop.path else ""
            verb = "Stops" if stop.reason else "Denies"
            notes.append(text(f"{verb} {stop.tag}{inside}: {stop.reason or NO_REASON}"))
        return "".join(f'<p class="note held">{note}</p>' for note in notes)

    def _origins(self, column: EntryColumn) -> str:
        label = (_KINDS if column.sources else _WITHOUT_SOURCES).get(column.kind, "")
        if column.withheld:
            label = f"<small>From an unpublished table{' and' if column.sources else ''}</small>"
        if column.flows or column.field_of:
            if column.field_of and not column.withheld:
                label = ""  # how the column is made says little of one field
            refs = list(
                {(r.node, r.relation, name_of(r), r.whole): r for r in sources_of(column, ())}.values()
            )
            return label + _listed([self._source(ref) for ref in refs[:_MOST_LINKS]], len(refs))
        if len(column.sources) == 1 and (only := column.sources[0]).node:  # as most columns have
            return label + self._reference(only.node, only.column)
        refs = column.sources[:_MOST_LINKS]
        links = [self._reference(r.node, r.column) if r.node else self._external(r) for r in refs]
        return label + _listed(links, len(column.sources))

    def _source(self, ref: ColumnRef) -> str:
        link = self._reference(ref.node, name_of(ref)) if ref.node else self._external(ref)
        return link + _whole(ref.whole)

    def _uses(self, uses: list[Use]) -> str:
        if len(uses) == 1 and (only := uses[0]).column and not only.whole:
            return self._reference(only.node, only.column)
        links, columns = [], 0
        roles: dict[str, list[str]] = {}
        wholes: dict[str, str | None] = {}
        for use in uses:
            if use.column:
                if (columns := columns + 1) <= _MOST_LINKS:
                    links.append(self._reference(use.node, use.column) + _whole(use.whole))
            elif use.role in _ROLES:
                roles.setdefault(use.node, []).append(_ROLES[use.role])
                wholes[use.node] = use.whole
        for node, verbs in roles.items():
            page, name = self._node(node)
            links.append(
                f'<a href="{page}"><em>{", ".join(verbs)}</em> <b>{name}</b></a>' + _whole(wholes.get(node))
            )
        return _listed(links, columns + len(roles))

    def _reference(self, node: str | None, column: str) -> str:
        """Call it in the order of the page, and only for links that are shown."""
        if (name := self._linked.get(node)) and column.isascii() and column.isidentifier():
            if column == self._own:
                return f"<a>{name}</a>"
            if (both := f"{name}.{column}") not in self.ambiguous:
                return f"<a>{both}</a>"
        page, name = self._node(node or "")
        if name not in self.ambiguous and name.isprintable():  # so that the browser can tell the node by it
            self._linked[node] = name
        return f'<a href="{page}{self._anchor(column)}"><i>{name}.</i><b>{self._text(column)}</b></a>'

    def _node(self, id_: str) -> tuple[str, str]:
        """Its page and its name."""
        return self._file(id_), self._text(self._entries[id_].name)

    def _external(self, ref: ColumnRef) -> str:
        return f"<span><i>{self._text(ref.relation or '')}.</i><b>{self._text(name_of(ref))}</b></span>"

    def _notes(self, entry: Entry, column: EntryColumn, tests: dict[str, Test]) -> str:
        notes = []
        for key in entry.relationships if "foreign" in column.keys else ():
            for own, other in zip(key.columns, key.to_columns, strict=False):
                if own == column.name:
                    state = self._text(describe_relationship(key))
                    if key.state == "broken":
                        state = f'<strong class="broken">{state}</strong>'
                    notes.append(f"Refers to {self._reference(key.to, other)}: {state}")
        notes += [
            self._text(f"{key}: {as_text(value)}")
            for key, value in column.meta.items()
            if key != "term" or not column.terms
        ]

        own_tests = [tests[id_] for id_ in column.tests if id_ in tests]
        enforced = {"unique", "not_null"}.intersection(column.keys).difference(
            test.label for test in own_tests
        )
        badges = [f'<span class="badge warning">Drift: {DRIFT[column.drift]}</span>'] if column.drift else []
        badges += [
            f'<a class="badge check {status_of(test.status)}" href="#tests" title="{self._text(test.status)}">'
            f'{self._text(test.label)}<span class="visually-hidden">: {self._text(test.status)}</span></a>'
            for test in own_tests
        ]
        badges += [f'<span class="badge">{key.replace("_", " ")}</span>' for key in sorted(enforced)]
        held = {tag for each in column.sensitive[:_MOST_ORIGINS] if not each.doubt for tag in each.tags}
        badges += [
            f'<span class="badge tag">{self._text(str(tag))}</span>' for tag in column.tags if tag not in held
        ]
        paragraphs = "".join(f'<p class="note">{note}' for note in notes)
        return paragraphs + (f'<div class="badges">{"".join(badges)}</div>' if badges else "")


def starred(query: str, entry: Entry) -> str:
    """The query with `*` for its columns, if they are the rows' names, which static/node.js puts back."""
    names = ",\n    ".join([column.name for column in entry.columns_and_fields()])
    listing = f"select\n    {names}\nfrom "
    return f"select *\nfrom {query[len(listing) :]}" if query.startswith(listing) else ""


def _whole(reason: str | None) -> str:
    return f'<small title="{WHOLE[reason].capitalize()}">Reads the whole value</small>' if reason else ""


def _listed(links: list[str], total: int) -> str:
    if total <= _SHOWN + 1:
        return "".join(links)
    shown, folded = "".join(links[:_SHOWN]), "".join(links[_SHOWN:_MOST_LINKS])
    beyond = f"<small>and {total - _MOST_LINKS:,} others</small>" if total > _MOST_LINKS else ""
    return f"{shown}<details><summary>{total - _SHOWN:,} more</summary>{folded}{beyond}</details>"
