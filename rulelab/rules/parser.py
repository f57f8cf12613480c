"""From a rule's text back to its conditions: as rulelab prints it, or as people type it.

Names and labels may hold `and` or an operator, and in a CSV they have no quotes. So there is no
grammar that splits the text: each split is tried against the table's own names and labels.
"""

import re
from collections.abc import Iterable, Iterator
from functools import cache, reduce
from typing import NamedTuple

from rulelab.data.table import Numeric, Table
from rulelab.data.values.codes import is_named_as_code
from rulelab.data.values.labels import key
from rulelab.errors import InputError, unknown
from rulelab.rules.condition import Condition
from rulelab.rules.literals import QUOTED, Spellings, missing_hint, quantity, unquoted
from rulelab.rules.operators import OPERATORS

_ABSENT = "(?:missing|null|empty|blank)"
# How each operator may be written, the longer before those that they start with.
_SIGNS = {"<=": "<=|=<|≤", ">=": ">=|=>|≥", "!=": "!=|<>|≠", "<": "<", ">": ">", "=": "==?"}
_WORDS = {
    "is known": f"is (?:known|not {_ABSENT})$",
    "is missing": f"is (?:{_ABSENT}|not known)$",
    "none of": "(?:is )?(?:none of|not one of|not in)",
    "one of": "(?:is )?(?:one of|any of|in)",
    "between": "(?:is )?between",
    "contains": "contains",
    "!=": "is not",
    "=": "is",
}
_FORMS = [
    *_SIGNS.items(),
    *(
        (op, r"(?<!\S)" + form.replace(" ", r"\s+") + r"(?![^\s(\[])")
        for op, form in _WORDS.items()
    ),
]
_OPERATOR = re.compile("|".join(f"({form})" for _, form in _FORMS), re.I)
_CLEAR_OPERATOR = re.compile(r"[<>=≤≥≠]|\sis (missing|known|one of|none of)\b|\scontains\s", re.I)
_AND = re.compile(r"(?<=\s)(?:and|&&?)(?=\s)", re.I)
_OR = re.compile(r"\s(?:or|\|\|?)\s", re.I)
_THE_REST = re.compile(r"^otherwise$|^any other \S|\(or any other(?:, or missing)?\)$")
_TURNED = {"<": ">", "<=": ">=", ">": "<", ">=": "<=", "=": "=", "!=": "!="}


class Stray(NamedTuple):
    """A label that its column does not have."""

    column: str
    label: str
    message: str


class Body(NamedTuple):
    """What a rule's text says, with any `strays` as they are written."""

    conditions: tuple[Condition, ...]
    strays: tuple[Stray, ...] = ()

    def joined(self, other: "Body") -> "Body":
        return Body(self.conditions + other.conditions, self.strays + other.strays)


class Parser:
    """`unused` says of each column that rules may not test why that is."""

    def __init__(self, table: Table, unused: dict[str, str] | None = None) -> None:
        self._columns, self._unused = table.columns, unused or {}
        self._names = Spellings([*self._columns, *self._unused])
        self._labels: dict[str, Spellings] = {}

    def body(self, text: str) -> Body:
        """Of the readings with the fewest unknown labels, the one with the most conditions."""
        joints = [(0, 0), *(found.span() for found in _AND.finditer(text)), (len(text),) * 2]
        errors: dict[int, InputError] = {}

        @cache
        def rest(first: int) -> Body | None:
            if first == len(joints) - 1:
                return Body(())
            best, start = None, joints[first][1]
            for last in range(first + 1, len(joints)):
                try:
                    head = self._phrase(text[start : joints[last][0]].strip())
                except InputError as error:
                    if first not in errors or isinstance(errors[first], _CutShortError):
                        errors[first] = error
                    continue
                if (tail := rest(last)) is not None:
                    whole = head.joined(tail)
                    best = whole if best is None or len(whole.strays) < len(best.strays) else best
                    if not best.strays:
                        break
            return best

        if (found := rest(0)) is None:
            raise errors[max(errors)]
        return found

    def _phrase(self, text: str) -> Body:
        found, errors = [], []
        for name, tests in self._readings(text):
            try:
                found.append(_as_one([self._test(name, *test) for test in tests]))
            except InputError as error:
                errors.append(error)
        best = min(found, key=lambda body: len(body.strays), default=None)
        if _THE_REST.search(text) and (best is None or best.strays):
            raise InputError(
                "this is the band of the rows that are left, which has no rule and 0 points. To "
                "give it points, name just its labels, as in job is one of clerk, cook"
            )
        if best is not None:
            return best
        if text.startswith("(") and text.endswith(")") and not _OR.search(text):
            return self.body(text[1:-1])
        raise _of_or(text) or (errors[0] if errors else self._unread(text))

    def _readings(self, text: str) -> Iterator[tuple[str, list[tuple[str, str]]]]:
        """Each column that the text may test, with the operators and values that are left."""
        signs = [*_operators(text)]
        for op, start, end in reversed(signs):
            if (name := self._names.find(text[:start].strip())) is not None:
                yield name, [(op, text[end:].strip())]
        if signs and signs[0][0] in _TURNED:  # 3 < x <= 7, or 3 < x
            (op, start, middle), (last, end, after) = signs[0], signs[-1]
            first = _TURNED[op], text[:start].strip()
            is_range = len(signs) > 1 and op[0] == last[0] and op[0] in "<>"
            if is_range and (name := self._names.find(text[middle:end].strip())) is not None:
                both = [first, (last, text[after:].strip())]
                yield name, both if op[0] == "<" else both[::-1]
            name = self._names.find(text[middle:].strip())
            if isinstance(self._columns.get(name or ""), Numeric):
                yield str(name), [first]

    def _test(self, name: str, op: str, text: str) -> Body:
        if name not in self._columns:
            raise InputError(f"no rule can test {name!r}, which {self._unused[name]}")
        column = self._columns[name]
        if op == "between":
            if len(ends := _AND.split(text)) != 2:
                raise _CutShortError(f"write a range as {name} between 3 and 7, or 3 < {name} <= 7")
            low, high = (end.strip() for end in ends)
            return self._test(name, ">=", low).joined(self._test(name, "<=", high))
        if column.kind not in OPERATORS[op].kinds:
            raise InputError(_misfit(name, column.kind, op))
        if op in ("is missing", "is known"):
            return Body((Condition(name, op),))
        if op not in ("one of", "none of"):
            value, strays = self._value(name, text)
            return Body((Condition(name, op, value),), strays)
        found, errors = [], []
        for items in _lists(text):
            try:
                values, each = zip(*(self._value(name, item) for item in items), strict=True)
                found.append(Body((Condition(name, op, values),), sum(each, ())))
            except InputError as error:
                errors.append(error)
        if not found:
            raise errors[0]
        return min(found, key=lambda body: len(body.strays))

    def _value(self, name: str, text: str) -> tuple[str | float, tuple[Stray, ...]]:
        column = self._columns[name]
        if not text:
            raise _CutShortError(f"a value for {name} is lacking")
        if isinstance(column, Numeric):
            return quantity(text, name, column), ()
        if name not in self._labels:
            self._labels[name] = Spellings(column.values)
        if (label := self._labels[name].find(text)) is not None:
            return label, ()
        label = unquoted(text)
        stray = f"{unknown(f'{name} label', label, column.values)}{missing_hint(name, label)}"
        if label == text and (_CLEAR_OPERATOR.search(text) or text[0] in "\"'"):
            raise _CutShortError(stray)  # more likely a part of the rule than a label
        if label == text and _OR.search(text):
            stray += f". For either of two, write: {name} is one of {', '.join(_OR.split(text))}"
        return label, (Stray(name, label, stray),)

    def _unread(self, text: str) -> InputError:
        """For a text in which no column was found before an operator."""
        signs = [*_operators(text)]
        if not signs or not signs[0][1]:
            return _CutShortError(
                f"{text!r} is not a condition. Write a column, an operator and a value, as in "
                "age > 30, 20 < age <= 30, job = clerk, job is one of clerk, cook, age is missing"
            )
        signs = [sign for sign in signs if _CLEAR_OPERATOR.match(text, sign[1])] or signs
        typed = text[: signs[0][1]].strip()
        if not any(map(str.isalpha, typed)):  # a lower end
            typed = text[signs[0][2] : signs[-1][1] if signs[1:] else None].strip()
        if self._names.find(typed) is not None:
            return InputError(f"write a range with its lower end first, as in 3 < {typed} <= 7")
        return unknown("column", unquoted(typed), self._columns)


class _CutShortError(InputError):
    """A longer stretch of the text may have a more telling fault."""


def mentioned(texts: Iterable[str], names: Iterable[str]) -> list[str]:
    """The names that stand where a condition's column does, before there is a table to ask."""
    before = {key(text[:start]).rstrip("\"'") for text in texts for _, start, _ in _operators(text)}
    joined = "\n".join(before)
    opening = r"""(?m)(?:^|[<>=≤≥(&:]|\band |^if ) ?["']?"""
    return [name for name in names if re.search(f"{opening}{re.escape(key(name))}$", joined)]


def _as_one(ends: list[Body]) -> Body:
    """A range that an operator has a name for is one condition."""
    body = reduce(Body.joined, ends)
    if [test.op for test in body.conditions] != [">", "<="]:
        return body
    floor, ceiling = body.conditions
    return Body((Condition(floor.column, "in", floor.values + ceiling.values),))


def _operators(text: str) -> Iterator[tuple[str, int, int]]:
    """Each that could be one, and where it starts and ends."""
    for found in _OPERATOR.finditer(text):
        yield _FORMS[int(found.lastindex or 1) - 1][0], *found.span()


def _lists(text: str) -> Iterator[list[str]]:
    """The ways to read a list. As rulelab prints one, only double quotes count."""
    inside = text[1:-1] if text[:1] + text[-1:] in ("()", "[]", "{}") else text
    for listed, quoted in dict.fromkeys([(inside, QUOTED), (text, r'"(?:[^"]|"")*"')]):
        yield [item.strip() for item in re.findall(rf"\s*({quoted}|[^,]*)\s*,", f"{listed},")]


def _of_or(text: str) -> InputError | None:
    if sum(bool(_CLEAR_OPERATOR.search(side)) for side in _OR.split(text)) < 2:
        return None
    return InputError(
        "a rule has no `or`. Write each side as a rule of its own, or for labels of one column, "
        "as in job is one of clerk, cook"
    )


def _misfit(name: str, kind: str, op: str) -> str:
    if kind == "set":
        return f"{name} holds sets. Test it as in {name} contains ..."
    if op == "contains":
        return f"`contains` tests a set, and {name} holds none. Use `=`, or pass --words {name!r}"
    mend = f". If they are quantities, pass --numbers {name!r}" * is_named_as_code(name)
    return f"{name} holds labels, which have no order. Use `=` or `is one of`{mend}"
