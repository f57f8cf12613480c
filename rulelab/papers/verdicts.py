"""How a claim is tested, and how the tests add up to a verdict."""

import re
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np
from scipy import stats

from rulelab.comparison.significance import Significance, differences, t_test, wilcoxon
from rulelab.comparison.study import Study
from rulelab.papers.blocks import rounded
from rulelab.papers.evidence import Sides

ALPHA = 0.05
MARGIN = 2  # points of AUC or accuracy, or rules
REPRODUCED, UNDETERMINED, CONTRADICTED = VERDICTS = "reproduced", "undetermined", "contradicted"
READINGS = "our defaults", "the closest reading"
UNTESTABLE = "not testable"  # no verdict: the scores are missing

Expectation = Literal["higher", "lower", "no loss", "equal"]
_Test = Callable[[np.ndarray, np.ndarray, bool], Significance]  # above 0 if the first is ahead
_HAS_CLOSEST_TWIN = re.compile(r"^(apriori-c|apriori-sd|prie|footnote-4)(?=$|\[)")


class Standing(NamedTuple):
    """Whether a claim enters the counts, with the report's words for one that stands apart."""

    name: str
    clause: str = ""  # in the summary, after the number of such claims
    heading: str = ""
    reason: str = ""


COUNTED = Standing("counted")
UNSUPPORTED = Standing(
    "the paper's own figures fail the test",
    "for which the paper's own figures fail our test too",
    "Claims that the paper's own figures do not support",
    "The published figures do not pass our test, on the data sets that were run here. That is "
    "less than being wrong: a margin is a demand of ours, and the paper has two more sets.",
)
EXTENSION = Standing(
    "our extension",
    "that we added",
    "Our extension",
    "The paper does not make this claim of these data.",
)
OTHER_DATA = Standing(
    "on other data",
    "about road accidents, tested on a few classes of other data",
    "The traffic study",
    "It rests on [other data](traffic.md) than the paper's, one split and a few classes.",
)
CHANGED = Standing(
    "test changed after its scores were seen",
    "whose test was changed after its scores were seen",
    "Tests that were changed after their scores were seen",
    "Both belong to the traffic study. They describe, and prove nothing.",
)
APART = UNSUPPORTED, EXTENSION, OTHER_DATA, CHANGED


@dataclass(frozen=True)
class Check:
    """That `subject`'s `metric` is as expected beside `rival`'s, which may be a fixed number.

    "no loss" and "equal" are within `MARGIN`. The test is a paired t-test over the data sets or
    classes, on differences or on log ratios; or a two-sample one, where nothing pairs. "counts"
    are summed and compared with the fixed number: a claim that something exists needs no test.
    """

    metric: str
    subject: str
    expect: Expectation
    rival: str | int
    on: Literal["differences", "log ratios", "unpaired values", "counts"] = "differences"

    @property
    def is_ordering(self) -> bool:
        return self.expect in ("higher", "lower")


class Finding(NamedTuple):
    """`p` is the t-test's and decides. Each p is for the side that the scores lean to."""

    verdict: str
    subject: float | None = None
    rival: float | None = None
    p: float | None = None
    units: int = 0
    wilcoxon_p: float | None = None
    wilcoxon_verdict: str | None = None

    @property
    def means(self) -> tuple[float | None, float | None]:
        return self.subject, self.rival

    def against(self, metric: str) -> str:
        return " against ".join(rounded(metric, mean) for mean in self.means)


class Claim(NamedTuple):
    """`source` is its place in the paper, and `sides` a key of `Evidence.sides`.

    `caveat` is a fact about the method that bears on the verdict, whatever the scores.
    """

    text: str
    source: str
    sides: str
    checks: Sequence[Check]
    caveat: str = ""
    standing: Standing = COUNTED


class Judgement(NamedTuple):
    """A finding for each check: under each reading, and from the published figures."""

    claim: Claim
    ours: list[Finding]
    closest: list[Finding]
    published: list[Finding]

    @property
    def readings(self) -> tuple[list[Finding], list[Finding]]:
        """In the order of `READINGS`."""
        return self.ours, self.closest

    @property
    def verdicts(self) -> tuple[str, str]:
        """Under our defaults, and under the closest reading."""
        return all_of(self.ours), all_of(self.closest)

    @property
    def standing(self) -> Standing:
        is_unsupported = all_of(self.published) in (UNDETERMINED, CONTRADICTED)
        own = self.claim.standing
        return UNSUPPORTED if own == COUNTED and is_unsupported else own


def judge(claim: Claim, sides: Sides) -> Judgement:
    """Each of the claim's checks, under both readings and on the published figures."""
    measured, published = sides
    return Judgement(
        claim,
        [find(check, measured) for check in claim.checks],
        [find(check, measured, closest=True) for check in claim.checks],
        [find(check, published, within=measured.datasets or None) for check in claim.checks],
    )


def all_of(findings: Iterable[Finding]) -> str:
    """One contradicted comparison contradicts a claim, and it takes all to reproduce it."""
    found = {finding.verdict for finding in findings}
    return next(v for v in (CONTRADICTED, UNTESTABLE, UNDETERMINED, REPRODUCED) if v in found)


def find(
    check: Check, study: Study, closest: bool = False, within: Collection[str] | None = None
) -> Finding:
    """One check, on the data sets `within`. With `closest`, under the closest reading."""
    own, other = samples(check, study, closest, within)
    if check.on == "counts" and len(own):
        total, bar = float(own.sum()), float(other[0])
        return Finding(REPRODUCED if total > bar else CONTRADICTED, total, bar, None, len(own))
    if not len(own) or not len(other) or len(own) + len(other) < 3:
        return Finding(UNTESTABLE)
    shown = float(own.mean()), float(other.mean())
    if check.on == "log ratios":
        own, other = np.log(own), np.log(other)
        shown = float(np.exp(own.mean())), float(np.exp(other.mean()))
    verdict, p = _decided(check, own, other, _by_t_test)
    by_ranks, rank_p = _decided(check, own, other, _by_ranks)
    return Finding(verdict, *shown, p, len(own), rank_p, by_ranks)


def samples(
    check: Check, study: Study, closest: bool = False, within: Collection[str] | None = None
) -> tuple[np.ndarray, np.ndarray]:
    """The subject's and the rival's values that the check's test takes."""

    def values(label: str) -> dict[str, float]:
        label = _HAS_CLOSEST_TWIN.sub(r"\1-closest", label) if closest else label
        found = study.means(check.metric, label)
        return {name: found[name] for name in found if within is None or name in within}

    own = values(check.subject)
    other = values(check.rival) if isinstance(check.rival, str) else dict.fromkeys(own, check.rival)
    if check.on == "unpaired values":
        return np.array([*own.values()]), np.array([*other.values()])
    pairs = np.array([(own[name], other[name]) for name in own if name in other]).reshape(-1, 2)
    if check.on == "log ratios":
        pairs = pairs[(pairs > 0).all(axis=1)]
    return pairs[:, 0], pairs[:, 1]


def _decided(check: Check, own: np.ndarray, other: np.ndarray, test: _Test) -> tuple[str, float]:
    """An ordering is tested on both sides; a margin on one, and "equal" at its weaker margin."""
    is_paired = check.on != "unpaired values"
    if check.is_ordering:
        pair = (own, other) if check.expect == "higher" else (other, own)
        lead, p = test(*pair, is_paired)
    else:
        pairs = [(own + MARGIN, other), (other + MARGIN, own)][: 1 + (check.expect == "equal")]
        found = [test(*pair, is_paired) for pair in pairs]
        lead, p = max(found, key=lambda each: each.p if each.statistic > 0 else 2 - each.p)
        p /= 2
    return (REPRODUCED if lead > 0 else CONTRADICTED) if p < ALPHA else UNDETERMINED, p


def _by_t_test(first: np.ndarray, second: np.ndarray, is_paired: bool) -> Significance:
    t, p = t_test(differences(first, second)) if is_paired else stats.ttest_ind(first, second)
    return Significance(t, float(p))


def _by_ranks(first: np.ndarray, second: np.ndarray, is_paired: bool) -> Significance:
    """Wilcoxon's signed-rank test, or his rank-sum test where nothing pairs."""
    if not is_paired:
        wins, p = stats.mannwhitneyu(first, second)
        return Significance(wins - len(first) * len(second) / 2, float(p))
    gaps = differences(first, second)
    return Significance((np.sign(gaps) * stats.rankdata(np.abs(gaps))).sum(), wilcoxon(gaps).p)
