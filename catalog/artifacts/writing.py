"""Writing artifacts."""

from pathlib import Path

import msgspec

from catalog.artifacts.manifest import Manifest
from catalog.artifacts.metadata import Record
from catalog.files import write_atomically


def _plain(value: object) -> object:
    """Templates can put anything in a config: relations, Jinja's markup, its undefined."""
    return str(value)


_encoder = msgspec.json.Encoder(enc_hook=_plain, decimal_format="number")


def write(path: Path, artifact: Record) -> None:
    document = artifact.published() if isinstance(artifact, Manifest) else artifact
    write_atomically(path, _encoder.encode(document))
