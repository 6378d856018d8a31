"""Pages that reload when the site is generated again, and say why when it can't be.

The script is added as a page is served, so the site on disk stays fit to publish.
"""

import secrets
from importlib.resources import files
from pathlib import Path

import msgspec
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

_FRESH = {"Cache-Control": "no-store"}


class Live:
    def __init__(self) -> None:
        self._edition = secrets.token_hex(8)
        self._error: str | None = None

    def succeeded(self) -> None:
        self._edition, self._error = secrets.token_hex(8), None

    def failed(self, error: str) -> None:
        self._error = error

    def routes(self) -> list[Route]:
        script = (files("catalog.site_templates") / "live.js").read_bytes()

        async def state(request: Request) -> Response:
            content = msgspec.json.encode({"edition": self._edition, "error": self._error})
            return Response(content, headers=_FRESH, media_type="application/json")

        async def code(request: Request) -> Response:
            return Response(script, media_type="text/javascript")

        return [Route("/_live/state", state), Route("/_live/live.js", code)]

    def page(self, path: Path) -> Response:
        # The edition is taken first, so that a page is never older than it claims.
        tag = f'<script src="/_live/live.js" data-edition="{self._edition}" defer></script></head>'.encode()
        html = (
            path.read_bytes()
            .replace(b"</head>", tag, 1)
            .replace(b"default-src ", b"connect-src 'self'; default-src ", 1)
        )
        return Response(html, headers=_FRESH, media_type="text/html")
