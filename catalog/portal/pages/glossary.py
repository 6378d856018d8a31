"""The glossary's pages: the list of terms, a page for each, and the names that have several formulas."""

from collections.abc import Iterator

from catalog.dictionary.questions.glossary import report_glossary
from catalog.dictionary.wording import NO_GLOSSARY
from catalog.portal.addresses import SiteFile, node_path
from catalog.portal.pages.paging import paginate
from catalog.portal.pages.renderer import Renderer

_TERMS, _CONFLICTS, _LINKS = 200, 25, 200  # to a page


def glossary_files(renderer: Renderer) -> Iterator[SiteFile]:
    report = report_glossary(renderer.dictionary)
    by_term = {each.name: each for each in report.conflicts if each.is_term}
    for page, terms in paginate("glossary", report.terms, _TERMS):
        yield renderer.page(
            page.path,
            "glossary.html",
            page=page,
            terms=terms,
            report=report,
            by_term=by_term,
            advice=NO_GLOSSARY,
        )
    for page, conflicts in paginate("glossary-formulas", report.conflicts, _CONFLICTS):
        if conflicts:
            yield renderer.page(page.path, "glossary_formulas.html", page=page, conflicts=conflicts)
    for term in report.terms:
        for page, links in paginate(node_path(term.node).removesuffix(".html"), term.links, _LINKS):
            yield renderer.page(
                page.path, "term.html", page=page, term=term, links=links, conflict=by_term.get(term.term)
            )
