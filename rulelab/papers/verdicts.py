"""How a claim is tested, and how the tests add up to a verdict."""

import re
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np
from scipy import stats

from rulelab.comparison.significance import Significance, differences, t_test, wilcoxon
from rulelab.comparison.study import Study
from rulelab.evaluation.measures import measure_named
from rulelab.papers.blocks import rounded
from rulelab.papers.evidence import Sides

ALPHA = 0.05
MARGIN = 2  # points of AUC or accuracy, or rules
REPRODUCED, UNDETERMINED, CONTRADICTED = VERDICTS = "reproduced", "undetermined", "contradicted"
READINGS = "our defaults", "the closest reading"
UNTESTABLE = "not testable"  # no verdict: the scores are missing

Expectation = Literal["higher", "lower", "no loss", "equal"]
_Test = Callable[[np.ndarray], Significance]  # of differences, whose sign the statistic takes
_HAS_CLOSEST = re.compile(r"^(apriori-c|apriori-sd|prie|footnote-4)(?=$|\[)")


@dataclass(frozen=True)
class Check:
    """That `subject`'s `metric` is as expected beside `rival`'s, by a test over the data sets.

    "no loss" and "equal" are within `MARGIN`.
    """

    metric: str
    subject: str
    expect: Expectation
    rival: str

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
    def is_counted(self) -> bool:
        """Not if the paper's own figures fail our test too."""
        return all_of(self.published) not in (UNDETERMINED, CONTRADICTED)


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
    if len(own) < 2:
        return Finding(UNTESTABLE)
    verdict, p = _decided(check, own, other, t_test)
    by_ranks, rank_p = _decided(check, own, other, _by_ranks)
    return Finding(verdict, float(own.mean()), float(other.mean()), p, len(own), rank_p, by_ranks)


def samples(
    check: Check, study: Study, closest: bool = False, within: Collection[str] | None = None
) -> tuple[np.ndarray, np.ndarray]:
    """The subject's and the rival's means, on the data sets that both have."""
    labels = [check.subject, check.rival]
    labels = [_HAS_CLOSEST.sub(r"\1-closest", label) if closest else label for label in labels]
    names = [
        d for d in study.shared_datasets(check.metric, labels) if within is None or d in within
    ]
    own, other = (study.sample_means(measure_named(check.metric), a, names) for a in labels)
    return np.array(own), np.array(other)


def _decided(check: Check, own: np.ndarray, other: np.ndarray, test: _Test) -> tuple[str, float]:
    """An ordering is tested on both sides; a margin on one, and "equal" at its weaker margin."""
    if check.is_ordering:
        pair = (own, other) if check.expect == "higher" else (other, own)
        lead, p = test(differences(*pair))
    else:
        pairs = [(own + MARGIN, other), (other + MARGIN, own)][: 1 + (check.expect == "equal")]
        found = [test(differences(*pair)) for pair in pairs]
        lead, p = max(found, key=lambda each: each.p if each.statistic > 0 else 2 - each.p)
        p /= 2
    return (REPRODUCED if lead > 0 else CONTRADICTED) if p < ALPHA else UNDETERMINED, p


def _by_ranks(gaps: np.ndarray) -> Significance:
    """Wilcoxon's signed-rank test, with a statistic that has a sign."""
    return Significance((np.sign(gaps) * stats.rankdata(np.abs(gaps))).sum(), wilcoxon(gaps).p)
