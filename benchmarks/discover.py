"""How often `discover` is wrong, and how often it is right: docs/discover.md.

Run from the repository's root: python -m benchmarks.discover --help
"""

import warnings

import click
import numpy as np
import pandas as pd
from scipy.stats import fisher_exact
from tabulate import tabulate

import rulelab
from rulelab.data.table import Table
from rulelab.discovery.arguments import complete_rows
from rulelab.discovery.problem import Arguments
from rulelab.statistics.holm import holm
from tests.discovery.planted import DESIGNS, LAYOUTS, OUTCOMES, planted, recovered, trial

NOISE_SETS = ("german", "heart", "diabetes", "vote", "breast-w", "hypothyroid", "sonar", "cmc")
# Rows, the share of the class outside the subgroups, and inside them.
SETTINGS = ((10_000, 0.1, 0.5), (10_000, 0.1, 0.3), (10_000, 0.005, 0.12), (2_000, 0.1, 0.6))
FIRST_SEED = 100  # lower seeds are for trying out changes to the search

only_option = click.option("--only", type=click.Choice(list(OUTCOMES)), help="Just this outcome.")


@click.group()
def main():
    warnings.simplefilter("ignore", rulelab.RulelabWarning)


def seeds(runs):
    return range(FIRST_SEED, FIRST_SEED + runs)


def show(rows, headers):
    click.echo(tabulate(rows, headers, "github", disable_numparse=True))


@main.command()
@click.option("--runs", default=50)
def noise(runs):
    """Shuffle the classes of real data, and count the runs that report anything."""
    for name in NOISE_SETS:
        X, y = rulelab.load_dataset(name)
        shuffled = (np.random.default_rng(seed).permutation(y) for seed in range(runs))
        wrong = sum(bool(rulelab.discover(X, labels)) for labels in shuffled)
        click.echo(f"{name}: {wrong} of {runs}")


@main.command()
@click.option("--runs", default=40)
@only_option
def null(runs, only):
    """For each outcome and design, count the runs that report anything where there is nothing."""
    rows, alarms = [], []
    for at, outcome in enumerate(OUTCOMES):
        if only not in (None, outcome):
            continue
        rows.append([outcome])
        for place, design in enumerate(DESIGNS):
            apart = runs * (at * len(DESIGNS) + place)  # so that no two cells share a table
            found = [
                rulelab.discover(**trial(outcome, design, seed=apart + s)) for s in seeds(runs)
            ]
            rows[-1].append(sum(map(bool, found)))
            alarms += [bool(f.question.unbalanced) for f in found if f.question.kind == "effect"]
    show(rows, [f"Of {runs} runs", *DESIGNS])
    click.echo(f"Randomised arms were called unbalanced in {sum(alarms)} of {len(alarms)} runs.")


def posed(X, lower, positive=None, **given):
    absent = dict.fromkeys(["event", "treatment", "prediction"])
    X, columns = complete_rows(X, None, **absent | given)
    return Arguments(X, columns, positive, None, None, lower, None, True, 0).problem().outcomes[0]


@main.command("test")
@click.option("--runs", default=200)
@only_option
def the_test_alone(runs, only):
    """Without the search: how often a random tenth of the rows passes at 5%, and how often its
    interval holds the true figure."""
    rows = []
    for outcome in (name for name in OUTCOMES if name != "outliers" and only in (None, name)):
        many = posed(**trial(outcome, rows=1_000_000))
        truth, row = many.value(many.among), [outcome]
        for design in DESIGNS:
            passes, holds = [], []
            for seed in seeds(runs):
                arguments = trial(outcome, design, seed=seed)
                asked, inside = posed(**arguments), (arguments["X"]["score"] > 0.9).to_numpy()
                cases = asked.split.cases & asked.among
                passes.append(asked.p(inside, cases) <= 0.05)
                if not np.isnan(asked.value(inside & cases)):
                    estimate = asked.estimate(inside & cases)
                    holds.append(estimate.low <= truth <= estimate.high)
            row.append(f"{np.mean(passes):.1%}, {np.mean(holds):.0%}")
        rows.append(row)
    show(rows, ["Passes, holds", *DESIGNS])


@main.command()
@click.option("--runs", default=5)
def outcomes(runs):
    """For each outcome and design, count the planted subgroups recovered from 10,000 rows."""
    rows, designs, cores = [], [design for design in DESIGNS if design != "lower"], []
    for outcome in OUTCOMES:
        rows.append([outcome])
        for design in designs:
            count = 0
            for seed in seeds(runs):
                arguments = trial(outcome, design, 10_000, "nominal", seed)
                found = rulelab.discover(**arguments)
                count += (own := recovered(found, "nominal", arguments["X"]))
                cores += [len(found) > 3] * (own == 3)
            rows[-1].append(count)
    show(rows, [f"Of {3 * runs} subgroups", *designs])
    click.echo(f"Of {len(cores)} runs with all three, {sum(cores)} had a fourth or a core.")


def passes_when_known(found, layout, X, y):
    """How many of the true subgroups would pass on the same held-out rows."""
    table, is_yes = Table.of(X.iloc[found.held_out]), y.to_numpy()[found.held_out] == "yes"
    covers = (rulelab.Rule(body, "yes").covers(table) for body in LAYOUTS[layout])
    tables = (pd.crosstab(cover, is_yes) for cover in covers)
    p = [fisher_exact(counts, alternative="greater").pvalue for counts in tables]
    return sum(each <= 0.05 for each in holm(p))


@main.command("planted")
@click.option("--runs", default=20)
def planted_subgroups(runs):
    """Count the runs that recover all three subgroups of a class, and the subgroups."""
    lines, extra = [], 0
    for rows, base, share in SETTINGS:
        lines.append([f"{rows:,}", f"{share:.0%}, {base:.1%}"])
        for layout in LAYOUTS:
            counts, known = [], []
            for seed in seeds(runs):
                X, y = planted(layout, rows, base, share, seed)
                found = rulelab.discover(X, y, positive="yes")
                counts.append(recovered(found, layout, X))
                known += [passes_when_known(found, layout, X, y)] if layout == "small" else []
                extra += len(found) > 3
            lines[-1] += [f"{c.count(3)} ({sum(c)})" for c in (counts, known) if c]
    show(lines, ["Rows", "Inside, outside", *LAYOUTS, "small, if known"])
    click.echo(f"{extra} of {runs * len(SETTINGS) * len(LAYOUTS)} runs reported over three.")


if __name__ == "__main__":
    main()
