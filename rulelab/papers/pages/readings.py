"""readings.md: how far the means move with each choice that the papers leave open."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import pandas as pd

from rulelab.comparison.study import Study
from rulelab.evaluation.measures import DEFAULT_MEASURES
from rulelab.papers.blocks import Files, figure, named, page
from rulelab.papers.claims import UCI
from rulelab.papers.evidence import Evidence, Pair, Sides, merged
from rulelab.papers.pages.additions import additions
from rulelab.papers.parts import PAPER_LEARNERS, SEEDS
from rulelab.papers.verdicts import Check, Claim, Finding, find
from rulelab.text.tables import Shown, TextTable, number, p_value

SCORINGS = {
    (score, selection): f"apriori-c[selection={selection},rule_score={score}]"
    for selection in ("best-per-class", "best")
    for score in ("averaged", "own", "local")
}


Options = dict[str, tuple[Study, str]]


class ChoiceColumn(NamedTuple):
    title: str
    metric: str
    datasets: Sequence[str]
    published: Study


class Choice(NamedTuple):
    """An open point. Each option is a study and a label in it; the reproduction uses the first."""

    learner: str
    title: str
    options: Options
    columns: Sequence[ChoiceColumn]

    def means(self, column: ChoiceColumn) -> list[float | None]:
        return [s.average(column.metric, a, column.datasets) for s, a in self.options.values()]


def readings_files(evidence: Evidence) -> Files:
    text = page(
        "How much the open readings matter",
        "Means over data sets, on the first fold seed, with one choice changed at a time. Each "
        "table's first option is the one that the reproduction uses, and the published row is on "
        "the same data sets. An empty row was [not run](experiments.md#not-run).",
        "## The inferred protocol",
        "The APRIORI-SD paper does not say which rows count for a rule in a list, or for the "
        "default rule. Counting each rule's whole body [cannot give its tables](errata.md). So "
        "we infer that a list's rules count the rows that they take, and that the default rule "
        "counts the rest and adds to SUP: `rule_cover: taken`. From CN2's published sizes we "
        "infer that it tested significance, at 0.99. Each holds for all data sets alike. "
        "The inference is weak. It rests on the mean SUP, and on RIPPER's COV × SIZE. But it makes "
        "a list's COV one over its SIZE, which the paper's APRIORI-C is not, and its SUP equal to "
        "its accuracy, which the paper's are not. Single data sets agree little under either.",
        _agreement(evidence),
        *map(_table, _protocol(evidence)),
        _reversals(evidence),
        "## APRIORI-SD",
        "`support` is our default, and asks each rule to bring new rows of its class. That demand "
        "is ours, so small rule sets under it do not by themselves confirm the paper. `gain`, the "
        "closest reading, stops when no rule has a positive quality. `exhausted` is Table 1 as "
        "written, and goes on through rules of no quality. Footnote 4 lowers the least confidence "
        "to 0 and the least support to 0.01; its search has a node budget.",
        *map(_table, _apriori_sd(evidence)),
        "## APRIORI-C",
        "The paper's APRIORI-C is a list, in which the first rule that holds decides. It does not "
        "say how that list gives probabilities, nor which selection it ran. `own` takes the class "
        "shares of the first rule that holds, and `local` those of the rows that it takes. Our "
        "default, `averaged`, is no list: it takes the mean of all rules that hold, as the list "
        "ranks at chance on many tables with a rare class. It was chosen with the published "
        "figures in view. `own, best` is nearest to the paper's text.",
        _table(_scoring(evidence)),
        "## PRIE",
        "Table II is without covtype here. The literal reading is the closest one with the scores "
        "of the paper's worked example, under which all of a class's leading pure rules tie.",
        *map(_table, _prie(evidence)),
        *additions(evidence),
        "## How the rules are measured",
        *map(_table, _measuring(evidence)),
    )
    return {"readings.md": text}


def choices(evidence: Evidence) -> list[Choice]:
    groups = _protocol, _apriori_sd, _prie, _measuring
    return [_scoring(evidence), *(choice for group in groups for choice in group(evidence))]


def _table(choice: Choice) -> TextTable:
    columns = [
        [c.published.average(c.metric, choice.learner, c.datasets), *choice.means(c)]
        for c in choice.columns
    ]
    rows = [
        [name, *(figure(c.metric, value) for c, value in zip(choice.columns, row, strict=True))]
        for name, *row in zip(["published", *choice.options], *columns, strict=True)
    ]
    header = ["", *(f"{c.title} ({len(c.datasets)})" for c in choice.columns)]
    return TextTable(header, rows, f"{named(choice.learner)}: {choice.title}")


def _uci_columns(evidence: Evidence) -> list[ChoiceColumn]:
    sides = evidence.sides["uci"]
    return [ChoiceColumn(m, m, sides.shared(m), sides.published) for m in DEFAULT_MEASURES]


def _grid(study: Study, label: str, key: str, default: str, *others: str) -> Options:
    return {default: (study, label)} | {v: (study, f"{label}[{key}={v}]") for v in others}


def _by_seed(evidence: Evidence, label: str, *names: str) -> Options:
    seeds = [seed for seed in SEEDS if all(seed in evidence.seeds[name] for name in names)]
    return {
        str(seed): (merged([evidence.seeds[name][seed] for name in names]), label) for seed in seeds
    }


def _uci(evidence: Evidence) -> Study:
    return evidence.uci_study("uci", "uci-variants", "uci-literal", "uci-readings")


def _protocol(evidence: Evidence) -> list[Choice]:
    study, body, columns = _uci(evidence), evidence.uci_study("uci-body"), _uci_columns(evidence)
    return [
        *(
            Choice(label, "rule_cover", {"taken": (study, label), "body": (body, label)}, columns)
            for label in PAPER_LEARNERS
        ),
        Choice("cn2", "significance", _grid(study, "cn2", "significance", "0.99", "0"), columns),
    ]


def under_each_convention(evidence: Evidence) -> Iterator[tuple[Claim, Check, Finding, Finding]]:
    """Each comparison that the convention bears on, with rules measured as taken, and by body."""
    taken, body = (evidence.uci_study(folder) for folder in ("uci", "uci-body"))
    for claim in UCI:
        for check in claim.checks:
            if check.subject == "apriori-sd" and check.metric in ("COV", "SUP", "SIG", "WRACC"):
                yield claim, check, find(check, taken), find(check, body)


def _agreement(evidence: Evidence) -> TextTable:
    def correlation(pairs: list[Pair]) -> Shown | None:
        both = [(pair.published.mean, pair.measured.mean) for pair in pairs]
        return number(pd.DataFrame(both).corr("spearman")[0][1], 2) if both else None

    rows = []
    for name, folder in [("taken", "uci"), ("body", "uci-body")]:
        pairs = [*Sides(evidence.uci_study(folder), evidence.sides["uci"].published).pairs()]
        for label in PAPER_LEARNERS:
            own = [pair for pair in pairs if pair.algorithm == label]
            ranks = (correlation([p for p in own if p.metric == m]) for m in DEFAULT_MEASURES)
            close = Shown(f"{sum(not pair.differs for pair in own)} of {len(own)}")
            rows.append([named(label), name, close, *ranks])
    note = "Under each measure: Spearman's correlation of published and measured, over data sets."
    header = ["", "rule_cover", "within the fold noise", *DEFAULT_MEASURES]
    return TextTable(header, rows, "Agreement by data set", [note])


def _reversals(evidence: Evidence) -> TextTable:
    rows = [
        [claim.text, named(check.rival), a.verdict, p_value(a.p), b.verdict, p_value(b.p)]
        for claim, check, a, b in under_each_convention(evidence)
    ]
    header = ["Claim", "than", "taken", "p", "body", "p"]
    return TextTable(header, rows, "The comparisons under each convention")


def _apriori_sd(evidence: Evidence) -> list[Choice]:
    study, label = _uci(evidence), "apriori-sd"
    stops = {"support": label, "gain": f"{label}-closest", "exhausted": f"{label}-literal"}
    points = {
        "stop": {stop: (study, own) for stop, own in stops.items()},
        "quality": _grid(study, label, "quality", "improved", "weighted", "wracc"),
        "weighting": _grid(study, label, "weighting", "all", "positives", "negatives"),
        "thresholds": {"main text": (study, label), "footnote 4": (study, "footnote-4")},
    }
    return [Choice(label, *choice, _uci_columns(evidence)) for choice in points.items()]


def _scoring(evidence: Evidence) -> Choice:
    options = {
        f"{score}, {selection}": (_uci(evidence), label)
        for (score, selection), label in SCORINGS.items()
    }
    return Choice("apriori-c", "rule_score and selection", options, _uci_columns(evidence))


def _measuring(evidence: Evidence) -> list[Choice]:
    studies = [evidence.uci_study(folder) for folder in ("uci", "uci-train", "uci-no-default")]
    return [
        Choice(label, *choice, _uci_columns(evidence))
        for label in PAPER_LEARNERS
        for usual, train, no_default in [[(study, label) for study in studies]]
        for choice in {
            "measured on": {"test": usual, "train": train},
            "default rule": {"counted": usual, "not counted": no_default},
            "fold seed": _by_seed(evidence, label, "uci"),
        }.items()
    ]


def _prie(evidence: Evidence) -> list[Choice]:
    study = evidence.study("prie-wvote", "prie-roccer", "prie-readings")
    columns = []
    for table, folder in [("II", "prie-wvote"), ("III", "prie-roccer")]:
        sides = Sides(evidence.study(folder), evidence.sides[table].published)
        names = sides.shared("AUC")
        columns += [
            ChoiceColumn(f"{m}, Table {table}", m, names, sides.published) for m in ("AUC", "SIZE")
        ]
    whole = {"our defaults": "prie", "closest": "prie-closest", "literal": "prie-literal"}
    whole["closest, optimism 0"] = "prie-closest[optimism=0]"
    points = {
        "optimism": _grid(study, "prie", "optimism", "0.5", "0", "0.25", "0.75", "1"),
        "min_coverage": _grid(study, "prie", "min_coverage", "sqrt", "1", "5", "20"),
        "rule_score": _grid(study, "prie", "rule_score", "local", "cumulative", "position"),
        "whole readings": {name: (study, label) for name, label in whole.items()},
        "fold seed": _by_seed(evidence, "prie", "II", "III"),
    }
    return [Choice("prie", *choice, columns) for choice in points.items()]
