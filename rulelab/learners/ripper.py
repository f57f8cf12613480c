"""RIPPER (Cohen 1995), in the form of Weka's JRip."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Annotated

import numpy as np
from pydantic import Field

from rulelab.data.order import with_canonical_rows
from rulelab.data.task import Task
from rulelab.engine import heuristics
from rulelab.engine.beam import Beam, Tests
from rulelab.engine.binned import NUMERIC, BinnedTable
from rulelab.engine.binning import by_gaps
from rulelab.engine.bitset import ONE, count, lowest_bit
from rulelab.engine.description_length import exception_bits, rule_bits
from rulelab.engine.kernel import kernel
from rulelab.engine.rows import Rows, size
from rulelab.engine.tally import class_stats
from rulelab.learners.base import RuleLearner
from rulelab.learners.parameters import Cap, Count, Cuts, Seed
from rulelab.rules.model import RuleModel
from rulelab.rules.rule import Rule

# Rules are added until the description is this many bits longer than the shortest so far.
_SURPLUS_BITS = 64


@dataclass(kw_only=True, eq=False, repr=False)
class RIPPER(RuleLearner):
    """A short rule list: each rule is grown, pruned on held-out rows, and later revised.

    Parameters
    ----------
    folds : one row in this many is held out to prune a rule.
    min_positives : a rule stops growing when its best test keeps fewer rows of its class.
    optimizations : how many times the rules of each class are revised.
    max_length : the most conditions in a rule.
    max_rules : the most rules; those that get the most training rows right are kept.
    max_cuts : the most cut points tried in a numeric column.
    random_state : seeds the choice of held-out rows.
    """

    has_default_class = True
    folds: Annotated[Count, Field(ge=2)] = 3
    min_positives: Count = 2
    optimizations: Annotated[int, Field(ge=0, le=100)] = 2
    max_length: Cap = None
    max_rules: Cap = None
    max_cuts: Cuts = "auto"
    random_state: Seed | None = 0

    def learn(self, task: Task) -> RuleModel:
        binned = by_gaps(with_canonical_rows(task), self.max_cuts, thresholds="observed")
        random = np.random.default_rng(self.random_state)
        rarest_first = np.argsort(task.target.counts, kind="stable")
        counts = task.target.counts[rarest_first]
        left = binned.rows.everything
        rules, hits = [], []
        for place, target in enumerate(rarest_first[:-1]):
            share = counts[place] / counts[place:].sum()
            own = _OneClass(self, binned, left, target, share, random)
            for body in own.learn():
                taken, left = own.count(left & body.cover)[0], left & ~body.cover
                # A rule with no test leaves this class as the default.
                if taken and body.tests:
                    conditions = binned.body(binned.essential(body.tests))
                    rules.append(Rule(conditions, task.target.labels[target]))
                    hits.append(taken)
        kept = np.sort(np.argsort(np.negative(hits), kind="stable")[: self.max_rules])
        return RuleModel.counted([rules[index] for index in kept], task, "first-match")


@dataclass(frozen=True, eq=False)
class _Body:
    tests: Tests
    cover: np.ndarray
    bits: float


@dataclass(eq=False)
class _OneClass:
    """The search for the rules of `target` among `rows`, those that earlier classes left."""

    params: RIPPER
    binned: BinnedTable
    rows: np.ndarray
    target: int
    share: float
    random: np.random.Generator

    def __post_init__(self) -> None:
        binned = self.binned
        self.own_words = slice(*binned.rows.words_of(self.target))
        self.stats = class_stats(binned.rows, self.target)
        self.beam = Beam(binned, width=1)
        self.positives, self.total = self.count(self.rows)[0], size(self.rows)
        self.tests_on_offer = int(binned.sizes.sum() + binned.sizes[binned.kinds == NUMERIC].sum())

    def learn(self) -> list[_Body]:
        rules = self.extend([])
        for _ in range(self.params.optimizations):
            rules = self.reduce(self.extend(self.revise(rules)))
        return rules

    def extend(self, rules: list[_Body]) -> list[_Body]:
        """Add rules for the positives left, until one is poor or the description too long."""
        rules, left = list(rules), self.takes(self.rows, rules)[1]
        theory = 0.0
        shortest = self.exceptions(*self.count(self.rows & ~left))
        while self.count(left)[0] and len(rules) != self.params.max_rules:
            growing, pruning = self.split(left)
            rule = self.prune(self.grow((), growing), pruning, by_accuracy=False)
            hits, wrong = self.count(left & rule.cover)
            left = left & ~rule.cover
            theory += rule.bits
            length = theory + self.exceptions(*self.count(self.rows & ~left))
            shortest = min(shortest, length)
            if length > shortest + _SURPLUS_BITS or wrong >= hits:
                break
            rules.append(rule)
        return rules

    def revise(self, rules: list[_Body]) -> list[_Body]:
        """Let each rule compete with a revision of itself and with a replacement."""
        rules, left = list(rules), self.rows
        for place, old in enumerate(rules):
            if (left & old.cover).any():
                later = rules[place + 1 :]
                takes, undecided = self.takes(left, later)
                growing, pruning = self.split(left)
                variants = [old] + [
                    self.prune(self.grow(start, growing), pruning & undecided, by_accuracy=True)
                    for start in (old.tests, ())
                ]
                lengths = [self.length_with(rule, left, later, takes) for rule in variants]
                rules[place] = variants[lengths.index(min(lengths))]
            left = left & ~rules[place].cover
        return rules

    def reduce(self, rules: list[_Body]) -> list[_Body]:
        """Delete, last to first, the rules that do not pay for themselves."""
        takes, left = self.takes(self.rows, rules)
        counted = list(zip(rules, self.counts(takes), strict=True))
        return self.paying(reversed(counted), *self.count(self.rows & ~left))[0][::-1]

    def grow(self, tests: Tests, growing: np.ndarray) -> Tests:
        """Add the test with the highest information gain until no negative is covered."""
        cover = self.binned.cover(tests, growing)
        hits, wrong = self.count(cover)
        while hits and wrong and len(tests) != self.params.max_length:
            gain = heuristics.foil_gain(hits, hits + wrong)
            best = self.beam.search(cover, self.stats, gain, max_length=1).best
            cover = self.binned.cover(best, cover)
            hits, wrong = self.count(cover)
            if not best or hits < self.params.min_positives:
                break
            tests += best
        return tests

    def prune(self, tests: Tests, pruning: np.ndarray, by_accuracy: bool) -> _Body:
        """The best prefix on the held-out rows; on a tie, the shortest."""
        if pruning.any():
            covers = [pruning]
            for test in tests:
                covers.append(self.binned.cover([test], covers[-1]))
            counts = self.counts(np.array(covers))
            values = [(hits + 1) / (hits + wrong + 2) for hits, wrong in counts]
            if by_accuracy:
                negatives, total = counts[0][1], sum(counts[0])
                values[1:] = [(hits + negatives - wrong) / total for hits, wrong in counts[1:]]
            tests = tests[: values.index(max(values))]
        cover = self.binned.cover(tests, self.rows)
        return _Body(tests, cover, rule_bits(len(tests), self.tests_on_offer))

    def length_with(
        self, rule: _Body, left: np.ndarray, later: list[_Body], takes: np.ndarray
    ) -> float:
        """The bits from `rule` on, less those of the later rules that it makes needless."""
        takes = takes & ~rule.cover
        covered = self.rows & ~left | rule.cover | np.bitwise_or.reduce(takes)
        counted = zip(later, self.counts(takes), strict=True)
        kept, exceptions = self.paying(counted, *self.count(covered))
        return rule.bits + sum(other.bits for other in kept) + exceptions

    def paying(
        self, counted: Iterable[tuple[_Body, tuple[int, int]]], hits: int, wrong: int
    ) -> tuple[list[_Body], float]:
        """The rules that are mostly right and save more bits than they cost, judged in turn by
        the rows they take; and the bits of the exceptions that then remain."""
        kept, exceptions = [], self.exceptions(hits, wrong)
        for rule, (own_hits, own_wrong) in counted:
            without = self.exceptions(hits - own_hits, wrong - own_wrong)
            if own_hits > own_wrong and exceptions + rule.bits < without:
                kept.append(rule)
            else:
                hits, wrong, exceptions = hits - own_hits, wrong - own_wrong, without
        return kept, exceptions

    def exceptions(self, hits: int, wrong: int) -> float:
        return exception_bits(hits, wrong, self.positives, self.total, self.share)

    def split(self, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        pruning = hold_out(self.binned.rows, rows, int(self.params.folds), self.random)
        return rows & ~pruning, pruning

    def takes(self, rows: np.ndarray, rules: list[_Body]) -> tuple[np.ndarray, np.ndarray]:
        """The part of `rows` for which each rule is the first to hold, and the part left."""
        takes = np.empty((len(rules), len(rows)), dtype=np.uint64)
        for taken, rule in zip(takes, rules, strict=True):
            rows = rows ^ np.bitwise_and(rows, rule.cover, out=taken)
        return takes, rows

    def count(self, cover: np.ndarray) -> tuple[int, int]:
        """The positives and the negatives in a bitset."""
        hits = size(cover[self.own_words])
        return hits, size(cover) - hits

    def counts(self, covers: np.ndarray) -> list[tuple[int, int]]:
        members = np.bitwise_count(covers)
        hits = members[:, self.own_words].sum(axis=1)
        return list(zip(hits.tolist(), (members.sum(axis=1) - hits).tolist(), strict=True))


def hold_out(rows: Rows, cover: np.ndarray, folds: int, random: np.random.Generator) -> np.ndarray:
    """A random one in `folds` of the rows of `cover`, with each class in proportion."""
    held = np.zeros_like(cover)
    _select(cover, rows.bounds, folds, random.random(size(cover)), held)
    return held


@kernel
def _select(
    cover: np.ndarray, bounds: np.ndarray, folds: int, draws: np.ndarray, held: np.ndarray
) -> None:
    """Selection sampling, class by class; what one class rounds off is carried to the next."""
    seen = 0
    for label in range(len(bounds) - 1):
        to_come = count(cover, bounds[label], bounds[label + 1])
        wanted = (seen + to_come) // folds - seen // folds
        for word in range(bounds[label], bounds[label + 1]):
            left = cover[word]
            while left:
                is_held = draws[seen] * to_come < wanted
                held[word] |= np.uint64(is_held) << np.uint64(lowest_bit(left))
                left &= left - ONE
                seen, to_come, wanted = seen + 1, to_come - 1, wanted - is_held
