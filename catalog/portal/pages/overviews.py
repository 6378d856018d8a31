"""The pages about the whole project: home, browsing, alerts, runs and changes."""

from collections import Counter
from collections.abc import Iterable, Iterator

from catalog.dictionary.answers import Diff
from catalog.dictionary.entries import Alert, Entry
from catalog.dictionary.export.markup import diff_headline
from catalog.dictionary.questions.coverage import existing
from catalog.dictionary.questions.runs import report_runs
from catalog.dictionary.wording import CHANGES, EFFECTS
from catalog.portal.addresses import SiteFile
from catalog.portal.output.folder import HOME, MISSING
from catalog.portal.pages.listings import Listings, listing_path
from catalog.portal.pages.renderer import POLICY, Renderer, policy_hash

_FEATURED = 6
# A host shows 404.html at the missing page's address, and the site may lie under any path. So before the page
# loads anything, this points its relative links at the site's root. Pages are there or one folder down.
FIND_ROOT = (
    'document.head.append(Object.assign(document.createElement("base"), '
    r'{href: location.origin + location.pathname.replace(/\/((nodes|browse)\/)?[^/]*$/, "/")}))'
)


def browse_pages(renderer: Renderer) -> Iterator[SiteFile]:
    listings = Listings(renderer.dictionary)
    for listing in listings:
        path = listing_path(listing.view.name, listing.key, listing.page)
        yield renderer.page(path, "browse.html", listing=listing, views=listings.views)


def home_page(renderer: Renderer, table_path: str) -> SiteFile:
    dictionary = renderer.dictionary
    listed = [entry for entry in dictionary.listed() if entry.is_node]
    sizes = Counter(entry.layer for entry in listed)
    stages = {entry.layer: entry.stage for entry in listed}
    models = [entry for entry in listed if entry.kind == "model" and entry.children]
    marts = [entry for entry in models if entry.stage == "marts"]
    return renderer.page(
        HOME,
        "home.html",
        table_path=table_path,
        layers=[(layer, stages[layer], sizes[layer]) for layer in dictionary.layers if sizes[layer]],
        kinds=Counter(entry.kind for entry in listed),
        columns=sum(len(existing(entry.columns)) for entry in listed),
        alerts=_alerts(dictionary.entries.values()),
        statuses=Counter(entry.health.status for entry in listed if entry.health.summary),
        featured=sorted(marts or models, key=lambda entry: (-len(entry.children), entry.name))[:_FEATURED],
        featured_kind="Marts" if marts else "Models",
    )


def missing_page(renderer: Renderer) -> SiteFile:
    policy = POLICY.replace("base-uri 'none'", "base-uri 'self'")
    policy = policy.replace("script-src 'self'", f"script-src 'self' {policy_hash(FIND_ROOT)}")
    return renderer.page(MISSING, "missing.html", policy=policy, find_root=FIND_ROOT)


def attention_page(renderer: Renderer) -> SiteFile:
    return renderer.page(
        "attention.html", "attention.html", alerts=_alerts(renderer.dictionary.entries.values())
    )


def runs_page(renderer: Renderer) -> SiteFile:
    return renderer.page(
        "runs.html", "runs.html", runs=report_runs(renderer.dictionary.entries.values()), most=50
    )


def _alerts(entries: Iterable[Entry]) -> list[Alert]:
    """Those of hidden nodes too: a failure matters wherever it is."""
    return sorted(
        (alert for entry in entries for alert in entry.health.alerts), key=lambda alert: alert.level
    )


def changes_page(diff: Diff, renderer: Renderer) -> SiteFile:
    return renderer.page(
        "changes.html",
        "changes.html",
        diff=diff,
        headline=diff_headline(diff),
        changes=CHANGES,
        effects=EFFECTS,
        most_changes=500,
        most_reached=50,
    )
