"""CN2: Clark and Niblett (1989), with the Laplace estimate of Clark and Boswell (1991)."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

import numpy as np
from scipy.special import chdtri

from rulelab.data.task import Task
from rulelab.engine import heuristics
from rulelab.engine.beam import Beam, Searched, Tests
from rulelab.engine.binned import NUMERIC, SET, BinnedTable
from rulelab.engine.binning import by_gaps, most_cuts
from rulelab.engine.covering import Covering, in_turns
from rulelab.engine.rows import pack, unpack
from rulelab.engine.tally import class_stats
from rulelab.learners.base import RuleLearner
from rulelab.learners.common.sampling import sampled
from rulelab.learners.parameters import Cap, Cuts, Share
from rulelab.rules.model import RuleModel
from rulelab.rules.rule import Rule

Learned = tuple[Tests, int]  # and the class


@dataclass(kw_only=True, eq=False, repr=False)
class CN2(RuleLearner):
    """Rules found one at a time by beam search, each removing the rows it accounts for.

    Parameters
    ----------
    ordered : a list in which the first rule decides, rather than rules for each class that vote
        with their counts.
    beam_width : the size of the star; None searches exhaustively.
    significance : the confidence, such as 0.99, with which a rule's classes must differ from
        the prior by the likelihood ratio test; 0 asks for none.
    missing : in training, a missing value passes a test in part ("fractional") or "never".
        In the fitted model it never does.
    max_length, max_rules : the most conditions in a rule, and rules in all.
    max_cuts : as in `PRIE`.
    search_rows : a larger table's rules are sought on a stratified sample of this many rows,
        and counted on all; None never samples.
    """

    ordered: bool = False
    beam_width: Cap = 5
    significance: Share = 0.0
    missing: Literal["fractional", "never"] = "fractional"
    max_length: Cap = None
    max_rules: Cap = None
    max_cuts: Cuts = "auto"
    search_rows: Cap = 20_000

    @property
    def has_default_class(self) -> bool:  # type: ignore[override]
        return self.ordered

    def learn(self, task: Task) -> RuleModel:
        sample = sampled(task, self.search_rows, 0, "CN2", "search_rows")
        binned = by_gaps(sample, most_cuts(task, self.max_cuts))
        if self.missing == "fractional":
            _share_missing_values(binned)
        beam = Beam(binned, self.beam_width)
        if self.ordered:
            rules = distinct_rules(list(self._rule_list(beam)), binned, task)
            return RuleModel.counted(rules, task, "first-match")
        prior = sample.target.prior
        per_class = [self._rules_for(target, beam, prior) for target in range(len(prior))]
        rules = distinct_rules(in_turns(per_class, self.max_rules), binned, task)
        return RuleModel.counted(rules, task, "summed-counts", default=task.target.prior)

    def _rules_for(self, target: int, beam: Beam, prior: np.ndarray) -> Iterator[Learned]:
        """Only the covered positives leave, and the prior stays as it was."""
        rows = beam.binned.rows
        covering, stats = Covering(rows.everything), class_stats(rows, target)
        while stats["positive"].sum() >= 1:
            tests = self._search(beam, covering, stats, prior, target).best
            if not tests:
                return
            yield tests, target
            _remove(_shares(beam.binned, tests, rows.of_class(target)), stats, covering)

    def _rule_list(self, beam: Beam) -> Iterator[Learned]:
        """All covered rows leave, and the prior is that of the rows that remain."""
        rows = beam.binned.rows
        covering, stats = Covering(rows.everything), class_stats(rows, 0)
        weights, y = stats["rows"], rows.y
        for _ in covering.steps(self.max_rules):
            prior = np.bincount(y + 1, weights)[1:]
            searches = []
            for target in range(len(prior)):
                stats["positive"] = weights * (y == target)
                stats["negative"] = weights * (y != target)
                searches.append(self._search(beam, covering, stats, prior / prior.sum(), target))
            tests = max(searches, key=lambda searched: searched.quality).best
            if not tests:
                return
            shares = _shares(beam.binned, tests, rows.everything)
            yield tests, int(np.bincount(y + 1, weights * shares)[1:].argmax())
            _remove(shares, stats, covering)

    def _search(
        self, beam: Beam, covering: Covering, stats: np.ndarray, prior: np.ndarray, target: int
    ) -> Searched:
        laplace = heuristics.laplace(len(prior), prior[target])
        significance = prior, critical_ratio(self.significance, len(prior))
        return beam.search(covering.remaining, stats, laplace, self.max_length, significance)


def _share_missing_values(binned: BinnedTable) -> None:
    """Let a row that lacks a value pass a test on it in part: by half for a bound, and by one in
    the number of values for `=`."""
    shares = np.where(binned.kinds == NUMERIC, 0.5, 1 / np.maximum(binned.sizes, 2))
    has_gaps = [column.kind != SET and column.codes.min() < 0 for column in binned.columns]
    binned.spans["share"] = np.where(has_gaps, shares, 0)


def _shares(binned: BinnedTable, tests: Tests, within: np.ndarray) -> np.ndarray:
    """How much of each slot passes every test; nothing, outside the bitset `within`."""
    shared = [test for test in tests if binned.spans["share"].item(binned.column_of(test))]
    slots = np.flatnonzero(unpack(binned.cover([t for t in tests if t not in shared], within)))
    parts, shares = np.ones(len(slots)), np.zeros(binned.rows.size)
    for test in shared:
        index, _, _, low, stop, _ = binned.tests.item(test)
        (*_, missing, share), cells = binned.spans.item(index), binned.cells[index][slots]
        parts *= np.where(cells == missing, share, (low <= cells) & (cells < stop))
    shares[slots] = parts
    return shares


def _remove(shares: np.ndarray, stats: np.ndarray, covering: Covering) -> None:
    """Take away each row's covered share of its weight."""
    fields, slots = stats.view(float).reshape(len(stats), -1), np.flatnonzero(shares > 0)
    fields[slots] *= (1 - shares[slots])[:, None]
    covering.mark(pack(shares == 1))


def critical_ratio(significance: float, classes: int) -> float:
    """The likelihood ratio that a rule must pass.

    >>> round(critical_ratio(0.99, classes=2), 2)
    6.63
    """
    return float(chdtri(max(classes - 1, 1), 1 - significance)) if significance else 0.0


def distinct_rules(learned: list[Learned], binned: BinnedTable, task: Task) -> list[Rule]:
    """Without redundant conditions, and once for each class and set of rows."""
    rules = {}
    for tests, target in learned:
        cover = binned.cover(tests)
        key = (target, cover.tobytes())
        # Shares of missing values alone can make a rule look right.
        is_ever_right = binned.rows.class_counts(cover)[target] > 0
        if key not in rules and is_ever_right and (body := binned.body(binned.essential(tests))):
            rules[key] = Rule(body, task.target.labels[target])
    return list(rules.values())
