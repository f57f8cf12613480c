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
from rulelab.errors import InputError, listing, warn
from rulelab.text.controls import harmless

if TYPE_CHECKING:
    from rulelab.cli.given_rules import GivenCard
    from rulelab.data.target import Target
    from rulelab.data.task import Task
    from rulelab.evaluation.method import RuleMethod
    from rulelab.evaluation.unseen import Validation
    from rulelab.rules.origin import Origin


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
        from rulelab.cli.learner_flags import DIRECTIONS, check_abilities, learner_for, monotonic_of
        from rulelab.data.leaks import check_leaks
        from rulelab.data.target import Classes
        from rulelab.evaluation.method import RuleMethod, aimed
        from rulelab.rules.given import as_checked

        card = _given_card(rules_file, grow)
        options |= card.flags(options) | {"tested": card.tested} if card else {}
        for_classes, at = decision_flags(options), options["at"]
        suited = partial(learner_for, algorithm, settings, bool(card), grow, for_classes, at)
        learner = suited(stated_kind(options))
        aim, scale = decision_of(options)
        directions = {flag: names for flag in DIRECTIONS if (names := options.pop(flag))}
    check_abilities(learner, options["weight"], directions)
    for path in (output, report):
        check_output(path, filter(None, [options["data"], rules_file]))
    if output and report and output.resolve() == report.resolve():
        raise InputError(f"-o and --report both name {report}. Give each its own file")
    options["numeric"] = options["numeric"] or None
    task = load_data(**options)
    _check_target(task.target, options)
    learner = suited(type(task.target))
    if weight := task.roles.get("weight"):  # which the file may have declared
        check_abilities(learner, weight.source, {})
    if directions:
        learner.set_params(monotonic=monotonic_of(learner, directions, task))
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
