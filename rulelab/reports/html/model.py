"""The report of `rulelab fit`: the method on unseen rows, then the model on its training rows."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from itertools import compress

import numpy as np

from rulelab.data.leaks import Leak
from rulelab.data.task import Task
from rulelab.evaluation.aims import Aim, Costs
from rulelab.evaluation.class_measures import accuracy, area_under_roc, precision, recall
from rulelab.evaluation.leading import heading, leading_measures, leading_sentence
from rulelab.evaluation.prediction import FittedRules, Prediction, predict
from rulelab.evaluation.unseen import Validation
from rulelab.learners.base import RuleLearner
from rulelab.reports.cutoffs import cutoff_table
from rulelab.reports.html.card import CardFigures, left_out_table
from rulelab.reports.html.page import data_facts, page
from rulelab.reports.html.rules import growth_plot, overlap, roc_panels
from rulelab.rules.html import ClassCounts
from rulelab.rules.lines import POLICIES, RuleLine
from rulelab.rules.model import RuleModel
from rulelab.rules.tally import Tally
from rulelab.statistics.intervals import Estimate
from rulelab.statistics.roc import roc_curve, weighted_auc
from rulelab.text.tables import Shown, TextTable, percent

_GROWTH_ROWS = 50_000


def model_report(
    learner: RuleLearner,
    task: Task,
    notes: Sequence[str] = (),
    validation: Validation | None = None,
    leaks: Sequence[Leak] = (),
    aim: Aim | None = None,
) -> str:
    """`task` is what the learner was fitted on."""
    model: RuleModel = learner.rules_
    table = model.table(task.X)
    combiner, covers, tally = model.combination, model.covers(table), Tally(task)
    said = predict(FittedRules(model), replace(task, features=table))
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
    recurred, called = [], []
    if validation and not validation.is_of_given_rules:  # which are in every fold
        times = validation.recurrence(model, task.X)
        recurred = [f"{each} of {len(validation.models)}" for each in times]
    if len(model.tables) == 1 and len(model.classes) == 2:
        totals, _, heads = combiner.outcomes()
        called = [*compress(totals, heads == model.class_index(model.tables[0].label))]
    targets = range(len(model.classes)) if classes.focus is None else [classes.focus]
    curves = {t: roc_curve(task.y == t, said.scores[:, t], task.weights) for t in targets}
    cards = [CardFigures(model, card, said.rows, recurred) for card in combiner.cards]
    # Of several cards, part of one cannot be weighed against another.
    growth = cards[0].growth() if len(cards) == 1 else None
    rules = [] if cards else combiner.lines
    policies = model.policy_of(table)[:, None] == np.arange(len(model.policies))
    sample = np.random.default_rng(0).permutation(task.n_rows)[:_GROWTH_ROWS]
    area = partial(_area, model, covers[sample], task.without_features().take(sample))
    costs = Costs.of(model, model.positive, aim.prior if aim else None)
    leading = {m.name: m.interval(said) for m in leading_measures(said.rows, aim)}
    return page(
        "model",
        name=type(learner).__name__,
        model=model,
        task=task,
        notes=notes,
        validation=validation,
        leaks=leaks,
        lead=leading_sentence(leading) if leading else "",
        leading={heading(name): f"{each.value:.1f}%" for name, each in leading.items()},
        classes=classes,
        combiner=combiner,
        accuracy=_share(accuracy(said), 100),
        auc=_share(area_under_roc(said), 100),
        by_class=_by_class(said, classes.names),
        lines=counted(rules, reached),
        default=counted([combiner.otherwise()], covers),
        cards=cards,
        policies=counted(combiner.policy_lines, policies),
        how_policies=POLICIES,
        left_out=left_out_table(model, task) if cards else None,
        called=called,
        cutoffs=cutoff_table(said, model.positive, costs) if classes.focus is not None else None,
        recurred=recurred,
        roc=roc_panels(classes, counted(rules, covers), curves),
        growth=growth if cards else growth_plot("rules", area, len(model)),
        sampled=_GROWTH_ROWS if task.n_rows > _GROWTH_ROWS and not cards else None,
        overlap=[] if cards else overlap(covers, task.weights),
        facts=data_facts(task) | {"Settings": _settings(learner)},
    )


def _settings(learner: RuleLearner) -> str:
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
