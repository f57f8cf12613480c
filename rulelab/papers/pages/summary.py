"""README.md: both papers' means beside ours, and what follows from them, in 600 words."""

from collections.abc import Iterator

from rulelab.papers.blocks import Block, Files, markdown, named, rounded
from rulelab.papers.contradictions import contradicted_sets
from rulelab.papers.evidence import Evidence, Sides
from rulelab.papers.figures.published import headline
from rulelab.papers.pages.claims import Judgements
from rulelab.papers.pages.findings import findings
from rulelab.papers.pages.prie import TABLES
from rulelab.papers.parts import AT_ZERO, SEEDS
from rulelab.papers.published import counts_of
from rulelab.text.tables import Shown, TextTable

_MEASURES = {
    "SIZE": "Rules",
    "COV": "Coverage",
    "SUP": "Support",
    "SIG": "Significance",
    "WRACC": "Unusualness",
    "ACC": "Accuracy",
    "AUC": "AUC",
}


def summary_files(evidence: Evidence, judgements: Judgements) -> Files:
    files: Files = {}
    sets = sum(map(bool, map(counts_of, evidence.sides["uci"].published.datasets)))
    apart = sum(not each.is_counted for group in judgements.values() for each in group)
    files["README.md"] = markdown(
        "# APRIORI-SD and PRIE, reproduced",
        "APRIORI-SD finds unusual subgroups; PRIE learns rule lists that rank well. **By its own "
        "definitions, APRIORI-SD's published tables contradict each other on "
        f"{len(contradicted_sets())} of our {sets} data sets, so no program could match them.**",
        f"Our means are over {_seeds(evidence)}; published ones are in brackets. With those in "
        "view, we added a stopping rule to APRIORI-SD and a minimum coverage to PRIE, and averaged "
        "APRIORI-C's rules. The [closest reading](claims.md#the-rule) lacks these. "
        "The rivals are our own code.",
        "**APRIORI-SD** (Kavšek and Lavrač, 2006), with AUC on two-class data:",
        _apriori_sd(evidence.sides["uci"]),
        "**PRIE** (Fawcett, 2008), by AUC:",
        _prie(evidence),
        headline(evidence, files),
        *_sections(evidence, judgements),
        f"See [every test](claims.md), with {apart} more claims whose published figures fail our "
        "test too; the [APRIORI-SD](apriori-sd.md) and [PRIE](prie.md) tables; and "
        "[the scores](experiments.md).",
    )
    return files


def _seeds(evidence: Evidence) -> str:
    fewest = min(map(len, evidence.seeds.values()))
    if fewest == len(SEEDS):
        return "five cross-validations"
    return f"only {fewest} of {len(SEEDS)} cross-validations (`--full` runs all)"


def _beside(sides: Sides, metric: str, label: str) -> Shown:
    ours, theirs = sides.measured_mean(metric, label), sides.published_mean(metric, label)
    is_published = label in sides.published.algorithms
    return Shown(rounded(metric, ours) + f" ({rounded(metric, theirs)})" * is_published)


def _apriori_sd(sides: Sides) -> TextTable:
    labels = "apriori-sd", "apriori-sd-closest", "apriori-c", "ripper", "cn2"
    rows = [[name, *(_beside(sides, m, a) for a in labels)] for m, name in _MEASURES.items()]
    return TextTable(["", *("closest" if "closest" in a else named(a) for a in labels)], rows)


def _prie(evidence: Evidence) -> TextTable:
    rows = [
        [f"{named(rival)} (Table {table})", *(_beside(sides, "AUC", label) for label in labels)]
        for table, rival in zip(TABLES, ("wvote", "roccer", "svm-rules"), strict=True)
        for sides, labels in [(evidence.sides[table], ("prie", "prie-closest", AT_ZERO, rival))]
    ]
    return TextTable(["Against", "PRIE", "closest", "optimism 0", "rival"], rows)


def _sections(evidence: Evidence, judgements: Judgements) -> Iterator[Block]:
    left_out = 0
    for heading, statements in findings(evidence, judgements).items():
        yield f"## {heading}"
        yield "\n".join(f"- {each.text}" for each in statements if each.holds)
        left_out += sum(not each.holds for each in statements)
    if left_out:
        yield (
            f"**{left_out} of our findings are left out**, as this run's scores do not bear them "
            "out or [are missing](experiments.md#not-run). Go by [the verdicts](claims.md)."
        )
