"""`rulelab report`, and what the --report option of other commands writes."""

from pathlib import Path

import click

from rulelab.errors import warn
from rulelab.output import set_aside, writing


def write_report(path: Path, page: str) -> None:
    with writing(path, "a report") as file:
        file.write(page.encode())
    click.echo(f"\nWrote the report to {path}", err=True)


@click.command()
@click.argument("folder", metavar="DIR", type=click.Path(path_type=Path))
def report(folder: Path) -> None:
    """Write DIR/report.html for a finished run.

    The file needs nothing beside it, works offline and prints.
    """
    from rulelab.experiments.folder import ResultFolder
    from rulelab.experiments.results import REPORT
    from rulelab.reports.html.run import run_report

    results = ResultFolder(folder)
    page = run_report(results)
    if not results.is_free(REPORT):
        warn(set_aside(folder / REPORT, "a report"))
    results.write({REPORT: page})
    click.echo(folder / REPORT)
