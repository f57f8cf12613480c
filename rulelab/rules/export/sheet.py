"""The sheet that people read. The formulas take their points and probabilities from it."""

import re
import textwrap
from collections.abc import Mapping, Sequence
from dataclasses import replace

from openpyxl.cell import Cell
from openpyxl.styles import DEFAULT_FONT, Alignment, Border, Font, PatternFill, Side
from openpyxl.utils import get_column_letter
from openpyxl.worksheet.worksheet import Worksheet

from rulelab.data.target import Label
from rulelab.rules.card import Card
from rulelab.rules.combiners.lists import FirstMatch, FirstMatchPerClass
from rulelab.rules.combiners.points import Points
from rulelab.rules.export.sheet_lookups import AmountLookup, SheetLookup
from rulelab.rules.lines import MISSING_VALUES, POLICIES, Band, Line, Outcomes, RuleLine
from rulelab.rules.model_file import SavedModel
from rulelab.rules.readouts import COVERAGE, Amounts, Risks
from rulelab.text.controls import harmless

_LINE_HEIGHT, _HIGHEST_ROW = 15, 409  # Excel takes none higher
_COUNTED = {3: "+0;-0;0", 4: "#,##0", 5: "0.0%"}  # the formats of points, rows and a rate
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


class ReadingSheet:
    """Has one lookup, of all the answers, or one for each class. `policies` are the cells of their
    classes. If a card has amounts, `form` is their format, and `longest` the room for one."""

    def __init__(self, sheet: Worksheet, saved: SavedModel) -> None:
        self.sheet, self.saved, self.model, self.row = sheet, saved, saved.model, 1
        self.combiner = combiner = self.model.combination
        self.form, self.longest = "", 0
        if isinstance(amounts := self.model.readout, Amounts):
            self.form = f"#,##{amounts.written(0)}"
            self.longest = len(amounts.says(10 * max(-amounts.least, amounts.most)))
        sheet.title = "Card" if combiner.is_card else "Rules"
        self._note(saved.title[0].upper() + saved.title[1:], Font("Calibri", 14, bold=True))
        self._note(" ".join(filter(None, [combiner.how, combiner.scaling, combiner.decision])))
        if scale := self.model.scale:
            label = combiner.cards[0].label
            self._note(f"The score is {scale}. The odds are those against class {label}.")
        self.instructions_row = self.row  # they are known only once the formulas are
        self.row += 1
        self.policies = self._policies() if self.model.policies else ""
        if combiner.is_card:
            self.lookups = [*map(self._card, combiner.cards)]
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
            width = max(_width(at), self.longest * (at > 1))  # or a number shows as ####
            sheet.column_dimensions[get_column_letter(at)].width = width
        sheet.sheet_view.showGridLines = False
        sheet.sheet_properties.pageSetUpPr.fitToPage, sheet.page_setup.fitToHeight = True, 0

    def _outcomes(self, outcomes: Outcomes) -> tuple[list[str], dict[int, list]]:
        classes, rows = self.model.classes, zip(*outcomes, strict=True)
        header = ["predict", *(f"probability of {label}" for label in classes)]
        return header, {key: [classes[head], *own.tolist()] for key, own, head in rows}

    def _policies(self) -> str:
        """With the rate of the card's class or, of several cards, of the policy's own."""
        only, *others = (table.label for table in self.model.tables)
        self.row += 1
        self._note(POLICIES)
        self.row -= 1
        self._header(["policy", "if", "then", "rows", "correct" if others else f"rate of {only}"])
        top = self.row
        for line in self.model.combination.policy_lines:
            head = self.model.classes.index(line.rule.label if others else only)
            share = line.counts[head] / rows if (rows := sum(line.counts)) else ""
            cells = [line.number, line.rule.wording, line.rule.label, rows, share]
            self._line(cells, forms=_COUNTED | {3: "General"})
        return self._cells(3, top, self.row - 1)

    def _band(self, card: Card, band: Band, start: object, points: object, is_ruled: bool) -> None:
        observed, zero = self.combiner.observed(card, band), self.combiner.shown(0)
        rules = band.rules[0] if len(band.rules) == 1 else ", ".join(map(str, band.rules))
        counted = [sum(band.counts) if band.counts else "", "" if observed is None else observed]
        forms = _COUNTED | {3: _signed(self.form), 5: f"#,##{zero}"} if self.form else _COUNTED
        self._line([start, band.wording, points, *counted, rules], is_ruled=is_ruled, forms=forms)

    def _bands(self, card: Card, number: int, line: Line) -> str:
        top = self.row
        for at, band in enumerate(line.bands):
            self._band(card, band, "" if at else number, band.points, is_ruled=not at)
        return self._cells(3, top, self.row - 1)

    def _card(self, card: Card) -> SheetLookup:
        combiner, readout = self.combiner, self.model.readout
        title = f"card for {combiner.subject(card)}: if"
        self._header(["line", title, combiner.unit, "rows", combiner.heading(card), "rule"])
        lines = [(line, self._bands(card, n, line)) for n, line in enumerate(card.lines, start=1)]
        self._band(card, combiner.everyone, "", "", is_ruled=True)
        if isinstance(readout, Amounts):
            card.check_whole(readout.decimals)
            return replace(self._amounts(readout), lines=lines)
        card.check_whole()
        return replace(self._risks(card, readout) if readout else self._chances(card), lines=lines)

    def _amounts(self, amounts: Amounts) -> SheetLookup:
        margins = amounts.margins
        fixed = {
            "the base, to which the amounts are added": amounts.base,
            "the least prediction": amounts.least,
            "the greatest prediction": amounts.most,
            "the least low end of an interval": margins.floor if margins else None,
            "the greatest high end of an interval": margins.ceiling if margins else None,
        }
        self._header(["", "", "amount"])
        cells = list[str]()
        for words, amount in fixed.items():
            cells.append("" if amount is None else self._cells(3, self.row))
            if amount is not None:
                self._line(["", words, amount], forms={3: self.form})
        keys, values = "", list[str]()
        if margins:
            title = f"the {COVERAGE:.0%} interval around a prediction of up to"
            self._header(["", title, "low", "high"], "right")
            top, forms = self.row, {2: self.form} | dict.fromkeys((3, 4), _signed(self.form))
            cuts = [*margins.cuts, "any higher" if margins.cuts else "any"]
            for cut, below, above in zip(cuts, margins.below, margins.above, strict=True):
                self._line(["", cut, -below, above], "right", forms=forms)
            keys, values = self._table(top, 2, 2)
        return AmountLookup("points", None, keys, values, fixed=cells, decimals=amounts.decimals)

    def _risks(self, card: Card, risks: Risks) -> SheetLookup:
        header = [f"risk of {risks.event} by {risks.written(time)}" for time in risks.horizons]
        rows = zip(card.totals, risks.risks(card.totals, risks.horizons).tolist(), strict=True)
        keys, values = self._by_total(header, dict(rows))
        return SheetLookup("points", None, keys, [keys, *values])

    def _chances(self, card: Card) -> SheetLookup:
        combiner = self.combiner
        assert isinstance(combiner, Points)
        if len(combiner.cards) == 1:
            title, (header, rows) = "points", self._outcomes(outcomes := combiner.outcomes())
            if combiner.scale:
                header.append("score")
                for own, score in zip(rows.values(), combiner.scaled_scores(outcomes), strict=True):
                    own.append(score)
        else:
            title, header = f"points for {card.label}", [f"probability of {card.label}"]
            rows = {total: [chance] for total, chance in card.chances.items()}
        return SheetLookup(title, card.label, *self._by_total(header, rows))

    def _by_total(self, header: list[str], rows: Mapping[int, list]) -> tuple[str, list[str]]:
        self._header(["", "total", *header], "right")
        top = self.row
        for total, outcome in rows.items():
            self._line(["", total, *outcome], "right")
        return self._table(top, 2, len(header))

    def _class_list(self, head: int, combiner: FirstMatchPerClass) -> SheetLookup:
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
    ) -> SheetLookup:
        self._header(["#", "if", *header, "rows"])
        top = self.row
        for line in lines:
            body = "\n".join(line.wrapped)
            self._line([line.number, body, *outcomes[line.number], sum(line.counts)])
        self._line([0, "otherwise", *outcomes[0], ""])
        return SheetLookup(title, label, *self._table(top, 1, len(header)), rules=lines)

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
        self,
        cells: Sequence[object],
        second: str = "left",
        is_ruled: bool = True,
        forms: Mapping[int, str] | None = None,
        **style: object,
    ) -> None:
        """`second` is the side to which the wide column is aligned. `forms` are of numbers."""
        for at, value in enumerate(cells, start=1):
            side = {1: "center", 2: second}.get(at, "right")
            cell = self.sheet.cell(self.row, at)
            put(cell, value, alignment=Alignment(side, "top", wrap_text=True), **style)
            cell.border = _RULED if is_ruled else Border()
            if forms and at in forms and isinstance(value, int | float):
                cell.number_format = forms[at]
            elif isinstance(value, float) and value % 1:
                cell.number_format = "0.000#"
        texts = {at: str(text) for at, text in enumerate(cells, 1) if not isinstance(text, float)}
        self._fit(max(_lines(text, _width(at)) for at, text in texts.items()))

    def _fit(self, lines: int) -> None:
        """End a row. Its height is set, as not every program makes room for wrapped text."""
        self.sheet.row_dimensions[self.row].height = min(_LINE_HEIGHT * lines + 2, _HIGHEST_ROW)
        self.row += 1


def _signed(form: str) -> str:
    return f"+{form};-{form};0"


def _width(column: int) -> int:
    """In characters."""
    return {1: 8, 2: 70}.get(column, 19)


def _lines(text: str, width: int) -> int:
    return sum(len(textwrap.wrap(line, width - 2)) or 1 for line in text.split("\n"))
