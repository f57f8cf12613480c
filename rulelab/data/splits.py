"""The only makers of splits, one class for each role that has a say. See docs/splits.md."""

from dataclasses import dataclass, replace
from typing import ClassVar

import numpy as np
import pandas as pd
import scipy

from rulelab.data.folds import Fold, draw_folds
from rulelab.data.target import Target
from rulelab.data.task import Role, Task
from rulelab.errors import InputError, listing, warn

_MOST_DEALT = 5_000  # groups, one by one


@dataclass(frozen=True)
class Splitter:
    """Stratified splits of independent rows. A subclass serves the tasks that have its role."""

    task: Task[Target]
    role: ClassVar[str] = ""
    #: Why a t-test over these splits would mislead, if it would.
    no_fold_test: ClassVar[str | None] = None

    def draw(
        self, folds: int = 10, repeats: int = 1, seed: int = 0, holdout: float | None = None
    ) -> list[Fold]:
        """The splits. No repeat is a copy of another, so there may be fewer than asked for."""
        return draw_folds(self.task.target.strata, folds, repeats, seed, holdout)

    def describe(self, drawn: list[Fold]) -> str:
        return f"{self._extent(drawn)}, stratified"

    def for_tuning(self, folds: int) -> "Splitter":
        """What splits these rows again, when they are one split's training rows."""
        return self

    @property
    def source(self) -> str:
        return self.task.roles[self.role].source

    @property
    def values(self) -> np.ndarray:
        return self.task.roles[self.role].values

    def _extent(self, drawn: list[Fold]) -> str:
        repeats = len({fold.repeat for fold in drawn})
        share = np.mean([len(fold.test) for fold in drawn]) / self.task.n_rows
        extent = f"{len(drawn) // repeats} folds" if drawn[-1].fold else f"{share:.0%} held out"
        return extent + f" in each of {repeats} repeats" * (repeats > 1)

    def _without_role(self) -> "Splitter":
        return splitter_of(self.task.with_roles(**{self.role: None}))

    def _require_whole_groups(self, sides: np.ndarray, where: str) -> None:
        if group := self.task.roles.get("group"):
            spread = pd.Series(sides).groupby(group.values).nunique()
            if len(torn := spread.index[spread > 1]):
                raise InputError(
                    f"group: {group.source} {listing(torn[:5])} ({len(torn):,} in all) has rows "
                    f"{where}. Keep each group on one side, or set independent: true"
                )


class ByGroup(Splitter):
    """Whole groups, dealt so that each fold comes near its share of each class.

    scikit-learn's StratifiedGroupKFold shuffles only among groups that are alike, so its repeats
    can all be the same, and it has no holdout.
    """

    role = "group"

    def draw(
        self, folds: int = 10, repeats: int = 1, seed: int = 0, holdout: float | None = None
    ) -> list[Fold]:
        groups, classes = pd.factorize(self.values)[0], pd.factorize(self.task.target.strata)[0]
        counts = np.zeros((groups.max() + 1, classes.max() + 1))
        np.add.at(counts, (groups, classes), 1)
        shares = np.array([holdout, 1 - holdout]) if holdout else np.ones(folds)
        random = np.random.RandomState(seed)
        partitions: dict[bytes, np.ndarray] = {}
        for _ in range(repeats):
            sides = _dealt(counts, shares, random)
            if len(np.unique(sides)) < len(shares):
                asked = f"a holdout of {holdout:g}" if holdout else f"{folds} folds"
                raise InputError(
                    f"group: {self.source} has {len(counts):,} group(s), too few for {asked}. "
                    f"Use {'folds, or a share nearer to 0.5' if holdout else 'fewer folds'}"
                )
            partitions.setdefault((sides if holdout else pd.factorize(sides)[0]).tobytes(), sides)
        return [
            Fold.testing(sides[groups] == fold, repeat, fold)
            for repeat, sides in enumerate(partitions.values())
            for fold in range(1 if holdout else folds)
        ]

    def describe(self, drawn: list[Fold]) -> str:
        return f"{self._extent(drawn)}, by {self.source} ({len(pd.unique(self.values)):,} groups)"


class ByCase(Splitter):
    """Whole cases, each named by the place of its first row and stratified as that row is, by its
    arm if it has one, and by how many rows the case has. Unlike dealing, this suits a million."""

    role = "case"

    def draw(
        self, folds: int = 10, repeats: int = 1, seed: int = 0, holdout: float | None = None
    ) -> list[Fold]:
        strata, sizes = self.task.target.strata, np.bincount(self.values)
        heads = np.flatnonzero(sizes)
        if arms := self.task.roles.get("arm"):
            strata = strata * (arms.values.max() + 1) + arms.values
        bulk = np.log2(sizes[heads]).astype(int)
        drawn = draw_folds(strata[heads] + (strata.max() + 1) * bulk, folds, repeats, seed, holdout)
        return [Fold.testing(np.isin(self.values, heads[f.test]), f.repeat, f.fold) for f in drawn]


class ByTime(Splitter):
    """Each split trains on all rows before a moment, and tests on the period that follows.

    Without ties these are scikit-learn's TimeSeriesSplit. Rows of one moment stay together.
    """

    role = "time"
    no_fold_test = "the splits follow time, so they are not draws from one distribution"

    def draw(
        self, folds: int = 10, repeats: int = 1, seed: int = 0, holdout: float | None = None
    ) -> list[Fold]:
        _, moments, sizes = np.unique(self.values, return_inverse=True, return_counts=True)
        rows, splits = len(moments), 1 if holdout else folds
        if len(sizes) <= splits:
            raise InputError(
                f"time: {self.source} has {len(sizes):,} different value(s), and {splits} split(s) "
                f"need {splits + 1}. Use fewer folds, a holdout or a finer time"
            )
        period = round(holdout * rows) if holdout else rows // (folds + 1)
        order = np.arange(splits)
        ends = np.cumsum(sizes)[:-1]
        nearest = np.array([np.abs(ends - (rows - period * (splits - k))).argmin() for k in order])
        # Where ties bring two cuts together, they move apart.
        cuts = np.maximum.accumulate(nearest - order).clip(max=len(ends) - splits) + order
        periods = np.searchsorted(cuts, moments)
        return [self._split(fold, periods <= fold, periods == fold + 1) for fold in range(splits)]

    def _split(self, fold: int, is_past: np.ndarray, is_next: np.ndarray) -> Fold:
        if group := self.task.roles.get("group"):
            is_next &= ~pd.Index(group.values).isin(group.values[is_past])
            if not is_next.any():
                raise InputError(
                    f"group and time: split {fold} has nothing to test on, as its period brings no "
                    f"new {group.source}. Use fewer folds or a holdout; or, to test on later rows "
                    "of known groups too, drop that column and set independent: true"
                )
        return Fold(0, fold, np.flatnonzero(is_past), np.flatnonzero(is_next))

    def describe(self, drawn: list[Fold]) -> str:
        group = self.task.roles.get("group")
        tested = f"{sum(len(fold.test) for fold in drawn):,} later rows"
        tested += f" whose {group.source} is new" if group else ""
        splits = f"{len(drawn)} split{'s' * (len(drawn) > 1)}"
        span = f" ({span})" if (span := self.task.roles[self.role].span) else ""
        return f"{splits} in the order of {self.source}{span}, tested on {tested}"


class ByFoldColumn(Splitter):
    """A split for each fold number. As in scikit-learn's PredefinedSplit, -1 is never tested."""

    role = "fold"

    def draw(
        self, folds: int = 10, repeats: int = 1, seed: int = 0, holdout: float | None = None
    ) -> list[Fold]:
        if "time" in self.task.roles or "test" in self.task.roles:
            raise InputError("fold settles the splits, so it cannot go with time or test. Keep one")
        if len(np.unique(self.values)) < 2:
            raise InputError(f"fold: {self.source} needs at least two different numbers")
        self._require_whole_groups(self.values, f"under more than one {self.source}")
        return [Fold.testing(self.values == n, 0, fold) for fold, n in enumerate(self._numbers())]

    def describe(self, drawn: list[Fold]) -> str:
        return f"{self._extent(drawn)}, as column {self.source} says"

    def for_tuning(self, folds: int) -> Splitter:
        """The folds stay whole, since they may stand for sites or batches that no column names."""
        numbers = self._numbers()
        if len(numbers) < 2:
            return self._without_role()
        merged = np.where(self.values < 0, -1, np.searchsorted(numbers, self.values) % folds)
        return ByFoldColumn(replace(self.task, roles={"fold": Role(self.source, merged)}))

    def _numbers(self) -> np.ndarray:
        return np.unique(self.values[self.values >= 0])


class ByTestFile(Splitter):
    """One split. The role's values say which rows came from the test file."""

    role = "test"

    def draw(
        self, folds: int = 10, repeats: int = 1, seed: int = 0, holdout: float | None = None
    ) -> list[Fold]:
        self._require_whole_groups(self.values, f"both in {self.source} and in the training file")
        if time := self.task.roles.get("time"):
            early = (time.values[self.values] <= time.values[~self.values].max()).sum()
            if early:
                raise InputError(
                    f"time: {early:,} row(s) of {self.source} are no later, by {time.source}, than "
                    "the last training row. Move them, or remove time and drop its column"
                )
        is_left_out = self.values | self._copies_of_test_rows()
        if is_left_out.all():
            raise InputError(f"every training row is in {self.source} too. Give another test file")
        return [Fold(0, 0, np.flatnonzero(~is_left_out), np.flatnonzero(self.values))]

    def _copies_of_test_rows(self) -> np.ndarray:
        """The training rows that stand in the test file too, if chance cannot explain them. By
        chance, a test row has a twin in training as often as a training row has."""
        table = pd.concat([self.task.X, self.task.target.frame], axis=1)
        rows = pd.util.hash_pandas_object(table, index=False)
        train, test = rows[~self.values], rows[self.values]
        copies, twins = test.isin(train).sum(), train.duplicated(keep=False).sum()
        p = scipy.stats.hypergeom.sf(copies - 1, len(rows), copies + twins, len(test))
        if self.task.stated_cases is not None or not p < 1e-4:  # which say what a case is
            return np.zeros(len(rows), dtype=bool)
        warn(
            f"{copies:,} of the {len(test):,} rows of {self.source} repeat a training row, where "
            f"chance explains about {twins / len(train) * len(test):,.0f}. Those are left out of "
            "training. If they are separate cases, set independent: true"
        )
        return rows.isin(test).to_numpy()

    def describe(self, drawn: list[Fold]) -> str:
        return f"tested on the {len(drawn[0].test):,} rows of {self.source}"

    def for_tuning(self, folds: int) -> Splitter:
        return self._without_role()


#: The first whose role a task has splits it, and honours or refuses the roles after its own.
SPLITTERS: list[type[Splitter]] = [ByFoldColumn, ByTestFile, ByTime, ByCase, ByGroup]


def splitter_of(task: Task[Target]) -> Splitter:
    return next((kind for kind in SPLITTERS if kind.role in task.roles), Splitter)(task)


def tuning_folds(train: Task[Target], folds: int, seed: int) -> list[Fold]:
    """Splits of one split's training rows, which respect the same roles."""
    return splitter_of(train).for_tuning(folds).draw(folds, seed=seed)


def _dealt(counts: np.ndarray, shares: np.ndarray, random: np.random.RandomState) -> np.ndarray:
    """A side for each group, given its rows of each class.

    Each in turn goes where it adds least to the sum of (part of a class)² / share, which is
    lowest when every side holds its share of every class. On a tie, to the side with fewest rows.
    """
    if len(counts) > _MOST_DEALT:  # in bundles, which are still small against a side
        bundles = random.permutation(len(counts)) % _MOST_DEALT
        sums = np.zeros((_MOST_DEALT, counts.shape[1]))
        np.add.at(sums, bundles, counts)
        return _dealt(sums, shares, random)[bundles]
    sizes, parts = counts.sum(axis=1), counts / counts.sum(axis=0)
    held, rows = np.zeros((len(shares), counts.shape[1])), np.zeros(len(shares))
    sides = np.empty(len(counts), dtype=np.intp)
    # Large groups tend to go first, which leaves small ones to even the sides out.
    for group in np.argsort(-sizes * random.uniform(size=len(sizes)), kind="stable"):
        part = parts[group]
        costs = ((2 * held + part) * part).sum(axis=1) / shares
        side = sides[group] = np.lexsort((rows, costs))[0]
        held[side] += part
        rows[side] += sizes[group]
    return sides
