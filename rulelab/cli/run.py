"""rulelab run"""

import gc
import re
import sys
from pathlib import Path
from typing import TYPE_CHECKING

import click

from rulelab.cli.interrupts import ending_on_ctrl_c
from rulelab.cli.options import data_dir_option, folder_option, jobs_option
from rulelab.cli.terminal import say, showing_progress
from rulelab.errors import InputError, listing, warn

if TYPE_CHECKING:
    from rulelab.experiments.config import Config


@click.command()
@click.argument("config")
@folder_option(help="The result folder.  [default: results/<name>]")
@jobs_option
@click.option("--datasets", multiple=True, metavar="A,B", help="Only these of the data sets.")
@data_dir_option(metavar="D", help="Look for data sets here too.")
@click.option("--scheduler", metavar="tcp://HOST:PORT", help="Run on this Dask cluster.")
@click.option("--force", is_flag=True, help="Compute stored cells again.")
@click.option("--dry-run", is_flag=True, help="Check everything and show what would run.")
@click.option("--trust", is_flag=True, help="Run the code that a result folder names, unasked.")
@ending_on_ctrl_c("Interrupted. Finished cells are kept: run again to do the rest.")
def run(
    config: str,
    output: Path | None,
    jobs: int | None,
    datasets: tuple[str, ...],
    data_dirs: tuple[str, ...],
    scheduler: str | None,
    force: bool,
    dry_run: bool,
    trust: bool,
) -> None:
    """Cross-validate every algorithm on every data set.

    CONFIG is a YAML file, or a bundled config such as uci. After an interruption or an edit, the
    same command computes only what is missing. A config that names an import path runs that code.

    CONFIG may also be a result folder. Its run is then repeated into results/<name>-repeat, and
    the scores are compared. If it names any code, you are asked first.
    """
    # No second core shortens start-up and exit, and much of both goes on sweeping the libraries'
    # objects, which are never garbage.
    gc.disable()
    from rulelab.cli.failures import show_failures
    from rulelab.experiments.config import bundled_configs, load_config
    from rulelab.experiments.execution.plan import plan_experiment
    from rulelab.experiments.folder import ResultFolder
    from rulelab.experiments.results.repeat import agreement, folder_named
    from rulelab.experiments.results.store import open_store
    from rulelab.experiments.runner import run_experiment
    from rulelab.reports.tables.run import plan_table, write_tables
    from rulelab.text.tables import render

    gc.freeze()
    gc.enable()
    names = [name.strip() for part in datasets for name in part.split(",") if name.strip()]
    original = None
    is_bundled = config in bundled_configs() and not Path(config).is_file()
    if published := None if is_bundled else folder_named(Path(config)):
        earlier = ResultFolder(published)
        original = earlier.manifest, earlier.scores  # read now, as -o may name the same folder
        settings = _repeating(earlier.path, data_dirs, names, trust)
    else:
        settings = load_config(config)
    name = settings.name + "-repeat" * bool(original)
    folder = output or Path("results", re.sub(r'[/\\:*?"<>|]|^\.', "_", name))
    if published and not output and folder.resolve() == published.resolve():
        folder = folder.with_name(f"{folder.name}-repeat")
    if dry_run:
        plan = plan_experiment(settings, names, data_dirs, say)
        with open_store(folder) as store:
            stored = set() if force else plan.stored(store)
        click.echo(render(plan_table(plan, stored, folder)), nl=False)
        return
    printed = []
    with showing_progress() as progress, showing_progress("measure") as measuring:
        results = run_experiment(
            settings,
            folder,
            datasets=names,
            data_dirs=data_dirs,
            jobs=jobs,
            scheduler=scheduler,
            force=force,
            progress=progress,
            measuring=measuring,
            finish=lambda results: printed.append(write_tables(results)),
            on_loss=warn if force else _refuse_loss,
            tell=say,
        )
    click.echo(printed[0], nl=False)
    click.echo(f"Wrote {folder}", err=True)
    if original:
        say(agreement(original, (results.manifest, results.scores)))
    if results.manifest.failures:
        show_failures(results)
        sys.exit(1)


def _refuse_loss(loss: str) -> None:
    raise InputError(f"{loss}. Choose another folder with -o, or add --force")


def _repeating(
    folder: Path, data_dirs: tuple[str, ...], datasets: list[str], is_trusted: bool
) -> "Config":
    from rulelab.experiments.results import repeat

    settings = repeat.config_in(folder, data_dirs)
    repeat.require_data(settings, datasets)
    if not is_trusted and (names := repeat.code_named(settings)):
        _ask_for_trust(folder, settings.file, names)
    say(f"Repeating {folder}.")
    repeat.warn_of_other_versions(folder)
    return settings


def _ask_for_trust(folder: Path, config: Path, names: list[str]) -> None:
    files = sorted(config.parent.rglob("*.py"))
    told = (
        f"{folder} names code, which would run with your rights: {listing(names)}. "
        f"Read {listing([config, *files])} first."
    )
    if sys.stdin and sys.stdin.isatty():
        say(told)
        if click.confirm("Run it?", err=True):
            return
        told = "nothing was run."
    raise InputError(f"{told} If you trust it, add --trust")
