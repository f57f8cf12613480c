"""claims.md and claims.csv: every verdict, with the tests behind it."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import chain

from rulelab.papers import verdicts
from rulelab.papers.blocks import Block, Files, named, page
from rulelab.papers.evidence import Evidence
from rulelab.papers.pages.caveats import caveats
from rulelab.papers.verdicts import ALPHA, MARGIN, Check, Judgement
from rulelab.text.spreadsheet import csv_text
from rulelab.text.tables import TextTable, p_value

Judgements = Mapping[str, Sequence[Judgement]]

READING_HEADS = ("our defaults", "closest reading")
_RELATIONS = {
    "higher": "above",
    "lower": "below",
    "no loss": f"at most {MARGIN} below",
    "equal": f"within {MARGIN} of",
}

_RULE = f"""
- **Scores.** Each data set's score is the mean over the ten folds of five fold seeds.
- **A comparison** is *reproduced* if it is significantly on the claimed side, *contradicted* if it
  is significantly on the other, and otherwise *undetermined*.
- **The test** is the paper's: a two-sided paired t-test over the data sets, at {ALPHA}. Wilcoxon's
  signed-rank test stands beside it and decides nothing. No p is adjusted for the number of tests.
- **A claim of no loss, or of likeness,** must be shown to within {MARGIN} points or rules, by
  one-sided tests, as a large p proves no likeness. The papers give no margin; ours is one for all.
- **A claim** is contradicted if any of its comparisons is, and reproduced only if all are.
- **Our defaults** add a stop to APRIORI-SD and a minimum coverage to PRIE. Both were settled on
  the papers' data sets, with the published figures in view, and are
  [tested on others](readings.md#our-two-additions-on-other-data).
- **The closest reading** has neither: `stop: gain` for APRIORI-SD, and `min_coverage: 1` with
  `rule_score: position` for PRIE. It is not the literal one, which has no stop at all and
  [gives hundreds of rules](readings.md#apriori-sd), and it keeps our cap of five conditions, which
  changes little. Its APRIORI-C is
  [the paper's list](readings.md#apriori-c), where ours selects rules for each class and averages
  them. A list's rules count fewer rows, which lowers its COV, SIG and WRACC, and so helps
  APRIORI-SD. The other learners are the same under both.
- **Published** is the same test on the paper's figures, on the data sets that were run here.
- **Rivals** are rulelab's implementations, not the programs that the papers ran or quote. CN2's
  significance level, and [the way that rules are counted](readings.md#the-inferred-protocol), are
  inferred from the published tables. Where MDL cuts no column beside a rare class, ROCCER takes
  each column's best cut: an addition of ours, without which it ranks glass-binary at chance.
  AUC in the UCI study is on its two-class data sets.
- **The traffic study** gets no verdicts, as [its data](traffic.md) is not the paper's.

The rule was fixed before these runs, though with the scores of a like protocol known.
"""


_NOT_COUNTED = """
## Claims that the paper's own figures do not support

Not counted. The published figures do not pass our test, on the data sets that were run here. That
is less than being wrong: a margin is a demand of ours, and the paper has two more sets.
"""


def standing(judgement: Judgement) -> str:
    return "counted" if judgement.is_counted else "the paper's own figures fail the test"


def claims_files(judgements: Judgements, evidence: Evidence) -> Files:
    every = [*chain(*judgements.values())]
    rows = [[each.claim.text, *each.verdicts] for each in every if each.is_counted]
    blocks: list[Block] = [TextTable(["Claim", *READING_HEADS], rows), "## The rule", _RULE]
    for study, group in judgements.items():
        blocks += [f"## {study}", *(_table(each, evidence) for each in group if each.is_counted)]
    blocks += [_NOT_COUNTED, *(_table(each, evidence) for each in every if not each.is_counted)]
    text = page("The claims and their tests", *blocks)
    return {"claims.md": text, "claims.csv": csv_text([*_flat(judgements)])}


def _table(judgement: Judgement, evidence: Evidence) -> TextTable:
    claim, rows = judgement.claim, []
    for check, *findings in zip(claim.checks, *judgement[1:], strict=True):
        for reading, found in zip([*READING_HEADS, "published"], findings, strict=True):
            if found.verdict != verdicts.UNTESTABLE:
                stated = _stated(check) * (reading == READING_HEADS[0])
                figures = found.against(check.metric), p_value(found.p), p_value(found.wilcoxon_p)
                rows.append([stated, reading, found.verdict, found.units, *figures])
    said = "{} under our defaults, and {} under the closest reading".format(*judgement.verdicts)
    header = ["Comparison", "Reading", "Verdict", "n", "Means", "p, t-test", "p, Wilcoxon"]
    notes = [f"The claim is {said}.", f"Where: {claim.source}.", *caveats(judgement, evidence)]
    notes += ["Each p is one-sided, against the margin."] * (not claim.checks[0].is_ordering)
    return TextTable(header, rows, claim.text, notes)


def _flat(judgements: Judgements) -> Iterator[Sequence[object]]:
    header = ["study", "claim", "verdict", "test", "reading", "finding", "mean", "rival_mean", "p"]
    yield [*header, "n", "wilcoxon_p", "wilcoxon_finding", "closest_verdict", "standing"]
    for study, group in judgements.items():
        for judgement in group:
            claim, (ours, closest) = judgement.claim, judgement.verdicts
            for reading, findings in zip(Judgement._fields[1:], judgement[1:], strict=True):
                for check, finding in zip(claim.checks, findings, strict=True):
                    figures = (f"{x:.6g}" if isinstance(x, float) else x for x in finding)
                    test = [_stated(check), reading, *figures]
                    yield [study, claim.text, ours, *test, closest, standing(judgement)]


def _stated(check: Check) -> str:
    subject, relation = named(check.subject), _RELATIONS[check.expect]
    return f"{named(check.metric)}: {subject} {relation} {named(check.rival)}"
