"""`rulelab datasets`: list, describe and download the catalogue's data sets."""

import click

from rulelab.cli.options import data_dir_option, format_option


@click.group(invoke_without_command=True, subcommand_metavar="[show|fetch NAME...]")
@data_dir_option(
    metavar="FOLDER", help="Also look here, as for each folder in RULELAB_DATA. Repeatable."
)
@format_option
@click.pass_context
def datasets(context: click.Context, data_dirs: tuple[str, ...], format: str) -> None:
    """List the data sets that can be used by name."""
    if context.invoked_subcommand:
        return
    from rulelab.data.catalogue import CATALOGUE, SUITES, dataset_names, how_to_add, locate
    from rulelab.text.tables import TextTable, render

    rows, notes = [], []
    for name in dataset_names(data_dirs):
        entry, path = CATALOGUE.get(name), locate(name, data_dirs)
        sizes: list[int | None] = [None] * 4
        if entry and (counts := entry.counts):
            sizes = [counts.rows, counts.nominal, counts.numeric, len(counts.classes)]
        where = "bundled" if entry and entry.bundled else str(path or "missing")
        papers = " ".join(entry.printed_as) if entry else ""
        rows.append([name, *sizes, papers, where])
        if entry and not path:
            notes.append(f"{name}: {how_to_add(entry)}.")
    suites = ", ".join(f"{name} ({len(members)})" for name, members in SUITES.items())
    notes.append(f"Suites, which a config's datasets may name: {suites}.")
    notes.append("`rulelab datasets show NAME` gives a data set's origin, credit and recipe.")
    header = ["name", "rows", "nominal", "numeric", "classes", "papers", "where"]
    click.echo(render(TextTable(header, rows, notes=notes), format), nl=False)


@datasets.command()
@click.argument("names", metavar="NAME...", nargs=-1, required=True)
def show(names: tuple[str, ...]) -> None:
    """Print the origin, credit and recipe of data sets, as YAML."""
    from dataclasses import asdict

    import yaml

    from rulelab.data.catalogue import entry_of

    def stated(fields: list[tuple[str, object]]) -> dict[str, object]:
        return {k: v for k, v in fields if k != "name" and (v or type(v) is int)}

    entries = {name: asdict(entry_of(name), dict_factory=stated) for name in names}
    click.echo(yaml.safe_dump(entries, sort_keys=False, default_flow_style=None), nl=False)


@datasets.command()
@click.argument("names", metavar="NAME...", nargs=-1, required=True)
def fetch(names: tuple[str, ...]) -> None:
    """Download data sets that are not bundled, for use offline from then on."""
    from rulelab.data.catalogue import downloadable, fetch_dataset

    for entry in [downloadable(name) for name in names]:  # refuse a bad name before any download
        if entry.bundled:
            click.echo(f"{entry.name}: bundled, nothing to download")
        else:
            click.echo(f"Fetching {entry.name}. Credit: {entry.credit}", err=True)
            click.echo(f"{entry.name}: {fetch_dataset(entry.name)}")
