"""Renders templates, and defines the globals and filters that they may use."""

import hashlib
import traceback
from base64 import b64encode
from collections.abc import Callable
from datetime import UTC, datetime
from functools import cache
from html import escape
from importlib.metadata import version
from pathlib import Path
from typing import Any

from markupsafe import Markup

from catalog.cache import content_key
from catalog.dictionary.answers import Diff
from catalog.dictionary.entries import Dictionary
from catalog.dictionary.usage_wording import reads_phrase, unused_note
from catalog.dictionary.wording import (
    DRIFT,
    as_text,
    duration,
    scope_of,
    status_of,
    summarize,
    verdict_of,
)
from catalog.errors import CatalogError
from catalog.portal.addresses import SiteFile, column_anchor, node_file, node_path
from catalog.portal.pages.assets import Assets
from catalog.portal.pages.bytecode import Bytecode
from catalog.portal.pages.charts import duration_chart, rows_chart
from catalog.portal.pages.column_rows import ColumnRows, starred
from catalog.portal.pages.environment import TEMPLATES, make_environment
from catalog.portal.pages.listings import listing_path
from catalog.portal.pages.prose import Prose
from catalog.portal.pages.shown import Shown
from catalog.settings import SiteSettings
from catalog.wording import count, kind_name

# Authors may link images from anywhere; nothing else comes from another host, and nothing inline runs.
POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; font-src 'self'; img-src * data: blob: file:; "
    "base-uri 'none'; form-action 'none'"
)


def policy_hash(inline: str) -> str:
    """What a content security policy lists to allow this one inline script or style."""
    return f"'sha256-{b64encode(hashlib.sha256(inline.encode()).digest()).decode()}'"


class Renderer:
    def __init__(
        self,
        dictionary: Dictionary,
        settings: SiteSettings,
        asset_dirs: tuple[Path, ...] = (),
        diff: Diff | None = None,
    ) -> None:
        self.dictionary, self.settings, self.asset_dirs, self.diff = dictionary, settings, asset_dirs, diff
        self.assets = Assets(asset_dirs)
        self.repository = settings.parse_repository()
        # A description is rendered once for all pages, so what any of them links to counts for every later page.
        self._entries, self._in_prose = Shown(dictionary.entries), Shown(dictionary.entries)
        prose = Prose(self._in_prose, self.assets)
        rows = self._rows = ColumnRows(self._entries, prose)
        entry_row = self._fragment("entry_row")
        self.bytecode = Bytecode()
        self._environment = make_environment(settings.templates, self.bytecode)
        self._environment.globals.update(
            dictionary=dictionary,
            entries=self._entries,
            site_title=settings.title or dictionary.project,
            logo=settings.logo_path or "static/logo.svg",
            branded=bool(settings.color),
            has_changes_page=diff is not None,
            policy=POLICY,
            drift_labels=DRIFT,
        )
        # Filters, not functions, because Jinja calls a filter with less overhead.
        self._environment.filters.update(
            link=self._fragment("link"),
            swatch=self._fragment("swatch"),
            related_row=self._fragment("related_row"),
            join_row=self._fragment("join_row"),
            entry_rows=lambda entries: Markup("".join([entry_row(entry.id) for entry in entries])),
            column_rows=rows.render,
            starred=starred,
            sensitive=lambda entry: Markup(rows.sensitive(entry)),
            terms=lambda entry: Markup(rows.terms(entry)),
            markdown=lambda text, root="../": Markup(prose.render(text, root)),
            listing=cache(listing_path),
            page=cache(node_path),
            file=node_file,
            anchor=column_anchor,
            summary=cache(summarize),
            summary_html=cache(lambda description: Markup(escape(summarize(description)))),
            time=cache(_time),
            counted=count,
            reads=reads_phrase,
            unused_note=unused_note,
            kind=kind_name,
            trust=status_of,
            verdict=verdict_of,
            duration=duration,
            duration_chart=duration_chart,
            rows_chart=rows_chart,
            scope=scope_of,
            # SQL is full of quotes. Not for an attribute.
            code=lambda text: Markup(escape(text, quote=False)),
            text=as_text,
            commas=", ".join,
            thousands="{:,}".format,
        )

    def _fragment(self, name: str) -> Callable[..., Markup]:
        """A macro of fragments.html as a filter, which takes a node's id and remembers the HTML."""

        @cache
        def macro() -> Callable[..., Markup]:
            macros = self._environment.get_template("fragments.html").module
            if not hasattr(macros, name):  # a project's own file may have only some of them
                macros = self._environment.get_template("default/fragments.html").module
            found: Callable[..., Markup] = getattr(macros, name)
            return found

        @cache
        def render(id_: str, *arguments: object) -> Markup:
            return macro()(self._entries[id_], *arguments)

        def show(id_: str, *arguments: object) -> Markup:
            self._entries.ids.add(id_)
            return render(id_, *arguments)

        return show

    def last_shown(self) -> list[str]:
        """The ids of the entries that the last page looked up."""
        return sorted(self._entries.ids | self._in_prose.ids)

    def fingerprint(self) -> bytes:
        """All that a page depends on besides the entries that it shows."""
        templates = [path.read_bytes() for path in sorted(TEMPLATES.glob("*.html"))]
        libraries = [version(name) for name in ("jinja2", "markdown", "nh3", "pymdown-extensions")]
        return content_key(
            self.settings,
            self.diff is None,
            bool(self.dictionary.projects),
            sorted(self._rows.ambiguous),
            templates,
            libraries,
            self.assets.available(),
        )

    def page(self, path: str, template: str, **context: Any) -> SiteFile:
        """`root` leads from the page back to the site's root, so that every link is relative."""
        self._entries.ids.clear()
        try:
            html = self._environment.get_template(template).render(context, root="../" * path.count("/"))
        except Exception as error:
            overrides = self.settings.templates
            for frame in reversed(traceback.extract_tb(error.__traceback__)):
                if overrides and Path(frame.filename).is_relative_to(overrides):
                    cause = getattr(error, "message", None) or error
                    raise CatalogError(
                        f"can't render {path}: {cause}", frame.filename, frame.lineno
                    ) from None
            raise
        return SiteFile(path, html.encode(errors="replace"))


def _time(timestamp: str) -> Markup:
    try:
        moment = datetime.fromisoformat(timestamp)
        moment = moment.astimezone(UTC) if moment.tzinfo else moment
    except (ValueError, OverflowError):
        return Markup.escape(timestamp)
    return Markup(f'<time datetime="{moment:%Y-%m-%dT%H:%M}Z">{moment.day} {moment:%b %Y, %H:%M} UTC</time>')
