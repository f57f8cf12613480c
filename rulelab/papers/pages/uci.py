"""apriori-sd.md: the paper's UCI tables and its isometrics."""

from rulelab.comparison.pairs import against_baseline
from rulelab.evaluation.measures import DEFAULT_MEASURES, MEASURES
from rulelab.evaluation.rule_measures import Convention
from rulelab.papers.blocks import Files, figure, named, page
from rulelab.papers.evidence import Evidence, Sides
from rulelab.papers.figures import panels, picture
from rulelab.papers.figures.isometrics import isometrics
from rulelab.papers.figures.published import plot_beside
from rulelab.papers.pages import beside
from rulelab.papers.pages.data_tables import table_3
from rulelab.papers.published import published_table
from rulelab.reports.tables.scores import slashed
from rulelab.text.tables import Shown, TextTable, p_value

_CONVENTION = Convention(rule_cover="taken")


def uci_files(evidence: Evidence) -> Files:
    sides = Sides(evidence.uci_study("uci"), evidence.sides["uci"].published)
    files: Files = {}
    with panels(files, "apriori-sd-published-measured", 3, 3) as axes:
        for own, metric in zip(axes, DEFAULT_MEASURES, strict=False):
            plot_beside(own, sides, metric, metric)
        for own in axes[len(DEFAULT_MEASURES) :]:
            own.axis("off")
        axes[-2].legend(*axes[0].get_legend_handles_labels(), loc="center")
    files["apriori-sd.md"] = page(
        "APRIORI-SD: the UCI study",
        "Kavšek and Lavrač (2006). The figures are those of `rulelab run uci`: one "
        "cross-validation, as in the paper, where [the verdicts](claims.md) pool five. Every "
        "measure is taken on the test fold, under [an inferred "
        f"convention](readings.md#the-inferred-protocol): {_CONVENTION.describe()}. "
        "[uci/tables](uci/tables) has the measured tables alone, "
        "with PRIE and the other weightings, as Markdown, CSV and LaTeX.",
        table_3(),
        _table_4(sides),
        "## Tables 7 to 13",
        picture("apriori-sd-published-measured", "Tables 7 to 13, published against measured"),
        beside.PLOT_KEY,
        f"{beside.NOISE} ↑ and ↓ are significantly better and worse than APRIORI-SD: as printed, "
        "or by a paired t-test over our folds.",
        *(
            beside.beside_table(sides, name, f"Table {number}: {name}, {MEASURES[name].title}")
            for number, name in enumerate(DEFAULT_MEASURES, 7)
        ),
        "## Isometrics",
        *isometrics(files),
    )
    return files


def _table_4(sides: Sides) -> TextTable:
    rows = []
    for printed in published_table("apriori-sd-table-4", as_text=True).itertuples():
        metric, label = printed.metric, printed.algorithm
        names = sides.shared(metric)
        both = [figure(metric, study.average(metric, label, names)) for study in sides[::-1]]
        row: list[object] = [metric, named(label), Shown(printed.mean), len(names), *both]
        comparisons = {c.algorithm: c for c in against_baseline(sides.measured, MEASURES[metric])}
        if printed.p and (ours := comparisons.get(label)):
            record = printed.wins, printed.losses, printed.draws
            marked = printed.sig_wins, printed.sig_losses
            row += [Shown(printed.p), p_value(ours.p)]
            counts = record, ours.record, marked, ours.significant
            row += [slashed(each) or Shown("") for each in counts]
        rows.append(row + [None] * (12 - len(row)))
    header = ["measure", "algorithm", "printed mean", "data sets", "published", "measured"]
    for tally in ("p", "w/l/d", "sig. w/l"):
        header += [f"{tally} printed", f"{tally} measured"]
    notes = [
        "Printed figures are over all of the paper's data sets. The published and measured "
        "means are over the same ones: those that were run here.",
        "p, wins, losses and draws are the algorithm's against APRIORI-SD.",
    ]
    return TextTable(header, rows, "Table 4: summary", notes)
