"""The summary's findings. Each has the condition on the scores under which it may be printed."""

from collections.abc import Iterable, Iterator
from itertools import chain
from typing import NamedTuple

from rulelab.papers.blocks import rounded
from rulelab.papers.claims import ACCURACY_GAPS
from rulelab.papers.contradictions import contradictions
from rulelab.papers.evidence import Evidence
from rulelab.papers.figures.prie import shared_with_figure_2
from rulelab.papers.pages import additions, readings
from rulelab.papers.pages.caveats import turning_sets
from rulelab.papers.pages.claims import Judgements
from rulelab.papers.pages.prie import distance
from rulelab.papers.parts import AT_ZERO
from rulelab.papers.verdicts import CONTRADICTED, MARGIN, REPRODUCED, UNDETERMINED, find

_OURS, _CLOSEST = range(2)
_QUALITIES = "SIZE", "COV", "SIG", "WRACC"
_RIVALS = "apriori-c", "cn2", "ripper"


class Statement(NamedTuple):
    text: str
    holds: bool


class _Verdicts:
    """Of the comparisons in the counted claims."""

    def __init__(self, judgements: Judgements) -> None:
        counted = [each for each in chain(*judgements.values()) if each.is_counted]
        self.claims = {(c.metric, c.rival): each for each in counted for c in each.claim.checks}
        self._found = {
            (reading, check.metric, check.rival): finding.verdict
            for each in counted
            for reading, own in enumerate(each.readings)
            for check, finding in zip(each.claim.checks, own, strict=True)
        }

    def are(self, verdict: str, reading: int, metrics: Iterable[str], *rivals: str) -> bool:
        return all(self._found.get((reading, m, r)) == verdict for m in metrics for r in rivals)


def findings(evidence: Evidence, judgements: Judgements) -> dict[str, list[Statement]]:
    verdicts = _Verdicts(judgements)
    return {
        "What reproduces": [*_reproduced(evidence, verdicts)],
        "What does not": [*_not_reproduced(evidence, verdicts)],
        "Why the rest cannot be settled": [*_unsettled(evidence)],
    }


def _reproduced(evidence: Evidence, verdicts: _Verdicts) -> Iterator[Statement]:
    yield Statement(
        "With our stop, APRIORI-SD's rules are significantly fewer, wider, more significant and "
        "more unusual than APRIORI-C's and CN2's. Without it, they are still more unusual.",
        verdicts.are(REPRODUCED, _OURS, _QUALITIES, *_RIVALS[:2])
        and verdicts.are(REPRODUCED, _CLOSEST, ["WRACC"], *_RIVALS[:2]),
    )
    yield Statement(
        f"With our minimum, PRIE comes within {MARGIN} points of WVOTE, though dropping one data "
        "set can undo that.",
        verdicts.are(REPRODUCED, _OURS, ["AUC"], "wvote")
        and bool(turning_sets(verdicts.claims["AUC", "wvote"], evidence)),
    )
    stated, at_zero = (distance(evidence.sides["III"], label) or 0 for label in ("prie", AT_ZERO))
    yield Statement(
        f"At optimism 0, PRIE misses Table III's figures by {at_zero:.1f} points on average; at "
        f"the paper's stated 0.5, by {stated:.1f}.",
        at_zero < stated,
    )
    shared = shared_with_figure_2()
    yield Statement(f"Without one column, PRIE learns Figure 2's first {shared} rules.", shared > 1)


def _not_reproduced(evidence: Evidence, verdicts: _Verdicts) -> Iterator[Statement]:
    uci = evidence.sides["uci"]
    yield Statement(
        "APRIORI-SD is not shown to beat RIPPER on any of those four counts, so its main claims "
        "are undetermined. It is significantly less accurate, where the paper finds no such gap.",
        verdicts.are(UNDETERMINED, _OURS, _QUALITIES, "ripper")
        and find(ACCURACY_GAPS[0], uci.measured).verdict == REPRODUCED,
    )
    yield Statement(
        "Without our stop, it has significantly more rules than every rival, which contradicts the "
        "paper. With it, lower thresholds add rules, which contradicts a footnote.",
        verdicts.are(CONTRADICTED, _CLOSEST, ["SIZE"], *_RIVALS)
        and verdicts.are(CONTRADICTED, _OURS, ["SIZE"], "apriori-sd")
        and find(additions.check_of("SIZE", "apriori-sd", "footnote-4"), uci.measured).verdict
        == REPRODUCED,
    )
    differs = [pair.differs for pair in evidence.first_seed("uci").pairs()]
    yield Statement(
        f"Of its {len(differs)} figures for single data sets, we miss {sum(differs)} beyond noise.",
        any(differs),
    )
    yield Statement(
        f"PRIE is not shown to come within {MARGIN} points of ROCCER, nor of WVOTE without our "
        "minimum.",
        verdicts.are(UNDETERMINED, _OURS, ["AUC"], "roccer")
        and verdicts.are(UNDETERMINED, _CLOSEST, ["AUC"], "roccer", "wvote"),
    )


def _unsettled(evidence: Evidence) -> Iterator[Statement]:
    worst = max(
        (c for c in contradictions() if c.metric == "ACC"), key=lambda c: c.published - c.most
    )
    yield Statement(
        f"[The tables contradict each other](errata.md). On {worst.dataset}, {worst.size:g} rules, "
        f"the default included, allow an accuracy of {worst.most:.0f}. The paper reports "
        f"{worst.published:.0f}.",
        True,
    )
    options = readings.UCI_READINGS["apriori-sd"].values()
    sizes = [readings.mean_under(evidence, "SIZE", reading) or 0 for reading in options]
    published = evidence.sides["uci"].published_mean("SIZE", "apriori-sd") or 0
    usual, leaked = (
        rounded("AUC", readings.mean_under(evidence, "AUC", reading))
        for reading in [("uci", "apriori-sd"), ("uci-leak", "apriori-sd-leak")]
    )
    yield Statement(
        f"[The method is left open](readings.md). Our readings give {min(sizes):.1f} to "
        f"{max(sizes):.0f} rules, never {published:.1f}. Discretizing before the split, a leak, "
        f"moves one run's AUC from {usual} to {leaked}.",
        min(sizes) > published,
    )
    gained = {
        check.metric
        for _, check, taken, body in readings.under_each_convention(evidence)
        if check.rival == "ripper" and body.verdict == REPRODUCED != taken.verdict
    }
    yield Statement(
        "We inferred how rules were counted. Counted another way, APRIORI-SD beats RIPPER in "
        "coverage and unusualness.",
        gained == {"COV", "WRACC"},
    )
    folder, *labels = additions.STOP
    area = find(additions.check_of("AUC", *labels), evidence.study(folder))
    loss = (area.rival or 0) - (area.subject or 0)
    yield Statement(
        f"On other data, our stop costs {loss:.1f} points of AUC.",
        area.verdict == CONTRADICTED,
    )
    yield Statement("The [traffic data](traffic.md) is not public, so gets no verdict.", True)
