"""readings.md: how far the means move with each choice that the papers leave open."""

from collections.abc import Iterator

from rulelab.evaluation.measures import DEFAULT_MEASURES
from rulelab.papers.blocks import figure, named, page
from rulelab.papers.claims import UCI
from rulelab.papers.evidence import Evidence, Pair, Sides
from rulelab.papers.pages.additions import additions
from rulelab.papers.verdicts import Check, Claim, Finding, find
from rulelab.text.tables import Shown, TextTable, p_value

Reading = tuple[str, str]  # a folder, and a label in it

_UNCAPPED, _NEGATED = "no cap on conditions", "negated items"
_LEAK = "LEAK: discretized before the split"
#: For each learner, by name. The first is the one that the reproduction uses.
UCI_READINGS: dict[str, dict[str, Reading]] = {
    "apriori-sd": {
        "our defaults": ("uci", "apriori-sd"),
        "closest (stop: gain)": ("uci-variants", "apriori-sd-closest"),
        "literal (stop: exhausted)": ("uci-literal", "apriori-sd-literal"),
        **{
            f"{key}: {value}": (folder, f"apriori-sd[{key}={value}]")
            for folder, key, values in [
                ("uci-readings", "quality", ("weighted", "wracc")),
                ("uci", "weighting", ("positives", "negatives")),
            ]
            for value in values
        },
        "footnote 4's thresholds": ("uci-variants", "footnote-4"),
        _UNCAPPED: ("uci-readings", "apriori-sd-uncapped"),
        f"closest, {_UNCAPPED}": ("uci-readings", "apriori-sd-closest-uncapped"),
        _NEGATED: ("uci-readings", "apriori-sd-negated"),
        _LEAK: ("uci-leak", "apriori-sd-leak"),
        f"closest, {_LEAK}": ("uci-leak", "apriori-sd-closest-leak"),
        "rule_cover: body": ("uci-body", "apriori-sd"),
        "measured on training rows": ("uci-train", "apriori-sd"),
    },
    "apriori-c": {
        "our defaults": ("uci", "apriori-c"),
        "closest (best, own)": ("uci-variants", "apriori-c-closest"),
        **{
            f"{which}, {how}": ("uci-readings", f"apriori-c[selection={which},rule_score={how}]")
            for which, hows in [
                ("best", ("local", "averaged")),
                ("best-per-class", ("own", "local")),
            ]
            for how in hows
        },
        _UNCAPPED: ("uci-readings", "apriori-c-uncapped"),
        _NEGATED: ("uci-readings", "apriori-c-negated"),
        _LEAK: ("uci-leak", "apriori-c-leak"),
        "rule_cover: body": ("uci-body", "apriori-c"),
    },
    "ripper": {"ours": ("uci", "ripper"), "rule_cover: body": ("uci-body", "ripper")},
    "cn2": {
        "ours": ("uci", "cn2"),
        "no significance test": ("uci-readings", "cn2[significance=0]"),
        "rule_cover: body": ("uci-body", "cn2"),
    },
}
_PRIE_READINGS = {
    "our defaults": "prie",
    "closest": "prie-closest",
    "closest, optimism: 0": "prie-closest[optimism=0]",
    "literal": "prie-literal",
    **{
        f"{key}: {value}": f"prie[{key}={value}]"
        for key, values in [
            ("optimism", (0, 0.25, 0.75, 1)),
            ("min_coverage", (1, 5, 20)),
            ("rule_score", ("cumulative", "position")),
        ]
        for value in values
    },
}

_INTRODUCTION = """
Means over data sets, on the first fold seed. Each row changes only what it names, for all data sets
alike. "Agree" counts the published figures for single data sets that a row comes within the fold
noise of. An empty row was [not run](experiments.md#not-run).
"""
_APRIORI_SD = """
- **The stop.** Our default asks each rule to bring new rows of its class. That demand is ours, so
  small rule sets under it do not by themselves confirm the paper. `gain` stops when no rule has a
  positive quality. `exhausted` is Table 1 as written, and goes on through rules of no quality.
- **Footnote 4** lowers the least confidence to 0 and the least support to 0.01.
- **The cap** of five conditions a rule is ours too. The paper has none (`max_length: null`).
- **Negated items.** The paper binarizes all attributes, and does not say whether a binary
  feature's absence is an item (`negated_items: true`).
- **Discretizing before the split is a leak**: the cut points have seen the test rows' classes, so
  those rows' scores are too high. The paper says that Weka discretized its data, but not when. No
  verdict and no default of rulelab uses this reading.

Under footnote 4, without the cap and with negated items, a search tries at most a million itemsets
for each rule, so some rules may not be the best.
"""
_APRIORI_C = """
The paper's APRIORI-C is a list, in which the first rule that holds decides. It does not say how
that list gives probabilities (`rule_score`), nor which `selection` it ran. `own` takes the class
shares of the first rule that holds, and `local` those of the rows that it takes. Our default,
`best-per-class` and `averaged`, is no list: it takes the mean of all rules that hold, as the list
ranks at chance on many tables with a rare class. It was chosen with the published figures in view.
"""
_PROTOCOL = """
The paper does not say which rows count for a rule in a list, or for the default rule. Counting
each rule's whole body (`rule_cover: body`) [cannot give its tables](errata.md). So we infer that a
list's rules count the rows that they take, and that the default rule counts the rest and adds to
SUP. The inference is weak. It rests on the mean SUP, and on RIPPER's COV × SIZE. But it makes a
list's COV one over its SIZE, which the paper's APRIORI-C is not, and its SUP equal to its
accuracy, which the paper's are not.

From the published SIG we infer that rules were measured on test rows, and from CN2's published
sizes that it tested significance, at 0.99.
"""
_PRIE = """
Table II is without covtype here. The closest reading has `min_coverage: 1` and
`rule_score: position`. The literal one has the `cumulative` scores of the paper's worked example,
under which all of a class's leading pure rules tie.
"""


def readings_page(evidence: Evidence) -> str:
    return page(
        "How much the open readings matter",
        _INTRODUCTION,
        "## APRIORI-SD",
        _uci_table(evidence, "apriori-sd"),
        _APRIORI_SD,
        "## APRIORI-C",
        _uci_table(evidence, "apriori-c"),
        _APRIORI_C,
        "## The inferred protocol",
        _PROTOCOL,
        *(_uci_table(evidence, label, named(label)) for label in ("ripper", "cn2")),
        _reversals(evidence),
        "## PRIE",
        _prie_table(evidence),
        _PRIE,
        *additions(evidence),
    )


def mean_under(evidence: Evidence, metric: str, reading: Reading) -> float | None:
    folder, label = reading
    return evidence.uci_study(folder).average(metric, label, evidence.sides["uci"].shared(metric))


def agreement(evidence: Evidence, learner: str, reading: Reading) -> tuple[int, int]:
    """How many of the learner's published figures it comes within the noise of, and of how many."""
    ours, label = evidence.uci_study(reading[0]).results, reading[1]
    differs = [
        Pair(metric, own, name, published, ours[metric, label, name]).differs
        for (metric, own, name), published in evidence.sides["uci"].published.results.items()
        if own == learner and (metric, label, name) in ours
    ]
    return differs.count(False), len(differs)


def _uci_table(evidence: Evidence, learner: str, title: str = "") -> TextTable:
    paper = (figure(m, evidence.sides["uci"].published_mean(m, learner)) for m in DEFAULT_MEASURES)
    rows: list[list[object]] = [["published", *paper, None]]
    for name, reading in UCI_READINGS[learner].items():
        means = (figure(m, mean_under(evidence, m, reading)) for m in DEFAULT_MEASURES)
        close, of = agreement(evidence, learner, reading)
        rows.append([name, *means, Shown(f"{close} of {of}") if of else None])
    return TextTable(["", *DEFAULT_MEASURES, "agree"], rows, title)


def under_each_convention(evidence: Evidence) -> Iterator[tuple[Claim, Check, Finding, Finding]]:
    """Each comparison that the convention bears on, with rules measured as taken, and by body."""
    taken, body = (evidence.uci_study(folder) for folder in ("uci", "uci-body"))
    for claim in UCI:
        for check in claim.checks:
            if check.metric in ("COV", "SUP", "SIG", "WRACC"):
                yield claim, check, find(check, taken), find(check, body)


def _reversals(evidence: Evidence) -> TextTable:
    rows = [
        [claim.text, named(check.rival), a.verdict, p_value(a.p), b.verdict, p_value(b.p)]
        for claim, check, a, b in under_each_convention(evidence)
        if a.verdict != b.verdict and b.p is not None
    ]
    header = ["Claim", "than", "taken", "p", "body", "p"]
    return TextTable(header, rows, "The verdicts that whole bodies would change")


def _prie_table(evidence: Evidence) -> TextTable:
    study = evidence.study("prie-wvote", "prie-roccer", "prie-readings")
    sides = {
        table: Sides(evidence.study(folder), evidence.sides[table].published)
        for table, folder in [("II", "prie-wvote"), ("III", "prie-roccer")]
    }
    shared = {table: own.shared("AUC") for table, own in sides.items()}
    columns = [(table, metric) for table in sides for metric in ("AUC", "SIZE")]
    paper = (figure(m, sides[t].published.average(m, "prie", shared[t])) for t, m in columns)
    rows = [
        [name, *(figure(m, study.average(m, label, shared[t])) for t, m in columns)]
        for name, label in _PRIE_READINGS.items()
    ]
    header = ["", *(f"{metric}, Table {table}" for table, metric in columns)]
    return TextTable(header, [["published", *paper], *rows])
