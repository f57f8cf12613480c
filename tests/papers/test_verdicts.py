import itertools

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from rulelab import Condition, Rule, RuleModel
from rulelab.comparison.study import Study
from rulelab.evaluation.measures import MEASURES
from rulelab.evaluation.rule_measures import RULE_COVERS
from rulelab.papers import verdicts
from rulelab.papers.blocks import markdown
from rulelab.papers.claims import PRIE, UCI
from rulelab.papers.contradictions import contradicted_sets, contradictions, most_possible
from rulelab.papers.evidence import Evidence, Pair, Sides, pooled
from rulelab.papers.figures.isometrics import weighted_quality
from rulelab.papers.pages import errata
from rulelab.papers.pages.caveats import caveats, turning_sets
from rulelab.papers.published import published_study, published_table
from rulelab.papers.report import judge_all
from rulelab.papers.verdicts import Check, Claim, Finding, find
from rulelab.text.tables import TextTable
from tests.predictions import measure

RIVAL = np.array([70.0, 75, 80, 85, 90, 95])
WOBBLE = np.array([0.1, -0.1, 0.2, -0.2, 0.3, -0.3])


def study(**columns):
    rows = [
        (f"d{at}", label.replace("_", "-"), "AUC", value)
        for label, values in columns.items()
        for at, value in enumerate(values)
    ]
    return Study.of(pd.DataFrame(rows, columns=["dataset", "algorithm", "metric", "value"]))


@pytest.mark.parametrize(
    ("expect", "gaps", "verdict"),
    [
        ("higher", 1 + WOBBLE, "reproduced"),
        ("higher", 1 + 30 * WOBBLE, "undetermined"),
        ("higher", -1 + 30 * WOBBLE, "undetermined"),
        ("higher", -1 + WOBBLE, "contradicted"),
        ("higher", 0 * WOBBLE, "undetermined"),
        ("lower", -1 + WOBBLE, "reproduced"),
        ("lower", 1 + WOBBLE, "contradicted"),
        ("no loss", -1 + WOBBLE, "reproduced"),
        ("no loss", 9 + WOBBLE, "reproduced"),
        ("no loss", 30 * WOBBLE, "undetermined"),  # equal means and p = 1 prove nothing
        ("no loss", -3 + 30 * WOBBLE, "undetermined"),
        ("no loss", -3 + WOBBLE, "contradicted"),
        ("equal", 1 + WOBBLE, "reproduced"),
        ("equal", 1.9 + WOBBLE, "undetermined"),
        ("equal", 3 + WOBBLE, "contradicted"),
        ("equal", -3 + WOBBLE, "contradicted"),
    ],
)
def test_a_finding_follows_the_scores(expect, gaps, verdict):
    assert find(Check("AUC", "a", expect, "b"), study(a=RIVAL + gaps, b=RIVAL)).verdict == verdict


def test_p_values_are_scipys():
    own = RIVAL + 1 + 9 * WOBBLE
    scores = study(a=own, b=RIVAL)
    for expect, theirs in [
        ("higher", stats.ttest_rel(own, RIVAL)),
        ("no loss", stats.ttest_1samp(own - RIVAL, -2, alternative="greater")),
    ]:
        assert find(Check("AUC", "a", expect, "b"), scores).p == pytest.approx(theirs.pvalue)


def test_wilcoxon_stands_beside_the_t_test_and_decides_nothing():
    own = RIVAL + np.array([0.1, 0.2, 0.3, 0.4, 0.5, 40])
    found = find(Check("AUC", "a", "higher", "b"), study(a=own, b=RIVAL))
    assert (found.verdict, found.wilcoxon_verdict) == ("undetermined", "reproduced")
    assert found.wilcoxon_p == pytest.approx(2 / 2**6)
    found = find(Check("AUC", "b", "no loss", "a"), study(a=own + 2, b=RIVAL))
    assert (found.wilcoxon_verdict, found.wilcoxon_p) == ("contradicted", pytest.approx(1 / 2**6))


def test_the_closest_reading_takes_its_own_scores():
    scores = study(prie=RIVAL + WOBBLE, prie_closest=RIVAL - 9, wvote=RIVAL)
    check = PRIE[0].checks[0]
    assert verdicts.judge(PRIE[0], Sides(scores)).verdicts == (
        "reproduced",
        "contradicted",
    )
    assert find(check, study(prie=RIVAL)).verdict == "not testable"
    assert find(check, study(prie=[90], wvote=[80])).verdict == "not testable"


@pytest.mark.parametrize(
    ("found", "verdict"),
    [
        (["reproduced", "reproduced"], "reproduced"),
        (["reproduced", "undetermined"], "undetermined"),
        (["reproduced", "contradicted", "undetermined"], "contradicted"),
        (["reproduced", "not testable"], "not testable"),
    ],
)
def test_comparisons_add_up_to_a_verdict(found, verdict):
    assert verdicts.all_of([Finding(each) for each in found]) == verdict


def test_only_claims_that_the_paper_supports_on_its_own_data_are_counted(tmp_path):
    judged = judge_all(Evidence(tmp_path, []))
    uci, prie = ([each.is_counted for each in group] for group in judged.values())
    assert uci[:4] == [True] * 4  # Table 4 has p < 0.05 against all three rivals
    assert uci[7] is prie[2] is False  # SUP: p = 0.771; the SVM's rules lead
    assert (sum(uci), sum(prie)) == (6, 2)


def test_a_verdict_that_turns_on_one_data_set_names_it(tmp_path):
    evidence = Evidence(tmp_path, [])
    evidence.sides["II"] = sides = Sides(
        study(prie=RIVAL + np.array([1, 1, 1, 1, 1, -30]), wvote=RIVAL)
    )
    assert turning_sets(verdicts.judge(PRIE[0], sides), evidence) == ["d5"]


def test_pooling_takes_the_mean_over_the_folds_of_every_seed():
    def run(*values):
        folds = pd.DataFrame({"fold": range(len(values)), "value": values})
        return Study.of(folds.assign(dataset="d", algorithm="a", metric="AUC"))

    score = pooled({0: run(70, 80), 3: run(90, np.nan)}).results["AUC", "a", "d"]
    assert (score.mean, len(score.folds)) == (80, 4)


def test_the_tests_give_table_4s_p_values_from_the_papers_own_figures():
    printed = published_table("apriori-sd-table-4").set_index(["metric", "algorithm"])["p"]
    checks = [c for claim in UCI[:9] for c in claim.checks if c.expect != "no loss"]
    for check in (check for check in checks if check.metric != "SUP"):  # SUP is rounded too far
        p = find(check, published_study("apriori-sd")).p
        assert p == pytest.approx(printed[check.metric, check.rival], abs=0.0006), check


@pytest.mark.parametrize(
    ("gaps", "published_rival", "note"),
    [
        (-5 + WOBBLE, RIVAL, ""),
        (np.array([0.1, 0.2, 0.3, 0.4, 0.5, 40]), RIVAL, "By Wilcoxon's test it would be reprod"),
        (5 + WOBBLE, RIVAL + 3, "The AUC of B is below the published one (82.50 against 85.50)"),
    ],
)
def test_a_verdict_carries_the_caveats_that_its_scores_call_for(
    tmp_path, gaps, published_rival, note
):
    evidence = Evidence(tmp_path, [])
    published = study(a=published_rival + 5 + WOBBLE, b=published_rival)
    evidence.sides["mine"] = sides = Sides(study(a=RIVAL + gaps, b=RIVAL), published)
    claim = Claim("A is better", "", "mine", [Check("AUC", "a", "higher", "b")])
    found = caveats(verdicts.judge(claim, sides), evidence)
    assert {text[: len(note)] for text in found} == ({note} if note else set())


def test_a_less_than_sign_is_escaped_only_where_it_could_open_a_tag():
    cells = ["a < b", "x <= 3", "p<0.001", "<b>", "<1@a.b>"]
    text = markdown(TextTable(["test"], [[cell] for cell in cells]))
    shown = [line.strip("| ") for line in text.splitlines()[2:]]
    assert shown == [*cells[:3], "&lt;b>", "&lt;1@a.b>"]
    assert len(set(map(len, text.splitlines()))) == 1


def test_without_scores_no_claim_is_testable(tmp_path):
    judged = judge_all(Evidence(tmp_path, [])).values()
    assert {v for group in judged for each in group for v in each.verdicts} == {"not testable"}


def test_a_difference_is_marked_only_beyond_the_fold_noise():
    folds = pd.DataFrame({"fold": range(10), "value": [78.0, 82.0] * 5})
    scores = Study.of(folds.assign(dataset="d", algorithm="a", metric="AUC"))
    measured = scores.results["AUC", "a", "d"]
    published = study(a=[81.9, 82.2, 77.8]).results.values()  # 2.26 x 2.11 x sqrt(0.2) = 2.13
    assert [Pair("AUC", "a", "d", r, measured).differs for r in published] == [False, True, True]


def test_the_bounds_on_deviations_are_those_of_brute_force():
    samples = np.array(list(itertools.combinations_with_replacement(range(5), 10)))
    for total in range(41):
        own = samples[samples.sum(axis=1) == total]
        assert errata.most_deviation(total / 10, 4) == pytest.approx(own.std(axis=1, ddof=1).max())
        assert errata.least_deviation(total / 10) == pytest.approx(own.std(axis=1).min())


@pytest.mark.parametrize("seed", range(20))
def test_measured_rules_obey_the_bounds_that_the_errata_apply(seed):
    random = np.random.default_rng(seed)
    X = pd.DataFrame({name: random.choice(["0", "1"], 60) for name in "uvw"})
    y = np.where(random.random(60) < 0.8, X["u"], random.choice(["0", "1", "2"], 60))
    model = RuleModel.from_rules([Rule([Condition(name, "=", "1")], "1") for name in X], X, y)
    for cover in RULE_COVERS:
        found = measure(MEASURES, model, X, y, model.classes, None, y, rule_cover=cover)
        assert found["SIG"] >= errata.least_significance(found["WRACC"], found["COV"], 60) > 0
        assert found["COV"] * found["SIZE"] > 1 - 1e-9


@pytest.mark.parametrize("shares", [(0.52, 0.48), (0.1, 0.6, 0.3), (0.3, 0.1, 0.25, 0.2, 0.15)])
def test_the_bounds_from_the_number_of_rules_are_the_best_that_any_ten_folds_do(shares):
    def best_fold(rules):
        support = max(map(sum, itertools.combinations(shares, min(rules, len(shares)))))
        return (support, 100, 100) if rules > 1 else (support, 100 * max(shares), 50)

    best = {}
    for sizes in itertools.combinations_with_replacement(range(1, 7), 10):
        means = np.mean([*map(best_fold, sizes)], axis=0)
        best[sum(sizes)] = np.maximum(best.get(sum(sizes), 0), means)
    for total, means in best.items():
        assert [*most_possible(total / 10, np.array(shares)).values()] == pytest.approx(means)


def test_the_published_tables_break_those_bounds_on_eight_data_sets():
    most = {(each.dataset, each.metric): each.most for each in contradictions()}
    assert most["chess", "ACC"] == pytest.approx(0.55 * 100 * 1669 / 3196 + 45)
    assert most["image", "SUP"] == pytest.approx(5.35 / 7)
    named = {"chess", "heart", "hypothyroid", "echo", "image", "soya", "glass", "wine"}
    assert set(contradicted_sets()) == named


def test_the_errata_find_the_known_faults(tmp_path):
    text = errata.errata_page(Evidence(tmp_path, []))
    for fault in [
        "on echo has SIZE 1",
        "On 8 of the data sets",
        "99.91 ± 9.11",
        "of Table 9's 92",
        "rows average 84.85",
    ]:
        assert fault in text
    for fault in ["CN2 on 15 of 23 data sets, RIPPER on 10 of", "APRIORI-SD on 0 of 23"]:
        assert fault in text
    assert "PRIE's average" not in text


def test_isometrics_turn_as_the_paper_says():
    assert weighted_quality(0.65, 0.92, 0.6426) == pytest.approx(0.062, abs=0.0005)
    assert weighted_quality(0.25, 0.5, 0.6426, positive=1 / 2) == pytest.approx(0)
    assert weighted_quality(0.5, 0.25, 0.6426, negative=1 / 2) == pytest.approx(0)
