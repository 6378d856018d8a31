"""The coverage page, and the pages behind it that list every gap by owner and by folder."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from catalog.dictionary.answers import Coverage
from catalog.dictionary.questions.coverage import Part, grouped, measure, total
from catalog.dictionary.questions.what_next import rank_next
from catalog.portal.addresses import SiteFile
from catalog.portal.pages.paging import Page, page_path, paginate
from catalog.portal.pages.renderer import Renderer

_NEXT, _PREVIEW, _GROUPS = 20, 8, 60  # the most rows of each kind on the first page
_ROWS, _NAMES = 200, 4_000  # the most tables and columns on a page of gaps, unless one table has more
_UNNAMED = {"folder": "The project's root", "owner": "No owner"}


class Group(NamedTuple):
    name: str
    anchor: str
    counts: Coverage
    unused: int
    link: str | None  # to where its gaps start


Section = tuple[Group, list[Part]]  # those of a group's gaps that are on one page


def coverage_files(renderer: Renderer, table_path: str) -> Iterator[SiteFile]:
    dictionary = renderer.dictionary
    listed = dictionary.listed()
    parts = measure(dictionary, dictionary.entries, listed)
    views = {}
    for view in _UNNAMED:
        groups, pages = views[view] = _paged(view, parts)
        for number, sections in enumerate(pages, 1):
            page = Page(f"coverage-by-{view}", number, len(pages))
            yield renderer.page(page.path, "coverage_gaps.html", view=view, sections=sections, page=page)
        for page, shown in paginate(f"coverage-{view}s", groups[_GROUPS:], _GROUPS):
            if shown:
                yield renderer.page(page.path, "coverage_groups.html", view=view, groups=shown, page=page)
    drift = ((part.entry, column) for part in parts for column in part.drifted)
    incomplete = [part.entry for part in parts if part.is_incomplete]
    yield renderer.page(
        "coverage.html",
        "coverage.html",
        overall=total(part.counts for part in parts),
        unused=sum(len(part.unused) for part in parts),
        phantoms=sum(column.drift == "missing" for part in parts for column in part.drifted),
        ranked=rank_next(dictionary.entries, listed, _NEXT),
        drift=list(islice(drift, _PREVIEW)),
        incomplete=incomplete[:_PREVIEW],
        incomplete_count=len(incomplete),
        views={view: (groups[:_GROUPS], len(groups[_GROUPS:])) for view, (groups, _) in views.items()},
        table_path=table_path,
    )


def _paged(view: str, parts: list[Part]) -> tuple[list[Group], list[list[Section]]]:
    """Groups share pages, so that a project with many folders doesn't get a file for each."""
    members: dict[str, list[Part]] = defaultdict(list)
    for part in parts:
        members[getattr(part, view)].append(part)
    groups: list[Group] = []
    pages: list[list[Section]] = [[]]
    rows = names = 0
    for name, counts in grouped(parts, view):
        unused = sum(len(part.unused) for part in members[name])
        group = Group(name or _UNNAMED[view], f"group-{len(groups) + 1}", counts, unused, None)
        for part in filter(Part.has_gaps, members[name]):
            size = len(part.undescribed) + len(part.unused) + len(part.perhaps_unused) + len(part.drifted)
            if rows and (rows == _ROWS or names + size > _NAMES):
                pages.append([])
                rows = names = 0
            if group.link is None:
                group = group._replace(link=f"{page_path(f'coverage-by-{view}', len(pages))}#{group.anchor}")
            if not pages[-1] or pages[-1][-1][0] is not group:
                pages[-1].append((group, []))
            pages[-1][-1][1].append(part)
            rows, names = rows + 1, names + size
        groups.append(group)
    return groups, pages
