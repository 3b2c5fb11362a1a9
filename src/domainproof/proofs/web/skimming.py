"""Steers html5lib's tokenizer through markup for which no tree is built.

What counts as a tag depends on the open elements: `<style>` holds plain text in HTML and tags in SVG. This
keeps just enough of them to tell, and to see where a `template` ends.
"""

from types import SimpleNamespace
from typing import Any, NamedTuple

from html5lib.constants import tokenTypes, voidElements

Token = dict[str, Any]
START_TAG, END_TAG, TEXT = tokenTypes["StartTag"], tokenTypes["EndTag"], tokenTypes["Characters"]

_MAX_DEPTH = 512  # as in browsers
_TEXT_STATES = {
    "script": "scriptDataState",
    "plaintext": "plaintextState",
    **dict.fromkeys(["title", "textarea"], "rcdataState"),
    **dict.fromkeys(["style", "xmp", "iframe", "noembed", "noframes", "noscript"], "rawtextState"),
}
_SELDOM_CLOSED = {"html", "head", "body", "p", "li", "dd", "dt", "option", "tr", "td", "th"}
_ALLOWED_BEFORE_COL = {"base", "basefont", "bgsound", "link", "meta", "noframes", "script", "style", "title"}
# The HTML standard, section 13.2.6.5: tags that end SVG and MathML, and their elements that hold HTML.
_BREAKOUTS = frozenset(
    """b big blockquote body br center code dd div dl dt em embed h1 h2 h3 h4 h5 h6 head hr i img li listing
    menu meta nobr ol p pre ruby s small span strike strong sub sup table tt u ul var""".split()  # noqa: SIM905
)
_HOLDS_HTML = {"svg": {"foreignobject", "desc", "title"}, "math": {"mi", "mo", "mn", "ms", "mtext"}}


class TooIntricateError(Exception):
    """The page went past a limit on time, elements or nesting, or cannot be read with certainty."""


class _Element(NamedTuple):
    name: str
    namespace: str = "html"
    holds_html: bool = True
    content: str = ""  # of a template: "columns" or "other", as its first tag decides


_TEMPLATE = ("template", "html")


def _stays_foreign(name: str, parent: _Element) -> bool:
    """Whether a start tag takes its parent's SVG or MathML namespace (the HTML standard, section 13.2.6)."""
    if parent[:2] == ("annotation-xml", "math"):
        return not parent.holds_html and name != "svg"
    return not parent.holds_html or (parent.namespace == "math" and name in ("mglyph", "malignmark"))


class Skimmer:
    def __init__(self, tokenizer: Any) -> None:
        self._tokenizer = tokenizer
        self._open: list[_Element] = []
        # All that the tokenizer asks of a parser: whether a CDATA section may start here.
        tokenizer.parser = SimpleNamespace(
            tree=SimpleNamespace(openElements=self._open, defaultNamespace="html")
        )

    @property
    def is_inside(self) -> bool:
        return bool(self._open)

    def feed(self, token: Token) -> None:
        if token["type"] == START_TAG:
            self._start(token)
        elif token["type"] == END_TAG:
            self._end(token["name"])
        if len(self._open) > _MAX_DEPTH:
            self._give_up_if_in_template()
            self._open.clear()

    def _give_up_if_in_template(self) -> None:
        """A mistake in the body only affects the advice. In a template, its tag could pass for the head's."""
        if any(element[:2] == _TEMPLATE for element in self._open):
            raise TooIntricateError

    def _start(self, token: Token) -> None:
        name = token["name"]
        if name in _BREAKOUTS or (name == "font" and token["data"].keys() & {"color", "face", "size"}):
            self._leave_foreign_content()
        if self._is_ignored(name):
            return
        if self._open and _stays_foreign(name, self._open[-1]):
            self._start_foreign(token, self._open[-1].namespace)
        elif name in _HOLDS_HTML:
            self._start_foreign(token, name)
        elif self._is_worth_keeping(name):
            self._open.append(_Element(name))
            if name in _TEXT_STATES:
                self._tokenizer.state = getattr(self._tokenizer, _TEXT_STATES[name])

    def _is_worth_keeping(self, name: str) -> bool:
        is_in_foreign_element = bool(self._open) and self._open[-1].namespace != "html"
        return name not in voidElements and (is_in_foreign_element or name not in _SELDOM_CLOSED)

    def _is_ignored(self, name: str) -> bool:
        """A template that starts with `col` takes nothing else, not even a script."""
        if name == "template" or not self._open or self._open[-1][:2] != _TEMPLATE:
            return False
        if not self._open[-1].content and name not in _ALLOWED_BEFORE_COL:
            self._open[-1] = self._open[-1]._replace(content="columns" if name == "col" else "other")
        return self._open[-1].content == "columns"

    def _start_foreign(self, token: Token, namespace: str) -> None:
        name, encoding = token["name"], token["data"].get("encoding", "").lower()
        holds_html = name in _HOLDS_HTML[namespace] or (
            (namespace, name) == ("math", "annotation-xml")
            and encoding in ("text/html", "application/xhtml+xml")
        )
        if not token["selfClosing"]:
            self._open.append(_Element(name, namespace, holds_html))

    def _leave_foreign_content(self) -> None:
        while self._open and not self._open[-1].holds_html:
            self._open.pop()

    def _end(self, name: str) -> None:
        if name in ("p", "br"):
            self._leave_foreign_content()
        passed: list[_Element] = []
        for element in reversed(self._open):
            is_html = element.namespace == "html"
            if element.name == name and (is_html or all(each.namespace != "html" for each in passed)):
                if is_html:
                    self._require_clear_end(name, passed)
                del self._open[-len(passed) - 1 :]
                return
            if element[:2] == _TEMPLATE:
                break
            passed.append(element)
        self._require_clear_end(name, passed)

    def _require_clear_end(self, name: str, passed: list[_Element]) -> None:
        """Only a full tree tells whether a misnested tag ends SVG, and so where its template ends."""
        if name != "template" and any(element.namespace != "html" for element in passed):
            self._give_up_if_in_template()
