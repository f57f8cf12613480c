"""A fitted model: rules, and the name of the way they combine."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from rulelab.data.positive import REST, class_index, rarest
from rulelab.data.table import Column, Frame, Nominal, Numeric, Table, as_frame
from rulelab.data.target import Classes, Label, Target
from rulelab.data.task import Task
from rulelab.data.values.columns import Kind
from rulelab.data.values.labels import as_text
from rulelab.errors import InputError, unknown
from rulelab.rules.combiners import Combiner, PointsTable, combiner_named
from rulelab.rules.counting import band_counts, counted_rules, none_missing, observed_bands
from rulelab.rules.cutoff import Cutoff
from rulelab.rules.frames import model_frame, total_frame
from rulelab.rules.lines import BandCounts
from rulelab.rules.profile import Profile, are_profiles_on, sampled
from rulelab.rules.readouts import Readout
from rulelab.rules.rule import Rule, covers_of, plain
from rulelab.rules.scale import Scale
from rulelab.rules.tally import Tally


@dataclass(frozen=True)
class RuleModel:
    """Small and immutable: conditions and counts, and nothing of the rows behind them.

    Attributes
    ----------
    rules : in order, without the default rule.
    combiner : the name of the way they combine; `combination` does the work.
    classes, class_counts : the sorted classes, and the training rows of each.
    default : the probabilities for a row that no rule covers.
    schema : the kind of each training column.
    tables : for the `points` combiner, one table from total to probability for each card.
    cutoff : from which probability one of two classes is predicted, if not from a half.
    profile : how the tested columns were spread in training. No prediction depends on it.
    named : the positive class that `fit` was given, if nothing else shows it.
    policies : the first that holds gives a row its class, whatever the probabilities.
    scale : of a single card, how its probability reads as a score.
    band_counts : of a card, the training rows of the bands that the rules' counts do not give.
    readout : of a card for a number or a time to an event, what its total means. It has no classes,
        no default and no tables, and each of its counts is that of all rows.
    """

    rules: tuple[Rule, ...]
    combiner: str
    classes: tuple[Label, ...]
    class_counts: tuple[int, ...]
    default: tuple[float, ...]
    schema: dict[str, Kind]
    tables: tuple[PointsTable, ...] = ()
    cutoff: Cutoff | None = None
    profile: Profile | None = field(default=None, compare=False, repr=False)
    named: Label | None = None
    policies: tuple[Rule, ...] = ()
    scale: Scale | None = None
    band_counts: tuple[BandCounts, ...] = field(default=(), compare=False, repr=False)
    readout: Readout | None = None

    def __post_init__(self) -> None:
        for name in ("rules", "classes", "class_counts", "default", "tables", "policies"):
            object.__setattr__(self, name, plain(getattr(self, name)))
        combiner_named(self.combiner)
        if (self.combiner == "total") != bool(self.readout):
            raise InputError("a card of the combiner `total` needs a readout, and no other has one")
        labels = (self.readout.target,) if self.readout else self.classes
        for rule in self.rules + self.policies:
            if rule.label not in labels:
                raise unknown("class", rule.label, labels)
            for condition in rule.conditions:
                if condition.column not in self.schema:
                    raise unknown("column", condition.column, self.schema)
        per_class = [self.class_counts, self.default or (0,), *(rule.counts for rule in self.rules)]
        for rule in self.rules:
            per_class += filter(None, [rule.probabilities, rule.taken, rule.weighted_counts])
        if any(len(part) != len(labels) for part in per_class):
            raise InputError("counts and probabilities need one entry for each class")
        if self.named is not None and self.named not in self.classes:
            raise unknown("positive class", self.named, self.classes)
        if self.cutoff and (len(self.classes) != 2 or self.cutoff.label not in self.classes):
            raise InputError("a cut-off needs two classes, and must name one of them")

    @classmethod
    def from_rules(
        cls,
        rules: Iterable[Rule],
        X: Frame,
        y: ArrayLike,
        combiner: str = "first-match",
        sample_weight: ArrayLike | None = None,
    ) -> "RuleModel":
        """A model of `rules`, with every count and the default rule taken from `X` and `y`."""
        task = Task.of(X, y, sample_weight)
        return cls.counted(rules, task, combiner).profiled(task)

    @classmethod
    def counted(
        cls,
        rules: Iterable[Rule],
        examples: Task,
        combiner: str,
        *,
        smoothing: float = 0,
        default: Iterable[float] | None = None,
        tables: Iterable[PointsTable] = (),
        policies: Iterable[Rule] = (),
    ) -> "RuleModel":
        """Count each rule on the examples, and fill in what it leaves unsaid.

        A rule in a list without `probabilities` gets the class shares of the rows it takes,
        and the default those of the rows left; both with `smoothing` rows of the prior added.
        Shares follow the examples' weights, and counts are of rows.
        """
        kind, tally = combiner_named(combiner), Tally(examples, smoothing)
        counted, left = counted_rules(rules, kind, tally)
        return cls(
            counted,
            combiner,
            examples.target.labels,
            tuple(examples.target.counts),
            tuple(tally.shares(left) if default is None else default),
            examples.schema,
            tuple(tables) or tuple(kind.estimated_tables(counted, tally)),
            policies=cls.counted(policies, examples, "first-match").rules if policies else (),
            band_counts=band_counts(counted, tally) if kind.is_card else (),
        )

    @classmethod
    def totalled(cls, rules: Iterable[Rule], task: Task[Target], readout: Readout) -> "RuleModel":
        """A card without classes, counted on the task's rows."""
        counted = tuple(
            replace(rule, counts=(int(rule.covers(task.table).sum()),)) for rule in rules
        )
        bands = observed_bands(counted, task, readout)
        return cls(
            counted,
            "total",
            (),
            (task.n_rows,),
            (),
            task.schema,
            band_counts=bands,
            readout=readout,
        )

    def profiled(self, task: Task[Target]) -> "RuleModel":
        """With a profile of its training rows."""
        if not are_profiles_on.get() or not self.columns.items() <= task.table.schema.items():
            return self  # a plug-in may test columns of its own making
        table = Table({name: task.table.columns[name] for name in self.columns}, task.n_rows)
        weighted = []
        if (weights := task.weights) is not None:
            own = self.own_rows(table).T
            parts = (weights[rows].sum(keepdims=True) for rows in own)
            if not self.readout:
                parts = (Tally(task.of_classes()).weighted(rows) for rows in own)
            weighted = [tuple((part / weights.sum()).tolist()) for part in parts]
        table = sampled(table)
        score: Column | None = None
        if self.readout:
            score = Numeric(self.readout.predicted(self.totals(table)))
        elif not self.combination.is_list:  # a list's own counts say how its scores were spread
            score = self.scores(self.probabilities(table))
        return replace(self, profile=Profile.of(table, score, tuple(weighted)))

    def __len__(self) -> int:
        return len(self.rules)

    def __iter__(self) -> Iterator[Rule]:
        return iter(self.rules)

    def __getitem__(self, index: int) -> Rule:
        return self.rules[index]

    def __str__(self) -> str:
        from rulelab.rules.printing import printed  # `predict` starts sooner without the tables

        return printed(self.combination, self._had_weights)

    def _repr_html_(self) -> str:
        from rulelab.rules.html import notebook_html

        positive = self.classes[self.positive] if self.classes else None
        return notebook_html(self.combination, positive, self._had_weights)

    @property
    def _had_weights(self) -> bool:
        return bool(self.profile and self.profile.weighted)

    def class_index(self, label: object, what: str = "class") -> int:
        """The place of a class, which may be given in another type, as 1 or True for "1"."""
        return class_index(self.classes, label, what)

    @property
    def positive(self) -> int:
        """The place of the class that it is about: its cut-off's, the one that was named, its
        card's, or else the rarest."""
        cards = [table.label for table in self.tables] if len(self.tables) == 1 else []
        labels = [self.cutoff and self.cutoff.label, self.named, *cards]
        label = next((label for label in labels if label is not None), None)
        return rarest(self.class_counts) if label is None else self.class_index(label)

    @property
    def combination(self) -> Combiner:
        """The combiner, at work on these rules. It scores rows, and lays the model out in lines."""
        parts = self.rules, self.classes, self.class_counts, self.default, self.tables, self.cutoff
        bands = self.band_counts
        if self.tables and self.profile and not bands:
            bands = none_missing(self.profile, self.class_counts)
        card = self.policies, self.scale, self.schema, bands, self.readout
        return combiner_named(self.combiner)(*parts, *card)

    @property
    def kind(self) -> type[Target]:
        """Of its target."""
        return self.readout.kind if self.readout else Classes

    @property
    def is_card(self) -> bool:
        return combiner_named(self.combiner).is_card

    @property
    def decision(self) -> str:
        """How the probabilities give the class, as a sentence."""
        return self.combination.decision

    @cached_property
    def heads(self) -> np.ndarray:
        """The index of each rule's class."""
        return self.combination.heads

    @property
    def favoured(self) -> np.ndarray:
        """The classes that each rule speaks for: bool, rules x classes. Negative points speak for
        all classes but that of their card."""
        is_against = np.array([(rule.weight or 0) < 0 for rule in self], dtype=bool)
        return (self.heads[:, None] == np.arange(len(self.classes))) ^ is_against[:, None]

    @property
    def favoured_labels(self) -> list[Label]:
        """As `favoured`, by name."""
        return [
            self.classes[own.argmax()] if own.sum() == 1 else REST.format(rule.label)
            for rule, own in zip(self, self.favoured, strict=True)
        ]

    @property
    def columns(self) -> dict[str, Kind]:
        """The columns that some rule tests; new data needs no others."""
        tested = {test.column for rule in self.rules + self.policies for test in rule.conditions}
        return {name: kind for name, kind in self.schema.items() if name in tested}

    @cached_property
    def known(self) -> dict[str, list[str]]:
        """The labels and bounds that the rules name, by column."""
        known: dict[str, list[str]] = {}
        rules = self.rules + self.policies
        for condition in dict.fromkeys(test for rule in rules for test in rule.conditions):
            known.setdefault(condition.column, []).extend(map(as_text, condition.values))
        return known

    def table(self, X: Frame) -> Table:
        """The columns of `X` that the rules test, each as the kind that it was in training."""
        if isinstance(X, Table):
            return X
        return Table.of(as_frame(X, self.schema), self.columns, self.known)

    def covers(self, X: Frame) -> np.ndarray:
        """Which bodies hold: bool, rows x rules."""
        return covers_of(self.rules, self.table(X))

    def deciders(self, X: Frame) -> np.ndarray:
        """Which rules have a say in each row's prediction: bool, rows x rules."""
        return self.combination.deciders(self.covers(X))

    def own_rows(self, X: Frame) -> np.ndarray:
        """As `covers`, save that a rule in a list has only the rows that it takes."""
        return self.deciders(X) if self.has_taken else self.covers(X)

    @property
    def has_taken(self) -> bool:
        """Whether it is a list that knows how many training rows each rule took."""
        return self.combination.is_list and all(rule.taken for rule in self)

    def totals(self, X: Frame) -> np.ndarray:
        """Of a single card: each row's sum of points, or of amounts without the base."""
        return self.combination.totals(self.covers(X))

    def probabilities(self, X: Frame) -> np.ndarray:
        """Rows x classes."""
        return self.combination.probabilities(self.covers(X))

    def predicted(self, probabilities: np.ndarray) -> np.ndarray:
        """The index of the class that the model predicts from each row of `probabilities`,
        where no policy holds."""
        return self.combination.predicted(probabilities)

    def policy_of(self, X: Frame) -> np.ndarray:
        """For each row, the place of the first policy that holds, or -1."""
        table = self.table(X)
        places = np.full(table.n_rows, -1)
        for place, policy in reversed([*enumerate(self.policies)]):
            places[policy.covers(table)] = place
        return places

    def decided(self, X: Frame, probabilities: np.ndarray) -> np.ndarray:
        """The index of each row's class: by a policy, or else by its `probabilities`."""
        predicted = self.predicted(probabilities)
        if not self.policies:
            return predicted
        heads = np.array([self.classes.index(policy.label) for policy in self.policies])
        places = self.policy_of(X)
        return np.where(places < 0, predicted, heads[places])

    def scores(self, probabilities: np.ndarray) -> Column:
        """One value a row, to watch over time: the last of two classes' probability, or else the
        predicted class."""
        if len(self.classes) == 2:
            return Numeric(probabilities[:, 1])
        return Nominal(self.predicted(probabilities), tuple(map(as_text, self.classes)))

    def to_frame(self) -> pd.DataFrame:
        """A row for each rule, the default excluded, counted for the class that it favours. Any
        policies come last, with no points."""
        if self.readout:
            return total_frame(self.combination)
        frame = model_frame(self.combination, self.favoured, self.favoured_labels)
        if self.policies:
            first = replace(self, rules=self.policies, policies=()).to_frame()
            parts = [frame.assign(policy=False), first.assign(points=0, policy=True)]
            frame = pd.concat(parts[not len(self) :], ignore_index=True)
        return frame


def check_suited(model: RuleModel, kind: type[Target], **given: object) -> None:
    """Refuse what is `given`, by its name, unless the model is for this `kind` of target."""
    names = [name for name, value in given.items() if value is not None]
    if names and not issubclass(model.kind, kind):
        raise InputError(
            f"{names[0]} is for {kind.noun}, but the model predicts {model.kind.noun}. Leave it out"
        )
