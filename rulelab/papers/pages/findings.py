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
from rulelab.papers.published import published_table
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
        "more unusual than APRIORI-C's and CN2's. In the closest reading, they remain wider and "
        "more unusual than CN2's.",
        verdicts.are(REPRODUCED, _OURS, _QUALITIES, *_RIVALS[:2])
        and verdicts.are(REPRODUCED, _CLOSEST, ["COV", "WRACC"], "cn2"),
    )
    yield Statement(
        f"With our minimum, PRIE is within our {MARGIN}-point margin of WVOTE, though dropping one "
        "data set can undo that.",
        verdicts.are(REPRODUCED, _OURS, ["AUC"], "wvote")
        and bool(turning_sets(verdicts.claims["AUC", "wvote"], evidence)),
    )
    stated, at_zero = (distance(evidence.sides["III"], label) or 0 for label in ("prie", AT_ZERO))
    yield Statement(
        f"With its search setting, optimism, at 0, PRIE misses Table III's figures by "
        f"{at_zero:.1f} points; at the stated 0.5, by {stated:.1f}.",
        at_zero < stated,
    )
    shared, printed = shared_with_figure_2(), len(published_table("prie-figure-2"))
    yield Statement(
        f"On car, less one column, PRIE learns the first {shared} of Figure 2's {printed} rules.",
        shared > 1,
    )


def _not_reproduced(evidence: Evidence, verdicts: _Verdicts) -> Iterator[Statement]:
    uci = evidence.sides["uci"]
    yield Statement(
        "APRIORI-SD is not shown to beat RIPPER on those four counts, so its main claims "
        "are undetermined. It is significantly less accurate, unlike in the paper.",
        verdicts.are(UNDETERMINED, _OURS, _QUALITIES, "ripper")
        and find(ACCURACY_GAPS[0], uci.measured).verdict == REPRODUCED,
    )
    yield Statement(
        "In the closest reading it has significantly more rules than every rival, which "
        "contradicts the paper.",
        verdicts.are(CONTRADICTED, _CLOSEST, ["SIZE"], *_RIVALS),
    )
    yield Statement(
        "A footnote on thresholds is contradicted, but only under our stop, which depends on them.",
        verdicts.claims["SIZE", "apriori-sd"].verdicts == (CONTRADICTED, UNDETERMINED),
    )
    differs = [pair.differs for pair in evidence.first_seed("uci").pairs()]
    yield Statement(
        f"We miss {sum(differs)} of that paper's {len(differs)} single figures, beyond noise.",
        any(differs),
    )
    yield Statement(
        "PRIE is not shown to match ROCCER, nor WVOTE without our minimum.",
        verdicts.are(UNDETERMINED, _OURS, ["AUC"], "roccer")
        and verdicts.are(UNDETERMINED, _CLOSEST, ["AUC"], "roccer", "wvote"),
    )


def _unsettled(evidence: Evidence) -> Iterator[Statement]:
    worst = max(
        (c for c in contradictions() if c.metric == "ACC"), key=lambda c: c.published - c.most
    )
    yield Statement(
        f"[The tables contradict each other](errata.md). On {worst.dataset}, {worst.size:g} rules, "
        f"the default included, allow at most {worst.most:.0f}% accuracy. The paper reports "
        f"{worst.published:.0f}%.",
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
