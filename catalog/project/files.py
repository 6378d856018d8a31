"""Reading a project's files, with errors that name the line."""

import os
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

import msgspec
import yaml

from catalog.errors import CatalogError

T = TypeVar("T")
Keys = Sequence[str | int]

# libyaml's parser, where PyYAML was built with it, is ten times faster.
_Loader: Any = getattr(yaml, "CSafeLoader", yaml.SafeLoader)
MAX_YAML_VALUES, MAX_YAML_DEPTH = 2_000_000, 100
_WHERE = re.compile(r" - at `\$(.*)`$")
_PLAIN_WORDS = {"Object missing required field": "this entry lacks", "`object": "`mapping", "`array": "`list"}


def read_text(path: str | Path, shown: str) -> str:
    try:
        with open(path, encoding="utf-8-sig", newline="") as file:  # noqa: PTH123
            return file.read()
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise CatalogError("this isn't UTF-8 text: save the file as UTF-8", shown, line) from None
    except OSError as error:
        raise CatalogError(error.strerror or str(error), shown) from None


def walk(root: Path, folder: str, extensions: tuple[str, ...]) -> Iterator[str]:
    """The paths, relative to `folder`, of the files under it with those extensions in any case."""
    top = os.path.join(root, folder)  # noqa: PTH118  (pathlib is slow by the thousand)
    for directory, folders, names in os.walk(top, followlinks=True):
        folders[:] = sorted(name for name in folders if name != ".ipynb_checkpoints")
        prefix = directory[len(top) :].replace(os.sep, "/").strip("/")
        for name in sorted(names):
            if name.lower().endswith(extensions) and name[0] not in ".#~":  # not an editor's backup
                yield f"{prefix}/{name}" if prefix else name


def _size(node: yaml.Node, known: dict[int, int], depth: int) -> int:
    """How many values there are once aliases are expanded, counted without expanding them."""
    if depth > MAX_YAML_DEPTH:  # as an alias inside its own anchor is
        raise yaml.MarkedYAMLError(
            problem=f"it is nested over {MAX_YAML_DEPTH} deep", problem_mark=node.start_mark
        )
    if id(node) not in known:
        inner = [value for _, value in node.value] if type(node) is yaml.MappingNode else node.value
        nested = (
            (item for item in inner if type(item) is not yaml.ScalarNode) if isinstance(inner, list) else ()
        )
        known[id(node)] = len(inner) + sum(_size(item, known, depth + 1) for item in nested)
    return known[id(node)]


@dataclass(frozen=True)
class YamlFile:
    shown: str  # its path, for messages
    text: str

    @classmethod
    def read(cls, path: str | Path, shown: str) -> "YamlFile":
        return cls(shown, read_text(path, shown))

    def load(self) -> dict[str, Any]:
        loader = _Loader(self.text.rstrip())
        try:
            root = loader.get_single_node()
            if root and _size(root, {}, 0) > MAX_YAML_VALUES:
                raise CatalogError(f"its aliases expand to more than {MAX_YAML_VALUES:,} values", self.shown)
            content = root and loader.construct_document(root)
        except yaml.MarkedYAMLError as error:
            line = error.problem_mark.line + 1 if error.problem_mark else 1
            raise CatalogError(
                f"this isn't valid YAML: {self._cause(error, line)}", self.shown, line
            ) from None
        except (yaml.YAMLError, ValueError) as error:  # a control character, or a date such as 2024-13-01
            raise CatalogError(f"this isn't valid YAML: {str(error).splitlines()[0]}", self.shown) from None
        if not isinstance(content, dict | None):
            raise CatalogError("the file should hold keys and their values", self.shown, 1)
        return content or {}

    def _cause(self, error: yaml.MarkedYAMLError, line: int) -> str:
        text = "".join(self.text.splitlines()[line - 1 : line])
        if re.match(r" *\t", text):
            return "it is indented with a tab; use spaces"
        if re.search(r"[:-] +\{[{%]", text):
            return "a value that starts with Jinja must be in quotes"
        return f"{error.context or ''} {error.problem}".strip()

    def line(self, keys: Keys) -> int:
        """The line of the deepest of `keys` that the file has. Only errors pay for positions."""
        node, line = yaml.compose(self.text, _Loader), 0
        for key in keys:
            if isinstance(node, yaml.MappingNode):
                entries = {name.value: (name, value) for name, value in node.value}
            else:
                items = node.value if isinstance(node, yaml.SequenceNode) else ()
                entries = {index: (item, item) for index, item in enumerate(items)}
            if key not in entries:
                break
            marked, node = entries[key]
            line = marked.start_mark.line
        return line + 1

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
        except msgspec.ValidationError as error:
            raise self.invalid(error, *keys) from None

    def invalid(self, error: msgspec.ValidationError, *keys: str | int) -> CatalogError:
        where = _WHERE.search(str(error))
        inner = [int(k) if k.isdigit() else k for k in re.findall(r"[\w-]+", where[1] if where else "")]
        message = _WHERE.sub("", str(error))
        for technical, plain in _PLAIN_WORDS.items():
            message = message.replace(technical, plain)
        name = next((key for key in reversed([*keys, *inner]) if isinstance(key, str)), None)
        message = message[0].lower() + message[1:]
        return self.error(f"under `{name}`, {message}" if name else message, *keys, *inner)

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
