"""The whole site as one HTML file: the same files, embedded, behind the hash router in static/router.js."""

import mimetypes
from base64 import b64encode
from collections.abc import Iterable, Iterator

import msgspec

from catalog.portal.addresses import AnyFile
from catalog.portal.indexes.llms import is_for_assistants
from catalog.portal.pages.renderer import POLICY, Renderer, policy_hash

_TEXT = (".html", ".js", ".css", ".csv")
_PLACE = "<files>"  # which no escaped text can hold


def bundle(files: Iterable[AnyFile], renderer: Renderer) -> Iterator[bytes]:
    """In pieces, so that one file at a time is in memory."""
    by_path = {file.path: file for file in files if not is_for_assistants(file.path)}
    code = {path: _as_text(file) for path, file in by_path.items() if path.startswith("static/")}
    policy = POLICY
    for directive, suffix in (("script-src", ".js"), ("style-src", ".css")):
        hashes = " ".join(policy_hash(text) for path, text in code.items() if path.endswith(suffix))
        policy = policy.replace(f"{directive} 'self'", f"{directive} {hashes}")
    scripts = [code["static/loader.js"], code["static/router.js"]]
    page = renderer.page("", "single_file.html", policy=policy, files=_PLACE, scripts=scripts)
    before, _, after = page.content.partition(_PLACE.encode())
    yield before
    for number, (path, file) in enumerate(by_path.items()):
        member = msgspec.json.encode({path: _as_text(file)})[1:-1]
        yield b"," if number else b"{"
        # JSON may spell these so that nothing in it can end its script element.
        yield member.replace(b"</", b"<\\/").replace(b"<!--", b"\\u003c!--")
    yield b"}" + after


def _as_text(file: AnyFile) -> str:
    path = file.path
    if path.startswith("assets/") or not path.endswith(_TEXT):
        media_type = mimetypes.guess_type(path)[0] or "application/octet-stream"
        return f"data:{media_type};base64,{b64encode(file.content).decode()}"
    text = file.content.decode()
    # A browser hashes an inline script after it has normalised the line ends.
    return text.replace("\r\n", "\n") if path.startswith("static/") else text
