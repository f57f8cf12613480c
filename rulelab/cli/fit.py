"""`rulelab fit`: learn one model from a file."""

from contextlib import nullcontext
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from rulelab.cli.data_options import (
    check_output,
    data_options,
    load_data,
    role_options,
    stated_kind,
)
from rulelab.cli.decision_options import decision_flags, decision_of, decision_options
from rulelab.cli.options import FILE, columns_option, output_option, read_options, report_option
from rulelab.cli.report import write_report
from rulelab.cli.terminal import say, working
from rulelab.errors import InputError, blaming, listing, unknown, warn
from rulelab.text.controls import harmless

if TYPE_CHECKING:
    from rulelab.cli.given_rules import GivenCard
    from rulelab.data.target import Target
    from rulelab.data.task import Task
    from rulelab.evaluation.method import RuleMethod
    from rulelab.evaluation.unseen import Validation
    from rulelab.learners.base import RuleEstimator
    from rulelab.rules.origin import Origin

Directions = dict[str, tuple[str, ...]]  # what each flag that is given says
_DIRECTIONS = {"increasing": 1, "decreasing": -1}


@click.command()
@click.option(
    "-a",
    "--algorithm",
    metavar="NAME",
    default="scorecard",
    show_default=True,
    help="See `rulelab algorithms`.",
)
@click.option("--set", "settings", metavar="KEY=VALUE", multiple=True, help="Set a parameter.")
@click.option("--rules", "rules_file", type=FILE, help="Fit a card of the rules in this YAML file.")
@click.option("--grow", is_flag=True, help="Add lines around those of --rules.")
@output_option(help="Save the model as JSON.")
@decision_options
@columns_option(
    "--increasing",
    help="As these columns rise, the card's probability, amount or risk may not fall.",
)
@columns_option("--decreasing", help="As these rise, it may not rise.")
@click.option("--no-validate", is_flag=True, help="Do not measure the method on unseen rows.")
@report_option
@role_options("weight", "count", "group", "time")
@data_options
def fit(
    algorithm: str,
    settings: tuple[str, ...],
    rules_file: Path | None,
    grow: bool,
    output: Path | None,
    no_validate: bool,
    report: Path | None,
    **options: Any,
) -> None:
    """Learn rules from DATA, print them, and say how well the method does on unseen rows.

    DATA is a CSV, TSV, Excel, Parquet, JSON or ARFF file, or a name from `rulelab datasets`.
    The target is a class, a number or, with --event, a time to an event.
    The model goes to standard output, and everything else to standard error.
    """
    with working("Starting"):
        from rulelab.data.leaks import check_leaks
        from rulelab.data.target import Classes
        from rulelab.evaluation.method import RuleMethod, aimed
        from rulelab.rules.given import as_checked

        card = _given_card(rules_file, grow)
        options |= card.flags(options) | {"tested": card.tested} if card else {}
        for_classes = decision_flags(options)
        suited = partial(_learner, algorithm, settings, card, grow, for_classes, options["at"])
        learner = suited(stated_kind(options))
        aim, scale = decision_of(options)
        directions = {flag: names for flag in _DIRECTIONS if (names := options.pop(flag))}
    _check_abilities(learner, options["weight"], directions)
    for path in (output, report):
        check_output(path, filter(None, [options["data"], rules_file]))
    if output and report and output.resolve() == report.resolve():
        raise InputError(f"-o and --report both name {report}. Give each its own file")
    options["numeric"] = options["numeric"] or None
    task = load_data(**options)
    _check_target(task.target, options)
    learner = suited(type(task.target))
    if weight := task.roles.get("weight"):  # which the file may have declared
        _check_abilities(learner, weight.source, {})
    if directions:
        learner.set_params(monotonic=_monotonic(learner, directions, task))
    method = RuleMethod(learner, None)
    if isinstance(task.target, Classes):
        method, task = aimed(learner, task.of_classes(), aim, scale)
    if card:
        leaks, task = card.give(method.learner, task, options["drop"], options["keep"])
    else:
        leaks = check_leaks(task, options["keep"])
    with working("Learning"), as_checked() if card else nullcontext():
        learner, point = method.fit(task)
    if card:
        card.name_a_full_card(learner)
        card.name_what_is_lost(learner.rules_, task)
    origin = card.file.origin if card else None
    notes = str(point).splitlines() if point else []
    if output:
        from rulelab.data.reading import Reading
        from rulelab.learners.saved import saved_model

        kinds = learner.rules_.columns
        if readout := learner.rules_.readout:  # `evaluate` checks the target's unit too
            kinds[readout.target] = "numeric"
        reading = Reading.of(task.X, kinds, read_options(options))
        about = {"target": str(task.target.name), "notes": tuple(notes), "origin": origin}
        saved_model(learner, reading=reading, **about).write(output)
    validation = None if no_validate else _validation(method, task, origin)
    if report:
        from rulelab.reports.html.model import model_report

        with working("Drawing the report"):
            page = model_report(learner, task, notes, validation, leaks, aim)
        write_report(report, page)
    # Printing comes last, since a pager that is closed early ends the command.
    click.echo(str(learner.rules_) + ("\n\n" + harmless("\n".join(notes)) if notes else ""))
    if validation:
        say(f"\n{validation}")
    if validation and leaks:
        names = listing(repr(leak.column) for leak in leaks)
        say(f"These figures hold only if {names} will be known before the outcome: see above.")
    if output:
        click.echo("\n" * bool(validation) + f"Saved the model to {output}", err=True)


def _learner(
    algorithm: str,
    settings: tuple[str, ...],
    card: "GivenCard | None",
    grow: bool,
    for_classes: list[str],
    at: tuple[float, ...],
    kind: "type[Target]",
) -> "RuleEstimator":
    """The one for this `kind` of target. `for_classes` are the given flags that suit no other."""
    from rulelab.data.target import Classes
    from rulelab.learners.base import RuleEstimator
    from rulelab.learners.registry import learner_class
    from rulelab.text.yaml_reader import read_yaml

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
    if card:
        if "grow" not in params:
            raise InputError(f"--rules makes a card, which {name} does not learn. Leave out -a")
        if params["rules"] is not None:
            raise InputError("--rules and --set rules both give rules. Keep one")
        learner.set_params(grow=grow or params["grow"])
    learner.check_params()
    return learner


def _check_target(target: "Target", options: dict[str, Any]) -> None:
    from rulelab.data.files.cells import split_names
    from rulelab.data.values.labels import as_text, meaning

    if target.series.nunique() < 2:
        value = as_text(target.series.iloc[0])
        raise InputError(
            f"every row has {target.name} = {value}, so there is nothing to tell apart. "
            "Choose another column with --target"
        )
    is_said = options["positive"] or target.name in split_names(options["nominal"], ())
    are_numbers = all(isinstance(meaning(text), float) for text in target.texts)
    if len(target.texts) > 2 and are_numbers and not is_said:
        warn(
            f"the {len(target.texts)} values of {target.name} are read as classes. If it is a "
            "count or an amount, pass --numeric"
        )


def _given_card(path: Path | None, grow: bool) -> "GivenCard | None":
    if path is None:
        if grow:
            raise InputError("--grow adds lines around given rules. Name their file with --rules")
        return None
    from rulelab.cli.given_rules import GivenCard
    from rulelab.rules.card_file import CardFile

    return GivenCard(CardFile.read(path))


def _check_abilities(learner: "RuleEstimator", weight: str | None, directions: Directions) -> None:
    """Refuse, before reading any data, a flag that this learner would have to ignore."""
    from sklearn.utils.validation import has_fit_parameter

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


def _monotonic(
    learner: "RuleEstimator", directions: Directions, task: "Task[Target]"
) -> dict[str, int]:
    """The flags' directions, with those of any columns that --set names."""
    from rulelab.data.files.cells import split_names
    from rulelab.data.values.columns import kind_of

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
            if monotonic.setdefault(name, _DIRECTIONS[flag]) != _DIRECTIONS[flag]:
                raise InputError(f"{name!r} is given as increasing and as decreasing. Choose one")
    return monotonic


def _validation(
    method: "RuleMethod", task: "Task[Target]", origin: "Origin | None"
) -> "Validation | None":
    """Rows that cannot be split are no reason to withhold the model."""
    from rulelab.evaluation.validation import validation_of

    try:
        with working("Validating (--no-validate skips this)"):
            return validation_of(method, task, origin=origin)
    except InputError as error:
        warn(f"there are no figures for unseen rows: {error}")
        return None
