"""Rules that a person wrote or edited, as `Scorecard(rules=...)` takes them."""

import re
import traceback
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from numbers import Real
from typing import NamedTuple

from rulelab.data.positive import class_places
from rulelab.data.target import Classes, Label, Number, Target
from rulelab.data.task import Task
from rulelab.errors import InputError, blaming, unknown, warn
from rulelab.rules.condition import Condition, phrases
from rulelab.rules.literals import Spellings
from rulelab.rules.parser import Body, Parser
from rulelab.rules.profile import are_profiles_on
from rulelab.rules.rule import Rule
from rulelab.rules.totals import by_cell, cases

Entry = str | dict[str, Label]

_KEYS = ("if", "points", "predict", "card")
_MOST_POINTS = 1000
_THEN = re.compile(r"(?<=\s)then(?=\s)", re.I)
_RESAMPLING = ("sklearn.model_selection", "sklearn.ensemble", "sklearn.calibration")
_are_checked = ContextVar("are_checked", default=False)


class GivenRule(NamedTuple):
    """Its `points` are fitted if they are None. With `predict` it is a policy, and has none.
    `card` is the class whose card it is on, or None for each card. Of two classes, only fixed
    points have one: on the other class's card they change sign. `where` starts a message."""

    conditions: tuple[Condition, ...]
    points: float | None = None
    predict: Label | None = None
    card: Label | None = None
    where: str = ""

    @property
    def wording(self) -> str:
        return " and ".join(phrases(self.conditions))

    @property
    def parts(self) -> frozenset[tuple[str, str, frozenset[str | float]]]:
        """Equal for rules that differ only in their order of conditions or labels."""
        parts = (part for condition in self.conditions for part in condition.parts)
        same = {"one of": "=", "none of": "!="}
        return frozenset((p.column, same.get(p.op, p.op), frozenset(p.values)) for p in parts)

    @property
    def entry(self) -> Entry:
        """As plain data, in the table's own spelling."""
        said = {key: getattr(self, key) for key in _KEYS[1:] if getattr(self, key) is not None}
        return {"if": self.wording, **said} if said else self.wording


def given_rules(
    entries: Sequence[object] | None,
    task: Task[Target],
    places: Sequence[str] = (),
    unused: Mapping[str, str] | None = None,
    vouched: Mapping[str, Collection[str]] | None = None,
) -> list[GivenRule]:
    """Each entry, in the names and labels of the task's own columns and classes.

    `places` say where each was written, and `unused` why other columns are not in the task.
    A label or class that the task lacks is a mistake, unless it is a fold of a larger table, or
    the label is `vouched` for.
    """
    reader, rules = _Reader(task, unused or {}, vouched or {}), list[GivenRule]()
    for at, entry in enumerate(entries or ()):
        where = places[at] if places else f"rule {at + 1}"
        with blaming(where):
            if rule := reader.rule(entry):
                _refuse_repeat(rule, rules)
                rules.append(rule._replace(where=where))
    return rules


@contextmanager
def as_checked() -> Iterator[None]:
    """For rules that have been checked before: any label that a task lacks is no mistake."""
    token = _are_checked.set(True)
    try:
        yield
    finally:
        _are_checked.reset(token)


class _Reader:
    def __init__(
        self, task: Task[Target], unused: Mapping[str, str], vouched: Mapping[str, Collection[str]]
    ) -> None:
        why = "was left out as an identifier. To use it, name it in X.attrs['keep']"
        unused = {name: why for name in task.schema if name not in task.table.columns} | {**unused}
        for name in (task.target.name, getattr(task.target, "event_name", None)):
            if name is not None:
                unused[str(name)] = "is the target"
        self._parser, self._target = Parser(task.table, unused), task.target
        self._vouched = vouched

    def rule(self, entry: object) -> GivenRule | None:
        """None for a rule about a class that this fold lacks."""
        said = _as_mapping(entry)
        body, then = self._body(_text(said["if"]))
        for stray in body.strays:
            if stray.label not in self._vouched.get(stray.column, ()):
                _absent(InputError(stray.message))
        _refuse_contradiction(body.conditions)
        read = _amount if isinstance(self._target, Number) else _whole
        points = read(said["points"]) if "points" in said else None
        if not isinstance(self._target, Classes):
            for key in {"predict", "card"} & said.keys():
                raise InputError(
                    f"`{key}` names a class, and the target is {self._target.noun}. Remove it, or "
                    "fix the rule's `points`"
                )
            return GivenRule(body.conditions, points)
        named: dict[str, object] = {"card": then} if then else {}
        named |= {key: said[key] for key in ("predict", "card") if key in said}
        classes = {key: _class(self._target, label) for key, label in named.items()}
        if None in classes.values():
            return None
        has_card = "predict" not in said and (points is not None or len(self._target.labels) > 2)
        card = classes.get("card") if has_card else None
        return GivenRule(body.conditions, points, classes.get("predict"), card)

    def _body(self, text: str) -> tuple[Body, str]:
        """With the class after any `then`. `predict` puts a rule's number before it."""
        readings = [(text, "")]
        if opening := re.match(r"(?i)if\s|\d+:\s", text):
            inner = text[opening.end() :]
            thens = [(inner[: t.start()], inner[t.end() :].strip()) for t in _THEN.finditer(inner)]
            readings = [*reversed(thens), (inner, ""), *readings]
        found, errors = [], []
        for body, then in readings:
            try:
                found.append((self._parser.body(body), then))
            except InputError as error:
                errors.append(error)
        if not found:
            raise errors[0]
        classes = Spellings(self._target.texts)
        return min(found, key=lambda f: len(f[0].strays) + bool(f[1] and not classes.find(f[1])))


def _class(target: Classes, label: object) -> Label | None:
    label = Spellings(target.texts).find(str(label)) or label
    if (place := class_places(target.labels, [label])[0]) >= 0:
        return target.labels[place]
    _absent(unknown("class", label, target.texts))
    return None


def _absent(error: InputError) -> None:
    """rulelab checks a whole table before it draws folds, and scikit-learn does not."""
    if _are_checked.get() or not are_profiles_on.get():
        return
    callers = (frame.f_globals.get("__name__", "") for frame, _ in traceback.walk_stack(None))
    if not any(name.startswith(_RESAMPLING) for name in callers):
        raise error
    warn(f"in this part of the rows: {error}")


def _as_mapping(entry: object) -> Mapping[str, object]:
    if not isinstance(entry, Mapping):
        return {"if": entry}
    said = {str(key).lower(): value for key, value in entry.items()}
    for key, value in zip(entry, entry.values(), strict=True):
        if str(key).lower() in _KEYS:
            if value is None:
                raise InputError(f"`{key}` has no value. Give it one, or remove it")
        elif ":" in str(key) and str(key).partition(":")[0] in _KEYS:
            raise InputError(f"put a space after the colon in `{key}`")
        elif value is None and "points" in said and re.fullmatch(r"[\d.]+", str(key)):
            raise InputError("write the points without a comma, as in 2500 or 0.5")
        elif value is None and "if" in said:
            raise InputError(
                f"between braces a comma ends the rule, which leaves {str(key)!r} over. Put the "
                "rule in quotes, as in {if: 'job is one of clerk, cook', points: 2}"
            )
        elif re.search(r"[\s<>=]", str(key)):
            raise InputError(
                "YAML splits this rule at its colon. Put it in single quotes, or to fix its "
                "points, write it as in {if: age > 30, points: 2}"
            )
        else:
            raise unknown("key", key, _KEYS)
    if "if" not in said:
        raise InputError("it has no `if`. Write it as in {if: age > 30, points: 2}")
    if "points" in said and "predict" in said:
        raise InputError("it has both `points` and `predict`. A policy has no points: keep one")
    return said


def _text(body: object) -> str:
    if isinstance(body, Rule):
        return str(body)
    if isinstance(body, Condition):
        return body.wording
    if not isinstance(body, str) or not body.strip():
        shown = "empty" if body is None or isinstance(body, str) else f"{body!r:.60}"
        raise InputError(f"a rule is a text such as age > 30, and this is {shown}")
    return body.strip()


def _whole(points: object) -> int:
    with suppress(ValueError, OverflowError):
        if isinstance(points, str | Real) and not isinstance(points, bool):
            number = float(points)
            if number.is_integer() and abs(number) <= _MOST_POINTS:
                return int(number)
    raise InputError(
        f"points must be a whole number from -{_MOST_POINTS} to {_MOST_POINTS}, not {points}"
    )


def _amount(amount: object) -> float:
    with suppress(ValueError, OverflowError):
        is_plain = isinstance(amount, str | Real) and not isinstance(amount, bool)
        if is_plain and abs(number := float(str(amount))) < 1e100:
            return number
    raise InputError(f"points must be an amount such as -2500 or 0.5, not {amount}")


def _refuse_contradiction(conditions: Sequence[Condition]) -> None:
    for tests in by_cell(part for condition in conditions for part in condition.parts):
        if len(tests) > 1 and not cases(tests).all(axis=1).any():
            is_range = all(test.operator.side for test in tests)
            mend = "A range has its lower end first" if is_range else "Give each a rule of its own"
            raise InputError(f"no value satisfies {' and '.join(phrases(tests))}. {mend}")


def _refuse_repeat(rule: GivenRule, earlier: Sequence[GivenRule]) -> None:
    """A policy may have the conditions of a band."""
    parts = rule.parts
    for other in earlier:
        are_alike = (rule.predict is None) == (other.predict is None)
        share_a_card = None in (rule.card, other.card) or rule.card == other.card
        if are_alike and share_a_card and other.parts == parts:
            raise InputError(f"{rule.wording} is at {other.where} already. Keep one")
