"""What a folder holds."""

import re
import zlib
from base64 import b64decode

# In its own file, or quoted in the single file.
PACKED = re.compile(rb'\{\\?"\$deflated\\?":\\?"([\w+/=]+)\\?"\}')


def unpacked(path):
    """A file's bytes with its packed shards as JSON, so that a search for leaked text sees into them."""
    return PACKED.sub(lambda packed: zlib.decompress(b64decode(packed[1])), path.read_bytes())


def contents(folder):
    """But for the locks that commands take turns with."""
    files = {path.relative_to(folder).as_posix(): path for path in folder.rglob("*") if path.is_file()}
    return {name: unpacked(path) for name, path in files.items() if ".catalog/" not in name}


def finds(pattern, texts):
    """The first match in each text that has one, with what surrounds it."""
    found = {name: re.search(f"(?i)(?:{pattern})", text) for name, text in texts.items()}
    return {name: texts[name][max(0, m.start() - 40) : m.end() + 20] for name, m in found.items() if m}


def published_by(project, target="target"):
    files = contents(project.folder / target)
    shown = ("site/", "static_index", "lineage.json", "cache/dictionary")
    return {name: text.decode(errors="replace") for name, text in files.items() if name.startswith(shown)}
