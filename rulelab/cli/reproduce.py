"""rulelab reproduce"""

import sys
from collections import defaultdict
from pathlib import Path

import click

from rulelab.cli.interrupts import ending_on_ctrl_c
from rulelab.cli.options import data_dir_option, folder_option, jobs_option
from rulelab.cli.terminal import showing_progress


@click.command()
@folder_option(
    default="results", show_default=True, help="The folder for the report and its experiments."
)
@jobs_option
@data_dir_option(metavar="D", help="Look here for stats19 and covtype.")
@click.option("--full", is_flag=True, help="Also run the other readings and fold seeds.")
@ending_on_ctrl_c("Interrupted. The same command goes on from the finished cells.")
def reproduce(output: Path, jobs: int | None, data_dirs: tuple[str, ...], full: bool) -> None:
    """Rebuild both papers, and say claim by claim what reproduces.

    Writes DIR/README.md and all that it links to, offline. An experiment that needs absent data
    or --full is skipped: if DIR has its scores from an earlier run, the report uses those.
    """
    from rulelab.data.catalogue import data_folders, locate
    from rulelab.experiments.results.writer import FolderWriter
    from rulelab.papers import parts, report
    from rulelab.papers.evidence import Evidence
    from rulelab.papers.pages.claims import READING_HEADS, standing
    from rulelab.papers.seeds import seeds_file, seeds_files
    from rulelab.reports.tables.run import run_tables
    from rulelab.text.tables import TextTable, render

    folders, writer = data_folders(data_dirs), FolderWriter(output)
    writer.check([*report.PAGES, *(seeds_file(part.folder) for part in parts.PARTS)])
    ran, skipped = {}, defaultdict(list)
    for part in parts.PARTS:
        if (part.is_long and not full) or (part.needs and not locate(part.needs, folders)):
            is_kept = (output / "seeds").is_dir() if part.is_other_seed else part.is_in(output)
            state = "kept as it is" if is_kept else "not run"
            needs = " and ".join(filter(None, [part.needs, "--full" * part.is_long]))
            skipped[f"{state} (needs {needs})"].append(part.folder.partition("/")[0])
            continue
        click.echo(f"{part.folder}: {part.title}", err=True)
        with showing_progress() as progress:
            ran[part.folder] = parts.run_part(part, output, folders, jobs=jobs, progress=progress)
    writer.write(seeds_files(ran))
    failed = [results.path / "run.json" for results in ran.values() if results.manifest.failures]
    for why, names in skipped.items():
        click.echo(f"{', '.join(dict.fromkeys(names))}: {why}", err=True)

    evidence = Evidence(output, parts.PARTS)
    judgements = report.judge_all(evidence)
    writer.write(report.report_files(evidence, judgements), replacing=["figures/"])
    click.echo(run_tables(evidence.study("uci"))[0])
    for study, group in judgements.items():
        rows = [[each.claim.text, *each.verdicts, standing(each)] for each in group]
        click.echo(f"\n{render(TextTable(['claim', *READING_HEADS, 'standing'], rows, study))}")
    click.echo(f"Wrote {output / 'README.md'}", err=True)
    for path in failed:
        click.echo(f"Some cells failed; {path} lists them", err=True)
    sys.exit(1 if failed else 0)
