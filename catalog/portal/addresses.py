"""Where things are in the site. static/loader.js spells names the same way."""

import re
import zlib
from base64 import b64decode
from pathlib import Path
from typing import NamedTuple
from urllib.parse import quote

import msgspec

_UNSAFE = re.compile(r"[^A-Za-z0-9_.-]+")
_DIAGRAM = b'<code class="language-mermaid"'
_PACKED = b'{"$deflated":"'
_LONGEST_NAME = 200  # file systems allow 255 bytes


class SiteFile(NamedTuple):
    path: str  # from the site's root, with forward slashes
    content: bytes

    @property
    def has_diagram(self) -> bool:
        return self.path.endswith(".html") and _DIAGRAM in self.content

    @property
    def has_assets(self) -> bool:
        root = b"../" if "/" in self.path else b'"'
        return self.path.endswith(".html") and root + b"assets/" in self.content


class KeptFile(NamedTuple):
    """A file reused from the site's folder, which therefore needn't be read, compared or written."""

    path: str
    folder: Path
    has_diagram: bool

    @property
    def content(self) -> bytes:
        return (self.folder / self.path).read_bytes()


AnyFile = SiteFile | KeptFile


def safe_name(name: str) -> str:
    """A name that needs no escaping in a path or a URL: unsafe bytes become `~` and two hex digits."""
    safe = _UNSAFE.sub(lambda match: "~" + match[0].encode().hex("~"), name)
    if len(safe) > _LONGEST_NAME:
        return f"{safe[:_LONGEST_NAME]}~{zlib.adler32(safe.encode()):x}"
    return safe


def node_file(unique_id: str) -> str:
    """Its address from another node's page."""
    return f"{safe_name(unique_id)}.html"


def node_path(unique_id: str) -> str:
    return f"nodes/{node_file(unique_id)}"


def column_anchor(name: str) -> str:
    return f"#column-{name if name.isascii() and name.isidentifier() else quote(name, safe='')}"


def shard(name: str, data: object) -> SiteFile:
    """Data for `Catalog.load(name)`, as a classic script, which a browser also loads from disk."""
    return SiteFile(f"data/{name}.js", b"Catalog.provide(%b,%b)" % (_encode(name), _encode(data)))


def packed_shard(name: str, data: object) -> SiteFile:
    """A shard of a fifth the size, as deflated JSON in base64. A static host can't be relied on to compress it."""
    return shard(name, {"$deflated": zlib.compress(_encode(data), level=5)})


def json_of(content: bytes) -> memoryview:
    """The data in a shard, packed or not, whose name has no comma."""
    start = content.index(b",") + 1
    if content.startswith(_PACKED, start):
        return memoryview(zlib.decompress(b64decode(content[start + len(_PACKED) : -len('"})')])))
    return memoryview(content)[start:-1]


_encode = msgspec.json.Encoder(enc_hook=str).encode
