"""What a reader must know to weigh a verdict. Whatever depends on the scores is computed."""

from collections import Counter
from collections.abc import Iterator

from rulelab.errors import listing
from rulelab.papers import verdicts
from rulelab.papers.blocks import named, p_text, rounded
from rulelab.papers.claims import ACCURACY_GAPS
from rulelab.papers.evidence import Evidence
from rulelab.papers.verdicts import (
    REPRODUCED,
    UNTESTABLE,
    Finding,
    Judgement,
    all_of,
    find,
)

_WEAKER = 0.5  # points of AUC by which a rival may trail its published self without a note


def caveats(judgement: Judgement, evidence: Evidence) -> list[str]:
    if judgement.verdicts[0] == UNTESTABLE:
        return []
    sources = [_by_ranks, _by_seed, _by_data_set, _plain_gaps, _on_all_sets]
    sources += [_unlike_rivals, _weak_rivals]
    found = [text for source in sources for text in source(judgement, evidence)]
    return [*filter(None, [judgement.claim.caveat]), *found]


def _by_ranks(judgement: Judgement, evidence: Evidence) -> Iterator[str]:
    for name, findings in zip(verdicts.READINGS, judgement.readings, strict=True):
        verdict = all_of(Finding(each.wilcoxon_verdict or each.verdict) for each in findings)
        if verdict != all_of(findings):
            yield f"By Wilcoxon's test it would be {verdict} under {name}."


def _by_seed(judgement: Judgement, evidence: Evidence) -> Iterator[str]:
    found = Counter(
        all_of(find(check, study) for check in judgement.claim.checks)
        for study in evidence.seeds.get(judgement.claim.sides, {}).values()
    )
    if found.keys() - {judgement.verdicts[0]}:
        counts = ", ".join(f"{verdict} on {count}" for verdict, count in found.most_common())
        yield f"Under our defaults, one fold seed at a time: {counts}."


def turning_sets(judgement: Judgement, evidence: Evidence) -> list[str]:
    """The data sets without any one of which the verdict under our defaults would be another."""
    study, checks = evidence.sides[judgement.claim.sides].measured, judgement.claim.checks
    names, verdict = set(study.datasets), judgement.verdicts[0]
    without = {name: [find(c, study, within=names - {name}) for c in checks] for name in names}
    return [name for name in study.datasets if all_of(without[name]) != verdict]


def _by_data_set(judgement: Judgement, evidence: Evidence) -> Iterator[str]:
    if judgement.claim.sides not in evidence.seeds:
        return
    if names := turning_sets(judgement, evidence):
        yield f"Under our defaults, the verdict changes without any one of: {listing(names)}."
    study = evidence.sides[judgement.claim.sides].measured
    for check, finding in zip(judgement.claim.checks, judgement.ours, strict=True):
        own, other = verdicts.samples(check, study)
        against = int(sum(own > other if check.expect == "lower" else own < other))
        is_led = check.is_ordering and (own.mean() < other.mean()) == (check.expect == "lower")
        if is_led and against > finding.units / 2:
            yield f"Against {named(check.rival)}, {against} of {len(own)} go against the means."


def _plain_gaps(judgement: Judgement, evidence: Evidence) -> Iterator[str]:
    first = judgement.claim.checks[0]
    if (first.metric, first.expect) == ("ACC", "no loss"):
        for check in ACCURACY_GAPS:
            study = evidence.sides["uci"].measured
            ours, closest = (p_text(find(check, study, c).p or 0) for c in (False, True))
            yield (
                f"By the paper's own test, without a margin, the gap to {named(check.rival)} has "
                f"{ours} under our defaults and {closest} under the closest reading."
            )


def _on_all_sets(judgement: Judgement, evidence: Evidence) -> Iterator[str]:
    published = evidence.sides[judgement.claim.sides].published
    found = [find(check, published) for check in judgement.claim.checks]
    if not judgement.is_counted and all_of(found) == REPRODUCED:
        worst = p_text(max(finding.p or 0 for finding in found))
        yield f"On all {found[0].units} of the paper's data sets, its figures do pass ({worst})."


def _unlike_rivals(judgement: Judgement, evidence: Evidence) -> Iterator[str]:
    if judgement.claim.sides != "uci":
        return
    far = [
        f"{named(check.rival)} {rounded(check.metric, ours.rival)} "
        f"(published {rounded(check.metric, theirs.rival)})"
        for check, ours, _, theirs in zip(judgement.claim.checks, *judgement[1:], strict=True)
        if ours.rival and theirs.rival and not 1 / 2 < ours.rival / theirs.rival < 2
    ]
    if far:
        yield f"Far from the paper's rivals: {', '.join(far)}."


def _weak_rivals(judgement: Judgement, evidence: Evidence) -> Iterator[str]:
    """A rival that ranks worse here than in the paper flatters the paper's own learner."""
    for check, ours, _, theirs in zip(judgement.claim.checks, *judgement[1:], strict=True):
        if check.metric != "AUC" or ours.rival is None or theirs.rival is None:
            continue
        if ours.rival < theirs.rival - _WEAKER:
            yield (
                f"The AUC of {named(check.rival)} is below the published one "
                f"({ours.rival:.2f} against {theirs.rival:.2f}), "
                f"which flatters {named(check.subject)}."
            )
