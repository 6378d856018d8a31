"""The look-ups, each declared once for Python, the command line, HTTP and MCP.

Every command reads the declarations as it starts, so a look-up imports what it needs only when it is called.
"""

import threading
from collections.abc import Sequence
from functools import cache, cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal, get_args

from catalog.dictionary.declarations import About, lookup
from catalog.errors import CatalogError, did_you_mean

if TYPE_CHECKING:
    import networkx

    from catalog.dictionary import answers
    from catalog.dictionary.entries import Entry
    from catalog.dictionary.names import Names
    from catalog.dictionary.search.results import Finder
    from catalog.dictionary.store.file import Store
    from catalog.events import Report
    from catalog.graph.selection import Selector

ExportFormat = Literal["csv", "xlsx", "markdown", "json", "openlineage", "graphml", "graphml-columns"]
Selectors = str | Sequence[str]
Select = Annotated[Selectors, About("The nodes to include.")]
Exclude = Annotated[Selectors, About("The nodes to leave out.")]
Name = Annotated[str, About("A table, `table.column` or `table.column.field`.")]


def _listed(selectors: Selectors) -> Sequence[str]:
    if isinstance(selectors, str):
        return [selectors] if selectors else []
    return selectors


class NothingToCompare(CatalogError):
    """`diff` was given no earlier artifacts, and nor was `docs generate`."""


class DataDictionary:
    """Answers from the store as it was when opened, whatever later commands do. Threads may share it."""

    def __init__(self, store: "Store", target_path: Path, report: "Report") -> None:
        self.store = store
        self.shows_outside_values = False  # whether `diff` unmasks vars, as it does for the terminal alone
        self.draft_seconds: float | None = None  # how long `validate` may take, which a server limits
        self._target_path, self._report = target_path, report
        self._finder: Finder | None = None
        self._indexing, self._selecting = threading.Lock(), threading.Lock()

    @lookup(paged=("nodes",))
    def nodes(self, select: Select = (), exclude: Exclude = ()) -> "answers.Nodes":
        """List the published nodes."""
        from catalog.dictionary.answers import Named, Nodes

        chosen = self.selected(select, exclude)
        return Nodes(
            nodes=[Named(node=e.id, name=e.name, resource_type=e.kind, owner=e.owner) for e in chosen]
        )

    @lookup(paged=("hits",))
    def search(
        self,
        query: Annotated[
            str, About("A question in plain words, or words, phrases and filters.", in_query="q")
        ],
        limit: Annotated[int, About("How many results.")] = 20,
        offset: Annotated[int, About("How many results to skip.")] = 0,
    ) -> "answers.SearchResults":
        """Find tables and columns, by a question or by 'tag:finance type:column "net revenue" -test*'."""
        from catalog.dictionary.search.query import parse
        from catalog.dictionary.search.results import Finder

        parsed = parse(query)  # first, so that a refusal doesn't wait for the index
        with self._indexing:
            self._finder = self._finder or Finder(self.store)
        return self._finder.search(query, parsed, limit, offset)

    @lookup(paged=("columns", "uses"))
    def describe(self, name: Name) -> "answers.TableDescription | answers.ColumnDescription":
        """Show a table or a column: its description, owner, tests and health."""
        from catalog.dictionary.questions.describe import describe_column, describe_table

        node, column = self._names.resolve(name)
        entry = self.store[node]
        if column is not None:
            return describe_column(self.store, entry, column)
        return describe_table(self.store, entry, self.store.head.adapter_of(entry))

    @lookup(paged=("hops",))
    def trace(
        self, column: Annotated[str, About("As `table.column` or `table.column.field`.")]
    ) -> "answers.Trace":
        """Follow a column back to its sources, with the SQL of each step."""
        from catalog.dictionary.questions.trace import report_trace

        node, name = self._names.resolve(column, column_only=True)
        return report_trace(self.store, node, name or "")

    @lookup(paged=("if_dropped", "if_changed"))
    def impact(self, name: Name) -> "answers.ImpactReport":
        """List what fails if a table or column is dropped, and what changes with it."""
        from catalog.dictionary.questions.impact import report_impact
        from catalog.dictionary.wording import scope_of

        node, column = self._names.resolve(name)
        if not self.store[node].is_node:
            raise CatalogError(f"'{name}' is a {self.store[node].kind}. `impact` takes a table or a column.")
        report = report_impact(self.store, node, column)
        report.scope = scope_of(self.store.head)
        return report

    @lookup(paged=("other_routes",))
    def join(
        self,
        tables: Annotated[
            Selectors,
            About(
                "Two or more tables. All rows of the first are kept. `table.column` picks a key.",
                "tables",
            ),
        ],
    ) -> "answers.JoinRoute":
        """Show how to join tables: the route, its SQL, and where rows would multiply."""
        from catalog.dictionary.questions.joins.report import report_join

        asked = [
            self._names.resolve(name) for name in (tables.split() if isinstance(tables, str) else tables)
        ]
        return report_join(self.store, asked, self.store.head.adapter)

    @lookup(paged=("changes",))
    def diff(
        self, state: Annotated[str | Path | None, About("The earlier artifacts.", is_local=True)] = None
    ) -> "answers.Diff":
        """List the columns that changed since earlier artifacts, and what each change reaches."""
        if state is None:
            if self.store.diff is None:
                raise NothingToCompare(
                    "this portal was made without --state, so there is nothing to compare with."
                )
            return self.store.diff
        from catalog.dictionary.diff.changes import diff, diff_since
        from catalog.dictionary.diff.earlier import generated_before_last, is_same_folder
        from catalog.dictionary.diff.masked_values import values_in

        origin, new = self.store.origin, self.store.whole
        folders = (Path(state), self.store.place(origin.artifacts))
        values = cache(lambda: values_in(folders)) if self.shows_outside_values else None
        is_own_store = origin.site or not origin.projects  # else `artifacts` is just the first project's
        if is_own_store and is_same_folder(*folders):
            old = generated_before_last(Path(state), self._target_path, new)
            found = diff(old, new, values=values)
            found.notes.append(f"Compared with the `docs generate` before the last, of {old.generated_at}.")
            return found
        project = self.store.place(origin.project) if origin.project else None
        return diff_since(
            Path(state),
            new,
            self._target_path,
            self._report,
            project,
            values=values,
            projects=self.store.projects,
        )

    @lookup(paged=("drift", "unused", "perhaps_unused", "undescribed", "next"))
    def coverage(self, select: Select = (), exclude: Exclude = ()) -> "answers.CoverageReport":
        """Show how much is described, tested and traced, what has drifted or is unused, and what to write next."""
        from catalog.dictionary.questions.coverage import report_coverage

        return report_coverage(self.store.head, self.store, self.selected(select, exclude))

    @lookup(paged=("terms", "conflicts", "unknown"))
    def glossary(
        self, term: Annotated[str, About("A term, a synonym or a column's name. By default, all.")] = ""
    ) -> "answers.Glossary":
        """Show what a term means, which columns and metrics hold it, and where one name has different formulas."""
        from catalog.dictionary.questions.glossary import narrowed, report_glossary

        found = report_glossary(self.store.whole)
        return narrowed(found, term) if term else found

    @lookup(paged=("slowest", "critical_path", "flaky_tests"))
    def runs(self) -> "answers.Runs":
        """List the slowest builds, the critical path and flaky tests."""
        from catalog.dictionary.questions.runs import report_runs

        return report_runs(self.store.values())

    @lookup(paged=("origins", "stops", "suggestions"))
    def privacy(self) -> "answers.Privacy":
        """List each column that is tagged as sensitive, and everywhere its value ends up."""
        from catalog.dictionary.questions.privacy import report_privacy

        return report_privacy(self.store.whole)

    @lookup(paged=("problems", "columns"))
    def validate(
        self, sql: Annotated[str, About("One query, in the warehouse's dialect.", in_query="sql")]
    ) -> "answers.Validation":
        """Check a draft query's tables, columns, grouping and types, without running it."""
        from catalog.dictionary.questions.validate import validate

        return validate(self.store, sql, self.draft_seconds)

    @lookup()
    def export(
        self,
        format: Annotated[ExportFormat, About("The kind of file.")] = "csv",
        select: Select = (),
        exclude: Exclude = (),
        *,
        namespace: Annotated[
            str | None, About("What OpenLineage calls the warehouse, such as postgres://host:5432.")
        ] = None,
    ) -> bytes:
        """Write the dictionary as a table or a document, or its lineage as OpenLineage events or GraphML."""
        from catalog.dictionary.answers import as_json
        from catalog.dictionary.export import markup, openlineage, rows

        head = self.store.head
        match format:
            case "csv":
                return rows.dictionary_csv(self.store, self.selected(select, exclude))
            case "xlsx":
                from catalog.dictionary.export.workbook import dictionary_workbook

                return dictionary_workbook(self.store, self.selected(select, exclude))
            case "markdown":
                return markup.dictionary_markdown(head.project, self.tables(select, exclude)).encode()
            case "json":
                tables = self.tables(select, exclude)
                return as_json({"project": head.project, "generated_at": head.generated_at, "tables": tables})
            case "openlineage":
                return openlineage.lineage_events(self.store.whole, self.selected(select, exclude), namespace)
            case "graphml" | "graphml-columns":
                from catalog.dictionary.export.graphs import as_graphml

                return as_graphml(self.graph(select, exclude, columns=format == "graphml-columns"))
        raise CatalogError(f"the format is one of {', '.join(get_args(ExportFormat))}, not '{format}'.")

    def tables(self, select: Selectors = (), exclude: Selectors = ()) -> "list[answers.TableDescription]":
        from catalog.dictionary.questions.describe import describe_table

        return [
            describe_table(self.store, e, self.store.head.adapter_of(e))
            for e in self.selected(select, exclude)
        ]

    def graph(
        self, select: Selectors = (), exclude: Selectors = (), *, columns: bool = False
    ) -> "networkx.DiGraph[str]":
        """The lineage of nodes, or of their columns. Hidden nodes are in it, so that no path is cut."""
        from catalog.dictionary.export.graphs import column_graph, node_graph

        entries = self.selected(select, exclude, with_hidden=True)
        return column_graph(entries) if columns else node_graph(entries)

    def why_stale(self) -> str | None:
        """A sentence, if the project or its results have changed since the store was written."""
        from catalog.dictionary.store.origins import why_stale

        return why_stale(self.store)

    def selected(
        self, select: Selectors = (), exclude: Selectors = (), *, with_hidden: bool = False
    ) -> "list[Entry]":
        """Parents first. Macros and terms are left out."""
        from catalog.dictionary.entries import WITHOUT_EDGES

        ids = [
            each.id
            for each in self.store.labels
            if (with_hidden or not each.hidden) and each.kind not in WITHOUT_EDGES
        ]
        if select or exclude:
            chosen = self._choose(_listed(select), _listed(exclude))
            if not (ids := [id_ for id_ in ids if id_ in chosen]):
                near = did_you_mean("".join(select).strip("+@"), self.store.names.values())
                raise CatalogError(f"the selection has nothing in it.{near}")
        return [self.store[id_] for id_ in ids]

    def _choose(self, select: Sequence[str], exclude: Sequence[str]) -> set[str]:
        from catalog.graph.criteria import parse
        from catalog.graph.narrowing import check_terms

        if not all(text.strip() for text in (*select, *exclude)):
            raise CatalogError("--select or --exclude is empty.")
        spec = parse(select, exclude)
        with self._selecting:  # so that the manifest is decoded once, however many threads ask
            selector = self._selector
            selector.unmatched.clear()
            if chosen := selector.select(spec):
                # A misspelt exclusion would export what it was meant to leave out.
                check_terms(spec, selector)
        return chosen

    @cached_property
    def _selector(self) -> "Selector":
        """Reads the manifest, because a selector can ask about any config and the store doesn't hold them all."""
        from catalog.dictionary.store.origins import read_origin
        from catalog.graph.selection import Selector

        # Otherwise `sal*+` would tell whether a withheld node's name starts that way.
        among = self.store if self.store.head.is_partial else None
        return Selector(read_origin(self.store), among=among)

    @cached_property
    def _names(self) -> "Names":
        from catalog.dictionary.names import Names

        return Names(self.store)
