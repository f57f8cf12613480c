"""Columns that give the outcome away, as one that is filled in afterwards does.

Sort the rows by a column. If that column settles the outcome, neighbours have the same outcome;
if it says nothing, they differ as much as any two rows. One minus the ratio of those differences
is, for numbers, Chatterjee's ξ (JASA 2021), and for classes an estimate of Goodman and Kruskal's τ.
"""

import re
import shlex
from collections.abc import Collection
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd
import scipy
from numpy.typing import ArrayLike

from rulelab.data.cases import disagreements
from rulelab.data.files.cells import split_names
from rulelab.data.follow_up import follow_up
from rulelab.data.survival import Survival
from rulelab.data.table import Column, SetValued, Table
from rulelab.data.target import Number, Target
from rulelab.data.task import Task
from rulelab.data.values.columns import Kind, kind_of
from rulelab.data.values.labels import as_text
from rulelab.errors import InputError, warn

# Of two even classes, that leaves one row in 40 wrong. Chance reaches it once in 100,000 columns
# at most: the one change of class that any column leaves is too much in fewer than 20 rows.
_SETTLED = 0.9
_CHANCE = 1e-5
_FEWEST_ROWS, _FEWEST_BY_CHANCE = 20, 5  # the second, of rows that would disagree
# So much, from a few labels, is the target itself. Mushroom's odor, which is fair, has 0.94.
_RENAMED = 0.97
# Several labels to a class may be a fair rule, in a table that was made for it. Not in so many
# rows, nor under such a name.
_MANY_ROWS = 1_000
_OUTCOME_NAME = re.compile(r"(?i)status|state|stage|outcome|result|decision|reason|label|class")
# Cells that are filled in, or not 0, also tell when those outside one class are at most so much of
# their due share, and those inside mark so much of the class. A flag takes more than an amount.
_OF_AN_AMOUNT, _OF_A_FLAG = (0.05, 0.25), (0.01, 0.5)
# A first look at this many rows of each class clears the columns that are far from telling.
_SAMPLE, _SUSPECT = 5_000, 0.5
_FEW_VALUES = 20  # with more, rows that agree in every column are copies and not coincidences
# Another endpoint's time is the same in so many rows, and so many times as often as by chance.
_SAME_TIME, _OVER_CHANCE = 0.25, 5
# The rank correlation with the time from which a column may pile up with it, and surely does.
_MAY_GROW, _GROWS = 0.6, 0.8


@dataclass(frozen=True)
class Leak:
    """`is_certain` unless the column may be a fair one that is merely strong. `mend` is any
    better way on than to drop it."""

    column: str
    evidence: str
    is_certain: bool = False
    mend: str = ""

    def __str__(self) -> str:
        return f"column {self.column!r} gives the outcome away: {self.evidence}"


def check_leaks(task: Task[Target], keep: Collection[str] = (), stops: bool = True) -> list[Leak]:
    """Stop for the certain leaks, and warn of the others. The user vouches for those to `keep`."""
    X = task.X.drop(columns=list(split_names(keep, task.X.columns)), errors="ignore")
    leaks = leaks_of(X, task.target, task.stated_cases)
    if stops and (certain := [leak for leak in leaks if leak.is_certain]):
        names = shlex.quote(",".join(leak.column for leak in certain))
        raise InputError(
            "".join(f"{leak}.\n" for leak in certain)
            + "".join(f"{leak.mend}.\n" for leak in certain if leak.mend)
            + ("Or leave" if any(leak.mend for leak in certain) else "Leave")
            + f" out what is recorded after the outcome, with --drop {names}. "
            "If a column is known before it, name that under --keep"
        )
    for leak in leaks:
        mend = f"pass --drop {shlex.quote(leak.column)}" + f". {leak.mend}" * bool(leak.mend)
        warn(f"{leak}. Unless it is known before the outcome is, {mend}")
    return leaks


def leaks_of(X: pd.DataFrame, target: Target, groups: ArrayLike | None = None) -> list[Leak]:
    """The columns that give any part of the target away."""
    if isinstance(target, Survival):
        return _of_survival(X, target, groups)
    is_number = isinstance(target, Number)
    leaks = find_leaks(X, y := target.series, is_number, groups)
    if not (found := follow_up(X, y, is_number)):
        return leaks
    time, event, is_certain = found
    column = event if is_number else time
    evidence = f"it seems to say whether {time} ended in an event, or was cut short"
    if not is_number:
        verb = "seems to" if is_certain else "may"
        evidence = f"it {verb} be the time of follow-up, which ends when {event} happens"
    mend = f"For a time to an event, pass --target {shlex.quote(time)} --event {shlex.quote(event)}"
    return _surest([*leaks, Leak(column, evidence, is_certain, mend)])


def _surest(leaks: list[Leak]) -> list[Leak]:
    """One for each column: the last of its most certain."""
    return [*{leak.column: leak for leak in sorted(leaks, key=lambda x: x.is_certain)}.values()]


def _of_survival(X: pd.DataFrame, target: Survival, groups: ArrayLike | None) -> list[Leak]:
    """The day of entry fairly settles when a row is censored, so only the times of events count."""
    target.check_events()
    time, rows = target.series, np.flatnonzero(target.event)
    cases = None if groups is None else np.asarray(groups)[rows]
    leaks = [
        *find_leaks(X.take(rows), time.take(rows), True, cases),
        *find_leaks(X, pd.Series(target.event.astype(int), name=target.event_name), False, groups),
    ]
    order, called = np.random.default_rng(0).permutation(len(time)), time.name or "the time"
    sample = order[:_SAMPLE]
    sides = [order[target.event[order] == side][:_SAMPLE] for side in (True, False)]
    for name, column in X.items():
        if kind_of(column) != "numeric":
            continue
        values = column.to_numpy(float, na_value=np.nan)
        if _repeats(values[sample], target.time[sample]):
            leaks.append(Leak(str(name), f"it repeats {called}", True))
        # A fair predictor says little of the censored rows' times, and the day of entry little of
        # the events'. What piles up during the follow-up rises with both.
        elif (growth := min(_growth(values[s], target.time[s]) for s in sides)) >= _MAY_GROW:
            evidence = f"it grows with {called} in the censored rows too, as a running total does"
            leaks.append(Leak(str(name), evidence, growth >= _GROWS))
    return _surest(leaks)


def _growth(values: np.ndarray, times: np.ndarray) -> float:
    """Their rank correlation; 0 if too little is known."""
    values, times = values[~np.isnan(values)], times[~np.isnan(values)]
    if len(values) < _FEWEST_ROWS or not (np.ptp(values) and np.ptp(times)):
        return 0
    return float(scipy.stats.spearmanr(values, times)[0])


def _repeats(values: np.ndarray, times: np.ndarray) -> bool:
    """Whether it is the time in a coarser unit, or often equals it, as another endpoint's does."""
    values, times = values[~np.isnan(values)], times[~np.isnan(values)]
    if len(values) < _FEWEST_ROWS:
        return False
    in_order = values[np.argsort(times, kind="stable")]
    is_spread = np.count_nonzero(np.unique(values, return_counts=True)[1] >= 2) > 2
    by_chance = np.mean(values == np.roll(times, 1))
    is_same = np.mean(values == times) >= max(_SAME_TIME, _OVER_CHANCE * by_chance)
    return bool(is_same or (is_spread and (in_order[1:] >= in_order[:-1]).all()))


def find_leaks(
    X: pd.DataFrame, y: ArrayLike, numeric: bool = False, groups: ArrayLike | None = None
) -> list[Leak]:
    """The columns from which alone `y` can be read. `y` holds classes, unless it is `numeric`."""
    outcome = _Outcome.of(pd.Series(y), numeric)
    # Shuffled, so that the file's order breaks no tie.
    rows = np.random.default_rng(0).permutation(np.flatnonzero(outcome.values >= 0))
    strata = pd.Series(outcome.strata()[rows])
    sample = rows[strata.groupby(strata).cumcount() < _SAMPLE]
    if not len(rows) or not np.ptp(outcome.values[rows]):
        return []
    suspects = [
        name
        for name, key in _keys(X, outcome, sample).items()
        if outcome.settled_by(key.values, sample) >= _SUSPECT
        or outcome.marked_by(key, sample, slack=4)
    ]
    if not suspects:
        return []
    leaks = []
    for name, key in _keys(X.rename(columns=str)[suspects], outcome, rows).items():
        share = outcome.settled_by(key.values, rows)
        evidence, is_certain = outcome.marked_by(key, rows) or ("", False)
        if outcome.is_renamed_as(name, key, rows):
            evidence, is_certain = f"it is {outcome.name} under other names", True
        elif not evidence and share >= _SETTLED:
            if _rests_on_copies(key.values, rows, outcome, X, groups):
                continue
            evidence = f"alone it accounts for {share * 100 // 1:.0f}% of {outcome.name}"
        if evidence:
            leaks.append(Leak(name, evidence, is_certain))
    return leaks


class _Key(NamedTuple):
    """The numbers to sort a column's rows by; NaN where it is missing."""

    values: np.ndarray
    kind: Kind


@dataclass(frozen=True)
class _Outcome:
    """`values` are ranks, or indexes of the `classes`; -1 where the outcome is missing."""

    name: str
    values: np.ndarray
    classes: list[str] | None

    @classmethod
    def of(cls, y: pd.Series, numeric: bool) -> "_Outcome":
        name = "the outcome" if y.name is None else str(y.name)
        if numeric:
            return cls(name, y.astype(float).rank().fillna(-1).to_numpy(), None)
        codes, classes = pd.factorize(y)
        return cls(name, codes, [as_text(label) for label in classes])

    def strata(self) -> np.ndarray:
        """The classes; of numbers, the middle value, which may fill most rows, and the others."""
        return self.values if self.classes else self.values == np.median(self.values)

    def settled_by(self, key: np.ndarray, rows: np.ndarray) -> float:
        """1 where `key`, a number for each of `rows`, settles the outcome; 0 if it is no help."""
        values, n = self.values[rows], len(rows)
        steps = np.diff(values[np.argsort(key, kind="stable")])
        if self.classes:
            seen, by_chance = np.count_nonzero(steps), n - (np.bincount(values) ** 2).sum() / n
        else:
            seen, by_chance = np.abs(steps).sum(), 2 * np.sort(values) @ np.arange(1 - n, n, 2) / n
        return 1 - seen / by_chance if by_chance > 0 else 0

    def is_renamed_as(self, name: str, key: _Key, rows: np.ndarray) -> bool:
        """Whether its filled cells have a value for each class, or a few labels that each mean one
        class. A measurement that parts the classes, as petals do, has neither. A number is the
        same in another unit if it ranks the rows alike."""
        is_known = ~np.isnan(key.values)
        values, (codes, distinct) = self.values[rows][is_known], pd.factorize(key.values[is_known])
        is_sparse = len(values) < max(len(rows) / 2, _FEWEST_ROWS)
        if key.kind == "set" or is_sparse or not np.ptp(values):
            return False
        if not self.classes:
            is_as_fine = key.kind == "numeric" and len(distinct) >= _SETTLED * len(set(values))
            return is_as_fine and abs(scipy.stats.spearmanr(distinct[codes], values)[0]) > 1 - 1e-4
        seen, by_chance = disagreements(codes, values, codes >= 0)
        is_few = key.kind == "nominal" and len(distinct) <= _FEW_VALUES
        is_status = is_few and bool(len(rows) >= _MANY_ROWS or _OUTCOME_NAME.search(name))
        is_whole = seen <= (1 - _RENAMED) * by_chance and by_chance >= _FEWEST_BY_CHANCE
        return is_whole and (len(distinct) == len(self.classes) or is_status)

    def marked_by(self, key: _Key, rows: np.ndarray, slack: float = 1) -> tuple[str, bool] | None:
        """The evidence, if the column is filled in, missing or not 0 in one class alone; and
        whether that is beyond doubt. A gap may be a fair sign, and so may the flag of one class
        among many."""
        if not self.classes:
            return None
        values, n, is_missing = self.values[rows], len(rows), np.isnan(key.values)
        sizes, sides = np.bincount(values), {"filled in": ~is_missing, "missing": is_missing}
        if key.kind == "numeric":
            sides["not 0"] = ~is_missing & (key.values != 0)
        for word, side in sides.items():
            counts = np.bincount(values[side], minlength=len(sizes))
            top = (counts / sizes.clip(1)).argmax()
            inside, outside, others = counts[top], counts.sum() - counts[top], n - sizes[top]
            is_varied = word == "not 0" and len(pd.unique(key.values[side])) > _FEW_VALUES
            is_amount = word == "filled in" or is_varied
            strays, most = _OF_AN_AMOUNT if is_amount else _OF_A_FLAG
            if (
                inside >= max(most * sizes[top], 1)
                and outside <= slack * strays * counts.sum() * others / n
                and scipy.stats.hypergeom.cdf(outside, n, others, counts.sum()) < _CHANCE
            ):
                return (
                    f"it is {word} for {inside:,} of the {sizes[top]:,} rows with {self.name} = "
                    f"{self.classes[top]}, and for {outside:,} of the other {others:,}"
                ), is_amount or (word == "not 0" and len(sizes) == 2)
        return None


def _keys(X: pd.DataFrame, outcome: _Outcome, rows: np.ndarray) -> dict[str, _Key]:
    columns = Table.of(X.take(rows)).columns.items()
    return {name: _Key(_key(c, outcome.values[rows]), c.kind) for name, c in columns}


def _key(column: Column, outcome: np.ndarray) -> np.ndarray:
    if not isinstance(column, SetValued):
        return column.numbers
    key = np.zeros(len(outcome))
    if len(column.codes):  # a set is judged by the member that moves the outcome most
        pull = np.bincount(column.codes, (outcome - outcome.mean())[column.rows])
        key[column.rows[column.codes == np.abs(pull).argmax()]] = 1
    return key


def _rests_on_copies(
    key: np.ndarray, rows: np.ndarray, outcome: _Outcome, X: pd.DataFrame, groups: ArrayLike | None
) -> bool:
    """A fine measurement tells cases apart, so it seems to settle the outcome of their copies."""
    if len(pd.unique(key)) <= _FEW_VALUES:
        return False
    if groups is None:
        groups = pd.util.hash_pandas_object(X.loc[:, X.dtypes.map(str) != "object"], index=False)
    cases = pd.DataFrame({"case": np.asarray(groups)[rows], "key": key})
    first = ~cases.duplicated().to_numpy()
    return outcome.settled_by(key[first], rows[first]) < _SUSPECT
