"""A model's lines as HTML, for a report and for a notebook."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np
from numpy.typing import ArrayLike

from rulelab.data.positive import class_index, rarest
from rulelab.data.target import Label
from rulelab.data.values.labels import as_text
from rulelab.rules.card_html import bands_table, totals_grid, totals_title
from rulelab.rules.combiners import Combiner
from rulelab.rules.lines import POLICIES, RuleLine
from rulelab.text.markup import COLOURS, Html, for_notebook, html_table, joined, tag
from rulelab.text.tables import Marked, Shown, TextTable, percent

_MOST_RULES = 60  # in a notebook: as many rows as pandas shows
_MOST_COLOURED = 6
_REST = "#C9CED6"
# These styles are inline, since a notebook has none of the report's.
_SWATCH = "display:inline-block;width:0.95em;height:0.95em;background:"
_BAR = "display:flex;height:0.95em;min-width:6em"


def body_cell(phrases: Sequence[str], aside: str = "", depth: int = 0) -> Marked:
    """A rule's conditions. At some `depth`, they add to those of a line above."""
    link = joined([" ", tag("i", "and"), " "])
    conditions = joined((tag("span", phrase, kind="condition") for phrase in phrases), link)
    parts = [link if depth else "", conditions or tag("i", "always")]
    parts += [" ", tag("small", f"({aside})")] if aside else []
    text = "and " * bool(depth) + (" and ".join(phrases) or "true")
    return Marked(text, joined(parts), "body", f"padding-left:{1.5 * depth}em" if depth else "")


@dataclass(frozen=True)
class ClassCounts:
    """The classes and their rows; or their weight, and then the number of `rows`. Of two classes,
    `focus` is the one that ROC curves call positive."""

    names: Sequence[str]
    counts: np.ndarray
    focus: int | None
    rows: int | None = None

    @classmethod
    def of(
        cls, labels: Sequence[Label], counts: ArrayLike, positive: Label | None = None
    ) -> "ClassCounts":
        names, sizes = [as_text(label) for label in labels], np.asarray(counts)
        focus = rarest(sizes) if positive is None else class_index(names, positive)
        return cls(names, sizes, focus if len(names) == 2 else None)

    def legend(self) -> Html:
        keys = [(name, colour) for name, colour, _ in self._parts(self.counts, 0)]
        if len(self.names) > _MOST_COLOURED:
            keys[0] = "the rule's class", COLOURS[0]
        items = (tag("span", tag("b", style=_SWATCH + colour), " ", name) for name, colour in keys)
        return tag("p", joined(items, " "), kind="legend")

    def table(
        self,
        lines: Sequence[RuleLine],
        unit: str = "",
        recurred: Sequence[str] = (),
    ) -> Html:
        """With what each says, if that has a `unit`; and how often each rule `recurred`."""
        records = [
            {
                "#": Marked(line.mark, kind="n number"),
                "if": body_cell(line.phrases, line.aside) if line.number else _remark("otherwise"),
                "then": Marked(self.names[line.head]),
                unit: Shown(line.says, bold=True),
                "recurred": Shown(recurred[line.number - 1]) if recurred and line.number else None,
                **self._figures(np.asarray(line.counts), line.rows, line.head),
            }
            for line in lines
        ]
        if len(self.names) <= _MOST_COLOURED:
            everyone = self._figures(self.counts, self.rows, None)
            records.append({"if": _remark("all rows, for comparison"), **everyone})
        keys = ["#", "if", "then", *[unit] * bool(unit), "rows"]
        keys += [*["of all weight"] * bool(self.rows), "in class", "class shares"]
        keys += ["recurred"] * bool(recurred)
        rows = [[record.get(key) for key in keys] for record in records]
        return html_table(TextTable(keys, rows, breaks=[len(lines)]), "rules")

    def _figures(
        self, counts: np.ndarray, rows: int | None, head: int | None
    ) -> dict[str, Shown | Marked]:
        if not len(counts):
            return {}
        total = counts.sum()
        parts = (
            tag(
                "b",
                style=f"flex:{1000 * size / total:.1f};background:{colour}",
                title=f"{name}: {f'{size:,}' if rows is None else percent(size / total)}",
            )
            for name, colour, size in self._parts(counts, head or 0)
            if size
        )
        share = "" if head is None else percent(counts[head] / total) if total else "–"
        return {
            "rows": Shown(f"{total if rows is None else rows:,}"),
            "of all weight": Shown(percent(total / self.counts.sum())),
            "in class": Shown(share),
            "class shares": Marked("", tag("div", *parts, kind="bar", style=_BAR), "shares"),
        }

    def _parts(self, counts: np.ndarray, head: int) -> list[tuple[str, str, float]]:
        """The name, colour and size of each part of a bar."""
        if self.focus is not None:
            parts = [(self.focus, COLOURS[0]), (1 - self.focus, _REST)]
        elif len(self.names) <= _MOST_COLOURED:
            parts = list(enumerate(COLOURS[: len(self.names)]))
        else:
            rest = ("other classes", _REST, counts.sum() - counts[head])
            return [(self.names[head], COLOURS[0], counts[head]), rest]
        return [(self.names[index], colour, counts[index]) for index, colour in parts]


def notebook_html(model: Combiner, positive: Label | None, had_weights: bool) -> str:
    """The report's tables, in the notebook's own font and colours."""
    classes = partial(ClassCounts.of, model.classes, model.class_counts, positive)
    parts = [tag("p", POLICIES), classes().table(model.policy_lines)] if model.policies else []
    parts.append(tag("p", f"{model.how} {model.scaling}"))
    for card in model.cards:
        parts.append(bands_table(model, card))
        if title := totals_title(model, card):
            parts += [tag("p", f"{title}:"), totals_grid(model, card)]
    if not model.is_card:
        lines = [*map(model.line, range(len(model.rules))[:_MOST_RULES])]
        parts += [classes().legend(), classes().table([*lines, *model.default_lines], model.unit)]
        if hidden := len(model.rules) - len(lines):
            parts.append(tag("p", f"{hidden:,} more rules are not shown: see to_frame()."))
    own = "that no earlier rule took" if model.is_list else "that the rule holds for"
    own = "in each band" if model.is_card else own
    ending = f"{model.decision} The counts are of the training rows {own}."
    return for_notebook(*parts, tag("p", ending + f" {model.unweighted}" * had_weights))


def _remark(text: str) -> Marked:
    return Marked(text, tag("i", text), "body")
