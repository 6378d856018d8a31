"""Searching the manifest one resource at a time, so that one that was found harmless isn't searched again."""

from collections.abc import Sequence
from pathlib import Path

import msgspec

from catalog.artifacts.concealer import found_in
from catalog.artifacts.manifest import GRAPH_SECTIONS, Manifest
from catalog.artifacts.writer import encode
from catalog.cache import Cache, key_of_bytes, private_key
from catalog.dictionary.build.redaction.credentials import cleaned_resource
from catalog.masking.redaction import credentials_in

_SECTIONS = (*GRAPH_SECTIONS, "macros", "groups", "docs")


def without_credentials(
    manifest: Manifest, sought: Sequence[str], cache_dir: Path | None
) -> tuple[Manifest, list[bytes]]:
    """Also gives the JSON of all that may still hold one of `sought`, or a password in an address."""
    harmless, salt = Cache(cache_dir and cache_dir / "harmless.msgpack", bool), private_key(sought)
    parts = msgspec.structs.asdict(manifest)
    suspects = [encode(part) for name, part in parts.items() if name not in _SECTIONS]
    for name in _SECTIONS:
        section = parts[name] = dict(parts[name])
        for id_, resource in section.items():
            content = encode(resource)
            if harmless.get(key := key_of_bytes(salt + content)):
                continue
            cleaned = cleaned_resource(resource, content)
            left = content if cleaned is resource else encode(cleaned)
            if left != content or found_in(left, sought) or any(credentials_in(left.decode())):
                section[id_] = cleaned
                suspects.append(left)
            else:
                harmless.put(key, True)
    harmless.save()
    return Manifest(**parts), suspects
