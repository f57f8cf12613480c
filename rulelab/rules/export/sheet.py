"""The sheet that people read. The formulas take their points and probabilities from it."""

import re
import textwrap
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass

from openpyxl.cell import Cell
from openpyxl.styles import DEFAULT_FONT, Alignment, Border, Font, PatternFill, Side
from openpyxl.utils import get_column_letter
from openpyxl.worksheet.worksheet import Worksheet

from rulelab.data.target import Label
from rulelab.rules.combiners.lists import FirstMatch, FirstMatchPerClass
from rulelab.rules.combiners.points import Points
from rulelab.rules.lines import MISSING_VALUES, Card, Outcomes, RuleLine
from rulelab.rules.model_file import SavedModel
from rulelab.text.controls import harmless

_LINE_HEIGHT = 15
_SMALL_PRINT = f"Counts are of the training rows. {MISSING_VALUES}"
BOLD, FILL = Font("Calibri", 11, bold=True), PatternFill("solid", fgColor="DDEBF7")
_RULED = Border(top=Side("thin", color="BFBFBF"))


def put(cell: Cell, value: object, **style: object) -> None:
    """Text stays text, though it reads as a formula, as an error or as an escape of the XML."""
    if isinstance(value, str):
        cell.value = re.sub(r"_(?=x[0-9A-Fa-f]{4}_)", "_x005F_", harmless(value)) or None
        cell.data_type = "s" if value else "n"
        cell.quotePrefix = value[:1] in ("=", "+", "-", "@")  # even after it has been edited
    else:
        cell.value = value
    for name, setting in style.items():
        setattr(cell, name, setting)


@dataclass(frozen=True)
class Lookup:
    """A table on the sheet, whose first column is a total of points or the number of a rule.

    On a card, `points` has a cell for each of the numbered `rules`.
    """

    title: str
    label: Label | None
    rules: Collection[int]
    points: Sequence[str] | None
    keys: str
    values: Sequence[str]

    def key(self, held: Mapping[int, str]) -> str:
        """From the cells that have 1 for each rule that holds."""
        if self.points is not None:
            terms = zip(self.rules, self.points, strict=True)
            return "+".join(f"{held[n]}*{points}" for n, points in terms) or "0"
        otherwise = len(held) + 1
        firsts = "".join(f",IF({held[n]}=1,{n},{otherwise})" for n in self.rules)
        return f"MOD(MIN({otherwise}{firsts}),{otherwise})"  # 0 if none holds

    def value(self, key: str, column: int) -> str:
        return f"INDEX({self.values[column]},MATCH({key},{self.keys},0))"


class ReadingSheet:
    """Has one lookup, of the prediction and each probability, or one for each class's score."""

    def __init__(self, sheet: Worksheet, saved: SavedModel) -> None:
        self.sheet, self.saved, self.model, self.row = sheet, saved, saved.model, 1
        combiner = self.model.combination
        sheet.title = "Card" if combiner.is_card else "Rules"
        title = f"{saved.algorithm} model" + (f" of {saved.target}" if saved.target else "")
        self._note(title[0].upper() + title[1:], Font("Calibri", 14, bold=True))
        self._note(" ".join(filter(None, [combiner.how, combiner.scaling, combiner.decision])))
        self.instructions_row = self.row  # they are known only once the formulas are
        self.row += 1
        if isinstance(combiner, Points):
            self.lookups = [self._card(card, combiner) for card in combiner.cards]
        elif isinstance(combiner, FirstMatchPerClass):
            self.lookups = [self._class_list(at, combiner) for at in range(len(combiner.classes))]
        elif isinstance(combiner, FirstMatch):
            header, outcomes = self._outcomes(combiner.outcomes())
            self.lookups = [self._list("rule", None, combiner.lines, header, outcomes)]

    def finish(self, instructions: str) -> None:
        self.row += 1
        for note in [_SMALL_PRINT, *self.saved.notes]:
            self._note(note)
        self.row = self.instructions_row
        self._note(instructions)
        sheet = self.sheet
        for at in range(1, sheet.max_column + 1):
            sheet.column_dimensions[get_column_letter(at)].width = _width(at)
        sheet.sheet_view.showGridLines = False
        sheet.sheet_properties.pageSetUpPr.fitToPage, sheet.page_setup.fitToHeight = True, 0

    def _outcomes(self, outcomes: Outcomes) -> tuple[list[str], dict[int, list]]:
        classes, rows = self.model.classes, zip(*outcomes, strict=True)
        header = ["predict", *(f"probability of {label}" for label in classes)]
        return header, {key: [classes[head], *own.tolist()] for key, own, head in rows}

    def _card(self, card: Card, combiner: Points) -> Lookup:
        card.check_whole()
        self._header(["#", f"card for {card.label}: if", "points", "rows", f"of them {card.label}"])
        points = {}
        for group in card.groups:
            for line in group:
                rule, aside = line.rule, f"  ({line.aside})" if line.aside else ""
                points[line.number] = self._cells(3, self.row)
                body = "\n".join(line.wrapped) + aside
                cells = [line.number, body, rule.weight, rule.rows, rule.correct]
                self._line(cells, is_ruled=line is group[0])
                self.sheet.cell(self.row - 1, 3).number_format = "+0;-0;0"
        if len(combiner.cards) == 1:
            title, (header, rows) = "points", self._outcomes(combiner.outcomes())
        else:
            title, header = f"points for {card.label}", [f"probability of {card.label}"]
            rows = {total: [chance] for total, chance in card.chances.items()}
        self._header(["", "total", *header], "right")
        top = self.row
        for total, outcome in rows.items():
            self._line(["", total, *outcome], "right")
        keys, values = self._table(top, 2, len(header))
        return Lookup(title, card.label, points, [*points.values()], keys, values)

    def _class_list(self, head: int, combiner: FirstMatchPerClass) -> Lookup:
        label = combiner.classes[head]
        scores = {key: [float(score)] for key, score in combiner.class_scores(head).items()}
        lines = combiner.lines_for(label)
        return self._list(f"rule for {label}", label, lines, [f"score of {label}"], scores)

    def _list(
        self,
        title: str,
        label: Label | None,
        lines: Sequence[RuleLine],
        header: list[str],
        outcomes: Mapping[int, list],
    ) -> Lookup:
        self._header(["#", "if", *header, "rows"])
        top = self.row
        for line in lines:
            body = "\n".join(line.wrapped)
            self._line([line.number, body, *outcomes[line.number], sum(line.counts)])
        self._line([0, "otherwise", *outcomes[0], ""])
        numbers = [line.number for line in lines]
        return Lookup(title, label, numbers, None, *self._table(top, 1, len(header)))

    def _table(self, top: int, key: int, width: int) -> tuple[str, list[str]]:
        """The `key` column of the lines from `top`, and so many columns from the third."""
        keys, *values = (self._cells(at, top, self.row - 1) for at in [key, *range(3, width + 3)])
        return keys, values

    def _cells(self, column: int, *rows: int) -> str:
        ends = ":".join(f"${get_column_letter(column)}${row}" for row in rows)
        return f"{self.sheet.title}!{ends}"

    def _note(self, note: str, font: Font | None = None) -> None:
        wrapped = Alignment(wrap_text=True, vertical="top")
        put(self.sheet.cell(self.row, 1), note, alignment=wrapped, font=font or DEFAULT_FONT)
        self.sheet.merge_cells(f"A{self.row}:E{self.row}")
        self._fit(_lines(note, sum(map(_width, range(1, 6)))) + bool(font))

    def _header(self, titles: Sequence[str], second: str = "left") -> None:
        self.row += 1
        self._line(titles, second, font=BOLD, fill=FILL)

    def _line(
        self, cells: Sequence[object], second: str = "left", is_ruled: bool = True, **style: object
    ) -> None:
        """`second` is the side to which the wide column is aligned."""
        for at, value in enumerate(cells, start=1):
            side = {1: "center", 2: second}.get(at, "right")
            cell = self.sheet.cell(self.row, at)
            put(cell, value, alignment=Alignment(side, "top", wrap_text=True), **style)
            cell.border = _RULED if is_ruled else Border()
            if isinstance(value, float) and value % 1:
                cell.number_format = "0.000#"
        texts = {at: str(text) for at, text in enumerate(cells, 1) if not isinstance(text, float)}
        self._fit(max(_lines(text, _width(at)) for at, text in texts.items()))

    def _fit(self, lines: int) -> None:
        """End a row. Its height is set, as not every program makes room for wrapped text."""
        self.sheet.row_dimensions[self.row].height = _LINE_HEIGHT * lines + 2
        self.row += 1


def _width(column: int) -> int:
    """In characters."""
    return {1: 6, 2: 70}.get(column, 19)


def _lines(text: str, width: int) -> int:
    return sum(len(textwrap.wrap(line, width - 2)) or 1 for line in text.split("\n"))
