"""README.md: what reproduces, in two minutes. Every figure and verdict in it is computed."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain

from rulelab.papers import verdicts
from rulelab.papers.blocks import Files, markdown, named, rounded
from rulelab.papers.claims import ACCURACY_GAPS
from rulelab.papers.evidence import Evidence, Sides
from rulelab.papers.figures.prie import shared_with_figure_2
from rulelab.papers.figures.published import headline
from rulelab.papers.pages import additions
from rulelab.papers.pages.caveats import turning_sets
from rulelab.papers.pages.claims import Judgements, standing_apart, tally
from rulelab.papers.pages.prie import TABLES, distance
from rulelab.papers.pages.readings import SCORINGS, under_each_convention
from rulelab.papers.parts import AT_ZERO, SEEDS
from rulelab.papers.verdicts import (
    CONTRADICTED,
    COUNTED,
    READINGS,
    REPRODUCED,
    UNDETERMINED,
    UNTESTABLE,
    Judgement,
)
from rulelab.sequences import grouped
from rulelab.text.tables import TextTable

_QUALITIES = {"SIZE": "fewer", "COV": "wider", "SIG": "more significant", "WRACC": "more unusual"}
_MEASURES = {"COV": "coverage", "SIG": "significance", "WRACC": "unusualness"}
_UNITS = {"SIZE": " rules", "AUC": " in AUC", "ACC": " in accuracy"}


def summary_files(evidence: Evidence, judgements: Judgements) -> Files:
    uci, _, prie = judgements.values()
    files: Files = {}
    rows = [[each.claim.text, *each.verdicts] for each in (*uci, *prie) if each.standing == COUNTED]
    files["README.md"] = markdown(
        "# APRIORI-SD and PRIE, reproduced",
        "APRIORI-SD (Kavšek and Lavrač, 2006) finds a few rules that describe unusual groups of "
        "rows. PRIE (Fawcett, 2008) learns a list of rules that ranks rows well by AUC, the area "
        "under the ROC curve. rulelab reran both papers, with its own version of every rival.",
        "Each claim is judged twice. **Our defaults** add a stopping rule to APRIORI-SD and a "
        "minimum coverage to PRIE, both settled with the published figures in view. "
        "The **closest reading** has neither, and keeps APRIORI-C a list.",
        f"{_count('APRIORI-SD', uci)} {_count('PRIE', prie)}",
        TextTable(["Claim", "Our defaults", "Closest reading"], rows),
        "A claim is reproduced if it is significantly true against every rival, contradicted if "
        "significantly false against any, and otherwise undetermined. For likeness we allow a "
        f"margin of {verdicts.MARGIN} points or rules. {_seeds(evidence)}",
        headline(evidence, files),
        "## APRIORI-SD",
        *_paragraphs(_apriori_sd(evidence, uci), uci),
        "## PRIE",
        *_paragraphs(_prie(evidence, prie), prie),
        "## Not counted",
        " ".join(_apart(judgements)),
        "## More",
        "See [every test](claims.md), the tables of [APRIORI-SD](apriori-sd.md), "
        "[traffic](traffic.md) and [PRIE](prie.md), [other readings](readings.md), "
        "[impossible published figures](errata.md) and [the scores](experiments.md).",
    )
    return files


def _and(words: Iterable[str], joint: str = "and") -> str:
    *first, last = words
    return f"{', '.join(first)} {joint} {last}" if first else last


def _count(paper: str, group: Sequence[Judgement]) -> str:
    ours, closest = (
        _and(f"{n} {'is' if n == 1 else 'are'} {verdict}" for verdict, n in counts.most_common())
        for counts in (tally(group, 0), tally(group, 1))
    )
    found = f"{ours} under our defaults, and {closest} under the closest reading"
    found = f"{ours} under each reading" if ours == closest else found
    return f"Of {tally(group, 0).total()} claims for {paper}, {found}."


def _seeds(evidence: Evidence) -> str:
    fewest = min(map(len, evidence.seeds.values()))
    if fewest == len(SEEDS):
        return "Scores are pooled over five cross-validations."
    return f"Scores rest on only {fewest} of {len(SEEDS)} cross-validations; `--full` runs all."


def _paragraphs(parts: Iterator[list[str]], group: Sequence[Judgement]) -> Iterator[str]:
    if all(each.verdicts[0] == UNTESTABLE for each in group):
        yield "[Not run](experiments.md#not-run)."
        return
    leads = "What reproduces.", "What does not.", "What depends on a choice of ours."
    for lead, sentences in zip(leads, parts, strict=True):
        yield f"**{lead}** {' '.join(filter(None, sentences)) or 'Nothing.'}"


def _apriori_sd(evidence: Evidence, group: Sequence[Judgement]) -> Iterator[list[str]]:
    sides = evidence.sides["uci"]

    def ours(metric: str, label: str) -> str:
        return rounded(metric, sides.measured_mean(metric, label))

    def theirs(metric: str, label: str) -> str:
        return rounded(metric, sides.published_mean(metric, label))

    yield [
        *(
            f"Under {name}, its rules are significantly {found}."
            for reading, name in enumerate(READINGS)
            if (found := _qualities(group, reading, REPRODUCED, "and"))
        ),
        *(
            f"“{each.claim.text}” is reproduced under {name}."
            for each in group
            for name, verdict in zip(READINGS, each.verdicts, strict=True)
            if verdict == REPRODUCED and each.claim.checks[0].expect == "no loss"
        ),
    ]
    open_ones = _qualities(group, 0, UNDETERMINED, "or")
    cells = [pair.differs for pair in evidence.first_seed("uci").pairs()]
    yield [
        open_ones and f"Even under our defaults, its rules are not shown to be {open_ones}.",
        *_contradictions(group),
        *(
            f"It is significantly less accurate than {named(check.rival)}, "
            f"{gap.subject:.1f} against {gap.rival:.1f}, where the paper finds no such gap."
            for check in ACCURACY_GAPS
            if (gap := verdicts.find(check, sides.measured)).verdict == REPRODUCED
        ),
        f"Of {len(cells)} published figures for single data sets, we miss {sum(cells)} by more "
        "than the noise between folds.",
    ]
    study, names = evidence.uci_study("uci-readings"), sides.shared("AUC")
    areas = [area for a in SCORINGS.values() if (area := study.average("AUC", a, names))]
    yield [
        f"Our defaults give {ours('SIZE', 'apriori-sd')} rules, the closest reading "
        f"{ours('SIZE', 'apriori-sd-closest')}, and the paper {theirs('SIZE', 'apriori-sd')}.",
        _unseen(evidence, "our stop", *additions.STOP),
        "Our stop also loosens when the thresholds are lowered.",
        "We infer that a rule in a list counts only the rows that earlier rules leave.",
        _by_whole_bodies(evidence),
        "Our APRIORI-C averages its rules, where the paper's is a list. It has "
        f"{ours('SIZE', 'apriori-c')} rules and an AUC of {ours('AUC', 'apriori-c')} "
        f"(published: {theirs('SIZE', 'apriori-c')} and {theirs('AUC', 'apriori-c')}).",
        f"Other readings of it give AUCs from {min(areas):.1f} up." if areas else "",
    ]


def _by_whole_bodies(evidence: Evidence) -> str:
    flips = defaultdict(list)
    for _, check, taken, body in under_each_convention(evidence):
        is_flip = (taken.verdict == REPRODUCED) != (body.verdict == REPRODUCED)
        if is_flip and body.verdict != UNTESTABLE and check.metric in _MEASURES:
            change = "gain a" if body.verdict == REPRODUCED else "lose its"
            flips[change, named(check.rival)].append(_MEASURES[check.metric])
    said = [f"{how} lead over {rival} in {_and(own)}" for (how, rival), own in flips.items()]
    return f"Counting all its rows, APRIORI-SD would {', and '.join(said)}." * bool(said)


def _qualities(group: Sequence[Judgement], reading: int, verdict: str, joint: str) -> str:
    """As "fewer and wider than those of CN2", for the comparisons of rules with that verdict."""
    by_rival = defaultdict(list)
    for each in group:
        for check, finding in zip(each.claim.checks, each.readings[reading], strict=True):
            is_quality = check.subject == "apriori-sd" and check.metric in _QUALITIES
            if is_quality and finding.verdict == verdict:
                by_rival[named(check.rival)].append(_QUALITIES[check.metric])
    rivals = grouped((_and(qualities, joint), rival) for rival, qualities in by_rival.items())
    return ", and ".join(f"{words} than those of {_and(own)}" for words, own in rivals.items())


def _contradictions(group: Sequence[Judgement]) -> Iterator[str]:
    for each in group:
        for name, findings in zip(READINGS, each.readings, strict=True):
            pairs = zip(each.claim.checks, findings, strict=True)
            against = [(check, found) for check, found in pairs if found.verdict == CONTRADICTED]
            if against and each.standing == COUNTED:
                check, found = min(against, key=lambda pair: pair[1].p or 0)
                own, other = (rounded(check.metric, mean) for mean in found.means)
                rival = "" if check.rival == "apriori-sd" else f"{named(check.rival)}'s "
                yield (
                    f"“{each.claim.text}” is contradicted under {name}: "
                    f"{own}{_UNITS.get(check.metric, '')} against {rival}{other}."
                )


def _unseen(evidence: Evidence, addition: str, folder: str, ours: str, other: str) -> str:
    checks = (additions.check_of(metric, ours, other) for metric in ("SIZE", "AUC"))
    size, area = (verdicts.find(check, evidence.study(folder)) for check in checks)
    if UNTESTABLE in (size.verdict, area.verdict):
        return ""
    return (
        f"On {size.units} other data sets, {addition} takes the rules from {size.rival:.1f} to "
        f"{size.subject:.1f}, and AUC from {area.rival:.1f} to {area.subject:.1f}: "
        f"{additions.worded(area)}."
    )


def _prie(evidence: Evidence, group: Sequence[Judgement]) -> Iterator[list[str]]:
    counted = [each for each in group if each.standing == COUNTED]

    def means(label: str, side: Callable[..., float | None] = Sides.measured_mean) -> str:
        return _and(rounded("AUC", side(evidence.sides[t], "AUC", label)) for t in TABLES)

    def rivals(verdict: str, words: str, joint: str) -> Iterator[str]:
        for reading, name in enumerate(READINGS):
            found = [
                f"{named(each.claim.checks[0].rival)} ({each.readings[reading][0].against('AUC')})"
                for each in counted
                if each.verdicts[reading] == verdict
            ]
            if found:
                margin = f"within {verdicts.MARGIN} points of {_and(found, joint)}"
                yield f"Under {name}, it is {words} to come {margin}."

    first, pool = evidence.first_seed("III"), evidence.sides["III"]
    at_zero, pooled = (rounded("AUC", s.measured_mean("AUC", AT_ZERO)) for s in (first, pool))
    published = rounded("AUC", pool.published_mean("AUC", "prie"))
    yield [
        *rivals(REPRODUCED, "shown", "and"),
        "Each verdict is narrow: leaving out one data set can undo it."
        * all(each.verdicts[0] == REPRODUCED and turning_sets(each, evidence) for each in counted),
        f"With its search setting OPTIMISM at 0, Table III's mean AUC is {at_zero} "
        f"on the first cross-validation and {pooled} pooled; the "
        f"paper has {published}.",
        "On the rows and class of Figure 2, without the column `buying`, it learns that figure's "
        f"first {shared_with_figure_2()} rules.",
    ]
    yield [*_contradictions(group), *rivals(UNDETERMINED, "not shown", "or")]
    errors = (rounded("AUC", distance(pool, label)) for label in ("prie", AT_ZERO))
    yield [
        f"The paper's three tables have mean AUCs of {means('prie', Sides.published_mean)}. "
        f"Our defaults give {means('prie')}, and OPTIMISM 0 gives {means(AT_ZERO)}.",
        "The paper states 0.5, our default, but cites its equation for 0. We miss a data set of "
        "Table III by {} points on average at 0.5, and by {} at 0.".format(*errors),
        _unseen(evidence, "our minimum", *additions.COVERAGE),
        "Our ROCCER has cut points of our own where MDL finds none.",
    ]


def _apart(judgements: Judgements) -> Iterator[str]:
    groups = standing_apart(judgements)
    counts = (f"{len(own)} {standing.clause}" for standing, own in groups.items())
    yield f"These claims stand apart: {'; '.join(counts)}."
    apart = list(chain(*groups.values()))
    if reproduced := sum(REPRODUCED in each.verdicts for each in apart):
        yield f"Of these, {reproduced} reproduce under one reading or both."
    if against := [f"“{each.claim.text}”" for each in apart if CONTRADICTED in each.verdicts]:
        yield f"At least one reading contradicts {_and(against)}."
