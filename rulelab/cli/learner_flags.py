"""From the flags of `rulelab fit` to its learner."""

from sklearn.utils.validation import has_fit_parameter

from rulelab.data.files.cells import split_names
from rulelab.data.target import Classes, Target
from rulelab.data.task import Task
from rulelab.data.values.columns import kind_of
from rulelab.errors import InputError, blaming, unknown
from rulelab.learners.base import RuleEstimator
from rulelab.learners.registry import learner_class
from rulelab.text.yaml_reader import read_yaml

Directions = dict[str, tuple[str, ...]]  # what each flag that is given says
DIRECTIONS = {"increasing": 1, "decreasing": -1}


def learner_for(
    algorithm: str,
    settings: tuple[str, ...],
    has_rules: bool,
    grow: bool,
    for_classes: list[str],
    at: tuple[float, ...],
    kind: type[Target],
) -> RuleEstimator:
    """The one for this `kind` of target. `for_classes` are the given flags that suit no other."""
    if for_classes and kind is not Classes:
        flag = for_classes[0]
        raise InputError(f"{flag} is for classes, and the target is {kind.noun}. Leave it out")
    learner = learner_class(algorithm, kind)()
    if not isinstance(learner, RuleEstimator):
        raise InputError(f"{algorithm} learns no rules, so it serves only in `rulelab run`")
    for setting in settings:
        key, has_value, text = setting.partition("=")
        with blaming(f"--set {setting}"):
            if not has_value:
                raise InputError("write it as KEY=VALUE, such as max_length=3")
            learner.set_params(**{key.strip().replace("-", "_"): read_yaml(text)})
    params, name = learner.get_params(), type(learner).__name__
    if at:
        if params["at"] is not None:
            raise InputError("--at and --set at both give horizons. Keep one")
        learner.set_params(at=list(at))
    if has_rules:
        if "grow" not in params:
            raise InputError(f"--rules makes a card, which {name} does not learn. Leave out -a")
        if params["rules"] is not None:
            raise InputError("--rules and --set rules both give rules. Keep one")
        learner.set_params(grow=grow or params["grow"])
    learner.check_params()
    return learner


def check_abilities(learner: RuleEstimator, weight: str | None, directions: Directions) -> None:
    """Refuse, before reading any data, a flag that this learner would have to ignore."""
    name = type(learner).__name__
    if weight is not None and not has_fit_parameter(learner, "sample_weight"):
        raise InputError(
            f"{name} cannot use the weights in {weight!r}. Use -a scorecard, or --drop that "
            "column. If it counts cases, pass it as --count"
        )
    if directions and "monotonic" not in learner.get_params():
        raise InputError(
            f"--{next(iter(directions))}: {name} cannot keep a column to one direction. "
            "Use -a scorecard, or leave the flag out"
        )


def monotonic_of(
    learner: RuleEstimator, directions: Directions, task: Task[Target]
) -> dict[str, int]:
    """The flags' directions, with those of any columns that --set names."""
    given, X = learner.get_params()["monotonic"], task.X
    monotonic = dict(given) if isinstance(given, dict) else {}
    for flag, texts in directions.items():
        for name in split_names(texts, X.columns):
            if name not in X:
                raise unknown(f"--{flag} column", name, X.columns)
            if kind_of(X[name]) not in ("numeric", "date"):
                raise InputError(
                    f"--{flag}: {name!r} holds labels, which have no order. Number them in order, "
                    "or leave it out"
                )
            if monotonic.setdefault(name, DIRECTIONS[flag]) != DIRECTIONS[flag]:
                raise InputError(f"{name!r} is given as increasing and as decreasing. Choose one")
    return monotonic
