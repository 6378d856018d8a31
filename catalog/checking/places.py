"""Where in the author's files a problem is. Files are read only once there is something to report."""

import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import takewhile
from pathlib import Path

import yaml
from msgspec.structs import replace

from catalog import limits
from catalog.artifacts.lineage import Problem
from catalog.artifacts.nodes import GraphNode, Node, Resource, Source, names_in_call
from catalog.checking.findings import Place
from catalog.errors import CatalogError
from catalog.lineage.parse.alignment import Template
from catalog.lineage.problems import place
from catalog.lineage.templates import COMMENT
from catalog.yaml.loader import compose

_TOKEN = re.compile(r"\w+|\S")
_OUTPUT_TAG = re.compile(r"\{\{(?![-+\s]*(?:config|ref|source)\s*\()")
_CONTEXT = 60  # characters on each side of a word that are compared, to tell its occurrences apart
_LONGEST_EXCERPT = 400


class Files:
    def __init__(self, root: Path | None, folders: Mapping[str, str]) -> None:
        """`folders` has each package's, relative to `root`, with a final slash."""
        self._root, self._folders = root, folders
        self._texts: dict[str, str] = {}
        self._trees: dict[str, yaml.Node | None] = {}

    def path_of(self, resource: Resource) -> str:
        return self._path(resource.package_name, resource.original_file_path)

    def text(self, path: str) -> str:
        """Empty if the file can't be read."""
        if path not in self._texts:
            self._texts[path] = ""
            with suppress(CatalogError, OSError, ValueError):
                if self._root:
                    content = limits.read_bytes(self._root / path, limits.PROJECT_FILE_BYTES, path)
                    self._texts[path] = content.decode("utf-8-sig").replace("\r\n", "\n")
        return self._texts[path]

    def at(self, path: str | None, line: int | None = None, column: int | None = None) -> Place:
        """Without a column, the place is the line's first word."""
        lines = self.text(path).split("\n") if path and line else []
        if not line or line > len(lines) or lines == [""]:
            return Place(path, line, column)
        text = lines[line - 1].rstrip()
        return Place(path, line, column or len(text) - len(text.lstrip(" \t-")) + 1, text[:_LONGEST_EXCERPT])

    def at_offset(self, path: str, offset: int) -> Place:
        return self.at(path, *place(self.text(path), offset))

    def in_sql(self, node: Node, problem: Problem, name: str | None) -> Place:
        """Maps a problem of the compiled SQL back to the template. `name` helps where the problem has no place."""
        path, sql = self.path_of(node), node.compiled_code or ""
        if problem.other_form_line and node.other_form:
            sql, problem = node.other_form, replace(problem, line=problem.other_form_line)
        text = self.text(path)
        start = text.find(code := node.raw_code.replace("\r\n", "\n"))
        if start < 0 or not code:
            return self.in_yaml(node, name) if path.endswith((".yml", ".yaml")) else self.at(path, 1)
        lines = sql.split("\n")
        if problem.line is None or problem.line > len(lines):
            mentions = _mentions(code, name) if name else []
            return self.at_offset(path, start + (mentions[-1] if mentions else 0))
        injected = sum(cte.sql.count("\n") for cte in node.extra_ctes)
        template = Template(code, sql, text.count("\n", 0, start) + 1, injected)
        written = lines[problem.line - 1]
        column = problem.column or len(written) - len(written.lstrip()) + 1
        offset = sum(len(line) + 1 for line in lines[: problem.line - 1]) + column - 1
        on_line = template.file_line(problem.line)
        word = _TOKEN.search(sql, offset)
        candidates = [start + at for at in _mentions(code, word[0])] if word else []
        if on_line:
            candidates = [at for at in candidates if place(text, at)[0] == on_line]
        if candidates:
            return self.at_offset(path, max(candidates, key=lambda at: _likeness(text, at, sql, offset)))
        # A macro or a variable printed it: go to the tag that the nearest text before it leads to.
        tags = [start + tag.start() for tag in _OUTPUT_TAG.finditer(_without_comments(code))]
        if on_line:
            tags = [at for at in tags if place(text, at)[0] == on_line]
        else:
            earlier = (template.file_line(line) for line in range(problem.line - 1, injected, -1))
            after = next(filter(None, earlier), 0)
            tags = [at for at in tags if place(text, at)[0] >= after][:1]
        if tags:
            return self.at_offset(path, max(tags, key=lambda at: _likeness(text, at, sql, offset)))
        return self.at(path, on_line) if on_line else self.at_offset(path, start)

    def in_yaml(self, node: GraphNode, *words: str | None) -> Place:
        """The node's entry in its property file, or within it each of `words` in turn."""
        package, _, patch = (getattr(node, "patch_path", None) or "").partition("://")
        path = self._path(package, patch) if patch else self.path_of(node)
        within, found = self._tree(path), None
        for word in filter(None, [*_trail(node), *words]):
            if step := within and _find(within, word):
                within, found = step
        if found is None:
            return self.at(path, 1)
        last = next((word for word in reversed(words) if word), "")
        start, end = found.start_mark.index, found.end_mark.index
        inside = _mentions(self.text(path)[start:end], last) if last else []
        return self.at_offset(path, start + (inside[0] if inside else 0))

    def _path(self, package: str, path: str) -> str:
        return self._folders.get(package, "") + path.replace("\\", "/").removeprefix("./")

    def _tree(self, path: str) -> yaml.Node | None:
        if path not in self._trees:
            self._trees[path] = None
            with suppress(CatalogError, yaml.YAMLError):
                if path.endswith((".yml", ".yaml")):
                    self._trees[path] = compose(self.text(path))
        return self._trees[path]


def _without_comments(code: str) -> str:
    """Keeps every character in its place."""
    return COMMENT.sub(lambda comment: " " * len(comment[0]), code)


def _mentions(code: str, word: str) -> list[int]:
    pattern = re.escape(word)
    if re.fullmatch(r"\w+", word):
        pattern = rf"(?<!\w){pattern}(?!\w)"
    return [found.start() for found in re.finditer(pattern, _without_comments(code), re.IGNORECASE)]


def _likeness(one: str, at: int, other: str, other_at: int) -> int:
    """How many characters around two places are the same."""
    after = zip(one[at : at + _CONTEXT], other[other_at:], strict=False)
    before = zip(reversed(one[max(at - _CONTEXT, 0) : at]), reversed(other[:other_at]), strict=False)
    return sum(1 for side in (after, before) for _ in takewhile(lambda pair: pair[0] == pair[1], side))


def _trail(node: GraphNode) -> Sequence[str | None]:
    """The names that lead from the top of a property file to the node's entry."""
    if isinstance(node, Source):
        return "sources", node.source_name, "tables", node.name
    if isinstance(node, Node) and node.test_metadata:
        section, _, subject = (node.file_key_name or "").partition(".")
        table = None
        if section == "sources":
            table = names_in_call(str(node.test_metadata.kwargs.get("model")))[-1]
        return section, subject, table, (node.column_name or "").strip('"`')
    return f"{node.resource_type}s".replace("analysiss", "analyses"), node.name


def _find(tree: yaml.Node, word: str) -> tuple[yaml.Node, yaml.Node] | None:
    """What to search next, and the scalar that has the word: a name if there is one, else a key, else any text."""
    whole_word = re.compile(rf"(?<!\w){re.escape(word)}(?!\w)", re.IGNORECASE)
    key_found = text_found = None
    for owner, key, value in _entries(tree):
        is_text = isinstance(value, yaml.ScalarNode)
        if is_text and key and key.value == "name" and value.value == word:
            return owner, value
        if key and key.value == word:
            key_found = key_found or (value, key)
            if owner is tree:
                return key_found
        elif is_text and not (key and key.value == "description") and whole_word.search(value.value):
            text_found = text_found or (owner, value)
    return key_found or text_found


def _entries(tree: yaml.Node) -> Iterator[tuple[yaml.Node, yaml.Node | None, yaml.Node]]:
    """Each value, with the collection and the key that hold it. The shallowest come first."""
    waiting, seen = [tree], set()
    for owner in waiting:
        if isinstance(owner, yaml.ScalarNode) or id(owner) in seen:  # an alias repeats a node
            continue
        seen.add(id(owner))
        pairs = owner.value if isinstance(owner, yaml.MappingNode) else [(None, item) for item in owner.value]
        for key, value in pairs:
            yield owner, key, value
            waiting.append(value)
