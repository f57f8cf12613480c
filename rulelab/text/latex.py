"""A table as LaTeX, for `tables.render`."""

import math
import re
import unicodedata
import zlib
from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise
from typing import TYPE_CHECKING

from rulelab.text.controls import one_line

if TYPE_CHECKING:
    from rulelab.text.tables import TextTable

_MOST_LETTERS = 150  # a line of these shrinks to about 7 pt in a text 6.5 inches wide
_MOST_ROWS = 40
_ESCAPES = {
    **{character: f"\\{character}" for character in "&%$#_{}"},
    # After a row's closing backslashes, a bare bracket or star would be read as an argument.
    **{character: f"{{{character}}}" for character in "[]*`"},
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    '"': r"\texttt{\char34}",
    "±": r"$\pm$",
    "↑": r"$\uparrow$",
    "↓": r"$\downarrow$",
    "→": r"$\rightarrow$",
    "≤": r"$\leq$",
    "≥": r"$\geq$",
    "≠": r"$\neq$",
    "−": "$-$",
    "²": "$^2$",
}


def latex_table(table: "TextTable") -> str:
    """What no page could hold legibly becomes several tables, with the notes under the last."""
    parts = [
        (part, rows)
        for part in table.parts(_MOST_LETTERS)
        for rows in _row_parts(len(part.rows), part.breaks)
    ]
    key = _key(table.key or table.title)
    lines = [r"% Needs \usepackage{booktabs}. With graphicx too, a wide table shrinks to fit."]
    for place, (part, rows) in enumerate(parts, 1):
        page = replace(
            part,
            rows=part.rows[rows.start : rows.stop],
            breaks=[at - rows.start for at in part.breaks if at in rows[1:]],
            title=table.title + f" (part {place} of {len(parts)})" * (len(parts) > 1),
            notes=table.notes if place == len(parts) else (),
            key=key + f":{place}" * (place > 1),
        )
        lines.append(_float(page))
    return "\n".join(lines) + "\n"


def _row_parts(count: int, breaks: Sequence[int]) -> list[range]:
    """The rows in parts that fit a page, which end at a break where one is near."""
    starts = [0]
    while (left := count - starts[-1]) > _MOST_ROWS:
        near = [at for at in breaks if _MOST_ROWS // 2 <= at - starts[-1] <= _MOST_ROWS]
        even = starts[-1] + math.ceil(left / math.ceil(left / _MOST_ROWS))
        starts.append(max(near, default=even))
    return [range(*ends) for ends in pairwise([*starts, count])]


def _escaped(text: str) -> str:
    """`text` as LaTeX that shows just those characters, with no package loaded."""
    escaped = "".join(map(_character, one_line(text)))
    escaped = re.sub(r"(?<![\w}-])-(?=\.?\d)", "$-$", escaped)
    return re.sub(r"-(?=-)", "-{}", escaped)


def _character(character: str) -> str:
    if not character.isascii() and character in "αβγδεζηθικλμνξπρστυφχψω":
        name = unicodedata.name(character).split()[-1].lower().replace("lamda", "lambda")
        return f"$\\{name}$"
    return _ESCAPES.get(character, character)


def _key(text: str) -> str:
    """Safe in any document. Texts that lose characters are told apart by a checksum."""
    safe = re.sub(r"[^\w:.+-]+", "-", text, flags=re.ASCII)[:60]
    return f"tab:{safe}" + f"-{zlib.crc32(text.encode(errors='replace')):08x}" * (safe != text)


def _header(table: "TextTable") -> list[str]:
    *upper, lowest = table.tiers()
    lines = []
    for tier in upper:
        cells = [
            rf"\multicolumn{{{span.columns}}}{{c}}{{{_escaped(span.text)}}}"
            if span.text
            else " & " * (span.columns - 1)
            for span in tier
        ]
        rules = [rf"\cmidrule(lr){{{at + 1}-{at + count}}}" for text, at, count in tier if text]
        lines.append(_row(cells) + " " + "".join(rules))
    return [*lines, _row([_escaped(span.text) for span in lowest])]


def _row(cells: Sequence[str]) -> str:
    return " & ".join(cells) + r" \\"


def _float(table: "TextTable") -> str:
    body = [_row(row) for row in table.escaped(_escaped, r"\textbf{{{}}}")]
    for at in sorted(table.breaks, reverse=True):
        body.insert(at, r"\midrule")
    sides = "".join("r" if right else "l" for right in table.right_aligned())
    notes = "\n".join(map(_escaped, table.notes))
    lines = [
        r"\begin{table}[htbp]",
        r"\centering\small\setlength{\tabcolsep}{4pt}\providecommand{\resizebox}[3]{#3}",
        table.title and rf"\caption{{{_escaped(table.title)}}}\label{{{table.key}}}\smallskip",
        r"\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%",
        rf"\begin{{tabular}}{{{sides}}}",
        r"\toprule",
        *_header(table),
        r"\midrule",
        *body,
        r"\bottomrule",
        r"\end{tabular}}",
        notes and rf"\par\smallskip\parbox{{\linewidth}}{{\footnotesize {notes}}}",
        r"\end{table}",
    ]
    return "\n".join(filter(None, lines))
