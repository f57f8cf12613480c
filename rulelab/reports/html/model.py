"""The report of `rulelab fit`: the method on unseen rows, then the model on its training rows."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from itertools import compress
from typing import Any

import numpy as np

from rulelab.data.leaks import Leak
from rulelab.data.task import Task
from rulelab.evaluation.aims import Aim, Costs
from rulelab.evaluation.class_measures import accuracy, area_under_roc, precision, recall
from rulelab.evaluation.leading import heading, leading_measures, leading_sentence
from rulelab.evaluation.measures import MEASURES
from rulelab.evaluation.prediction import FittedRules, Prediction, predict
from rulelab.evaluation.unseen import Validation
from rulelab.learners.base import RuleEstimator
from rulelab.reports.cutoffs import cutoff_table
from rulelab.reports.html.amounts import predicted_against_observed
from rulelab.reports.html.card import SAMPLED_ROWS, CardFigures, left_out_table, sample_of
from rulelab.reports.html.kaplan_meier import curves_by_total
from rulelab.reports.html.page import data_facts, page
from rulelab.reports.html.rules import growth_plot, overlap, roc_panels
from rulelab.rules.html import ClassCounts
from rulelab.rules.lines import POLICIES, RuleLine
from rulelab.rules.model import RuleModel
from rulelab.rules.readouts import Amounts, Readout
from rulelab.rules.tally import Tally
from rulelab.statistics.intervals import Estimate
from rulelab.statistics.roc import roc_curve, weighted_auc
from rulelab.text.tables import Shown, TextTable, percent

#: The parts of the page that only some targets have.
_OPTIONAL = "lead classes lines policies left_out called cutoffs overlap observed curves"


def model_report(
    learner: RuleEstimator,
    task: Task[Any],
    notes: Sequence[str] = (),
    validation: Validation | None = None,
    leaks: Sequence[Leak] = (),
    aim: Aim | None = None,
) -> str:
    """`task` is what the learner was fitted on."""
    model: RuleModel = learner.rules_
    said = predict(FittedRules(model), replace(task, features=model.table(task.X)))
    recurred = []
    if validation and not validation.is_of_given_rules:  # which are in every fold
        times = validation.recurrence(model, task.X)
        recurred = [f"{each} of {len(validation.models)}" for each in times]
    cards = [CardFigures(model, card, said.rows, recurred) for card in model.combination.cards]
    # Of several cards, part of one cannot be weighed against another.
    own: dict[str, Any] = {"growth": cards[0].growth() if len(cards) == 1 else None}
    own |= dict.fromkeys(_OPTIONAL.split(), ())
    if model.readout:
        own |= _of_readout(model.readout, said, validation)
    else:
        own |= _of_classes(model, task, said, aim)
    is_sampled = task.n_rows > SAMPLED_ROWS and not model.tables
    return page(
        "model",
        name=type(learner).__name__,
        model=model,
        task=task,
        notes=notes,
        validation=validation,
        leaks=leaks,
        combiner=model.combination,
        cards=cards,
        recurred=recurred,
        metric=heading(task.target.validated_by[0]),
        sampled=SAMPLED_ROWS if is_sampled else None,
        facts=data_facts(task) | {"Settings": _settings(learner)},
        **own,
    )


def _of_readout(
    readout: Readout, said: Prediction[Any], validation: Validation | None
) -> dict[str, Any]:
    """What the page has for a number, or for a time to an event."""
    trained = {}
    for measure in map(MEASURES.__getitem__, said.target.validated_by):
        if (value := measure.value(said)) is not None:
            text = f"{value:,.{measure.sized([value]).digits}f}"
            trained[heading(measure.name)] = f"{value:z.1f}%" if measure.percent else text
    if isinstance(readout, Amounts):
        unseen = validation and validation.said
        return {"trained": trained, "observed": predicted_against_observed(unseen or said, readout)}
    return {"trained": trained, "curves": curves_by_total(said, readout, readout.horizons)}


def _of_classes(model: RuleModel, task: Task, said: Prediction, aim: Aim | None) -> dict[str, Any]:
    table = said.rows.table
    combiner, covers, tally = model.combination, model.covers(table), Tally(task)
    positive = task.target.chosen_label or (model.tables[0].label if model.tables else None)
    classes = ClassCounts.of(model.classes, task.target.sizes(task.weights), positive)
    classes = replace(classes, rows=None if task.weights is None else task.n_rows)
    uncovered = np.logical_not(covers.any(axis=1))

    def counted(lines: Sequence[RuleLine], rows: np.ndarray) -> list[RuleLine]:
        """On these rows, which may have weights. `rows` has a column for each rule."""
        owns = (rows[:, line.number - 1] if line.number else uncovered for line in lines)
        return [
            line._replace(counts=tally.weighted(own), rows=classes.rows and int(own.sum()))
            for line, own in zip(lines, owns, strict=True)
        ]

    # A rule in a list speaks only for the rows that reach it.
    reached = combiner.deciders(covers) if combiner.is_list else covers
    called = []
    if len(model.tables) == 1 and len(model.classes) == 2:
        totals, _, heads = combiner.outcomes()
        called = [*compress(totals, heads == model.class_index(model.tables[0].label))]
    targets = range(len(model.classes)) if classes.focus is None else [classes.focus]
    curves = {t: roc_curve(task.y == t, said.scores[:, t], task.weights) for t in targets}
    cards = combiner.cards
    rules = [] if cards else combiner.lines
    policies = model.policy_of(table)[:, None] == np.arange(len(model.policies))
    sample, drawn = sample_of(task)
    area = partial(_area, model, covers[drawn], sample)
    costs = Costs.of(model, model.positive, aim.prior if aim else None)
    leading = {m.name: m.interval(said) for m in leading_measures(said.rows, aim)}
    right, auc = _share(accuracy(said), 100), _share(area_under_roc(said), 100)
    trained = {heading(name): f"{each.value:.1f}%" for name, each in leading.items()}
    growth = {} if cards else {"growth": growth_plot("rules", area, len(model))}
    return growth | {
        "lead": leading_sentence(leading) if leading else "",
        "trained": (trained or {"accuracy": right}) | ({"AUC": auc} if auc else {}),
        "classes": classes,
        "by_class": _by_class(said, classes.names),
        "lines": counted(rules, reached),
        "default": counted([combiner.otherwise()], covers),
        "policies": counted(combiner.policy_lines, policies),
        "how_policies": POLICIES,
        "left_out": left_out_table(model, task) if cards else None,
        "called": called,
        "cutoffs": cutoff_table(said, model.positive, costs) if classes.focus is not None else None,
        "roc": roc_panels(classes, counted(rules, covers), curves),
        "overlap": [] if cards else overlap(covers, task.weights),
    }


def _settings(learner: RuleEstimator) -> str:
    settings = learner.get_params()
    if isinstance(given := settings.get("rules"), list | tuple):  # the card shows them
        settings["rules"] = f"{len(given)} given"
    return ", ".join(f"{name}={value}" for name, value in settings.items())


def _share(figure: Estimate | None, whole: float = 1) -> str:
    return percent(figure.value / whole) if figure else ""


def _by_class(said: Prediction, names: Sequence[str]) -> TextTable:
    header = ["class", "rows", "of those, found (recall)"]
    header += ["times predicted", "of those, right (precision)"]
    rows = []
    for at, name in enumerate(names):
        found, right = (_share(measure(said, at)) or "–" for measure in (recall, precision))
        size, called = said.target.counts[at], (said.predicted == at).sum()
        rows.append([name, Shown(f"{size:,}"), Shown(found), Shown(f"{called:,}"), Shown(right)])
    return TextTable(header, rows)


def _area(model: RuleModel, covers: np.ndarray, rows: Task, size: int) -> Estimate | None:
    """The AUC of the model cut short after `size` rules."""
    rules, first = model.rules[:size], covers[:, :size]
    left = Tally(rows).weighted(np.logical_not(first.any(axis=1)))
    default = model.default if size == len(model) or not left.any() else tuple(left / left.sum())
    cut_short = replace(model.combination, rules=rules, default=default)
    return weighted_auc(rows.y, cut_short.probabilities(first), rows.weights)
