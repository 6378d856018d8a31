"""Templates to pages."""

from importlib.resources import files
from typing import Any

import jinja2

from catalog.dictionary.entries import Dictionary
from catalog.portal.addresses import SiteFile, node_path
from catalog.portal.settings import SiteSettings

# Authors may link images from anywhere; nothing else comes from another host, and nothing inline runs.
POLICY = "default-src 'none'; script-src 'self'; style-src 'self'; font-src 'self'; img-src * data: blob: file:; base-uri 'none'; form-action 'none'"


class Renderer:
    def __init__(self, dictionary: Dictionary, settings: SiteSettings) -> None:
        self._environment = jinja2.Environment(
            loader=jinja2.FileSystemLoader(str(files("catalog.site_templates"))),
            autoescape=True,
            undefined=jinja2.StrictUndefined,
            trim_blocks=True,
            lstrip_blocks=True,
            auto_reload=False,
        )
        self._environment.globals.update(
            dictionary=dictionary,
            site_title=settings.title or dictionary.project,
            policy=POLICY,
            logo=None,
            node_path=node_path,
        )

    def page(self, path: str, template: str, **context: Any) -> SiteFile:
        """`root` leads from the page back to the site's root, so that every link is relative."""
        html = self._environment.get_template(template).render(context, root="../" * path.count("/"))
        return SiteFile(path, html.encode())
