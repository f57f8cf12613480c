"""What the papers say in words, each with the comparisons that test it."""

from collections.abc import Iterable
from functools import partial

from rulelab.papers.verdicts import CHANGED, EXTENSION, OTHER_DATA, Check, Claim, Expectation

_RULE_LEARNERS = ("apriori-c", "ripper", "cn2")
_WEIGHTED_COVERING = ("apriori-sd", "cn2-sd")
_MINER = "subgroup-miner"
_BY_CONVENTION = "Comparisons with a list depend on how its rules are counted: see the readings."
_OUR_STOP = "CN2-SD's stop is rulelab's own, and a mean over subgroups depends on their number."


def _uci(
    text: str,
    metric: str,
    expect: Expectation,
    rivals: Iterable[str] = _RULE_LEARNERS,
    caveat: str = "",
) -> Claim:
    checks = [Check(metric, "apriori-sd", expect, rival) for rival in rivals]
    return Claim(text, "the findings under Table 4, and the conclusions", "uci", checks, caveat)


_traffic = partial(Claim, standing=OTHER_DATA)


def _ratio(metric: str, subject: str, expect: Expectation, rival: str) -> Check:
    """The classes differ too much in size for differences to be alike."""
    return Check(metric, subject, expect, rival, "log ratios")


def _prie(text: str, table: str, section: str, rival: str) -> Claim:
    return Claim(text, f"section {section}", table, [Check("AUC", "prie", "no loss", rival)])


UCI = (
    _uci("APRIORI-SD's rule sets are smaller", "SIZE", "lower"),
    _uci("APRIORI-SD's rules cover more", "COV", "higher", caveat=_BY_CONVENTION),
    _uci(
        "APRIORI-SD's rules are more significant",
        "SIG",
        "higher",
        caveat="The rivals' published SIG cannot be the paper's Eq. 12: see the errata.",
    ),
    _uci("APRIORI-SD's rules are more unusual", "WRACC", "higher", caveat=_BY_CONVENTION),
    _uci("APRIORI-SD loses next to no AUC", "AUC", "no loss"),
    _uci("APRIORI-SD loses next to no accuracy", "ACC", "no loss"),
    _uci("APRIORI-SD gains AUC", "AUC", "higher", ["apriori-c", "ripper"]),
    _uci("APRIORI-SD has less support", "SUP", "lower", ["ripper", "cn2"]),
    _uci("APRIORI-SD is less accurate than APRIORI-C", "ACC", "lower", ["apriori-c"]),
    Claim(
        "On UCI data, weighting positives lowers coverage and negatives raises it",
        "the analysis of Figures 3 and 6",
        "uci",
        [
            Check("COV", "apriori-sd[weighting=positives]", "lower", "apriori-sd"),
            Check("COV", "apriori-sd[weighting=negatives]", "higher", "apriori-sd"),
        ],
        "The paper tests this on traffic data only.",
        EXTENSION,
    ),
    Claim(
        "Lower thresholds hardly change APRIORI-SD (a footnote)",
        "footnote 4",
        "uci",
        [Check(metric, "footnote-4", "equal", "apriori-sd") for metric in ("SIZE", "ACC", "AUC")],
        "The paper gives no figures for it. Our stop takes min_support for its own threshold, so "
        "lowering that loosens the stop too: the closest reading is the fairer test. "
        "Our run also keeps rules that are not minimal, and its search has a node budget.",
    ),
)

# No claim, and in no count: the paper's own test of the gaps that it found insignificant.
ACCURACY_GAPS = [Check("ACC", "apriori-sd", "lower", rival) for rival in ("ripper", "cn2")]

TRAFFIC = (
    _traffic(
        "SubgroupMiner's subgroups are larger and less accurate",
        "findings 1 and 2 under Figure 9",
        "traffic",
        [
            *(_ratio("COV", _MINER, "higher", rival) for rival in _WEIGHTED_COVERING),
            *(_ratio("PRECISION", _MINER, "lower", rival) for rival in _WEIGHTED_COVERING),
        ],
        "Our stops set how many subgroups the other two have.",
    ),
    _traffic(
        "Several of SubgroupMiner's lie below the ROC hull",
        "finding 3",
        "traffic",
        [Check("BELOW", _MINER, "higher", 2, "counts")],
        "A plain count, which replaced a t-test over the classes after the scores were seen.",
        standing=CHANGED,
    ),
    _traffic(
        "SubgroupMiner is worse on minority classes",
        "finding 4, and the introduction",
        "minority",
        [Check("DISTANCE", _MINER, "lower", rival) for rival in _WEIGHTED_COVERING],
        _OUR_STOP,
    ),
    _traffic(
        "SubgroupMiner is better on the majority class",
        "the introduction",
        "majority",
        [Check("DISTANCE", _MINER, "higher", r, "unpaired values") for r in _WEIGHTED_COVERING],
        "The test was changed from Welch's to a pooled one after SubgroupMiner gave a single "
        "subgroup, and subgroups overlap: do not rely on p.",
        standing=CHANGED,
    ),
    _traffic(
        "APRIORI-SD's subgroups are better than CN2-SD's",
        "finding 5",
        "traffic",
        [Check("DISTANCE", "apriori-sd", "higher", "cn2-sd")],
        _OUR_STOP,
    ),
    _traffic(
        "Weighting positives gives smaller, more accurate subgroups",
        "the text on Table 6",
        "traffic",
        [
            _ratio("COV", "positives", "lower", "all"),
            _ratio("PRECISION", "positives", "higher", "all"),
        ],
    ),
    _traffic(
        "Weighting negatives gives larger, less accurate subgroups",
        "the text on Table 6",
        "traffic",
        [
            _ratio("COV", "negatives", "higher", "all"),
            _ratio("PRECISION", "negatives", "lower", "all"),
        ],
    ),
    _traffic(
        "Weighting all rows gives the most subgroups",
        "the text on Table 6",
        "traffic",
        [_ratio("SIZE", scheme, "lower", "all") for scheme in ("positives", "negatives")],
    ),
)

PRIE = (
    _prie("PRIE is comparable to WVOTE", "II", "4.1", "wvote"),
    _prie("PRIE does as well as ROCCER or better", "III", "4.2", "roccer"),
    _prie("PRIE is comparable to rules from an SVM", "IV", "4.2", "svm-rules"),
)

CLAIMS = {"APRIORI-SD on UCI data": UCI, "APRIORI-SD on traffic data": TRAFFIC, "PRIE": PRIE}
