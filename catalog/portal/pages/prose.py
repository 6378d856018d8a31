"""Descriptions: Markdown to HTML that can't run script, with links that work in the site."""

import html
import re
import textwrap
from collections.abc import Container
from functools import cache
from typing import TYPE_CHECKING
from urllib.parse import unquote

import nh3

from catalog.portal.addresses import node_path
from catalog.portal.pages.assets import Assets

if TYPE_CHECKING:
    from markdown import Markdown

_TAGS = {
    "a", "b", "blockquote", "br", "code", "dd", "del", "details", "div", "dl", "dt", "em", "hr", "i", "img", "ins",
    "h1", "h2", "h3", "h4", "h5", "h6", "kbd", "li", "ol", "p", "pre", "s", "span", "strong", "sub", "summary",
    "sup", "table", "tbody", "td", "tfoot", "th", "thead", "tr", "u", "ul",
}  # fmt: skip
_ATTRIBUTES = {"a": {"href", "title"}, "img": {"src", "alt", "title", "width", "height"}, "ol": {"start"}}
_ATTRIBUTES |= {cell: {"align", "colspan", "rowspan"} for cell in ("td", "th")}
_CLASSES = {
    "code": {"language-mermaid"},
    "blockquote": {"alert-note", "alert-tip", "alert-important", "alert-warning", "alert-caution"},
}

# A fast path for lines of words, perhaps with `code` or **bold**. The Markdown library takes 0.2 ms a text.
# The first class is the printable ASCII that the second allows. It is only there for speed.
_WORDS = r"(?:[ -%'-)+-9;=?A-Za-z]++|[^\s\x00-\x1f\\`*_\[<>&@:~]|(?<=[^\W_])_(?=[^\W_])|:(?!//))"
_LINE = rf"(?=[^\W\d_])(?>(?:{_WORDS}|(?<= )(?:`[\w.]+`|\*\*[^\W_]+(?: [^\W_]+)*\*\*)(?![^ .,;\n]))+)(?<! )"
_SIMPLE = re.compile(rf"{_LINE}(?>(?:\n\n?{_LINE})*)\n*")
_CODE, _BOLD = re.compile(r"`(.+?)`"), re.compile(r"\*\*(.+?)\*\*")

# Any tag but a task list's checkbox.
_TAG = re.compile(r'<(?!input type="checkbox" disabled)(/?)([a-zA-Z][^\s/<>]*)')
# Links, code and tags are matched only so that the addresses inside them are passed over.
_BARE_ADDRESS = re.compile(
    r"<(a|code)\b.*?</\1>|<[^>]*>"
    r"|(?P<url>(?:https?://|(?<![^\s>*_~(])www\.)(?:(?!&[lg]t;)[^\s<>\"])+)"
    r"|(?<![\w.+-])(?P<email>[\w.+-]++@[\w-]+(?:\.[\w-]+)+)",
    re.DOTALL,
)
_OLD_LINK = re.compile(r"[./]*(?:index\.html)?#!/\w+/([^#?]+)")
_SCHEME = re.compile(r"[a-zA-Z][a-zA-Z0-9+.-]*:|//")


class Prose:
    def __init__(self, published: Container[str], assets: Assets) -> None:
        self._published = published
        self._assets = assets
        self._parser = cache(_parser)
        self.render = cache(self._render)

    def _render(self, text: str, root: str = "../") -> str:
        if "www." in text or not _SIMPLE.fullmatch(text):
            return self.render_in_full(text, root)
        if "`" in text or "*" in text:
            text = _BOLD.sub(r"<strong>\1</strong>", _CODE.sub(r"<code>\1</code>", text))
        if "\n" in text:
            text = text.rstrip("\n").replace("\n\n", "</p>\n<p>")
        return f"<p>{text}</p>"

    def render_in_full(self, text: str, root: str) -> str:
        try:
            converted = self._parser("~~" in text).reset().convert(textwrap.dedent(text))
        except RecursionError:
            self._parser.cache_clear()
            return f"<pre>{html.escape(text)}</pre>"
        linked = _BARE_ADDRESS.sub(_autolink, _TAG.sub(_tag, converted))
        return nh3.clean(
            linked,
            tags={*_TAGS, "input"},  # by now any other `<input>` is text
            attributes={**_ATTRIBUTES, "input": {"checked", "disabled"}},
            allowed_classes=_CLASSES,
            attribute_filter=lambda tag, name, value: (
                self._link(tag, value, root) if name in ("href", "src") else value
            ),
            set_tag_attribute_values={
                "pre": {"tabindex": "0"},
                "input": {"type": "checkbox", "aria-label": "Done"},
            },
            url_schemes={"http", "https", "mailto", "tel", "data"},
            link_rel=None,
        )

    def _link(self, tag: str, target: str, root: str) -> str | None:
        """A relative link that leads nowhere in the site is dropped."""
        if old := _OLD_LINK.match(target):
            return root + node_path(id_) if (id_ := unquote(old[1])) in self._published else None
        if target.lower().startswith("data:"):
            return target if tag == "img" else None
        if _SCHEME.match(target):
            return target
        path = self._assets.publish(target)
        return path and root + path


def _parser(has_double_tildes: bool) -> "Markdown":
    from catalog.portal.gfm import github_markdown  # slow to import

    return github_markdown(has_double_tildes)


def _autolink(match: re.Match[str]) -> str:
    if email := match["email"]:
        return f'<a href="mailto:{email}">{email}</a>'
    if not (url := match["url"]):
        return match[0]
    # The sentence's own punctuation, and a bracket that the address didn't open, aren't part of it.
    url = url.rstrip(".,;:!?'")
    for _ in range(url.count(")") - url.count("(")):
        url = url.removesuffix(")").rstrip(".,;:!?'")
    scheme = "http://" if url.startswith("www") else ""
    return f'<a href="{scheme}{url}">{url}</a>{match[0][len(url) :]}'


def _tag(match: re.Match[str]) -> str:
    """Demotes headings by one level, and escapes a tag that isn't allowed, as in `array<string>`."""
    closing, name = match[1], match[2].lower()
    if name not in _TAGS:
        return f"&lt;{match[0][1:]}"
    return f"<{closing}h{min(int(name[1]) + 1, 6)}" if name[0] == "h" and name[1].isdigit() else match[0]
