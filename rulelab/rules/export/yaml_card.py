"""A model's rules as a file to edit, which card_file.py reads. See docs/editing.md."""

from collections.abc import Iterator
from math import inf
from textwrap import wrap
from typing import Any

import numpy as np
import yaml

from rulelab.data.positive import rarest
from rulelab.data.table import Column, Nominal, Numeric, SetValued, Table
from rulelab.data.target import Classes, Number
from rulelab.data.task import Task
from rulelab.data.values.codes import is_named_as_code
from rulelab.data.values.labels import as_text, meaning
from rulelab.errors import InputError
from rulelab.rules.doubts import shared_thresholds
from rulelab.rules.given import GivenRule, as_checked, given_rules
from rulelab.rules.model import RuleModel
from rulelab.rules.model_file import SavedModel
from rulelab.rules.operators import digits
from rulelab.rules.origin import NOT_OF_THE_SEARCH, Origin
from rulelab.rules.readouts import Risks
from rulelab.rules.rule import Rule
from rulelab.text.controls import one_line

_HOW = """\
# Edit, add or remove rules, then refit:  rulelab fit DATA --rules THIS_FILE
#   - age > 30                         its points are fitted
#   - {if: age > 30, points: 2}        these points stay
#   - {if: age > 30, predict: CLASS}   a policy: it decides, whatever the total"""
_BANDS = """\
# Adjoining bands share a threshold: move it in both, or they overlap or leave a gap.
# Rows in no band of a line get 0 points for it."""
_NO_CARD = "These rules were no card. Refitted, they add up points, and their order plays no part."
_LAST_FIT = "The refit has these only if you give their flags again."
_LEARNED = (
    "Leave this as it is. It keeps the refit from flattering rules learned from its own rows."
)
_WIDTH, _WIDEST_RULE = 90, 60

Row = tuple[GivenRule, Rule | None]  # what to write, and the model's rule for it if it has one


def yaml_of(saved: SavedModel) -> str:
    model, given = saved.model, _given(saved)
    rows = [*_rows(model, given)]
    if not rows:
        raise InputError("this model has no rule to edit")
    parts = [*_heading(model), ""]
    parts += [f"{key}: {_flow(value)}" for key, value in _flags(saved).items() if value]
    parts += ["", "rules:", *_laid_out(model, rows)]
    last_fit: dict[str, object] = {"cutoff": model.cutoff.probability} if model.cutoff else {}
    last_fit |= {"weighted": True} if model.profile and model.profile.weighted else {}
    if last_fit:
        parts += ["", _comment(_LAST_FIT), f"last_fit: {_flow(last_fit)}"]
    if origin := _origin(saved, given):
        parts += ["", _comment(_LEARNED), "learned:"]
        shared = shared_thresholds([rule for rule, _ in rows])
        record = origin.model_dump() | {"labels": _labels(model, rows), "shared": shared}
        parts += [f"  {key}: {_flow(value)}" for key, value in record.items() if value]
    return "\n".join(parts).replace("\n\n\n", "\n\n") + "\n"


def _heading(model: RuleModel) -> list[str]:
    how, now = _HOW, f"its {model.combination.unit} now"
    if model.readout:  # which has no policies
        how = how.rpartition("\n")[0]
        legend = f"After each rule: {now}, and its training rows."
        if model.kind is Number:
            legend += f" Points are amounts of {model.readout.target}, added to a fitted base."
    else:
        about = "its class" if len(model.classes) > 2 else f"class {model.classes[model.positive]}"
        figures = f"{now}, " * model.is_card + "its training rows"
        legend = f"After each rule: {figures}, and the share of them in {about}."
    return [how, _BANDS, _comment(legend), *[_comment(_NO_CARD)] * (not model.is_card)]


def _given(saved: SavedModel) -> list[GivenRule]:
    """The rules that the model was given, read against the names and labels that it keeps."""
    model, none = saved.model, np.empty(0, int)
    if not saved.params.get("rules") or not model.is_card:
        return []
    columns: dict[str, Column] = {}
    for name, kind in model.schema.items():
        labels = tuple(dict.fromkeys(model.known.get(name, ())))
        kinds = {"nominal": Nominal(none, labels), "set": SetValued(none, none, labels)}
        columns[name] = kinds.get(kind) or Numeric(np.empty(0), kind)  # type: ignore[assignment]
    with as_checked():
        target = model.kind(none) if model.readout else Classes.of(model.classes)
        task = Task(Table(columns, 0), target, none)
        return given_rules(saved.params["rules"], task)


def _rows(model: RuleModel, given: list[GivenRule]) -> Iterator[Row]:
    """Each rule once. One that was given stays, though it came to 0 points."""
    fixed = {(rule.parts, rule.card): rule for rule in given if rule.points is not None}
    has_many, written = len(model.classes) > 2, set()
    is_usual = model.readout or (not has_many and model.positive == rarest(model.class_counts))
    for rule in (rule for rule in model if rule.conditions):
        own = GivenRule(rule.conditions, card=rule.label if has_many else None)
        if (own.parts, own.card) in written:
            continue
        written |= {(own.parts, own.card), (own.parts, None)}
        cards = [None, *([rule.label] if has_many else model.classes)]
        if any((own.parts, card) in fixed for card in cards):
            card = None if is_usual else rule.label
            own = own._replace(points=_plain(rule.weight or 0), card=card)
        yield own, rule
    for left in (rule for rule in given if rule.predict is None):
        if (left.parts, left.card if has_many else None) not in written:
            yield left._replace(points=left.points and _plain(left.points)), None
    for policy in model.policies:
        yield GivenRule(policy.conditions, predict=policy.label), policy


def _plain(number: float) -> float:
    """Without a needless .0."""
    return int(number) if number % 1 == 0 and abs(number) < 1e16 else number


def _laid_out(model: RuleModel, rows: list[Row]) -> Iterator[str]:
    """A line's rules stand together. Policies keep their order, in which the first decides."""
    lines: dict[object, list[tuple[str, str]]] = {}
    for given, rule in rows:
        columns = frozenset(condition.column for condition in given.conditions)
        key = given.predict is None and (len(model.classes) > 2 and given.card, columns)
        entry = given.entry
        text = f"- {_flow(entry)}" if isinstance(entry, dict) else _dumped([entry], False)
        lines.setdefault(key, []).append((text, _figures(model, given, rule)))
    sizes = [len(text) for line in lines.values() for text, _ in line]
    width = max((size for size in sizes if size <= _WIDEST_RULE), default=0)
    for at, line in enumerate(lines.values()):
        yield from [""] * bool(at)
        yield from (f"  {text:{width}}  # {figures}".rstrip() for text, figures in line)


def _figures(model: RuleModel, given: GivenRule, rule: Rule | None) -> str:
    if rule is None:
        return f"{0:3}"
    rows = f"{rule.rows:{len(f'{sum(model.class_counts):,}')},} rows"
    if readout := model.readout:
        # Without commas, so that an amount can be copied between braces.
        said = {each.weight: readout.says(each.weight or 0).replace(",", "") for each in model}
        return f"{said[rule.weight]:>{max(3, *map(len, said.values()))}} {rows}"
    is_worth = model.tables and given.predict is None and rule.weight is not None
    points = f"{rule.weight:+3.0f}" if is_worth else " " * 3 * bool(model.tables)
    head = model.classes.index(rule.label) if len(model.classes) > 2 else model.positive
    rate = f"{rule.counts[head] / rule.rows:6.1%}" if rule.rows else ""
    return f"{points} {rows} {rate}"


def _flags(saved: SavedModel) -> dict[str, object]:
    """Those of `fit` under which the refit reads the file, and faces the way, that this did."""
    model, reading, signs = saved.model, saved.reading, saved.params.get("monotonic")
    signs = signs if isinstance(signs, dict) else {}
    kinds, scale, known = model.columns, model.scale, model.known

    nominal = {name: known.get(name, []) for name in kinds if kinds[name] == "nominal"}
    if saved.target and len(model.classes) > 2:  # or many codes would be read as a number
        nominal[saved.target] = [*map(as_text, model.classes)]

    def seems_numeric(name: str) -> bool:
        labels = nominal[name]
        are_numbers = all(isinstance(meaning(x), float) and x[-1].isdigit() for x in labels)
        return bool(labels) and are_numbers and not is_named_as_code(name)

    survival = {}
    if isinstance(risks := model.readout, Risks):
        event = "=".join(filter(None, [risks.event, ",".join(reading.events)]))
        survival = {"event": event, "at": [*map(_plain, risks.horizons)]}
    return {
        "target": saved.target or (model.readout and model.readout.target),
        "numeric": model.kind is Number,
        **survival,
        "positive": len(model.classes) == 2 and as_text(model.classes[model.positive]),
        "scale": scale and ":".join(map(digits, (scale.score, scale.odds, scale.doubling))),
        "increasing": [name for name in signs if signs[name] > 0],
        "decreasing": [name for name in signs if signs[name] < 0],
        "missing": reading.missing,
        "decimal": reading.decimal == "," and ",",
        "date_order": reading.date_order,
        "nominal": [*filter(seems_numeric, nominal)],
        "numbers": [n for n in kinds if kinds[n] == "numeric" and is_named_as_code(n)],
        "sets": [n for n in kinds if kinds[n] == "set" and n not in reading.words],
        "words": [n for n in kinds if n in reading.words],
    }


def _origin(saved: SavedModel, given: list[GivenRule]) -> Origin | None:
    """That of the rules that the model was given, with any columns that its own search added."""
    named = {rule.parts for rule in given}
    found = (rule for rule in saved.model if GivenRule(rule.conditions).parts not in named)
    if not (added := [condition.column for rule in found for condition in rule.conditions]):
        return saved.origin
    settings = {k: v for k, v in saved.params.items() if k not in NOT_OF_THE_SEARCH}
    earlier = saved.origin or Origin(by=saved.algorithm, settings=settings, chose=(), among=())
    chose, among = (*earlier.chose, *added), (*earlier.among, *saved.model.schema)
    both = {"chose": tuple(dict.fromkeys(chose)), "among": tuple(dict.fromkeys(among))}
    return earlier.model_copy(update=both)


def _labels(model: RuleModel, rows: list[Row]) -> dict[str, list[str]]:
    labels: dict[str, set[str]] = {}
    for test in (test for given, _ in rows for test in given.conditions):
        if test.values and model.schema[test.column] in ("nominal", "set"):
            labels.setdefault(test.column, set()).update(map(as_text, test.values))
    return {name: sorted(own) for name, own in labels.items()}


class _Dumper(yaml.SafeDumper):
    def represent_str(self, data: str) -> yaml.ScalarNode:
        """In double quotes, a line break is spelt out, and so a rule keeps to one row."""
        style = None if data.isprintable() else '"'
        return self.represent_scalar("tag:yaml.org,2002:str", data, style)


_Dumper.add_representer(str, _Dumper.represent_str)


def _dumped(value: Any, is_flow: bool) -> str:
    options: dict[str, Any] = {"allow_unicode": True, "sort_keys": False, "width": inf}
    return yaml.dump(value, Dumper=_Dumper, default_flow_style=is_flow, **options).rstrip("\n")


def _flow(value: object) -> str:
    return _dumped([value], True)[1:-1]


def _comment(text: str) -> str:
    printable = "".join(filter(str.isprintable, one_line(text)))
    return "\n".join(f"# {row}" for row in wrap(printable, _WIDTH))
