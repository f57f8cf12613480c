"""What `rulelab compare --show` can print. Each view is a list of tables; if `flat`, of one."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import combinations, permutations
from typing import Any

from rulelab.comparison import notes, significance
from rulelab.comparison.curves import Against, curves
from rulelab.comparison.labels import heads
from rulelab.comparison.pairs import (
    PairedFolds,
    adjusted,
    advantage,
    compare,
    paired_folds,
    verdict,
)
from rulelab.comparison.ranking import MeanRanks, rank
from rulelab.comparison.study import Study
from rulelab.errors import InputError
from rulelab.evaluation.measures import Measure
from rulelab.reports.tables.curves import curve_table
from rulelab.reports.tables.scores import measure_table, summary_table
from rulelab.reports.tables.training import gap_table, paired
from rulelab.sequences import distinct
from rulelab.text.tables import Shown, TextTable, number, p_value

_Columns = Callable[[Measure, PairedFolds, float], Sequence[object]]  # with the baseline's mean
_PAIR = ["metric", "dataset", "algorithm", "baseline", "folds", "difference"]
_MOST_LETTERS = 60  # in a list of names in one cell


def summary(study: Study, flat: bool) -> list[TextTable]:
    gaps = None if flat else gap_table(study, paired(study))
    return [summary_table(study, flat), *filter(None, [gaps])]


def gap(study: Study, flat: bool) -> list[TextTable]:
    if table := gap_table(study, list(study.measures), flat):
        return [table]
    raise InputError(
        "--show gap needs a measure and the same on the training rows, such as AUC and TRAIN_AUC. "
        "Run with `measure_on: both`"
    )


def scores(study: Study, flat: bool) -> list[TextTable]:
    if flat and len(study.measures) > 1:
        raise InputError("--show scores has a table for each measure. Choose one with --metric")
    return [measure_table(study, measure, flat) for measure in study.measures]


def folds(study: Study, flat: bool) -> list[TextTable]:
    """A t-test over folds for each data set and algorithm."""

    def columns(measure: Measure, pair: PairedFolds, level: float) -> Sequence[object]:
        outcome = significance.t_test(*pair)
        significant = verdict(measure, outcome, study.alpha)
        return [number(outcome.statistic), p_value(outcome.p), significant]

    test = significance.FOLD_TESTS[study.fold_test]
    title = f"Two-sided {test} over folds, against {study.baseline}"
    method = f"significant: at {study.alpha:g}, with no correction for the number of tests."
    blank = TextTable(["t", "p", "significant"], [], title, [method], key=study.key("folds"))
    return [_by_dataset(study, flat, blank, columns, corrected=study.fold_test == "corrected-t")]


def bayes(study: Study, flat: bool) -> list[TextTable]:
    """The Bayesian correlated t-test for each data set and algorithm."""

    def columns(measure: Measure, pair: PairedFolds, level: float) -> Sequence[object]:
        rope = measure.rope
        if measure.has_units:
            rope = float(f"{abs(level) * _percent_rope(measure) / 100:.3g}")
        if rope is None:
            raise InputError(f"give --rope: the difference in {measure.name} too small to matter")
        gaps = advantage(measure, pair.gaps)
        posterior = significance.bayesian_t_test(gaps, pair.test_train_ratio, rope)
        return [rope, *map(number, posterior)]

    title = f"Bayesian correlated t-test, against {study.baseline}"
    method = (
        "The probabilities that the algorithm is better by more than the rope (region of "
        "practical equivalence), within it, or worse by more."
    )
    header = ["rope", "p_better", "p_equivalent", "p_worse"]
    relative = [
        f"For {m.name}, the rope is {_percent_rope(m):g}% of the baseline's mean on the data set."
        for m in study.measures
        if m.has_units
    ]
    blank = TextTable(header, [], title, [method, *relative], key=study.key("bayes"))
    return [_by_dataset(study, flat, blank, columns, corrected=True)]


def ranks(study: Study, flat: bool) -> list[TextTable]:
    """Friedman's test, and the post-hoc tests of Holm and Nemenyi."""
    several = [measure for measure in study.measures if len(study.measured(measure)) > 1]
    rankings = [rank(study, measure) for measure in several or study.measures]
    if not flat:
        return [_rank_table(study, ranking) for ranking in rankings]
    header = ["metric", "algorithm", "baseline", "datasets", "mean_rank", "p_holm"]
    header += ["critical_difference", "chi2", "chi2_p", "chi2_ties", "chi2_ties_p", "f", "f_p"]
    rows = []
    for ranking in rankings:
        name, size = ranking.measure.name, ranking.size
        p_values = ranking.against(study.baseline)
        overall = [ranking.critical_difference, *(x for test in ranking.friedman[1:] for x in test)]
        rows += [
            [name, label, study.baseline, size, mean, p_values.get(label), *overall]
            for label, mean in ranking.ranks.items()
        ]
    method = ["Friedman's test, then z-tests against the baseline with Holm's correction."]
    method += notes.twin_notes(study, *(ranking.datasets for ranking in rankings))
    return [TextTable(header, rows, notes=method + notes.data_notes(study, study.measures))]


def pairs(study: Study, flat: bool) -> list[TextTable]:
    """Every algorithm against every other."""
    tables, records, everything = [], [], []
    for measure in study.measures:
        labels = study.measured(measure)
        family = [compare(study, measure, *pair) for pair in combinations(labels, 2)]
        comparisons = adjusted(study, family)
        everything += comparisons
        found: dict[tuple[str, str], tuple[int, float | None, int, int, int]] = {}
        for c in comparisons:
            if c.record:
                wins, losses, draws = c.record
                found[c.algorithm, c.baseline] = len(c.samples), c.p, wins, losses, draws
                found[c.baseline, c.algorithm] = len(c.samples), c.p, losses, wins, draws
        tested = (pair for pair in permutations(labels, 2) if pair in found)
        records += [[measure.name, *pair, *found[pair]] for pair in tested]
        rows = [[a, *(_pair_cell(study, found.get((a, b))) for b in labels)] for a in labels]
        small_print = [
            f"Wins/losses/draws of the row against the column, then p; * if below {study.alpha:g}.",
            *notes.dataset_test_note(study, comparisons),
            *notes.twin_notes(study, *(c.datasets for c in comparisons)),
            *notes.unit_notes(study, [measure]),
            *notes.data_notes(study, [measure]),
        ]
        title = f"All pairs by {notes.heading(measure)}"
        header, key = ["algorithm", *labels], study.key("pairs", measure.name)
        tables.append(TextTable(header, rows, title, small_print, heads=heads(header), key=key))
    if not flat:
        return tables
    header = ["metric", "algorithm", "baseline", "datasets", "p", "wins", "losses", "draws"]
    method = notes.dataset_test_note(study, everything) + notes.unit_notes(study, study.measures)
    method += notes.twin_notes(study, *(c.datasets for c in everything))
    return [TextTable(header, records, notes=method + notes.data_notes(study, study.measures))]


def curve(study: Study, flat: bool, against: Against) -> list[TextTable]:
    """The numbers that --curve draws."""
    tables = [curve_table(drawn, flat) for drawn in curves(study, against)]
    if not flat:
        return tables
    small_print = distinct(*(table.notes for table in tables))
    return [TextTable(tables[0].header, [r for t in tables for r in t.rows], notes=small_print)]


VIEWS = {view.__name__: view for view in (summary, gap, scores, folds, bayes, ranks, pairs)}


def _percent_rope(measure: Measure) -> float:
    """No one amount would suit the units of every data set."""
    return 1 if measure.rope is None else measure.rope


def _pair_cell(study: Study, found: tuple[int, float | None, int, int, int] | None) -> Shown:
    if found is None:
        return Shown("–")
    _, p, *record = found
    text = "/".join(map(str, record))
    shown = p_value(p)
    significant = p is not None and p < study.alpha
    return Shown(f"{'* ' * significant}{text} ({shown.text})" if shown else text)


def _tail(labels: list[str]) -> str:
    """The last rows of the table. All their names would shrink it past reading."""
    named = ", ".join(labels)
    return f"{labels[0]} and all below" if len(labels) > 2 and len(named) > _MOST_LETTERS else named


def _rank_table(study: Study, ranking: MeanRanks) -> TextTable:
    p_values = ranking.against(study.baseline)
    rows = [
        [label, number(mean), p_value(p_values.get(label)), _tail(ranking.beaten_by(label))]
        for label, mean in ranking.ranks.items()
    ]
    _, plain, ties, f = ranking.friedman
    small_print = [
        f"Friedman test on {notes.count(ranking.size)} that all algorithms have: "
        f"χ² = {plain.statistic:.2f}, p = {plain.p:.2g}; corrected for ties, "
        f"χ² = {ties.statistic:.2f}, p = {ties.p:.2g}.",
        f"Iman-Davenport F = {f.statistic:.2f}, p = {f.p:.2g}."
        + " With no overall difference shown, claim none from the post-hoc tests."
        * (f.p >= study.alpha),
        f"p: two-sided z-test of the mean rank against {study.baseline}, with Holm's correction.",
        f"ahead of: by Nemenyi's critical difference at {study.alpha:g}, "
        f"which is {ranking.critical_difference:.2f}.",
        *notes.twin_notes(study, ranking.datasets),
        *notes.data_notes(study, [ranking.measure]),
    ]
    header = ["algorithm", "mean rank", "p", "ahead of"]
    title = f"Mean ranks by {notes.heading(ranking.measure)}"
    return TextTable(header, rows, title, small_print, key=study.key("ranks", ranking.measure.name))


def _by_dataset(
    study: Study, flat: bool, blank: TextTable, columns: _Columns, corrected: bool
) -> TextTable:
    """`blank`, filled with a row for each pair that can be tested, which ends in its `columns`."""
    rows: list[list[Any]] = []
    refused = []
    for measure, dataset, label in _testable(study):
        pair = paired_folds(study, measure, dataset, label, study.baseline, corrected)
        if isinstance(pair, str):
            refused.append((pair, (dataset, label)))
            continue
        level = study.means(measure, study.baseline)[dataset]
        difference = number(pair.gaps.mean(), measure.sized([level]).digits)
        names = [measure.name, dataset, label, study.baseline]
        rows.append([*names, len(pair.gaps), difference, *columns(measure, pair, level)])
    refusals = notes.refusal_notes(study, refused)
    if not rows:
        for measure in study.measures:
            study.refuse_unlike(measure, study.algorithms)
        raise InputError(
            " ".join(refusals or [f"no other algorithm shares a data set with {study.baseline}."])
            + " The tests across data sets (--show summary, ranks or pairs) need no folds"
        )
    small_print = [
        f"On {notes.count(len({row[1] for row in rows}))}. "
        f"difference: the algorithm's mean less that of {study.baseline}.",
        *(
            f"For {m.name}, the difference is in the distance from {m.ideal:g}."
            for m in study.measures
            if m.ideal is not None
        ),
        *blank.notes,
        *refusals,
        *notes.data_notes(study, study.measures),
    ]
    header = [*_PAIR, *blank.header]
    if not flat:  # the title names the baseline
        for row in (header, *rows):
            del row[_PAIR.index("baseline")]
    breaks = [at for at in range(1, len(rows)) if rows[at][0] != rows[at - 1][0]]
    return replace(blank, header=header, rows=rows, notes=small_print, breaks=breaks)


def _testable(study: Study) -> Iterator[tuple[Measure, str, str]]:
    """Each measure, data set and algorithm that has a value, where the baseline has one too."""
    for measure in study.measures:
        others = {a: study.means(measure, a) for a in study.algorithms if a != study.baseline}
        for dataset in study.means(measure, study.baseline):
            yield from ((measure, dataset, a) for a, means in others.items() if dataset in means)
