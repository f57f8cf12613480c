"""What databases spell differently. Each of these is tested against the database itself."""

import math
import re
from collections.abc import Iterable, Sequence
from fractions import Fraction
from typing import ClassVar

from sqlglot import exp

from rulelab.errors import InputError, unknown

#: The table's alias.
ROW = "rulelab_row"
#: How the names start of the steps' answers that are doubles.
DOUBLES = ("p_class_", "amount_", "risk_")
_LAST = "rulelab_answers"  # the last step of every query
_INVISIBLE = r"[^\S ]|[\x00-\x1f\x7f-\x9f\u0300-\u036f\u200b-\u200f\u202a-\u202e\ufeff]"
_HAS_ZONE = r":\d\d.*([-+Z]|UTC)"
# A cast takes more than these, and not as `predict` does: DuckDB takes PM for the name of a zone.
_NUMBER = r"(?i)^[-+]?([\d.]+(e[-+]?\d+)?|inf|infinity)$"
_TIME = r"([01]?\d|2[0-3]):\d\d(:[0-5]\d(\.\d+)?)?"
_MOMENT = rf"^\d{{4}}-\d\d-\d\d([T ]{_TIME} ?(Z|UTC|[-+]\d[\d:]*)?)?$"


class Dialect:
    """Arguments and results are SQL, save where they are a user's name, text or number."""

    name: ClassVar[str]
    title: ClassVar[str]
    character: ClassVar[str] = "CHR"
    #: The characters that a text gives by their code.
    coded: ClassVar[str] = _INVISIBLE
    #: The most terms in one sum: SQLite and DuckDB nest expressions no more than 1,000 deep.
    most_terms: ClassVar[int] = 900
    #: Ends each step, lest its expressions be copied into every use in the next.
    fence: ClassVar[str] = ""
    #: Whether the steps run on the whole table and pass each row along, or run for each row.
    carries_row: ClassVar[bool] = False
    #: The name of a cell's type, and patterns for those of a `number`, a `truth` and a `moment`.
    type_of: ClassVar[str]
    types: ClassVar[dict[str, str]]

    def refusal(self, what: str, mend: str) -> InputError:
        return InputError(f"{self.title} cannot {what}. {mend}")

    def identifier(self, name: str) -> str:
        if not name or "\0" in name:
            raise self.refusal(f"have the name {name!r}", "Rename it")
        return exp.to_identifier(name, quoted=True).sql(self.name)

    def added_name(self, name: str) -> str:
        return self.identifier(name)

    def imported(self, header: str) -> str:
        """The name that a column gets from a file's header."""
        return header

    def same_name(self, name: str) -> bytes:
        """What two names share if the database takes them for one."""
        return name.encode().lower()

    def text(self, text: str) -> str:
        """On one line, with whatever cannot be seen given by its code."""
        if "\0" in text:
            raise self.refusal(f"compare the text {text!r}", "Remove its NUL, and fit again")
        parts = [
            f"{self.character}({ord(part)})" if at % 2 else exp.Literal.string(part).sql(self.name)
            for at, part in enumerate(re.split(f"({self.coded})", text))
            if part
        ]
        return " || ".join(parts) or "''"

    def comments_escaped(self, sql: str) -> str:
        return sql

    def like(self, text: str, pattern: str) -> str:
        return f"{text} LIKE {self.text(pattern)}"

    def texts(self, texts: Iterable[str]) -> str:
        return f"({', '.join(map(self.text, texts))})"

    def number(self, number: float) -> str:
        """Exactly that double, wherever it meets another."""
        if math.isinf(number):
            return self.double(f"'{number}'")
        return repr(float(number)).removesuffix(".0")

    def double(self, value: str) -> str:
        return f"CAST({value} AS DOUBLE PRECISION)"

    def moment(self, iso: str) -> str:
        return f"TIMESTAMP {self.text(iso)}"

    def as_text(self, cell: str) -> str:
        """Of any type, and compared byte by byte whatever the column's collation."""
        return f'CAST({cell} AS TEXT) COLLATE "C"'

    def iso_text(self, cell: str) -> str:
        """As `as_text`, with a date in ISO 8601 whatever the session's settings."""
        return self.as_text(cell)

    def trimmed_quantity(self, cell: str, blanks: str) -> str:
        # By way of text, a single-precision 0.2 stays 0.2, as it does for `predict`.
        return f"TRIM({self.as_text(cell)}, {blanks})"

    def is_a(self, kind: str, cell: str) -> str | None:
        """Whether the cell's type is of that kind; None if the database has no such type."""
        pattern = self.types.get(kind)
        return pattern and self.finds(self.type_of.format(cell), f"^({pattern})$")

    def misreads(self, number: float) -> bool:
        """Whether it may take the number's shortest digits for the double next to it."""
        return False

    def typed_number(self, cell: str) -> str:
        return self.double(f"CAST({cell} AS TEXT)")

    def parsed_number(self, text: str, failure: str) -> str:
        """The number in a text. If there is none, the query stops, as `predict` does."""
        return f"CASE WHEN {self.finds(text, _NUMBER)} THEN {self.double(text)} ELSE {failure} END"

    def parsed_moment(self, text: str, failure: str) -> str:
        """In UTC whatever the session's zone, and to the millisecond."""
        return (
            f"DATE_TRUNC('milliseconds', CASE WHEN NOT {self.finds(text, _MOMENT)} THEN {failure}"
            f" WHEN {self.finds(text, _HAS_ZONE)} THEN CAST({text} AS TIMESTAMPTZ)"
            f" AT TIME ZONE 'UTC' ELSE CAST({text} AS TIMESTAMP) END)"
        )

    def failure(self, message: str) -> str:
        """Stops the query with a message. It stands for a date."""
        raise NotImplementedError

    def finds(self, text: str, pattern: str) -> str:
        return f"{text} ~ {self.text(pattern)}"

    def replaced(self, text: str, pattern: str, new: str) -> str:
        return f"REGEXP_REPLACE({text}, {self.text(pattern)}, {self.text(new)}, 'g')"

    def single_spaced(self, text: str) -> str:
        return self.replaced(text, r"[\s\u00a0\u2009\u202f]+", " ")

    def tags(self, text: str) -> str:
        """As `,a,b,`, or NULL for none."""
        between = "[\\s'\",;|]*"
        joined = self.replaced(f"',' || {text} || ','", f"{between}[,;|]{between}", ",")
        return f"NULLIF({joined}, ',')"

    def words(self, text: str) -> str:
        """As `tags` gives them. A lone apostrophe between letters is part of its word."""
        lower, letter = self.letters(text)
        between = f"[^{letter}]{{2,}}|[^{letter}'\u2019]"
        joined = self.replaced(f"',' || {lower} || ','", between, ",")
        return f"NULLIF({joined}, ',')"

    def letters(self, text: str) -> tuple[str, str]:
        """The text composed and in lower case, and what goes in brackets to match a letter."""
        raise self.refusal(
            "split a text into words", "Use --dialect duckdb or postgres, or fit without --words"
        )

    def has(self, text: str, part: str) -> str:
        return f"STRPOS({text}, {part}) > 0"

    def greatest(self, numbers: Sequence[str]) -> str:
        return f"GREATEST({', '.join(numbers)})"

    def least(self, one: str, other: str) -> str:
        return f"LEAST({one}, {other})"

    def framed(self, tables: list[str], steps: str, table: str, answers: dict[str, str]) -> str:
        """The statement: the table's columns, then the `answers`, which the last step has.

        The steps may run for each row, but the small `tables` that they use are made only once.
        """
        raise NotImplementedError


class SQLite(Dialect):
    """It has no LATERAL, but the argument of JSON_EACH may be a query on the row at hand."""

    name, title, character = "sqlite", "SQLite", "CHAR"
    fence = "LIMIT -1 OFFSET 0"

    def number(self, number: float) -> str:
        if math.isinf(number):
            return "9e999" if number > 0 else "-9e999"
        return f"{number:.17g}" if self.misreads(number) else super().number(number)

    def misreads(self, number: float) -> bool:
        # It rounds twice, which goes wrong almost halfway between two doubles.
        off = math.isfinite(number) and abs(Fraction(repr(float(number))) - Fraction(number))
        return bool(off) and off / Fraction(math.ulp(number)) > 0.4995

    def double(self, value: str) -> str:
        return f"CAST({value} AS REAL)"

    def moment(self, iso: str) -> str:
        return f"JULIANDAY({self.text(iso)})"

    def as_text(self, cell: str) -> str:
        return cell  # TRIM makes text of it, without the column's collation

    def trimmed_quantity(self, cell: str, blanks: str) -> str:
        # As text, a number would keep only 15 digits.
        return f"IIF(TYPEOF({cell}) = 'text', TRIM({cell}, {blanks}), {cell})"

    def is_a(self, kind: str, cell: str) -> str | None:
        return f"TYPEOF({cell}) IN ('integer', 'real')" if kind == "number" else None

    def typed_number(self, cell: str) -> str:
        return cell

    def parsed_number(self, text: str, failure: str) -> str:
        # A cast alone would read 1,200 as 1. The comparison converts only a whole number.
        infinite = (
            f"CASE WHEN LOWER({text}) IN ('inf', '+inf', 'infinity', '+infinity') THEN 9e999"
            f" WHEN LOWER({text}) IN ('-inf', '-infinity') THEN -9e999 ELSE {failure} END"
        )
        return f"IIF(CAST({text} AS NUMERIC) <> {text}, {infinite}, {self.double(text)})"

    def parsed_moment(self, text: str, failure: str) -> str:
        # It takes a zone only as +01:00, rounds to the millisecond, and finds a 31 February.
        zoned = (
            f"CASE WHEN {text} GLOB '*:*[-+]??' THEN {text} || ':00' WHEN {text} GLOB '*:*[-+]????'"
            f" THEN SUBSTR({text}, 1, LENGTH({text}) - 2) || ':' || SUBSTR({text}, -2)"
            f" ELSE REPLACE({text}, ' UTC', '') END"
        )
        cut = "SUBSTR(iso, 1, 23) || LTRIM(SUBSTR(iso, 24), '0123456789')"
        moment = f"JULIANDAY(IIF(iso GLOB '*.[0-9][0-9][0-9][0-9]*', {cut}, iso))"
        is_real = (
            "DATE(SUBSTR(iso, 1, 10), '+0 days') = SUBSTR(iso, 1, 10) AND SUBSTR(iso, 12, 2) < '24'"
            " AND (LENGTH(iso) = 10 OR SUBSTR(iso, 11) GLOB '[T ][0-9]*')"
        )
        parsed = f"SELECT {moment} FROM (SELECT {zoned} AS iso) WHERE {is_real}"
        return f"COALESCE(({parsed}), {failure})"

    def failure(self, message: str) -> str:
        # Outside a trigger it has no RAISE, but it quotes a bad path, and lets NULL through.
        return f"JSON_EXTRACT('0', {message})"

    def single_spaced(self, text: str) -> str:
        for blank in "\t\n\r\u00a0\u2009\u202f":
            text = f"REPLACE({text}, {self.text(blank)}, ' ')"
        marked = f"REPLACE({text}, ' ', ' ' || CHAR(1))"
        return f"REPLACE(REPLACE({marked}, CHAR(1) || ' ', ''), CHAR(1), '')"

    def tags(self, text: str) -> str:
        commas = f"REPLACE(REPLACE({text}, ';', ','), '|', ',')"
        items = """JSON_EACH('[' || REPLACE(JSON_QUOTE(listed), ',', '","') || ']')"""
        tag = "TRIM(item.value, " + self.text(" '\"\t\r\n") + ")"
        return (
            f"(SELECT ',' || GROUP_CONCAT(NULLIF({tag}, '')) || ','"
            f" FROM (SELECT {commas} AS listed), {items} AS item)"
        )

    def has(self, text: str, part: str) -> str:
        return f"INSTR({text}, {part}) > 0"

    def greatest(self, numbers: Sequence[str]) -> str:
        if len(numbers) > (most := 100):  # a function takes 127 arguments
            numbers = [*numbers[: most - 1], self.greatest(numbers[most - 1 :])]
        return f"MAX({', '.join(numbers)})" if len(numbers) > 1 else numbers[0]

    def least(self, one: str, other: str) -> str:
        return f"MIN({one}, {other})"

    def framed(self, tables: list[str], steps: str, table: str, answers: dict[str, str]) -> str:
        values, columns = [], []
        for at, (own, name) in enumerate(answers.items()):
            value, is_double = f"JSON_EXTRACT({_LAST}.value, '$[{at}]')", own.startswith(DOUBLES)
            # QUOTE keeps every digit of a double, and JSON would not.
            values.append(f"QUOTE({own})" if is_double else own)
            columns.append((self.double(value) if is_double else value, name))
        packed = ", ".join(values)
        return (
            f"{_with(tables)}{_select(columns)}\nFROM {table} AS {ROW}\n"
            f"CROSS JOIN JSON_EACH((\n{_with([steps])}"
            f"SELECT JSON_ARRAY(JSON_ARRAY({packed})) FROM {_LAST}\n)) AS {_LAST}"
        )


class DuckDB(Dialect):
    """The steps pass the whole row along, as a struct."""

    name, title, carries_row = "duckdb", "DuckDB", True
    type_of = "TYPEOF({})"
    types: ClassVar = {
        "number": r"\w*INT|U?INTEGER|FLOAT|DOUBLE|DECIMAL.*\)",
        "truth": "BOOLEAN",
        "moment": "DATE|TIME.*|INTERVAL",
    }

    def imported(self, header: str) -> str:
        return re.sub(r"^[^\S\t-\r]+|[^\S\t-\r]+$", "", header)  # it trims spaces, but no tab

    def number(self, number: float) -> str:
        # A plain literal is a decimal, and one of many digits does not convert exactly.
        short = super().number(number)
        return f"{short}e0" if len(short) > 15 and not {*"en"} & {*short} else short

    def failure(self, message: str) -> str:
        return f"ERROR({message})"

    def finds(self, text: str, pattern: str) -> str:
        return f"REGEXP_MATCHES({text}, {self.text(pattern)})"

    def single_spaced(self, text: str) -> str:
        return self.replaced(text, r"[\s\pZ]+", " ")

    def letters(self, text: str) -> tuple[str, str]:
        return f"LOWER(NFC_NORMALIZE({text}))", r"\pL\pN_"

    def framed(self, tables: list[str], steps: str, table: str, answers: dict[str, str]) -> str:
        return f"{_with([*tables, steps])}{_select(answers.items())}\nFROM {_LAST}"


class Postgres(Dialect):
    """The steps run for each row, so a filter on the result can use the table's indexes."""

    name, title, fence = "postgres", "PostgreSQL", "OFFSET 0"
    # Python's drivers take a per cent sign anywhere in a query for the start of a parameter.
    coded = f"{_INVISIBLE}|%"
    type_of = "CAST(PG_TYPEOF({}) AS TEXT)"
    types: ClassVar = {
        "number": "smallint|integer|bigint|real|double precision|numeric",
        "truth": "boolean",
        "moment": "date|time.* zone|interval",
    }

    def identifier(self, name: str) -> str:
        quoted = super().identifier(name)
        escaped = re.sub(r"[%\\\r\n]", lambda found: rf"\{ord(found[0]):04X}", quoted)
        return quoted if escaped == quoted else f"U&{escaped}"

    def comments_escaped(self, sql: str) -> str:
        return sql.replace("%", "\N{FULLWIDTH PERCENT SIGN}")

    def iso_text(self, cell: str) -> str:
        iso = f"REPLACE(TO_JSONB({cell}) #>> '{{}}', 'T', ' ')"  # a cast would follow DateStyle
        return f"CASE WHEN {self.is_a('moment', cell)} THEN {iso} ELSE {self.as_text(cell)} END"

    def added_name(self, name: str) -> str:
        if len(name.encode()) > 63:  # it would be cut short
            raise self.refusal(
                f"name a column {name!r}, which is over 63 bytes", "Shorten the class or the prefix"
            )
        return self.identifier(name)

    def same_name(self, name: str) -> bytes:
        return name.encode()[:63]

    def failure(self, message: str) -> str:
        return f"CAST({message} AS TIMESTAMP)"  # it quotes what it cannot cast

    def letters(self, text: str) -> tuple[str, str]:
        return f'LOWER(NORMALIZE({text}) COLLATE "und-x-icu")', "[:alnum:]_²³¹¼½¾"

    def framed(self, tables: list[str], steps: str, table: str, answers: dict[str, str]) -> str:
        columns = ((f"{_LAST}.{own}", name) for own, name in answers.items())
        return (
            f"{_with(tables)}{_select(columns)}\nFROM {table} AS {ROW}\n"
            f"CROSS JOIN LATERAL (\n{_with([steps])}SELECT * FROM {_LAST}\n) AS {_LAST}"
        )


def _with(parts: list[str]) -> str:
    return "WITH\n" + ",\n\n".join(parts) + "\n" if parts else ""


def _select(added: Iterable[tuple[str, str]]) -> str:
    return ",\n  ".join([f"SELECT\n  {ROW}.*", *(f"{value} AS {name}" for value, name in added)])


DIALECTS = {dialect.name: dialect() for dialect in (SQLite, DuckDB, Postgres)}


def dialect_named(name: str) -> Dialect:
    if (usual := name.lower().replace("postgresql", "postgres")) not in DIALECTS:
        raise unknown("dialect", name, DIALECTS)
    return DIALECTS[usual]
