"""The first steps of a query, which read a table's cells as `predict` does, and tests of them."""

import re
from dataclasses import dataclass
from itertools import zip_longest

from rulelab.data.values import labels
from rulelab.rules.condition import Condition
from rulelab.rules.export.cells import DATES, DAY, NO_VALUE, TRUTHS, TestedColumn
from rulelab.rules.export.dialects import ROW, Dialect
from rulelab.rules.export.query import Step, case

BLANKS, NO_LABEL, NO_QUANTITY = "rulelab_blanks", "rulelab_no_label", "rulelab_no_value"
FRACTIONS = "rulelab_fractions"
_MOST_NESTED = 10  # calls in one step; SQLite's parser takes few more
_TRUTH_OF = dict.fromkeys(TRUTHS, "true") | dict.fromkeys(TRUTHS.values(), "false")
_TIME = re.compile(r"(\d\d?:\d\d)(:\d\d)?")
_ISO = re.compile(r"\d{4}-\d\d-\d\d( \d\d:\d\d:\d\d)?")  # as a database writes a date


@dataclass(frozen=True)
class SqlCell:
    """`source` is the table's column, of whatever type. Each step passes it on under `name`."""

    cell: TestedColumn
    dialect: Dialect
    source: str

    @property
    def name(self) -> str:
        return self.dialect.identifier(self.cell.name)

    def steps(self) -> list[str]:
        """Its text, then its value or NULL, then whatever evens out its spelling."""
        if self.cell.kind == "date":
            return [f"TRIM({self.dialect.iso_text(self.source)}, {BLANKS}.blanks)", self._moment()]
        if self.cell.kind == "numeric":
            return [self._trimmed(), self._per_cents() if self.cell.is_percent else self._number()]
        if self.cell.kind == "set":
            return [self._text(), self._present(), *self._members()]
        return [self._label_text(), self._present(), *self._folded()]

    def test(self, condition: Condition) -> str:
        values = [*map(self._literal, condition.values)]
        return condition.operator.sql(self.name, values, self.dialect)

    def label(self) -> str:
        """As `predict` names it: in the card's spelling, or else in the table's."""
        if not self.cell.folds:
            return self.name
        spellings = [(self._literal(x), self.dialect.text(x)) for x in self.cell.known]
        return case(spellings, self._label_text(), self.name)

    def _literal(self, value: str | float) -> str:
        cell, dialect = self.cell, self.dialect
        if cell.kind == "numeric":
            return dialect.number(float(value))
        if cell.kind == "date":
            return dialect.moment(str(DATES.from_number(DATES.to_number(value))))
        if cell.kind == "nominal":
            return dialect.text(cell.spelt(value))
        return dialect.text(f",{cell.item(value)},")

    def _text(self) -> str:
        return f"TRIM({self.dialect.as_text(self.source)}, {BLANKS}.blanks)"

    def _trimmed(self) -> str:
        return self.dialect.trimmed_quantity(self.source, f"{BLANKS}.blanks")

    def _label_text(self) -> str:
        """A table may have typed the labels, as numbers, booleans, times or dates."""
        cell, dialect, source, text = self.cell, self.dialect, self.source, self._text()
        written, quoted, typed = dialect.as_text(source), dialect.text, []
        if cases := [(dialect.number(n), quoted(label)) for n, label in cell.by_number.items()]:
            whole = case([(dialect.like(text, "%.0"), f"REPLACE({text}, '.0', '')")], text)
            typed.append(("number", case(cases, whole, dialect.typed_number(source))))
        truths = [label for label in cell.with_opposites if label.lower() in _TRUTH_OF]
        if cases := [(quoted(_TRUTH_OF[label.lower()]), quoted(label)) for label in truths]:
            typed.append(("truth", case(cases, text, written)))
        if all(times := [_TIME.fullmatch(label) for label in cell.moments]) and times:
            cases = [(quoted(f"{t[1]:0>5}{t[2] or ':00'}"), quoted(t[0])) for t in times if t]
            typed.append(("moment", case(cases, text, written)))
        elif cell.moments and all(map(_ISO.fullmatch, cell.moments)):
            iso, days = dialect.iso_text(source), filter(DAY.fullmatch, cell.moments)
            cases = [(quoted(f"{day} 00:00:00"), quoted(day)) for day in days]
            typed.append(("moment", case(cases, iso, iso)))
        elif cell.moments and dialect.is_a("moment", source):
            failure = self._failure("its labels as text", written)
            typed.append(("moment", f"CAST({failure} AS TEXT)"))
        tests = ((dialect.is_a(kind, source), label) for kind, label in typed)
        return case([(test, label) for test, label in tests if test], text)

    def _failure(self, wanted: str, found: str) -> str:
        message = self.dialect.text(f"column {self.cell.name} needs {wanted}, not ")
        return self.dialect.failure(f"{message} || {found}")

    def _declared(self) -> list[tuple[str, str]]:
        texts = self.cell.missing_texts
        return [(f"{self.name} IN {self.dialect.texts(texts)}", "NULL")] if texts else []

    def _present(self) -> str:
        cell, name, dialect = self.cell, self.name, self.dialect
        cases = self._declared()
        if cell.minds_markers:
            is_marker = f"{name} IN (SELECT marker FROM {NO_LABEL})"
            if cell.known_markers:
                is_marker += f" AND {name} NOT IN {dialect.texts(cell.known_markers)}"
            cases.append((is_marker, "NULL"))
        if cell.kind == "nominal":
            for label, others in cell.by_truth.items():
                cases.append((f"LOWER({name}) IN {dialect.texts(others)}", dialect.text(label)))
            if wholes := [whole + mark for whole in cell.wholes for mark in ".,"]:
                is_whole = dialect.like(name, "%0")
                is_whole += f" AND RTRIM({name}, '0') IN {dialect.texts(wholes)}"
                cases.append((is_whole, f"RTRIM(RTRIM({name}, '0'), '.,')"))
        return case(cases, name)

    def _folded(self) -> list[str]:
        if not self.cell.folds:
            return []
        spaced = self.dialect.single_spaced(self.name) if self.cell.has_spaces else self.name
        return [*self._respelt(), f"LOWER({spaced})"]

    def _respelt(self) -> list[str]:
        pairs, steps = list(self.cell.respellings.items()), []
        for start in range(0, len(pairs), _MOST_NESTED):
            text = self.name
            for old, new in pairs[start : start + _MOST_NESTED]:
                text = f"REPLACE({text}, {self.dialect.text(old)}, {self.dialect.text(new)})"
            steps.append(text)
        return steps

    def _members(self) -> list[str]:
        name = self.name
        if self.cell.is_words:
            return [self.dialect.words(name)]
        is_bracketed = " OR ".join(self.dialect.like(name, each) for each in ("[%]", "{%}"))
        inside = case([(is_bracketed, f"SUBSTR({name}, 2, LENGTH({name}) - 2)")], name)
        return [*self._respelt(), self.dialect.tags(inside)]

    def _no_number(self, wanted: str) -> str:
        return self.dialect.double(f"CAST({self._failure(wanted, self.name)} AS TEXT)")

    def _absent(self) -> list[tuple[str, str]]:
        is_marker = f"LOWER({self.name}) IN (SELECT marker FROM {NO_QUANTITY})"
        return [(is_marker, "NULL"), *self._declared()]

    def _moment(self) -> str:
        failure = self._failure("a date such as 2024-01-31", self.name)
        return case(self._absent(), self.dialect.parsed_moment(self.name, failure))

    def _number(self, doubts_thousands: bool = True) -> str:
        cell, name, dialect = self.cell, self.name, self.dialect
        cases, failure = self._absent(), self._no_number("a plain number")
        signs = dialect.text("% \u00a0\u202f")
        digits = f"RTRIM({name}, {signs})" if cell.is_percent else name
        if cell.has_decimal_comma and doubts_thousands:  # the text 5.000 may be 5000
            size = f"LTRIM({digits}, '+-')"
            forms = " OR ".join(dialect.like(size, "_" * n + ".___") for n in (1, 2, 3))
            is_text = f"NOT ({dialect.is_a('number', self.source)})"
            is_doubtful = f"{is_text} AND ({forms}) AND NOT {dialect.like(size, '0%')}"
            cases.append((is_doubtful, self._no_number("a numeric type, or no thousands")))
        for bound in filter(dialect.misreads, map(float, cell.known)):
            cases.append((f"{name} = '{bound!r}'", dialect.number(bound)))
        if cell.may_be_truths:
            cases += [(f"LOWER({name}) = 'true'", "1"), (f"LOWER({name}) = 'false'", "0")]
        if cell.is_percent:
            cases.append((self._has_sign(), dialect.parsed_number(digits, failure)))
        number = case(cases, dialect.parsed_number(name, failure))
        for absent in cell.missing_numbers:
            number = f"NULLIF({number}, {dialect.number(absent)})"
        return number

    def _has_sign(self) -> str:
        return f"{self.dialect.like(self.name, '%!%')} ESCAPE '!'"

    def _per_cents(self) -> str:
        are_fractions = f"(SELECT {FRACTIONS}.{self.name} FROM {FRACTIONS})"
        return case([(are_fractions, self._no_number("per cents, as 12 or 12%"))], self._number())

    def are_fractions(self, table: str) -> str:
        """A loader may have made 0.12 of 12%. As for `predict`, most of the cells must look so."""
        limit = self.dialect.number(max(1, min(self.cell.bound_sizes, default=0) / 10))
        texts = f"SELECT {self._trimmed()} AS {self.name} FROM {table} AS {ROW}, {BLANKS}"
        size, has_sign = self._number(doubts_thousands=False), self._has_sign()
        sizes = f"SELECT ABS({size}) AS size, {has_sign} AS has_sign FROM ({texts}) AS texts"
        is_fraction = f"NOT has_sign AND size < {limit} AND size <> ROUND(size)"
        lead = f"SUM(CASE WHEN {is_fraction} THEN 1 WHEN size > 0 THEN -1 END)"
        return f"(SELECT {lead} > 0 FROM ({sizes}) AS sizes)"


def reading_steps(cells: list[SqlCell]) -> list[Step]:
    """Each takes every column one step further."""
    titles = [
        ("texts", "The tested columns, of whatever type, without padding."),
        ("cells", "Their values, with NULL for whatever means missing."),
    ]
    steps = []
    for at, values in enumerate(zip_longest(*(cell.steps() for cell in cells))):
        name, comment = titles[at] if at < 2 else (f"spelt_{at - 1}", "Labels in one spelling.")
        pairs = zip(cells, values, strict=True)
        steps.append(Step(name, comment, {c.name: [value or c.name] for c, value in pairs}))
    return steps


def constants(dialect: Dialect, cells: list[SqlCell], table: str) -> dict[str, str]:
    """The small tables that the steps may use, each with its definition."""
    checks = [f"{c.are_fractions(table)} AS {c.name}" for c in cells if c.cell.is_percent]

    def markers(texts: list[str]) -> str:
        rows = [f"({dialect.text(text)})" for text in texts]
        lines = (", ".join(rows[start : start + 7]) for start in range(0, len(rows), 7))
        return "(marker) AS (VALUES\n  " + ",\n  ".join(lines) + "\n)"

    return {
        BLANKS: f" AS (\n  SELECT {dialect.text(labels.BLANKS)} AS blanks\n)",
        NO_LABEL: markers(sorted(labels.MISSING)),
        NO_QUANTITY: markers(NO_VALUE),
        FRACTIONS: " AS MATERIALIZED (SELECT\n  " + ",\n  ".join(checks) + "\n)",
    }
