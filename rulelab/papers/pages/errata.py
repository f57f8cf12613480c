"""Published figures that cannot be right. Each function searches the figures for one kind."""

import math
from collections.abc import Iterator
from itertools import chain
from typing import Any

import pandas as pd

from rulelab.evaluation.measures import MEASURES
from rulelab.papers.blocks import Block, named, page
from rulelab.papers.contradictions import contradicted_sets, contradictions
from rulelab.papers.evidence import Evidence
from rulelab.papers.parts import PAPER_LEARNERS
from rulelab.papers.published import FOLDS, ROUNDING, counts_of, published_scores, published_table
from rulelab.text.tables import Shown, TextTable

_ROUNDING = 0.005  # most tables print two decimals


def errata_page(evidence: Evidence) -> str:
    """A kind of fault with no case is left out."""
    scores = published_scores("apriori-sd")
    wide = scores.pivot(index=["dataset", "algorithm"], columns="metric", values="value")
    found = {
        "Measures of a rule set without rules": _only_the_default(wide),
        "Rule sets that cover too few rows": _too_little_coverage(wide),
        "A significance too low for the unusualness": _sig_below_wracc(wide),
        "An accuracy far below the others": _collapsed_accuracy(wide, evidence),
        "An AUC too low for the accuracy": _auc_below_accuracy(wide),
        "Deviations too large for their mean": _too_wide(scores),
        "Deviations too small for whole numbers": _too_narrow(scores),
        "Arrows that point the wrong way": _wrong_arrows(scores),
        "A best subgroup that is not the best": _figure_4(),
        "Slips in the PRIE paper's tables": _prie_slips(),
        "Attribute counts that are not the data's": _attribute_counts(),
        "Possible, but odd": chain(_coverage_as_support(wide), _tenths(scores)),
    }
    lists = {kind: "\n".join(f"- {case}" for case in cases) for kind, cases in found.items()}
    return page(
        "Published figures that cannot be right",
        "Found by searching the published figures for each kind of fault. Tables and figures with "
        "Arabic numbers are the APRIORI-SD paper's. Nothing here was corrected or chased.",
        *_contradictions(),
        *(f"## {kind}\n\n{cases}" for kind, cases in lists.items() if cases),
    )


def _contradictions() -> list[Block]:
    rows = [
        [each.dataset, Shown(f"{each.size:.1f}"), each.metric, Shown(f"{each.published:.2f}"), most]
        for each in contradictions()
        for most in [Shown(f"{math.ceil(100 * each.most) / 100:.2f}")]
    ]
    sets, uneven = contradicted_sets(), contradicted_sets(is_uneven=True)
    rivals = (f"{named(a)} {len(contradicted_sets(a))}" for a in PAPER_LEARNERS[1:])
    return [
        "## Tables that contradict each other",
        f"On {len(sets)} of the data sets that we have, no program can give all of APRIORI-SD's "
        "figures. Table 9's SIZE counts the default rule (Eq. 11), and it bounds three others:",
        "- **SUP** (Table 8) counts a row only if a rule of its own class covers it (Eq. 10). "
        "A rule names one class, so k rules support at most the k largest classes.\n"
        "- **ACC and AUC** (Tables 12 and 13). At a mean SIZE of 1.4, at least six folds in ten "
        "have the default rule alone. Those score at most the largest class's share, and an AUC "
        "of 50. The bound lets all other folds be perfect.",
        TextTable(["data set", "SIZE", "measure", "published", "at most"], rows),
        "The bounds put all rounding in the paper's favour, so a SIZE of 1.4 counts as 1.45. They "
        "give each test fold the data set's "
        "class shares, as the paper's folds are stratified. On the most uneven such folds, "
        f"{len(uneven)} data sets still fail. If SIZE left out the default rule, against "
        f"Eq. 11, these would still fail: {', '.join(contradicted_sets(more_rules=1))}. "
        f"The data sets on which the rivals' figures fail the same bounds: {', '.join(rivals)}.",
    ]


def most_deviation(mean: float, top: float) -> float:
    """Of ten values from 0 to `top` with this mean: all but one are then at an end."""
    at_top, rest = divmod(mean * FOLDS, top)
    return math.sqrt(max(at_top * top**2 + rest**2 - FOLDS * mean**2, 0) / (FOLDS - 1))


def least_deviation(mean: float) -> float:
    """Of ten whole numbers with this mean, by the formula that gives the smaller deviation."""
    return math.sqrt(mean % 1 * (1 - mean % 1))


def _where(row: Any) -> str:
    return f"Table {row.table}, {named(row.algorithm)} on {row.dataset}"


def _only_the_default(wide: pd.DataFrame) -> Iterator[str]:
    for (dataset, label), row in wide[(wide["SIZE"] == 1) & (wide["SIG"] > 0)].iterrows():
        yield (
            f"{named(label)} on {dataset} has SIZE 1, the default rule alone, whose SIG and WRACC "
            f"are 0 and whose AUC is 50. The paper has {row.SIG:g}, {row.WRACC:g} and {row.AUC:g}."
        )


def _too_little_coverage(wide: pd.DataFrame) -> Iterator[str]:
    is_short = (wide["COV"] + _ROUNDING) * (wide["SIZE"] + ROUNDING["SIZE"]) < 1
    if is_short.any():
        products = (wide["COV"] * wide["SIZE"]).xs("ripper", level="algorithm")
        yield (
            "Every row is covered by some rule or by the default rule, which Eq. 11 counts, so "
            "COV × SIZE is at least 1. Tables 7 and 9 give less, even with all rounding in their "
            f"favour, for {_by_algorithm(is_short)}."
        )
        yield (
            f"RIPPER's median product is {products.median():.2f}. If the default rule covered "
            "every row, as Eq. 7 has it, a product of 1 would leave the other rules covering none. "
            "It is just what a list gives whose rules count the rows that they take, so we infer "
            "that convention. Products below 1 are impossible under it too."
        )


def _coverage_as_support(wide: pd.DataFrame) -> Iterator[str]:
    if (is_same := wide["COV"] == wide["SUP"]).any():
        yield (
            "COV is one rule's mean share of the rows, and SUP the share that all rules get right. "
            f"Tables 7 and 8 give both the same figure for {_by_algorithm(is_same)}."
        )


def least_significance(wracc: Any, coverage: Any, rows: Any) -> Any:
    """Pinsker's inequality on Eq. 12. By Cauchy and Schwarz it holds for means over rules too."""
    return 4 * rows * wracc**2 / coverage


def _sig_below_wracc(wide: pd.DataFrame) -> Iterator[str]:
    sizes = published_table("apriori-sd-table-3").set_index("dataset")["rows"] // FOLDS
    rows = sizes[wide.index.get_level_values("dataset")].to_numpy()
    wracc = (wide["WRACC"].abs() - ROUNDING["WRACC"]).clip(lower=0)
    least = least_significance(wracc, wide["COV"] + _ROUNDING, rows)
    if (is_low := wide["SIG"] + ROUNDING["SIG"] < least).any():
        yield (
            "By Pinsker's inequality, Eq. 12 gives SIG ≥ 4 N WRACC² / COV on N rows. Table 10 is "
            "below that, even with the N of a test fold and all rounding in its favour, for "
            f"{_by_algorithm(is_low)}. Those figures cannot be Eq. 12, so the published lead of "
            "APRIORI-SD in SIG may compare two different measures."
        )


def _by_algorithm(is_case: pd.Series) -> str:
    counts = is_case.groupby("algorithm").agg(["sum", "size"]).sort_values("sum", ascending=False)
    cases = (f"{named(label)} on {n} of {of} data sets" for label, n, of in counts.itertuples())
    return ", ".join(cases)


def _collapsed_accuracy(wide: pd.DataFrame, evidence: Evidence) -> Iterator[str]:
    accuracy = wide["ACC"]
    best = accuracy.groupby("dataset").max()
    for (dataset, label), value in accuracy.items():
        ours = evidence.sides["uci"].measured.means("ACC", label).get(dataset, 0)
        if value < min(best[dataset], ours) / 2:
            yield (
                f"Table 12, {named(label)} on {dataset}: {value:g}, where the row's best is "
                f"{best[dataset]:g} and we measure {ours:.1f}. That lowers the published mean by "
                f"{(ours - value) / len(best):.1f} points: a close match of means is partly luck."
            )


def _auc_below_accuracy(wide: pd.DataFrame) -> Iterator[str]:
    majority = published_table("apriori-sd-table-3").set_index("dataset")["majority"]
    for (dataset, label), row in wide.iterrows():
        # AUC is at least TPr times TNr, which is least when all errors are in the smaller class.
        least = 100 * (1 - (100 - row.ACC) / (99 - majority[dataset]))
        if least > row.AUC:
            yield (
                f"Table 13, {named(label)} on {dataset}: AUC {row.AUC:g}. A ranking that gives the "
                f"accuracy of Table 12, {row.ACC:g}, has an AUC of at least {least:.1f}."
            )


def _too_wide(scores: pd.DataFrame) -> Iterator[str]:
    for row in scores[scores["metric"].isin(["COV", "SUP", "ACC", "AUC"])].itertuples():
        top = 100 if MEASURES[row.metric].percent else 1
        most = max(most_deviation(row.value + slack, top) for slack in (-_ROUNDING, 0, _ROUNDING))
        if row.sd - _ROUNDING > most:
            yield (
                f"{_where(row)}: {row.value:g} ± {row.sd:g}. Ten values from 0 to {top} with that "
                f"mean deviate by at most {most:.2f}."
            )


def _too_narrow(scores: pd.DataFrame) -> Iterator[str]:
    sizes = scores[scores["metric"] == "SIZE"]
    if count := (sizes["sd"] + _ROUNDING < sizes["value"].map(least_deviation)).sum():
        yield (
            f"{count} of Table 9's {len(sizes)} deviations are smaller than any ten whole numbers "
            "with that mean can have."
        )


def _tenths(scores: pd.DataFrame) -> Iterator[str]:
    is_tenth = (scores["sd"] - scores["value"] / 10).abs() <= scores["value"] / 50 + _ROUNDING
    for table, own in is_tenth.groupby(scores["table"], sort=False):
        columns = own.groupby(scores["algorithm"], sort=False).agg(["sum", "size"])
        if len(most := columns[columns["sum"] >= 0.9 * columns["size"]]):
            yield (
                f"In Table {table}, {most['sum'].sum()} of the {most['size'].sum()} deviations of "
                f"{', '.join(map(named, most.index))} are 8% to 12% of their mean, after rounding."
            )


def _wrong_arrows(scores: pd.DataFrame) -> Iterator[str]:
    baseline = scores[scores["algorithm"] == "apriori-sd"].set_index(["metric", "dataset"])["value"]
    for row in scores[scores["mark"] != ""].itertuples():
        theirs = baseline[row.metric, row.dataset]
        is_better = (row.value > theirs) == MEASURES[row.metric].higher_is_better
        if is_better != (row.mark == "better"):
            yield f"{_where(row)}: {row.value:g} is marked {row.mark} than APRIORI-SD's {theirs:g}."


def _figure_4() -> Iterator[str]:
    steps = published_table("apriori-sd-figure-4")
    wracc = (steps["tp_rate"] - steps["fp_rate"]) * steps["max_quality"][0]
    if wracc.idxmax():
        yield (
            f"Figure 4's first subgroup, chosen for the highest WRAcc, has {wracc[0]:.3f}. By its "
            f"coordinates, subgroup {wracc.idxmax() + 1} has {wracc.max():.3f} at the same weights."
        )


def _prie_slips() -> Iterator[str]:
    for row in published_table("prie-as-printed").itertuples():
        scores = published_scores("prie", row.table)
        own = scores[scores["algorithm"] == row.algorithm].set_index("dataset")["value"]
        if row.dataset != "average":
            yield f"{_where(row)} is printed as {row.value:.2f}, for {own[row.dataset]:g}."
        elif abs(own.mean() - row.value) > 0.05:
            yield (
                f"Table {row.table} prints {row.value:g} as {named(row.algorithm)}'s average; its "
                f"{len(own)} rows average {own.mean():.2f}."
            )


def _attribute_counts() -> Iterator[str]:
    table = published_table("prie-table-i")
    known = [(row, counts) for row in table.itertuples() if (counts := counts_of(row.dataset))]
    if wrong := sum(row.attributes != counts.nominal + counts.numeric for row, counts in known):
        rises = table["attributes"].is_monotonic_increasing
        also = ", and never falls from one row to the next" if rises else ""
        yield (
            f"Table I's number of attributes differs from the data's in {wrong} of the "
            f"{len(known)} rows that we can check{also}."
        )
