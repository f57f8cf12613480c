"""A card or a list as a workbook: a sheet to read, and one that scores pasted rows."""

from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path

from openpyxl import Workbook
from openpyxl.styles import Alignment, Font, PatternFill
from openpyxl.utils import get_column_letter
from openpyxl.worksheet.worksheet import Worksheet

from rulelab.data.values import labels
from rulelab.errors import InputError
from rulelab.output import writing
from rulelab.rules.combiners.lists import FirstMatch, FirstMatchPerClass
from rulelab.rules.condition import Condition
from rulelab.rules.export import formulas
from rulelab.rules.export.cells import NO_VALUE, cells_of
from rulelab.rules.export.formulas import first, number, spaced, text
from rulelab.rules.export.sheet import BOLD, FILL, ReadingSheet, put
from rulelab.rules.export.sheet_cells import SheetCell
from rulelab.rules.export.sheet_lookups import SheetLookup, Work
from rulelab.rules.model_file import SavedModel
from rulelab.rules.predictions import answer_names

_MOST_TESTED, _MOST_PASTED = 60, 300  # with their working, within LibreOffice's 1,024 columns
_MOST_RULES = 250  # a function takes 255 arguments
_MOST_FORMULAS = 2_000_000
_LONGEST_FORMULA, _DEEPEST_FORMULA = 8192, 64  # Excel's limits
_ROW = "\0"  # stands for the row's number until a formula is written
_FIRST_LIST = 7  # the column of Setup from which the long lists of values stand
_USE_SQL = "Use --to sql"
_WANTED = {"date": "a date", "numeric": "a plain number"}
_PASTED = PatternFill("solid", fgColor="FFF2CC")


def write_xlsx(saved: SavedModel, path: str | Path, rows: int) -> None:
    """With formulas for so many rows."""
    model = saved.model
    if Path(path).suffix.lower() != ".xlsx":
        raise InputError(f"a workbook's name must end in .xlsx, and {path} does not")
    if not (model.is_card or isinstance(model.combination, FirstMatch | FirstMatchPerClass)):
        raise InputError(f"a workbook holds a card or a list, not {model.combiner}. {_USE_SQL}")
    if texts := [name for name in model.columns if name in saved.reading.words]:
        raise InputError(f"formulas cannot split column {texts[0]!r} into words. {_USE_SQL}")
    if len(model) > _MOST_RULES or len(model.columns) > _MOST_TESTED:
        raise InputError(
            f"a workbook takes {_MOST_RULES} rules on {_MOST_TESTED} columns, and this model has "
            f"{len(model):,} on {len(model.columns):,}. {_USE_SQL}"
        )
    book = Workbook()
    reading = ReadingSheet(book.active, saved)
    scoring = _ScoringSheet(book.create_sheet("Score"), book.create_sheet("Setup"), reading)
    scoring.write(rows)
    reading.finish(scoring.instructions(rows))
    book.properties.creator = "rulelab"
    with writing(path, "an export") as file:
        book.save(file)


class _ScoringSheet:
    """From the left: the answers, their working (folded away), and room for the user's table."""

    def __init__(self, sheet: Worksheet, setup: Worksheet, reading: ReadingSheet) -> None:
        self.sheet, self.setup, self.reading = sheet, setup, reading
        self.model = model = reading.saved.model
        answers = answer_names(model)
        # A time to an event has its total among the answers.
        self.shown = [each for each in reading.lookups if each.title not in answers]
        self.titles = [*answers, *(each.title for each in self.shown)]
        self.titles += ["policy"] * bool(model.policies) + ["problem"]
        for each in reading.lookups:
            names = (", ".join(line.columns) or "every row" for line, _ in each.lines)
            self.titles += [f"{each.title}: {name}" for name in names]
        self.lists: dict[tuple[str, ...], int] = {}
        self.values: dict[str, str] = {}
        self.working: list[tuple[str, str]] = []
        self.readers: dict[str, SheetCell] = {}
        self.start = 1  # the first column of the room, which follows from the working
        self._answers()
        self.start, self.working = len(self.titles) + len(self.working) + 2, []
        self.answers = self._answers()

    def instructions(self, rows: int) -> str:
        return (
            f"To score rows, paste a table with its header into the yellow cell "
            f"{get_column_letter(self.start)}1 of the sheet Score, or type under the yellow names. "
            f"Its columns may be in any order. There are formulas for {rows:,} rows."
        )

    def write(self, rows: int) -> None:
        sheet, columns = self.sheet, [*zip(self.titles, self.answers, strict=True), *self.working]
        self._check_size([formula for _, formula in columns], rows)
        for at, (title, formula) in enumerate(columns, start=1):
            is_number = at <= len(self.titles) and title not in self._texts
            side = Alignment("right") if is_number else Alignment("left", indent=1)
            put(sheet.cell(1, at), title, font=BOLD, fill=FILL, alignment=side)
            for row in range(2, rows + 2):
                cell = sheet.cell(row, at, "=" + formula.replace(_ROW, str(row)))
                if at <= len(self.titles):
                    cell.alignment, cell.number_format = side, self.reading.form or "General"
        for at, name in enumerate(self.model.columns, start=self.start):
            put(sheet.cell(1, at), name, font=BOLD, fill=_PASTED)
            sheet.column_dimensions[get_column_letter(at)].width = max(12, len(name) + 3)
        for at, title in enumerate(self.titles, start=1):
            width = max(12, self._texts.get(title, max(len(title), self.reading.longest)) + 3)
            sheet.column_dimensions[get_column_letter(at)].width = width
        # The folded columns end with a narrow one that stays in sight, to hold their button.
        folded = [get_column_letter(at) for at in (len(self.titles) + 1, self.start - 2)]
        sheet.column_dimensions.group(*folded, hidden=True)
        sheet.column_dimensions[get_column_letter(self.start - 1)].width = 2
        ending = f"The formulas end here. For more rows, fill columns A to {folded[1]} down."
        put(sheet.cell(rows + 2, 1), ending, font=Font("Calibri", 11, bold=True, color="C00000"))
        sheet.freeze_panes = "B2"
        self._write_setup()

    @property
    def _texts(self) -> dict[str, int]:
        """The answers that are no numbers, with their widths."""
        labels = [len(str(label)) for label in self.model.classes]
        return {"problem": 25} | ({"prediction": max(labels)} if labels else {})

    def _check_size(self, columns: Sequence[str], rows: int) -> None:
        if not 1 <= rows <= (most := _MOST_FORMULAS // len(columns)):
            raise InputError(f"for this model, --rows must be from 1 to {most:,}. {_USE_SQL}")
        for formula in (column.replace(_ROW, str(rows + 1)) for column in columns):
            if len(formula) >= _LONGEST_FORMULA or formulas.depth(formula) > _DEEPEST_FORMULA:
                raise InputError(f"this model needs a longer formula than Excel takes. {_USE_SQL}")

    @property
    def _room(self) -> str:
        """Whole columns, so that deleting the user's rows leaves no #REF!."""
        return ":".join(f"${get_column_letter(self.start + at)}" for at in (0, _MOST_PASTED - 1))

    def _work(self, title: str, formula: str) -> str:
        self.working.append((title, formula))
        return f"${get_column_letter(len(self.titles) + len(self.working))}{_ROW}"

    def _stored(self, values: Sequence[str]) -> str:
        at = self.lists.setdefault(tuple(values), _FIRST_LIST + len(self.lists))
        return "Setup!${0}$2:${0}${1}".format(get_column_letter(at), len(values) + 1)

    def _answers(self) -> list[str]:
        is_used = self._work("has cells", f"COUNTA(INDEX({self._room},ROW(),0))>0")
        readers, values, problems = self.readers, self.values, []
        for at, (name, cell) in enumerate(cells_of(self.reading.saved).items(), start=2):
            readers[name] = SheetCell(
                cell,
                partial(self._if_used, is_used, of=name),
                self._stored,
                no_label=f"Setup!$D$2:$D${len(labels.MISSING) + 1}",
                no_value=f"Setup!$E$2:$E${len(NO_VALUE) + 1}",
                factor=f"Setup!$C${at}",
            )
            values[name] = readers[name].value(f"INDEX({self._room},ROW(),Setup!$B${at})")
            wanted = _WANTED.get(cell.kind, "text. Format its column as text, and paste again")
            faults = {f"Setup!$B${at}": f"One column must be named {name}. "}
            if cell.is_percent:
                faults[readers[name].factor] = (
                    f"In Setup!C{at}, type 100 if {name} is formatted as per cents, or else 1. "
                )
            faults[values[name]] = f"{name} is not {wanted}. "
            problems.append(first([(f"ISERROR({c})", text(f)) for c, f in faults.items()], '""'))
        problem = self._if_used(is_used, "problems", "&".join(problems) or '""')
        is_scored = self._work("is scored", f'AND({is_used},{problem}="")')
        work = partial(self._if_used, is_scored)
        keys, totals, lines = [], [], []
        for lookup in self.reading.lookups:
            key, points = self._key(lookup, work)
            keys.append(work(f"{lookup.title} found", key))
            totals += keys[-1:] * (lookup in self.shown)
            lines += points
        prediction, *shown = *self._outcome(keys, work), *totals
        if policies := self.model.policies:
            bodies = {f"policy {n}": each.conditions for n, each in enumerate(policies, start=1)}
            policy = work("policy found", f'IFERROR({self._first(bodies, work)},"")')
            prediction = f'IF({policy}="",{prediction},INDEX({self.reading.policies},{policy}))'
            shown.append(policy)
        scored = [f'IF({is_scored},{formula},"")' for formula in [prediction, *shown]]
        return [*scored, problem, *lines]

    def _key(self, lookup: SheetLookup, work: Work) -> tuple[str, list[str]]:
        """A list's first rule that holds, or 0; or a card's total, and the points of each line."""
        if lookup.rules is not None:
            bodies = {f"rule {line.number}": line.rule.conditions for line in lookup.rules}
            place = self._first(bodies | {"otherwise": ()}, work)
            return f"INDEX({lookup.keys},{place})", []
        points = []
        for at, (line, cells) in enumerate(lookup.lines, start=1):
            bodies = {f"line {at}, band {n}": b.conditions for n, b in enumerate(line.bands, 1)}
            points.append(work(f"line {at}", f"INDEX({cells},{self._first(bodies, work)})"))
        return lookup.total(points), points

    def _first(self, bodies: Mapping[str, Sequence[Condition]], work: Work) -> str:
        """The place of the first that holds. Each has a column, so that no formula nests deeply."""
        cells = []
        for title, body in bodies.items():
            tests = [self.readers[c.column].test(c, self.values[c.column]) for c in body]
            cells.append(work(f"{title} holds", f"IF(AND({','.join(tests) or 'TRUE'}),1,0)"))
        return f"MATCH(1,{cells[0]}:{cells[-1]},0)"

    def _if_used(self, is_used: str, title: str, formula: str, of: str = "") -> str:
        return self._work(f"{of}: {title}" if of else title, f'IF({is_used},{formula},"")')

    def _outcome(self, keys: Sequence[str], work: Work) -> list[str]:
        """The model's answers, where no policy holds."""
        model, lookups = self.model, self.reading.lookups
        if len(lookups) == 1:
            return lookups[0].answers(keys[0], work)
        found = {x.label: x.answers(key, work)[0] for x, key in zip(lookups, keys, strict=True)}
        scores = [work(f"score of {label}", found.get(label, "0")) for label in model.classes]
        total = f"SUM({scores[0]}:{scores[-1]})"
        chances = [
            f"IF({total}=0,{number(share)},{score}/{total})"
            for score, share in zip(scores, model.combination.fallback, strict=True)
        ]
        row = f"$B{_ROW}:${get_column_letter(len(chances) + 1)}{_ROW}"
        place = f"MATCH(MAX({row}),{row},0)"
        if cutoff := model.cutoff:
            own = model.classes.index(cutoff.label)
            place = f"IF(INDEX({row},{own + 1})>={number(cutoff.probability)},{own + 1},{2 - own})"
        return [f"INDEX(Setup!$F$2:$F${len(chances) + 1},{place})", *chances]

    def _write_setup(self) -> None:
        """Where each tested column was pasted, and the lists that the formulas look in."""
        lists: dict[str, Sequence[object]] = {
            "column": list(self.model.columns),
            "its place in the pasted header": [],
            "100 if its per cents are formatted so": [],
            "missing among labels": sorted(labels.MISSING),
            "missing among numbers and dates": NO_VALUE,
        } | ({"class": self.model.classes} if self.model.classes else {})
        for at, (title, items) in enumerate(lists.items(), start=1):
            put(self.setup.cell(1, at), title, font=BOLD)
            self.setup.column_dimensions[get_column_letter(at)].width = 34
            for row, item in enumerate(items, start=2):
                put(self.setup.cell(row, at), item, alignment=Alignment(horizontal="left"))
        for values, at in self.lists.items():
            put(self.setup.cell(1, at), "a list of values", font=BOLD)
            for row, value in enumerate(values, start=2):
                self.setup.cell(row, at, f"={value}")
        header = f"INDEX(Score!{self._room},1,0)"
        for row, name in enumerate(self.model.columns, start=2):
            tidy, wanted = f"TRIM({spaced(header)})", text(labels.tidy(name))
            place = f"COLUMN({header})-COLUMN(INDEX({header},1,1))+1"
            matches = [f"EXACT({tidy},{wanted})", f"EXACT(LOWER({tidy}),LOWER({wanted}))"]
            cases = [(f"SUMPRODUCT(--{m})=1", f"SUMPRODUCT({m}*({place}))") for m in matches]
            self.setup.cell(row, 2, "=" + first(cases, "NA()"))
            if (reader := self.readers[name]).cell.is_percent:
                column = f"INDEX(Score!{self._room},0,$B${row})"
                self.setup.cell(row, 3, "=" + reader.per_cent_factor(column))
