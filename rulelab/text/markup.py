"""Pieces of HTML. Whatever goes into one is escaped, unless it is such a piece itself."""

from collections.abc import Iterable
from html import escape

from rulelab.text.controls import harmless

# Okabe and Ito's colours, which stay apart for colour-blind readers.
COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000")
_NOTEBOOK_STYLE = (
    "<style>div.rulelab table :is(th, td) {text-align: left} "
    "div.rulelab table :is(th, td).n {text-align: right} div.rulelab .best {font-weight: bold} "
    "div.rulelab ul.notes {padding: 0; list-style: none; font-size: smaller}</style>"
)


class Html(str):
    def __html__(self) -> str:
        """Tells Jinja not to escape it again."""
        return str(self)


def joined(parts: Iterable[str], between: str = "") -> Html:
    return Html(_escaped(between).join(map(_escaped, parts)))


def tag(name: str, *content: str, kind: str = "", **attributes: str) -> Html:
    """An element whose class is `kind`. Empty attributes are left out."""
    given = ({"class": kind} | attributes).items()
    opening = name + "".join(f' {key}="{escape(value)}"' for key, value in given if value)
    return Html(f"<{opening}>{joined(content)}</{name}>")


def small_print(notes: Iterable[str]) -> Html:
    items = [tag("li", note) for note in notes]
    return tag("ul", *items, kind="notes") if items else Html()


def blue(opacity: float) -> str:
    """The first of `COLOURS`, to shade a cell by its figure."""
    return f"rgba(0,114,178,{opacity:.2f})"


def for_notebook(*parts: Html) -> str:
    # The last two classes keep Jupyter from reading users' dollar signs as mathematics.
    kind = "rulelab tex2jax_ignore mathjax_ignore"
    return harmless(str(tag("div", Html(_NOTEBOOK_STYLE), *parts, kind=kind)))


def _escaped(text: str) -> str:
    return text if isinstance(text, Html) else escape(text)
