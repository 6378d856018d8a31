"""Where a passage of compiled SQL stands in the template that it came from.

Artifacts hold no source map, so the two texts are aligned by what they share. Where that leaves a doubt,
the answer is "not known".
"""

import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import accumulate, dropwhile, pairwise

from catalog.artifacts.lineage import Step

TAG = re.compile(r"\{#.*?#\}|\{%.*?%\}|\{\{.*?\}\}", re.DOTALL)
_PRINTS = re.compile(r"\{\{(?![-+\s]*config\s*\()")
_CONDITION = re.compile(r"\{%[-+\s]*(if|elif|else|endif)\b")
_LOAD_FLAG = re.compile(r"\{%[-+\s]*set\s+(\w+)\s*=[^%]*\bis_incremental\b")
_CALLED = re.compile(r"\{\{[-+\s]*(?:\w+\.)?(\w+)\s*\(")
_NO_CONDITION = re.compile(r"\s*(?:(?:where|and)\s+)?(?:true|1\s*=\s*1)?\s*", re.IGNORECASE)
_ENDS_IN_TABLE = re.compile(r"\{\{[-+\s]*(?:ref|source)\s*\([^{}]*\}\}\s*\Z")
_HEADER = re.compile(r"(?:\s|\{#.*?#\}|\{\{\s*config\s*\(.*?\}\})*", re.DOTALL)
# Any tag but a plain `{{ }}` on one line.
_MOVES_LINES = re.compile(r"\{(?:[%#]|\{(?:-|[^}\n]*(?:\n|-\}|\}[^}])))")
_OUTPUT = "\0"  # stands for whatever a `{{ }}` tag prints
_LONGEST_GAP = 200  # lines; a longer run without a match is not searched


class Template:
    def __init__(
        self,
        code: str,
        sql: str,
        first_line: int | None,
        injected_lines: int,
        window_macros: Sequence[str] = (),
    ) -> None:
        """`code` starts on `first_line` of its file. The first `injected_lines` of `sql` are ephemeral models'."""
        self._code, self._sql, self._window_macros = code, sql, window_macros
        self._first_line, self._injected_lines = first_line, injected_lines
        self._shift = self._constant_shift()

    def file_line(self, line: int) -> int | None:
        """The line of the file that printed this line of the compiled SQL."""
        if self._first_line is None:
            return None
        if self._shift is not None:
            return line + self._shift
        anchors, at = self._anchors, line - 1
        after = bisect_left(anchors, (at, -1))
        if anchors[after][0] == at:
            return self._first_line + anchors[after][1]
        gap = range(anchors[after - 1][1] + 1, anchors[after][1])
        if len(gap) > _LONGEST_GAP:
            return None
        printing = [number for number in gap if self._source[number]]
        if len(printing) > 1 or (printing and _OUTPUT not in self._source[printing[0]]):
            printing = [number for number in printing if _prints(self._source[number], self._compiled[at])]
        return self._first_line + printing[0] if len(printing) == 1 else None

    def depends_on_load(self, step: Step) -> bool:
        """Whether the passage is in just one branch of an `is_incremental()` test."""
        if not self._load_spans:
            return False
        passage = re.compile(re.escape(step.sql), re.IGNORECASE)  # a lone `true` is recorded as TRUE
        found = passage.search(self._sql, self._line_starts[step.line - 1])
        start = found.start() if found else -1
        words = " ".join(step.sql.split())
        return any(
            first <= start < end and not any(words in other for other in others)
            for first, end, others in self._load_spans
        )

    def _constant_shift(self) -> int | None:
        """Most templates are a header, then lines that each print one line."""
        header = _HEADER.match(self._code)
        body = self._code[header.end() if header else 0 :].rstrip()
        sql = self._sql.rstrip()
        if self._first_line is None or self._injected_lines or _MOVES_LINES.search(body):
            return None
        if body.count("\n") != sql.lstrip().count("\n"):
            return None
        return self._first_line - 1 + self._code.rstrip().count("\n") - sql.count("\n")

    @cached_property
    def _source(self) -> list[str]:
        return [line.strip() for line in _without_tags(self._code).split("\n")]

    @cached_property
    def _compiled(self) -> list[str]:
        return [line.strip() for line in self._sql.split("\n")]

    @cached_property
    def _line_starts(self) -> list[int]:
        return [0, *accumulate(len(line) + 1 for line in self._sql.split("\n"))]

    @cached_property
    def _anchors(self) -> list[tuple[int, int]]:
        """Pairs of a compiled and a source line: lines that both texts have equally often, and the two ends."""
        source, compiled = _by_text(self._source, 0), _by_text(self._compiled, self._injected_lines)
        pairs = [
            pair
            for text, numbers in compiled.items()
            if len(same := source.get(text, ())) == len(numbers)
            for pair in zip(numbers, same, strict=True)
        ]
        anchors = [(-1, -1)]
        for pair in sorted(pairs):
            if pair[1] > anchors[-1][1]:
                anchors.append(pair)
        return [*anchors, (len(self._compiled), len(self._source))]

    @cached_property
    def _load_spans(self) -> list[tuple[int, int, list[str]]]:
        """Where each such branch is in the compiled SQL, with the text of the test's other branches."""
        spans = []
        for branches in load_branches(self._code):
            texts = [" ".join(self._code[first:end].split()) for first, end in branches]
            for at, (first, end) in enumerate(branches):
                if span := self._compiled_span(first, end):
                    spans.append((*span, texts[:at] + texts[at + 1 :]))
        for tag in TAG.finditer(self._code) if self._window_macros else ():
            call = _CALLED.match(tag[0])
            if call and call[1] in self._window_macros and (span := self._printed_span(*tag.span())):
                spans.append((*span, []))
        return spans

    def _printed_span(self, first: int, end: int) -> tuple[int, int] | None:
        """What one `{{ }}` tag printed. Beside another such tag, their outputs can't be told apart."""
        before, after = _without_tags(self._code[:first]), _without_tags(self._code[end:])
        if before.rstrip().endswith(_OUTPUT) and not _ENDS_IN_TABLE.search(self._code[:first]):
            return None
        return None if after.lstrip().startswith(_OUTPUT) else self._compiled_span(first, end)

    def _compiled_span(self, first: int, end: int) -> tuple[int, int] | None:
        """Finds a branch by the text just before it, then its own, then the text just after it."""
        parts = (self._code[:first], self._code[first:end], self._code[end:])
        before, inside, after = (TAG.sub(_OUTPUT, part).split(_OUTPUT) for part in parts)
        start = self._end_of(before)
        while start is None and inside[0].strip():  # the text before may be in a branch that wasn't taken
            before.pop()
            start = self._end_of(before)
        if start is None:
            return None
        position, found = start, []
        for text in filter(None, map(str.strip, inside)):
            if (position := self._sql.find(text, position)) < 0:
                return None  # the branch was not taken
            found.append(position)
            position += len(text)
        if inside[0].strip():
            start = found[0]
        if inside[-1].strip():
            return start, position
        following = next((text.strip() for text in after if text.strip()), "")
        last = self._sql.find(following, position) if following else len(self._sql)
        return start, max(last, position)

    def _end_of(self, pieces: list[str]) -> int | None:
        """Where the last line of these pieces of the template ends in the compiled SQL, if it is there."""
        end = self._line_starts[self._injected_lines]
        last = next((text.strip() for text in reversed(pieces) if text.strip()), "").rpartition("\n")[2]
        for _ in range(_OUTPUT.join(pieces).count(last) if last else 0):
            if (end := self._sql.find(last, end)) < 0:
                return None
            end += len(last)
        return end


def load_branches(code: str) -> Iterator[list[tuple[int, int]]]:
    """For each `{% if %}` that tests `is_incremental()`, or a variable set from it, its branches' spans."""
    if "is_incremental" not in code:
        return
    flags = "|".join([r"\w*is_incremental\w*", *_LOAD_FLAG.findall(code)])
    open_tests: list[list[re.Match[str]]] = []
    for tag in TAG.finditer(code):
        condition = _CONDITION.match(tag[0])
        if condition and condition[1] == "if":
            open_tests.append([tag])
        elif condition and open_tests:
            open_tests[-1].append(tag)
            if condition[1] == "endif":
                tags = list(
                    dropwhile(lambda each: not re.search(rf"\b(?:{flags})\b", each[0]), open_tests.pop())
                )
                if tags:
                    yield [(tag.end(), following.start()) for tag, following in pairwise(tags)]


def prints_only_a_window(macro: str) -> bool:
    """Whether all that a macro prints, but for a `true` in its place, is in one branch of `is_incremental()`."""
    for branches in load_branches(macro):
        outside = _without_tags(macro[: branches[0][0]] + macro[branches[-1][1] :])
        texts = [outside, *(_without_tags(macro[first:end]) for first, end in branches)]
        if _NO_CONDITION.fullmatch(outside) and sum(not _NO_CONDITION.fullmatch(text) for text in texts) == 1:
            return True
    return False


def _without_tags(code: str) -> str:
    """Keeps every line in its place."""
    return TAG.sub(lambda tag: (_OUTPUT if _PRINTS.match(tag[0]) else "") + "\n" * tag[0].count("\n"), code)


def _by_text(lines: list[str], first: int) -> dict[str, list[int]]:
    numbers: dict[str, list[int]] = {}
    for number, text in enumerate(lines[first:], first):
        if text:
            numbers.setdefault(text, []).append(number)
    return numbers


def _prints(source: str, compiled: str) -> bool:
    """Whether a line of a template could print this one. A line of only tags could print any, so it never counts."""
    pieces = source.split(_OUTPUT)
    if len(pieces) == 1:
        return source == compiled
    if not compiled.startswith(pieces[0]) or not any(map(str.isalnum, source)):
        return False
    position = len(pieces[0])
    for piece in pieces[1:-1]:
        if (position := compiled.find(piece, position)) < 0:
            return False
        position += len(piece)
    return compiled[position:].endswith(pieces[-1])
