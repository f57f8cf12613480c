"""Formulas that read a pasted cell as `predict` does, and test it."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from statistics import geometric_mean

from rulelab.rules.condition import Condition
from rulelab.rules.export.cells import DATES, TestedColumn
from rulelab.rules.export.formulas import (
    among,
    any_of,
    first,
    listed,
    number,
    replaced,
    spaced,
    text,
)

_EARLY_DAY, _LAST_DAY, _UNIX_DAY, _DAYS_IN_400_YEARS = 10000, 2958466, 25569, 146097
_FALSE_LEAP_DAY = 60
_MOST_INLINE = 8  # values of a list in a formula, whose length and depth are limited
_NUMERAL = "{" + ",".join(f'"{sign}"' for sign in "0123456789.+-e") + "}"


@dataclass(frozen=True)
class SheetCell:
    """`work(title, formula)` adds a working column, and gives the address of its cell.
    `stored(formulas)` puts a list on another sheet, and gives its cells.

    For a column of per cents, the cell at `factor` holds what `per_cent_factor` gives.
    """

    cell: TestedColumn
    work: Callable[[str, str], str]
    stored: Callable[[Sequence[str]], str]
    no_label: str
    no_value: str
    factor: str

    def value(self, pasted: str) -> str:
        """The address of the value: "" if it is missing, and an error if it cannot be read."""
        # An error in a pasted cell, such as #N/A, is missing.
        cases = [(f"ISERROR({pasted})", '""'), (f"ISBLANK({pasted})", '""')]
        cases.append((f"ISLOGICAL({pasted})", f"IF({pasted},1,0)"))
        raw = self.work("as pasted", first(cases, pasted))
        plain = self.work("with plain spaces", spaced(f'{raw}&""'))
        if self.cell.kind == "nominal":
            return self.work("value", self._label(raw, plain))
        if self.cell.kind == "set":
            return self.work("value", self._items(self.work("text", f"TRIM({plain})")))
        written = self.work("text", f"LOWER(TRIM({plain}))")
        absent = [(listed(written, self.no_value), '""'), *self._declared(f"TRIM({plain})")]
        if self.cell.kind == "date":
            found = self._moment(raw, written, absent)
            days = [day for day in self.cell.missing_texts if day.endswith(" 00:00:00")]
            gone = [*map(DATES.to_number, days)]
        else:
            found, gone = self._number(raw, written, absent), self.cell.missing_numbers
        if gone:
            found = self.work("number", found)
            found = first([(any_of(f"{found}={number(n)}" for n in gone), '""')], found)
        return self.work("value", found)

    def per_cent_factor(self, column: str) -> str:
        """100 if its numbers are a sheet's per cents, 1 if they are plain, or else an error.

        A sheet stores 12% as 0.12, and not every program lets a formula see a cell's format. So
        most of the numbers must be of the size that one of the two had in training.
        """
        usual = geometric_mean(self.cell.usual or self.cell.bound_sizes or [10])
        largest_fraction = min(usual / 10, max(1, usual / 30))

        def beyond(size: float) -> str:
            tests = [f'">"&{size:.3G}', f'"<"&-{size:.3G}']
            gone = [number(n) for n in self.cell.missing_numbers if abs(n) > size]
            above, below, *others = (f"COUNTIF({column},{test})" for test in tests + gone)
            return "(" + "-".join([f"{above}+{below}", *others]) + ")"

        are_fractions = f"2*{beyond(largest_fraction)}<={beyond(0)}"
        return first([(are_fractions, "100"), (f"2*{beyond(usual / 3)}>{beyond(0)}", "1")], "NA()")

    def test(self, condition: Condition, value: str) -> str:
        """`value` is the address that `self.value` gave."""
        values = [*map(self._literal, condition.values)]
        if len(values) > _MOST_INLINE:
            cells = self.stored(values)
            is_label = self.cell.kind == "nominal"
            found = listed(value, cells) if is_label else f"ISNUMBER(MATCH({value},{cells},0))"
            return f"AND(LEN({value})>0,{f'NOT({found})' if condition.barred else found})"
        return condition.operator.formula(value, values, self.cell.kind)

    def _literal(self, value: str | float) -> str:
        cell = self.cell
        if cell.kind == "nominal":
            return text(cell.spelt(value))
        if cell.kind == "set":
            item = " ".join(re.sub("['\"]", " ", cell.item(value)).split())
            return text(f",{item},")
        return number(DATES.to_number(value) if cell.kind == "date" else float(value))

    def _declared(self, written: str) -> list[tuple[str, str]]:
        texts = self.cell.missing_texts
        return [(among(written, texts), '""')] if texts else []

    def _label(self, raw: str, plain: str) -> str:
        cell = self.cell
        # TRIM alone would also close up the spaces inside.
        start, last = f"FIND(LEFT(TRIM({plain})),{plain})", f"RIGHT(TRIM({plain}))"
        count = f'(LEN({plain})-LEN(SUBSTITUTE({plain},{last},"")))/LEN({last})'
        end = f"FIND(CHAR(9),SUBSTITUTE({plain},{last},CHAR(9),{count}))+LEN({last})"
        trimmed = f'IF(TRIM({plain})="","",MID({raw},{start},{end}-{start}))'
        typed = []
        if codes := cell.by_number:
            place = f"MATCH({raw},{self.stored([*map(number, codes)])},0)"
            label = f"INDEX({self.stored([*map(text, codes.values())])},{place})"
            typed.append((f"IF(ISNUMBER({raw}),ISNUMBER({place}))", label))
        if cell.moments:  # a sheet makes a fraction of 8:30, and a day's number of 1-2
            least = 0 if any(":" in label for label in cell.moments) else _EARLY_DAY
            typed.append((f"AND(ISNUMBER({raw}),{raw}>={least})", "NA()"))
        written = self.work("text", first(typed, trimmed))
        is_marker = listed(written, self.no_label)
        if cell.known_markers:
            is_marker = f"AND({is_marker},NOT({among(written, cell.known_markers)}))"
        cases = [*self._declared(written), (is_marker, '""')]
        for label, others in cell.by_truth.items():
            cases.append((among(f"LOWER({written})", others), text(cell.spelt(label))))
        if cell.wholes:
            whole = f'LEFT({written},FIND(".",SUBSTITUTE({written},",",".")&".")-1)'
            zeros = f"MID({written},LEN({whole})+2,LEN({written}))"
            is_known = listed(whole, self.stored([*map(text, cell.wholes)]))
            cases.append((f'AND(LEN({zeros})>0,SUBSTITUTE({zeros},"0","")="",{is_known})', whole))
        if not cell.folds:
            return first(cases, written)
        beyond_case = {o.lower(): n for o, n in cell.respellings.items() if o.lower() != n}
        folded = replaced(f"LOWER(TRIM({plain}))", beyond_case)
        return first([*cases, (f"ISNUMBER({raw})", f"LOWER({written})")], folded)

    def _items(self, written: str) -> str:
        """As `,a,b,`. Within an item, a quote or several spaces count as one space."""
        is_bracketed = among(f"LEFT({written})&RIGHT({written})", ["[]", "{}"])
        inside = first([(is_bracketed, f"MID({written},2,LEN({written})-2)")], written)
        marks = {";": ",", "|": ",", "'": " ", '"': " "}
        inside = replaced(inside, self.cell.respellings | marks)
        items = self.work("items", replaced(f'","&TRIM({inside})&","', {" ,": ",", ", ": ","}))
        is_absent = f'OR({listed(written, self.no_label)},{replaced(items, {",": ""})}="")'
        return first([*self._declared(written), (is_absent, '""')], items)

    def _number(self, raw: str, written: str, absent: list[tuple[str, str]]) -> str:
        typed = raw
        if self.cell.is_percent:
            gone = [(f"{raw}={number(n)}", raw) for n in self.cell.missing_numbers]
            typed = first(gone, f"ROUND({raw}*{self.factor},12)")
            digits = f"TRIM(LEFT({written},LEN({written})-1))"
            written = self.work("digits", first([(f'RIGHT({written})="%"', digits)], written))
        cases = [(f"ISNUMBER({raw})", typed), *absent]
        if self.cell.may_be_truths:
            cases += [(among(written, ["true"]), "1"), (among(written, ["false"]), "0")]
        if self.cell.has_decimal_comma:  # then the text 5.000 may be in thousands
            size = replaced(written, {"+": "", "-": ""})
            has_group = f'LEFT(RIGHT({size},4))=".",LEN({size})>4,LEN({size})<8,LEFT({size})<>"0"'
            cases.append((f"AND({has_group})", "NA()"))
        # Whatever the locale. With an exponent, 1-2 cannot pass for a date.
        numerals = f'SUMPRODUCT(LEN({written})-LEN(SUBSTITUTE({written},{_NUMERAL},"")))'
        parsed = f'_xlfn.NUMBERVALUE({written}&IF(ISERROR(FIND("e",{written})),"e0",""),".",",")'
        return first([*cases, (f"{numerals}=LEN({written})", parsed)], "NA()")

    def _moment(self, raw: str, written: str, absent: list[tuple[str, str]]) -> str:
        """In seconds since 1970, from a sheet's date or from ISO text without a zone."""
        padded = f'SUBSTITUTE({written},"t"," ")&MID("0000-00-00 00:00:00.000",LEN({written})+1,23)'
        iso = self.work("in full", padded)
        spans = [(1, 4), (6, 2), (9, 2), (12, 2), (15, 2), (18, 2), (21, 3)]
        year, month, day, hour, minute, second, milli = (f"MID({iso},{a},{n})" for a, n in spans)
        date = f"DATE(2000+MOD({year},400),{month},{day})"  # a sheet's dates start in 1900
        days = f"{date}+{_DAYS_IN_400_YEARS}*(INT({year}/400)-5)-DATE(1970,1,1)"
        seconds = f"({days})*86400+{hour}*3600+{minute}*60+{second}+{milli}/1000"
        marks = "&".join(f"MID({iso},{at},1)" for at in (5, 8, 11, 14, 17, 20))
        zone = f'COUNT(FIND("+",{iso}),FIND("-",{iso},11),FIND("z",{iso}),FIND("u",{iso}))'
        is_iso = f'AND({marks}="-- ::.",{zone}=0,MONTH({date})={month}+0,{hour}+0<24)'
        # Excel counts a 29 February 1900, so its first day is 1 where other programs' is 2.
        day_number = f"{raw}+IF({raw}<{_FALSE_LEAP_DAY},2-DATE(1900,1,1),0)"
        serial = f"IF({raw}<{_LAST_DAY},ROUND(({day_number}-{_UNIX_DAY})*86400,3),NA())"
        cases = [(f"ISNUMBER({raw})", serial), *absent, (is_iso, f"ROUND({seconds},3)")]
        return first(cases, "NA()")
