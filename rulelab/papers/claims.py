"""What the papers say in words, each with the comparisons that test it."""

from collections.abc import Iterable

from rulelab.papers.verdicts import Check, Claim, Expectation

_RULE_LEARNERS = ("apriori-c", "ripper", "cn2")
_BY_CONVENTION = "Comparisons with a list depend on how its rules are counted: see the readings."


def _uci(
    text: str,
    metric: str,
    expect: Expectation,
    rivals: Iterable[str] = _RULE_LEARNERS,
    caveat: str = "",
) -> Claim:
    checks = [Check(metric, "apriori-sd", expect, rival) for rival in rivals]
    return Claim(text, "the findings under Table 4, and the conclusions", "uci", checks, caveat)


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

PRIE = (
    _prie("PRIE is comparable to WVOTE", "II", "4.1", "wvote"),
    _prie("PRIE does as well as ROCCER or better", "III", "4.2", "roccer"),
    _prie("PRIE is comparable to rules from an SVM", "IV", "4.2", "svm-rules"),
)

CLAIMS = {"APRIORI-SD on UCI data": UCI, "PRIE": PRIE}
