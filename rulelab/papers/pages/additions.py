"""rulelab's two additions to the papers, on data sets that did not shape them."""

from rulelab.comparison.pairs import compare
from rulelab.papers.blocks import Block, figure
from rulelab.papers.evidence import Evidence
from rulelab.papers.verdicts import CONTRADICTED, REPRODUCED, UNDETERMINED, UNTESTABLE, Check, find
from rulelab.reports.tables.scores import slashed
from rulelab.text.tables import TextTable, p_value

STOP = ("apriori-sd-unseen", "apriori-sd", "apriori-sd[stop=gain]")
_COVERAGE = ("prie-unseen", "prie", "prie[min_coverage=1]")
_WORDS = {
    REPRODUCED: "significantly better",
    CONTRADICTED: "significantly worse",
    UNDETERMINED: "not significantly different",
}


def check_of(metric: str, ours: str, other: str) -> Check:
    return Check(metric, ours, "lower" if metric == "SIZE" else "higher", other)


def additions(evidence: Evidence) -> list[Block]:
    return [
        "## Our two additions on other data",
        "Each addition was settled on its own paper's data sets. Here it meets the bundled sets "
        "that only the other paper uses, less other forms of a table that shaped it. The tests are "
        "two-sided and paired over data sets, and AUC is on all of them. flag and flag-prati "
        "are one table with two targets, and count once.",
        _table(evidence, *STOP, "APRIORI-SD: stop support against gain"),
        _table(evidence, *_COVERAGE, "PRIE: min_coverage sqrt against 1"),
    ]


def _table(evidence: Evidence, folder: str, ours: str, other: str, title: str) -> TextTable:
    study, rows = evidence.study(folder), []
    for measure in study.measures:
        check = check_of(measure.name, ours, other)
        if (found := find(check, study)).verdict != UNTESTABLE:
            record = compare(study, measure, ours, other).record
            both = (figure(measure.name, mean) for mean in found.means)
            tests = slashed(record and record[:2]), p_value(found.p), p_value(found.wilcoxon_p)
            rows.append([measure.name, found.units, *both, *tests, _WORDS[found.verdict]])
    header = [
        "data sets",
        "ours",
        "without",
        "win/loss",
        "p, t-test",
        "p, Wilcoxon",
        "by the t-test, ours is",
    ]
    return TextTable(["", *header], rows, title)
