"""Writing artifacts."""

from collections.abc import Callable, Iterator
from itertools import islice
from pathlib import Path
from typing import Any

import msgspec

from catalog.artifacts.lineage import Lineage
from catalog.artifacts.manifest import Manifest
from catalog.artifacts.metadata import Record
from catalog.artifacts.results import RunResults
from catalog.files import replacing
from catalog.masking.taint import encodable

_ITEMS_PER_PIECE = 20
# Templates can put anything in a config: relations, Jinja's markup, its undefined.
encode = msgspec.json.Encoder(enc_hook=encodable, decimal_format="number").encode


def write(path: Path, artifact: Record, encode: Callable[[Any], bytes] = encode) -> None:
    with replacing(path) as file:
        if isinstance(artifact, Manifest):
            file.writelines(_in_pieces(artifact.published(), encode))
        elif isinstance(artifact, Lineage):
            file.writelines(_in_pieces(msgspec.structs.asdict(artifact), encode))
        else:
            file.write(encode(artifact.published() if isinstance(artifact, RunResults) else artifact))


def _in_pieces(document: dict[str, Any], encode: Callable[[Any], bytes]) -> Iterator[bytes | memoryview]:
    """The same JSON as in one piece, whose fresh memory would cost more than the encoding."""
    for number, (name, section) in enumerate(document.items()):
        yield b'%b"%b":' % (b"," if number else b"{", name.encode())
        if not isinstance(section, dict | Iterator):
            yield encode(section)
            continue
        items, comma = iter(section.items()) if isinstance(section, dict) else section, b""
        yield b"{"
        while piece := dict(islice(items, _ITEMS_PER_PIECE)):
            yield comma
            yield memoryview(encode(piece))[1:-1]
            comma = b","
        yield b"}"
    yield b"}"
