"""readings.md: how far the means move with each choice that the papers leave open."""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import NamedTuple

import pandas as pd

from rulelab.comparison.study import Study
from rulelab.evaluation.measures import DEFAULT_MEASURES
from rulelab.papers.blocks import figure, named, page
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

Options = dict[str, tuple[Study, str]]  # for each, a study and a label in it


class ChoiceColumn(NamedTuple):
    title: str
    metric: str
    datasets: Sequence[str]
    published: Study


def readings_page(evidence: Evidence) -> str:
    uci = evidence.uci_study("uci", "uci-variants", "uci-literal", "uci-readings")
    sides = evidence.sides["uci"]
    columns = [ChoiceColumn(m, m, sides.shared(m), sides.published) for m in DEFAULT_MEASURES]
    table, body = partial(_table, columns), evidence.uci_study("uci-body")
    scorings = {", ".join(point): (uci, label) for point, label in SCORINGS.items()}
    return page(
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
        *(table(a, "rule_cover", {"taken": (uci, a), "body": (body, a)}) for a in PAPER_LEARNERS),
        table("cn2", "significance", _grid(uci, "cn2", "significance", "0.99", "0")),
        _reversals(evidence),
        "## APRIORI-SD",
        "`support` is our default, and asks each rule to bring new rows of its class. That demand "
        "is ours, so small rule sets under it do not by themselves confirm the paper. `gain`, the "
        "closest reading, stops when no rule has a positive quality. `exhausted` is Table 1 as "
        "written, and goes on through rules of no quality. Footnote 4 lowers the least confidence "
        "to 0 and the least support to 0.01; its search has a node budget.",
        *(table("apriori-sd", *point) for point in _apriori_sd(uci).items()),
        "## APRIORI-C",
        "The paper's APRIORI-C is a list, in which the first rule that holds decides. It does not "
        "say how that list gives probabilities, nor which selection it ran. `own` takes the class "
        "shares of the first rule that holds, and `local` those of the rows that it takes. Our "
        "default, `averaged`, is no list: it takes the mean of all rules that hold, as the list "
        "ranks at chance on many tables with a rare class. It was chosen with the published "
        "figures in view. `own, best` is nearest to the paper's text.",
        table("apriori-c", "rule_score and selection", scorings),
        "## PRIE",
        "Table II is without covtype here. The literal reading is the closest one with the scores "
        "of the paper's worked example, under which all of a class's leading pure rules tie.",
        *_prie(evidence),
        *additions(evidence),
        "## How the rules are measured",
        *(table(a, *point) for a in PAPER_LEARNERS for point in _measuring(evidence, a).items()),
    )


def _table(columns: list[ChoiceColumn], learner: str, title: str, options: Options) -> TextTable:
    """An open point. The reproduction uses its first option."""
    paper = (figure(c.metric, c.published.average(c.metric, learner, c.datasets)) for c in columns)
    rows = [
        [name, *(figure(c.metric, study.average(c.metric, label, c.datasets)) for c in columns)]
        for name, (study, label) in options.items()
    ]
    header = ["", *(f"{c.title} ({len(c.datasets)})" for c in columns)]
    return TextTable(header, [["published", *paper], *rows], f"{named(learner)}: {title}")


def _grid(study: Study, label: str, key: str, default: str, *others: str) -> Options:
    return {default: (study, label)} | {v: (study, f"{label}[{key}={v}]") for v in others}


def _by_seed(evidence: Evidence, label: str, *names: str) -> Options:
    seeds = [seed for seed in SEEDS if all(seed in evidence.seeds[name] for name in names)]
    return {
        str(seed): (merged([evidence.seeds[name][seed] for name in names]), label) for seed in seeds
    }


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


def _apriori_sd(study: Study) -> dict[str, Options]:
    label = "apriori-sd"
    stops = {"support": label, "gain": f"{label}-closest", "exhausted": f"{label}-literal"}
    return {
        "stop": {stop: (study, own) for stop, own in stops.items()},
        "quality": _grid(study, label, "quality", "improved", "weighted", "wracc"),
        "weighting": _grid(study, label, "weighting", "all", "positives", "negatives"),
        "thresholds": {"main text": (study, label), "footnote 4": (study, "footnote-4")},
    }


def _measuring(evidence: Evidence, label: str) -> dict[str, Options]:
    folders = "uci", "uci-train", "uci-no-default"
    usual, train, no_default = ((evidence.uci_study(folder), label) for folder in folders)
    return {
        "measured on": {"test": usual, "train": train},
        "default rule": {"counted": usual, "not counted": no_default},
        "fold seed": _by_seed(evidence, label, "uci"),
    }


def _prie(evidence: Evidence) -> list[TextTable]:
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
    return [_table(columns, "prie", *point) for point in points.items()]
