"""prie.md: the paper's tables and figures, and the gap by data set and fold seed."""

from rulelab.comparison.study import mean_and_sd
from rulelab.papers.blocks import Files, page
from rulelab.papers.evidence import Evidence, Sides
from rulelab.papers.figures import panels, picture
from rulelab.papers.figures.prie import car_list, geometry
from rulelab.papers.figures.published import plot_beside
from rulelab.papers.pages import beside
from rulelab.papers.pages.data_tables import counts_of, table_i
from rulelab.papers.parts import AT_ZERO
from rulelab.text.tables import Shown, TextTable, number

TABLES = {"II": "weighted voting", "III": "ROCCER", "IV": "an SVM and its rules"}
_EXTRA = (AT_ZERO, "prie-closest")

_OPTIMISM = """
The paper says two things of OPTIMISM. Section 4 says that every experiment used 0.5. Section 3.3
says that the search is constrained by Eq. 7, which section 3.2 derives for independent rules:
that is, for 0, though it adds that a like derivation serves any OPTIMISM.
rulelab's default is the stated 0.5, and the verdicts use it. Which of the two the
published figures resemble is an inference, and the table has the evidence.
"""
_FEW = 20  # rows in a class: at most two to a test fold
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
    with panels(files, "prie-published-measured", 1, 3, 3.2) as axes:
        for own, table in zip(axes, TABLES, strict=True):
            plot_beside(own, sides[table], "AUC", f"Table {table}: AUC")
            own.legend(loc="upper left")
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
        "## The gap by data set and seed",
        "PRIE's measured AUC less the published one. The seed only draws the folds.",
        *(gap_table(evidence, table) for table in ("II", "III")),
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


def gap_table(evidence: Evidence, table: str) -> TextTable:
    """Data sets from the largest shortfall down."""
    published, seeds = evidence.sides[table].published, evidence.seeds[table]
    theirs = published.means("AUC", "prie")
    ours = [study.means("AUC", "prie") for study in seeds.values()]
    gaps = {
        name: [own[name] - theirs[name] for own in ours]
        for name in theirs
        if all(name in own for own in ours)
    }
    rarest = {name: min(c.classes.values()) for name in gaps if (c := counts_of(name))}
    groups = {name: [name] for name in sorted(gaps, key=lambda name: (sum(gaps[name]), name))}
    groups[f"mean of {len(gaps)}"] = list(gaps)
    if 0 < len(rest := [name for name in gaps if rarest.get(name, 0) > _FEW]) < len(gaps):
        groups[f"mean of {len(rest)} with over {_FEW} rows in each class"] = rest

    rows = []
    for label, names in groups.items():
        by_seed = [mean_and_sd(gaps[name][at] for name in names)[0] for at in range(len(ours))]
        overall = mean_and_sd(gap for name in names for gap in gaps[name])[0]
        cells = [None if gap is None else Shown(f"{gap:+z.1f}") for gap in [*by_seed, overall]]
        printed = number(published.average("AUC", "prie", names), 1)
        rows.append([label, rarest.get(label), printed, *cells])
    header = ["data set", "smallest class", "published", *(f"seed {s}" for s in seeds), "mean gap"]
    return TextTable(header, rows, f"PRIE in Table {table}")
