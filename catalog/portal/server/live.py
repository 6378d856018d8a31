"""Pages that reload when the site is generated again, and say why when it can't be.

The script is added as a page is served, so the site on disk stays fit to publish.
"""

import re
from contextlib import suppress
from importlib.resources import files
from pathlib import Path

import msgspec
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from catalog.dictionary.build.redaction.messages import without_folders
from catalog.masking.redaction import scrub
from catalog.portal.output.folder import is_partial

_MOST_PROBLEMS = 10
_NODE_PAGE = re.compile(r"nodes/[\w.~-]+\.html")


class Live:
    def __init__(self, folder: Path, started_at: int) -> None:
        """Times are nanoseconds since the epoch."""
        self._folder, self._started_at = folder.resolve(), started_at
        self._error = ""

    def succeeded(self, started_at: int) -> None:
        self._started_at = started_at

    def show_problems(self, problems: list[str]) -> None:
        """Those of the site that is being served. With none, the banner goes."""
        if problems and is_partial(self._folder):  # one may name a withheld node's column
            problems = ["The terminal lists them."]
        text = "\n".join(["The next build may fail for these reasons.\n", *problems[:_MOST_PROBLEMS]])
        self._error = without_folders(scrub(text)) if problems else ""

    def failed(self, error: str) -> None:
        if is_partial(self._folder):  # the error may be a withheld node's
            error = "The terminal says why."
        heading = "The portal could not be generated again, so this is the site from before the last save."
        self._error = f"{heading}\n\n{without_folders(scrub(error))}"

    def routes(self) -> list[Route]:
        script = (files("catalog.site_templates") / "live.js").read_bytes()

        def state(request: Request) -> Response:
            edition = self._edition(request.query_params.get("page", ""))
            content = msgspec.json.encode({"edition": edition, "error": self._error or None})
            return Response(content, headers={"Cache-Control": "no-store"}, media_type="application/json")

        def code(request: Request) -> Response:
            return Response(script, media_type="text/javascript")

        return [Route("/_live/state", state), Route("/_live/live.js", code)]

    def page(self, path: Path) -> Response:
        name = path.relative_to(self._folder).as_posix()
        name = name if _NODE_PAGE.fullmatch(name) else ""
        # Read before the file, so that a rewrite in between causes a reload and isn't missed.
        tag = f'<script src="/_live/live.js" data-page="{name}" data-edition="{self._edition(name)}" defer></script>'
        html = path.read_bytes().replace(b"</head>", f"{tag}</head>".encode(), 1)
        return Response(
            html.replace(b"default-src ", b"connect-src 'self'; default-src ", 1), media_type="text/html"
        )

    def _edition(self, page: str) -> str:
        """A value that changes when the page should reload.

        A node's page reloads as soon as its file is rewritten, without waiting for the search index. Other pages
        reload when the run ends. The file is newer than the run's start, so it doesn't reload a second time.
        """
        with suppress(OSError):
            if _NODE_PAGE.fullmatch(page):
                return str(max(self._started_at, (self._folder / page).stat().st_mtime_ns))
        return str(self._started_at)
