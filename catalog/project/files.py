"""Reading a project's files, with errors that name the line."""

import os
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, TypeVar

import msgspec
import yaml

from catalog import limits
from catalog.cache import Cache, content_key
from catalog.errors import CatalogError, ProjectErrors
from catalog.parallel import Pool
from catalog.project.faults import Keys, explained, faults
from catalog.yaml.loader import compose, load_with_slips

T = TypeVar("T")

_CHARACTERS_PER_PROCESS = 800_000  # of YAML: less doesn't repay starting a process


def read_text(path: str | Path, shown: str) -> str:
    content = limits.read_bytes(path, limits.PROJECT_FILE_BYTES, shown)
    try:
        return content.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise CatalogError("this isn't UTF-8 text: save the file as UTF-8", shown, line) from None


def walk(root: Path, folder: str) -> Iterator[str]:
    """The paths, relative to `folder`, of the files under it."""
    top = os.path.join(root, folder)  # noqa: PTH118  (pathlib is slow for thousands of files)
    for directory, folders, names in os.walk(top, followlinks=True):
        folders[:] = sorted(n for n in folders if n != ".ipynb_checkpoints" and not _leads_up(directory, n))
        prefix = directory[len(top) :].replace(os.sep, "/").strip("/")
        for name in sorted(names):
            if name[0] not in ".#~":  # not an editor's backup
                yield f"{prefix}/{name}" if prefix else name


def _leads_up(directory: str, name: str) -> bool:
    """Whether this is a link to a folder that the walk is already inside."""
    link = Path(directory, name)
    return link.is_symlink() and any(map(link.samefile, link.parents))


def refuse_misnamed(path: Path) -> None:
    """dbt knows its own files only as `.yml`, and one named `.yaml` would silently count for nothing."""
    if not path.exists() and (misnamed := path.with_suffix(".yaml")).exists():
        raise CatalogError(f"rename it {path.name}, the only name that is read", misnamed.name)


@dataclass(frozen=True)
class YamlFile:
    shown: str  # its path, for messages
    text: str

    @classmethod
    def read(cls, path: str | Path, shown: str) -> "YamlFile":
        return cls(shown, read_text(path, shown))

    def load(self, on_slip: Callable[[CatalogError], object] = lambda _: None) -> dict[str, Any]:
        try:
            content, slips = load_with_slips(self.text.rstrip())
        except CatalogError as error:
            raise error.at(self.shown) from None
        if not isinstance(content, dict | None):
            raise CatalogError("the file should hold keys and their values", self.shown, 1)
        for slip in slips:
            on_slip(slip.at(self.shown))
        return content or {}

    @cached_property
    def key(self) -> bytes:
        return content_key(yaml.__version__, self.text)

    @cached_property
    def _tree(self) -> yaml.Node | None:
        return compose(self.text.rstrip())

    def line(self, keys: Keys) -> int:
        """The line of the deepest of `keys` that the file has. Positions are read only here, for errors."""
        node, line = self._tree, 0
        for key in keys:
            if isinstance(node, yaml.MappingNode):
                found = [pair for pair in node.value if pair[0].value == str(key)][-1:]
            elif isinstance(node, yaml.SequenceNode) and isinstance(key, int):
                found = [(item, item) for item in node.value[key : key + 1]]
            else:
                break
            if not found:
                break
            marked, node = found[0]
            line = marked.start_mark.line
        return line + 1

    def lines(self, key: str) -> range:
        """The lines of a top-level key and all that is under it."""
        pairs = self._tree.value if isinstance(self._tree, yaml.MappingNode) else []
        start = self.line([key])
        later = (other.start_mark.line + 1 for other, _ in pairs if other.start_mark.line + 1 > start)
        return range(start, min(later, default=len(self.text) + 2))

    def error(self, message: str, *keys: str | int) -> CatalogError:
        return CatalogError(message, self.shown, self.line(keys))

    def locate(self, error: CatalogError, keys: Keys) -> CatalogError:
        if error.path is None or (error.path == self.shown and error.line is None):
            error.path, error.line = self.shown, self.line(keys)
        return error

    def convert(self, content: Any, record: type[T], *keys: str | int) -> T:
        """`content`, found under `keys`, as a typed record."""
        try:
            return msgspec.convert(content, record, strict=False)
        except msgspec.ValidationError:
            errors = [self.error(message, *where) for where, message in faults(content, record, keys)]
            raise errors[0] if len(errors) == 1 else ProjectErrors(errors) from None

    def invalid(self, error: msgspec.ValidationError, *keys: str | int) -> CatalogError:
        where, message = explained(error, keys)
        return self.error(message, *where)

    def rendered(
        self, value: Any, render: Callable[[str], Any], skip: Callable[[Keys], bool], keys: Keys = ()
    ) -> Any:
        """`value` with each string rendered, except under the keys that `skip` picks."""
        if isinstance(value, dict | list) and not skip(keys):
            if isinstance(value, list):
                return [self.rendered(item, render, skip, (*keys, i)) for i, item in enumerate(value)]
            return {key: self.rendered(item, render, skip, (*keys, key)) for key, item in value.items()}
        if not isinstance(value, str) or "{" not in value or skip(keys):
            return value
        try:
            return render(value)
        except CatalogError as error:
            raise self.locate(error, keys) from None


def load_all(files: Sequence[YamlFile], cache_dir: Path) -> list[bytes]:
    """Load many files as msgpack, on every core, through a cache, since reading YAML is a third of a parse.

    It is empty for a file that the caller must load itself: one with an error, a warning or a date.
    """
    cache = Cache(cache_dir / "yaml.msgpack", bytes)
    keys = [file.key for file in files]
    packed = {key: cache.get(key) for key in keys}
    missing = {key: file for key, file in zip(keys, files, strict=True) if packed[key] is None}
    size = sum(len(file.text) for file in missing.values())
    with Pool(size // _CHARACTERS_PER_PROCESS, __name__) as pool:
        for key, content in zip(missing, pool.map(_packed, list(missing.values())), strict=True):
            packed[key] = content
            cache.put(key, content)
    cache.save()
    return [packed[key] or b"" for key in keys]


def _packed(file: YamlFile) -> bytes:
    slips: list[CatalogError] = []
    try:
        content = file.load(slips.append)
        packed = msgspec.msgpack.encode(content)
    except (CatalogError, OverflowError, TypeError):
        return b""
    is_faithful = msgspec.msgpack.decode(packed) == content  # a date comes back as text
    return packed if is_faithful and not slips else b""
