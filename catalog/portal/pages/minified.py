"""Styles and scripts as the site has them."""

from pathlib import Path

import rcssmin
import rjsmin

# Those that a page waits for. Any other is copied, since rjsmin would damage a template literal inside another.
SCRIPTS = ("loader.js", "shell.js", "code.js", "node.js")


def minified(path: Path) -> bytes:
    content = path.read_bytes()
    if path.suffix == ".css":
        content = rcssmin.cssmin(content)
    elif path.name in SCRIPTS:
        content = rjsmin.jsmin(content)
    return content
