"""prie.md: the paper's tables and figures."""

from rulelab.comparison.study import mean_and_sd
from rulelab.papers.blocks import Files, page
from rulelab.papers.evidence import Evidence, Sides
from rulelab.papers.figures import panels, picture
from rulelab.papers.figures.prie import car_list, geometry
from rulelab.papers.figures.published import boxed_legend, plot_beside
from rulelab.papers.pages import beside
from rulelab.papers.pages.data_tables import table_i
from rulelab.papers.parts import AT_ZERO
from rulelab.text.tables import TextTable, number

TABLES = {"II": "weighted voting", "III": "ROCCER", "IV": "an SVM and its rules"}
_EXTRA = (AT_ZERO, "prie-closest")

_OPTIMISM = """
The paper says two things of OPTIMISM. Section 4 says that every experiment used 0.5. Section 3.3
says that the search is constrained by Eq. 7, which section 3.2 derives for independent rules:
that is, for 0, though it adds that a like derivation serves any OPTIMISM.
rulelab's default is the stated 0.5, and the verdicts use it. Which of the two the
published figures resemble is an inference, and the table has the evidence.
"""
_DEPARTURES = """
## Where our PRIE departs from the text

- A rule must cover the square root of the training rows. The paper names no least coverage.
- A rule scores by the rows that it took. The paper's example scores the whole list up to it, and
  its Figure 2 draws the curve by position in the list.
- Of a numeric column's cuts, only those on its own hull are combined. The paper keeps them all.
- After all pairs of single conditions, only rules that reach the hull are extended, a condition at
  a time, and the hull is built anew for each rule. The paper may join any two rules it has made.
- Between classes, the "highest likelihood" rule is taken to be the most precise one.

The closest reading undoes the first two. The paper copies its baselines' figures from other papers;
ours are implemented here and run on the same folds as PRIE.
"""


def prie_files(evidence: Evidence) -> Files:
    files: Files = {}
    sides = {table: evidence.first_seed(table) for table in TABLES}
    with panels(files, "prie-published-measured", 2, 2) as axes:
        for own, table in zip(axes, TABLES, strict=False):
            plot_beside(own, sides[table], "AUC", f"Table {table}: AUC")
            boxed_legend(own)
        axes[-1].axis("off")
    files["prie.md"] = page(
        "PRIE",
        "Fawcett (2008). AUC in percent, by stratified cross-validation.",
        "## Optimism 0 beside 0.5",
        _OPTIMISM,
        _optimism_table(evidence),
        "## The paper's tables",
        "These show one cross-validation, as in the paper; [the verdicts](claims.md) pool five.",
        picture("prie-published-measured", "Tables II to IV, published against measured"),
        f"{beside.PLOT_KEY} {beside.NOISE}",
        table_i(),
        *(
            beside.beside_table(sides[table], "AUC", f"Table {table}: against {rival}", _EXTRA)
            for table, rival in TABLES.items()
        ),
        _DEPARTURES,
        "## Figure 2",
        *car_list(files),
        "## Figures 3 and 4",
        *geometry(files),
    )
    return files


def distance(sides: Sides, label: str) -> float | None:
    """The mean absolute gap between a data set's measured AUC and PRIE's published one."""
    ours, theirs = sides.measured.means("AUC", label), sides.published.means("AUC", "prie")
    return mean_and_sd(abs(ours[name] - theirs[name]) for name in ours if name in theirs)[0]


def _optimism_table(evidence: Evidence) -> TextTable:
    rows = []
    for table in TABLES:
        pool = f"{len(evidence.seeds[table])} pooled"
        for seeds, sides in ("first", evidence.first_seed(table)), (pool, evidence.sides[table]):
            names, figures = sides.shared("AUC"), [sides.published_mean("AUC", "prie")]
            figures += [sides.measured_mean("AUC", label) for label in ("prie", AT_ZERO)]
            figures += [distance(sides, label) for label in ("prie", AT_ZERO)]
            rows.append([table, len(names), seeds, *(number(figure, 1) for figure in figures)])
    header = ["published", "at 0.5", "at 0", "mean error at 0.5", "at 0"]
    note = "The error is a data set's distance from its published AUC."
    return TextTable(["Table", "data sets", "fold seeds", *header], rows, notes=[note])
