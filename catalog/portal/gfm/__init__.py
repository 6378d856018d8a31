"""GitHub Flavored Markdown, on the `markdown` package.

Emphasis, strikethrough and task lists come from ready-made extensions. None has GitHub's rules for where a list or
a table starts and how far it is indented, so `blocks.py` takes the place of the package's block parser.
"""

import re
import string
from xml.etree.ElementTree import Element

from markdown import Extension, Markdown
from markdown.inlinepatterns import (
    BACKTICK_RE,
    LINK_RE,
    BacktickInlineProcessor,
    InlineProcessor,
    LinkInlineProcessor,
    SimpleTagInlineProcessor,
    SimpleTextInlineProcessor,
    SubstituteTagInlineProcessor,
)
from markdown.util import AtomicString, code_escape
from pymdownx.betterem import BetterEmExtension
from pymdownx.tasklist import TasklistExtension

from catalog.portal.gfm.blocks import Blocks

# GitHub also strikes text between single tildes, but not in `~5 (~10)`.
_SINGLE_TILDES = r"(?<![~\w])(~)(?=[^\s~])([^~]+)(?<=\S)~(?![~\w])"
# Set aside before emphasis is read, so that `/__init__.py` stays whole. What ends a sentence or emphasis isn't its end.
_BARE_ADDRESS = r"""(https?://[^\s<\x02]*[^\s<\x02?!.,:;'")*_~])"""


def github_markdown(has_double_tildes: bool) -> Markdown:
    """Few projects strike text out, and that extension is a third of the time that it takes to start."""
    extensions = [_GitHubFlavor(), BetterEmExtension(), TasklistExtension()]
    if has_double_tildes:
        from pymdownx.tilde import DeleteSubExtension

        extensions.append(DeleteSubExtension(subscript=False))
    return Markdown(extensions=extensions)


class _GitHubFlavor(Extension):
    def extendMarkdown(self, md: Markdown) -> None:
        md.parser = blocks = Blocks(md)
        md.preprocessors.deregister("html_block")
        md.ESCAPED_CHARS = list(string.punctuation)
        md.inlinePatterns.register(_CodeSpan(BACKTICK_RE), "backtick", 190)
        md.inlinePatterns.register(SubstituteTagInlineProcessor(r"(?<!\\)\\\n", "br"), "backslash_break", 181)
        md.inlinePatterns.register(_Link(LINK_RE, md), "link", 160)
        md.inlinePatterns.register(_FootnoteMark(blocks), "footnote", 175)
        md.inlinePatterns.register(SimpleTextInlineProcessor(_BARE_ADDRESS), "bare_address", 75)
        md.inlinePatterns.register(SimpleTagInlineProcessor(_SINGLE_TILDES, "del"), "single_tildes", 55)


class _CodeSpan(BacktickInlineProcessor):
    """The package strips every space from the ends of a code span. GitHub strips one, if both ends have one."""

    def handleMatch(  # type: ignore[override]
        self, m: re.Match[str], data: str
    ) -> tuple[Element | str | None, int | None, int | None]:
        code, start, end = super().handleMatch(m, data)
        if isinstance(code, Element):
            text = data[start:end].strip("`").replace("\n", " ")
            if text.strip() and text[0] == text[-1] == " ":
                text = text[1:-1]
            code.text = AtomicString(code_escape(text))
        return code, start, end


class _Link(LinkInlineProcessor):
    """`[amount](in cents)` is no link, and as one it would lose its last words."""

    def getLink(self, data: str, index: int) -> tuple[str, str | None, int, bool]:
        target, title, end, is_link = super().getLink(data, index)
        is_words = len(target.split()) > 1 and "/" not in target and not data.startswith("(<", index)
        return target, title, end, is_link and not is_words


class _FootnoteMark(InlineProcessor):
    def __init__(self, blocks: Blocks) -> None:
        super().__init__(r"\[\^([^\]\s]+)\]")
        self._blocks = blocks

    def handleMatch(  # type: ignore[override]  # the package's base class has another signature too
        self, m: re.Match[str], data: str
    ) -> tuple[Element | None, int | None, int | None]:
        labels = list(self._blocks.footnotes)
        if m[1].lower() not in labels:
            return None, None, None
        mark = Element("sup")
        mark.text = str(labels.index(m[1].lower()) + 1)
        return mark, m.start(), m.end()
