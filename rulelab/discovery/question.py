"""From the arguments of `discover` to its outcomes, and the rows on which they are judged."""

from dataclasses import dataclass, field, replace
from typing import Any, Literal

import numpy as np
import pandas as pd

from rulelab.data.cases import COPIES, cases_of
from rulelab.data.order import canonical
from rulelab.data.table import as_frame
from rulelab.data.task import Task
from rulelab.data.values.identifiers import kept
from rulelab.data.values.labels import meaning
from rulelab.discovery import arms, losses
from rulelab.discovery.outcomes import Effect, Mean, Rate, Share
from rulelab.discovery.split import Split, split_rows
from rulelab.errors import InputError, listing, warn
from rulelab.limits import CLASSES
from rulelab.rules.rule import Label

_LEVELS = (0.2, 0.4, 0.6, 0.8, 0.95, 0.99)  # quantiles, within which a number's rows are split
_MOST_CODES = 20  # different numbers that may still be classes, as in a file
_LARGEST = 1e100  # a sum of squares is still a float


@dataclass(frozen=True)
class Question:
    """What was asked, as far as the words for the answer depend on it.

    Attributes
    ----------
    measure : what is averaged, such as "mean of spend" or "error rate"; empty for a class.
    is_share : whether figures are shares, or differences of shares.
    is_exact : whether the test is Fisher's.
    treatment : the name of the arms' column.
    unbalanced : the columns in which the arms differ by more than chance.
    """

    kind: Literal["class", "number", "loss", "effect"] = "class"
    measure: str = ""
    is_lower: bool = False
    is_share: bool = True
    is_exact: bool = True
    is_weighted: bool = False
    is_grouped: bool = False
    control: Label | None = None
    unbalanced: tuple[str, ...] = ()
    treatment: str = "arm"

    def subject(self, targets: tuple[Label, ...]) -> str:
        """What the subgroups have, as in "2 subgroups with ..."."""
        way, is_one = "lower" if self.is_lower else "higher", len(targets) == 1
        if self.kind == "class":
            return f"a {way} share of " + (f"class {targets[0]}" if is_one else "one class")
        if self.kind == "effect":
            arm = self.arm(targets[0]) if is_one else "an arm"
            return f"a {way} effect of {arm} on {self.measure}"
        return f"a {way} {self.measure}"

    def arm(self, label: Label | None) -> str:
        """So that an arm called 1 or yes reads well in a sentence."""
        is_code = len(str(label)) <= 3 or isinstance(meaning(str(label)), float)
        return f"{self.treatment} = {label}" if is_code else str(label)


@dataclass
class Asking:
    """The arguments of `discover`, for the rows that have all that the question needs."""

    X: pd.DataFrame
    columns: dict[str, pd.Series]  # y, and those of the other arguments that give one for each row
    positive: Any
    numeric: bool | None
    lower: bool
    control: Any
    keep_duplicates: bool
    seed: int
    notes: list[str] = field(default_factory=list)

    def posed(self) -> tuple[Question, Task, Split, list[Mean]]:
        """The task's classes head the rules: the classes, the arms, or just the outcome's name."""
        y = self.columns["y"]
        name = "y" if y.name is None else str(y.name)
        if not (_is_quantity(y) if self.numeric is None else self.numeric):
            if y.dtype.kind in "iuf" or _is_decimal(y):
                CLASSES.check(y.nunique(), "The target", "If it is a quantity, pass numeric=True")
            task = self._task(y)
            if "prediction" in self.columns:
                loss = losses.class_loss(task, self.columns["prediction"], self.positive)
                return self._of_loss(task, loss)
            targets = self._targets(task)
            if "treatment" not in self.columns:
                return self._of_classes(task, targets)
            if len(targets) > 1:
                raise InputError(
                    f"name the class that the treatment should move, by --positive, or pass "
                    f"--numeric. Choose from: {listing(task.labels)}"
                )
            values = (task.y == targets[0]).astype(float)
            return self._of_arms(task, f"the share with {name} = {task.labels[targets[0]]}", values)
        if self.positive is not None:
            raise InputError(
                f"--positive names a class, but {name!r} is numeric. Leave it out, or if the "
                f"numbers are class codes, pass --nominal {name!r} (numeric=False in Python)"
            )
        self.columns["y"] = pd.Series(_numbers(y, "the target"))
        task = self._task(pd.Series(np.zeros(len(y), int)))
        values = self.columns["y"].to_numpy()
        if "prediction" in self.columns:
            predicted = _numbers(self.columns["prediction"], "the predictions")
            return self._of_loss(task, losses.absolute_error(values, predicted))
        if values.min() == values.max():
            raise _nothing_differs(f"the value {values[0]:g}")
        if "treatment" in self.columns:
            return self._of_arms(task, f"the mean of {name}", values)
        return self._of_number(task, "number", f"mean of {name}", values)

    def _of_classes(self, task: Task, targets: list[int]) -> Any:
        split = self._split(task, task.y, task.y)
        outcomes = [Share(task.labels[t], task.y == t, self._sign, split) for t in targets]
        return self._question(split, "class", "", True), task, split, outcomes

    def _of_loss(self, task: Task, loss: losses.Loss) -> Any:
        self.notes.append(f"{loss.note} A model looks too good on rows that it learned from.")
        if not np.ptp(loss.values):
            self.notes.append(f"Every row's loss is {loss.values[0]:g}, so no subgroup can differ.")
        return self._of_number(task, "loss", loss.name, loss.values)

    def _of_number(self, task: Task, kind: str, measure: str, values: np.ndarray) -> Any:
        task = task.with_classes(pd.Series(pd.Categorical.from_codes([0] * len(values), [measure])))
        split, is_share = self._split(task, _levels(values), values), _is_share(values)
        outcome = (Rate if is_share else Mean)(measure, values, self._sign, split)
        return self._question(split, kind, measure, is_share), task, split, [outcome]

    def _of_arms(self, task: Task, measure: str, values: np.ndarray) -> Any:
        task, control = arms.with_arms(task, self.columns["treatment"], self.control)
        count = len(task.classes)
        answers = pd.factorize(values)[0] * count + task.y
        split = self._split(task, _levels(values) * count + task.y, answers)
        columns = arms.coarse_columns(task)
        if unbalanced := tuple(arms.unbalanced(task, columns, split)):
            warn(
                f"The arms do not look randomised: they differ in {listing(unbalanced)}. So a "
                "difference between them is no proof of a cause. If such a column was measured "
                "after the treatment, leave it out with --drop."
            )
        # A column that the treatment may have moved would take some of the effect with it.
        columns = [column for column in columns if column.name not in unbalanced]
        expected = arms.expected_values(values, task, columns, split.searched)
        outcomes = [
            Effect(label, values, self._sign, split, task.y == arm, task.y == control, expected)
            for arm, label in enumerate(task.labels)
            if arm != control
        ]
        name = str(self.columns["treatment"].name or "arm")
        about = {"control": task.labels[control], "unbalanced": unbalanced, "treatment": name}
        question = self._question(split, "effect", measure, _is_share(values), **about)
        # A table that is passed on goes without the warning, so its note keeps the gist.
        caution = ", and may not be the treatment's doing" * bool(unbalanced)
        self.notes.append(
            f"An effect is against the control, {question.arm(question.control)}{caution}."
        )
        return question, task, split, outcomes

    def _targets(self, task: Task) -> list[int]:
        targets = task.targets(self.positive)
        if len(task.classes) < 2:
            raise _nothing_differs(f"the class {task.labels[0]}")
        if len(targets) > 2:
            self.notes.append(
                "Each class was searched against the rest. Choose one with --positive."
            )
            if all(isinstance(meaning(str(label)), float) for label in task.labels):
                self.notes.append("If the target is a quantity, pass --numeric (numeric=True).")
        if len(targets) != 2:
            return targets
        target = int(task.class_counts.argmin())
        why = ", the rarer one" if task.prior[target] < 0.5 else ", the first of two equal ones"
        # The other class only turns an effect round, so rarity is no guide to what is wanted.
        is_yes = [meaning(str(label)) in (1, "yes", "y") for label in task.labels]
        is_no = [meaning(str(label)) in (0, "no", "n") for label in task.labels]
        if "treatment" in self.columns and any(is_yes) and any(is_no):
            target, why = is_yes.index(True), ""
        self.notes.append(
            f"Searched for class {task.labels[target]}{why}. --positive names another."
        )
        return [target]

    @property
    def _sign(self) -> int:
        return -1 if self.lower else 1

    def _task(self, classes: pd.Series) -> Task:
        """In canonical order, which `columns` then have too, and with the groups that it shows."""
        weights, groups = (self.columns.pop(name, None) for name in ("sample_weight", "groups"))
        if groups is None and self.keep_duplicates:
            groups = pd.Series(range(len(classes)))
        numbered = [pd.factorize(column, sort=True)[0] for column in self.columns.values()]
        task = Task.of(self.X, classes, weights, groups, outcome=numbered[0])
        numbered = [each[task.places] for each in numbered]
        if groups is None:
            cases = cases_of(task.table, numbered[0], task.identifiers, kept(self.X))
            if cases and cases.source != COPIES:  # which the split sees to, under an exact test
                task = replace(task, groups=cases.groups)
                self.notes.append(str(cases))
        task = canonical(task, *numbered)
        self.columns = {name: column.take(task.places) for name, column in self.columns.items()}
        return task

    def _split(self, task: Task, levels: np.ndarray, answers: np.ndarray) -> Split:
        return split_rows(task, levels, answers, self.seed, self.notes)

    def _question(
        self, split: Split, kind: Any, measure: str, is_share: bool, **about: Any
    ) -> Question:
        is_exact = is_share and split.is_plain and kind != "effect"
        roles = split.weights is not None, split.groups is not None
        return Question(kind, measure, self.lower, is_share, is_exact, *roles, **about)


def complete_rows(X: Any, model: Any, **given: Any) -> tuple[pd.DataFrame, dict[str, pd.Series]]:
    """X and the `given` columns, for the rows that have an outcome. A column of X that is also
    given, as by `treatment=X.arm`, is not searched."""
    frame = as_frame(X)
    if sum(each is not None for each in (model, given["prediction"], given["treatment"])) > 1:
        raise InputError("ask one question: give just one of treatment, model and prediction")
    if given["y"] is None:
        raise InputError("discover requires y to be passed, but the target y is None")
    if model is not None:
        given["prediction"] = losses.predictions_of(model, X)
    columns = {
        n: _column(values, n, len(frame)) for n, values in given.items() if values is not None
    }
    if taken := [column.name for column in columns.values() if _is_in(column, frame)]:
        frame = frame.drop(columns=taken)
    is_whole = np.ones(len(frame), dtype=bool)
    for name, noun in ("y", "outcome"), ("treatment", "treatment"), ("prediction", "prediction"):
        if name in columns and (lacking := is_whole & _is_missing(columns[name])).any():
            if not (is_whole := is_whole & ~lacking).any():
                raise InputError(f"no row has {'an' if name == 'y' else 'a'} {noun}")
            # A control is often left blank, and pandas reads "None" as missing.
            mend = ". If they are the control, give them a value" * (name == "treatment")
            warn(f"left out {lacking.sum():,} row(s) with no {noun}{mend}")
    if is_whole.all():
        return frame, columns
    return frame[is_whole], {name: column[is_whole] for name, column in columns.items()}


def _column(values: Any, name: str, rows: int) -> pd.Series:
    if isinstance(values, str):
        raise InputError(f"{name} takes a column's values, not its name: pass data[{values!r}]")
    if not isinstance(values, pd.Series):
        cells = np.asarray(values, dtype=object if isinstance(values, list | tuple) else None)
        if cells.shape not in ((cells.size,), (cells.size, 1)):
            raise InputError(f"{name} needs one value for each row, not the shape {cells.shape}")
        values = pd.Series(cells.ravel(), name=getattr(values, "name", None))
    if len(values) != rows:
        raise InputError(f"X has {rows} rows but {name} has {len(values)}")
    return values.infer_objects()


def _is_in(column: pd.Series, frame: pd.DataFrame) -> bool:
    """By name and values: a column of another library's frame has no index, and other types."""
    if not isinstance(own := frame.get(column.name), pd.Series):
        return False
    return pd.Series(own.to_numpy(object)).equals(pd.Series(column.to_numpy(object)))


def _is_missing(column: pd.Series) -> np.ndarray:
    codes, distinct = pd.factorize(column)
    if column.dtype.kind != "O":
        return codes < 0
    return np.array([*(isinstance(v, str | bytes) and not v.strip() for v in distinct), True])[
        codes
    ]


def _is_decimal(y: pd.Series) -> bool:
    return pd.api.types.infer_dtype(y) == "decimal"


def _is_quantity(y: pd.Series) -> bool:
    if _is_decimal(y) and y.nunique() > _MOST_CODES:  # as a database gives money
        y = y.astype(float)
    return y.dtype.kind == "f" and bool((y % 1 != 0).any())


def _numbers(column: pd.Series, what: str) -> np.ndarray:
    cells = column if column.dtype.kind in "biuf" else column.astype("str")
    numbers = pd.to_numeric(cells, errors="coerce").to_numpy(float, na_value=np.nan)
    if (is_bad := ~(np.abs(numbers) < _LARGEST)).any():
        raise InputError(
            f"{what} must hold finite numbers, not {str(column[is_bad].iloc[0])!r:.60}. "
            "Correct that, or leave such rows out"
        )
    return numbers


def _is_share(values: np.ndarray) -> bool:
    return bool(((values == 0) | (values == 1)).all())


def _levels(values: np.ndarray) -> np.ndarray:
    cuts = np.quantile(values, _LEVELS)
    return np.searchsorted(cuts, values) + np.searchsorted(cuts, values, "right")


def _nothing_differs(what: str) -> InputError:
    return InputError(
        f"every row has {what}, so no subgroup can differ. Choose another target column"
    )
