import io
import json
import re

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner

import rulelab
from rulelab.cli import main
from tests.discovery.planted import customers, planted

HEADER = "rule,class,rows,share,base_share,lift,wracc,p"


def discover(*arguments):
    return CliRunner().invoke(main, ["discover", *map(str, arguments)])


def saved(folder, share):
    X, y = planted("nominal", rows=2500, share=share)
    X.assign(churned=y).to_csv(folder / "customers.csv", index=False)
    return folder / "customers.csv"


def test_csv_and_json_hold_just_the_table(tmp_path):
    path = saved(tmp_path, 0.8)
    result = discover(path, "--format", "csv", "--top", 2)
    assert result.stdout.splitlines()[0] == HEADER
    table = pd.read_csv(io.StringIO(result.stdout))
    assert table["class"].tolist() == ["yes", "yes"]
    assert "class yes, the rarer one" in result.stderr
    records = json.loads(discover(path, "--format", "json", "--top", 2).stdout)
    pd.testing.assert_frame_equal(pd.DataFrame(records), table)


@pytest.mark.parametrize("format", ["text", "markdown", "latex"])
def test_people_get_the_interval_and_the_method(tmp_path, format):
    printed = discover(saved(tmp_path, 0.8), "--format", format).stdout
    assert all(words in printed for words in ("job = j3", "interval", "Holm"))


def test_nothing_found_is_a_plain_sentence_and_no_error(tmp_path):
    path = saved(tmp_path, 0.1)
    result = discover(path, "--report", tmp_path / "r.html")
    assert result.exit_code == 0
    assert result.stdout.startswith("No subgroup with a higher share of class yes held up")
    assert "No subgroup" in (tmp_path / "r.html").read_text(encoding="utf-8")
    assert discover(path, "--format", "csv").stdout.splitlines() == [HEADER]


def test_a_report_replaces_only_a_report(tmp_path):
    path, report = saved(tmp_path, 0.8), tmp_path / "r.html"
    assert [discover(path, "--report", report).exit_code for _ in range(2)] == [0, 0]
    report.write_text("mine")
    for refused in (path, tmp_path / "absent" / "r.html"):
        result = discover(path, "--report", refused)
        assert (result.exit_code, result.stdout) == (2, "")
    discover(path, "--report", report)
    assert report.with_stem("r.old").read_text() == "mine"


@pytest.fixture
def shop(tmp_path):
    random = np.random.default_rng(0)
    X = customers(3000, random)[["region", "plan", "age"]]
    is_pro, is_mailed = X.plan == "pro", random.random(3000) < 0.5
    frame = X.assign(
        customer=np.arange(3000) // 2,
        weight=random.uniform(1, 3, 3000),
        mail=np.where(is_mailed, "leaflet", "none"),
        bought=(random.random(3000) < 0.1 + 0.5 * (is_mailed & (X.region == "east"))).astype(int),
        spend=(random.lognormal(3, 0.5, 3000) * (1 + is_pro + 2 * (is_pro & (X.age >= 50)))).round(
            2
        ),
    )
    frame.to_csv(tmp_path / "shop.csv", index=False)
    return tmp_path / "shop.csv", frame


def as_csv(*arguments):
    result = discover(*arguments, "--format", "csv")
    assert result.exit_code == 0, result.output
    return pd.read_csv(io.StringIO(result.stdout))


def test_a_quantity_is_numeric_and_a_core_is_indented_but_whole_in_csv(shop):
    path, frame = shop
    found = as_csv(path, "--weight", "weight", "--group", "customer")
    assert found["rule"].tolist() == ["plan = pro", "plan = pro and age >= 50"]
    X, weights, groups = frame.iloc[:, [0, 1, 2, 5, 6]], frame.weight, frame.customer
    expected = rulelab.discover(X, frame.spend, sample_weight=weights, groups=groups)
    pd.testing.assert_frame_equal(found, expected.to_frame())
    assert re.search(r"\n1    plan = pro .*\n1\.1    and age >= 50 ", discover(path).stdout)


def test_money_reads_as_people_write_it(shop):
    path, frame = shop
    clean, written = as_csv(path), frame.spend.map("{:.2f} €".format).str.replace(".", ",")
    frame.assign(spend=written).to_csv(path, sep=";", decimal=",", index=False)
    pd.testing.assert_frame_equal(as_csv(path), clean)
    frame.assign(spend=["lots", *frame.spend[1:]]).to_csv(path, index=False)
    assert "--missing 'lots'" in discover(path).output
    assert as_csv(path, "--missing", "lots")["rule"][0] == "plan = pro"


def test_a_number_gets_boxes_unless_it_is_mostly_zero(shop):
    (path, frame), report = shop, shop[0].with_suffix(".html")
    for spend, is_boxed in (frame.spend, True), (frame.spend * (frame.index % 8 == 0), False):
        frame.assign(spend=spend).to_csv(path, index=False)
        discover(path, "--report", report)
        page = report.read_text("utf-8")
        assert ('class="median"' in page, "The box holds" in page) == (is_boxed, is_boxed)
        assert ('class="zero"' in page) != is_boxed


def test_a_reports_first_sentence_reads_with_any_condition(shop):
    (path, frame), report = shop, shop[0].with_suffix(".html")
    frame.assign(plan=frame.plan.mask(frame.plan == "pro")).to_csv(path, index=False)
    discover(path, "--report", report)
    assert re.search(
        r"Among rows where <strong>plan is missing</strong> \(.+% of all\), the mean of spend is ",
        report.read_text("utf-8"),
    )


@pytest.mark.parametrize("sign", [1, -1])
def test_a_report_does_not_lead_with_a_mean_that_outliers_turn_round(tmp_path, sign):
    random, path, report = np.random.default_rng(0), tmp_path / "d.csv", tmp_path / "d.html"
    frame = pd.DataFrame({name: random.choice(list("abcd"), 3000) for name in ("plan", "shop")})
    frame["spend"] = random.normal(size=3000) + (frame.plan == "a") + (frame.shop == "a")
    # In a few rows of one subgroup, so that they lower its mean and raise the other's excess.
    frame.loc[frame.index[(frame.plan == "a") & (frame.shop != "a")][:6], "spend"] = -1e5
    frame.assign(spend=sign * frame.spend).to_csv(path, index=False)
    discover(path, "--report", report, *["--lower"] * (sign < 0))
    lead, rest = report.read_text("utf-8").split("<section", 1)
    assert "Among rows where <strong>shop = a</strong>" in lead
    assert "</strong> plan = a stands out in the test, but not in the figures" in lead
    assert "stands out in the test" not in rest


def test_numeric_and_lower(shop):
    found = as_csv(shop[0], "-t", "bought", "--numeric", "--lower")
    assert found["mean"][0] < found["base_mean"][0]
    assert "Choose one" in discover(shop[0], "--numeric", "--nominal", "spend").output


def test_a_treatment_and_its_report(shop):
    path, report = shop[0], shop[0].with_suffix(".html")
    found = as_csv(path, "-t", "bought", "--treatment", "mail", "--report", report)
    assert found["rule"].tolist() == ["region = east"]
    size, given, without, effect = re.search(
        r"\((.+)% of all\), the share with bought = 1 is (.+)% with leaflet and (.+)% with none: "
        r"an effect of (.+) points",
        report.read_text(encoding="utf-8"),
    ).groups()
    assert (size, effect) == (f"{found.rows[0] / 30:.1f}", f"{100 * found.effect[0]:+.2f}")
    assert float(given) - float(without) == pytest.approx(float(effect), abs=0.11)
    reverse = as_csv(path, "-t", "bought", "--treatment", "mail", "--control", "leaflet", "--lower")
    assert reverse.effect[0] == pytest.approx(-found.effect[0])


def test_a_report_claims_no_cause_for_arms_that_were_chosen(shop):
    (path, frame), report = shop, shop[0].with_suffix(".html")
    frame.assign(mail=1 * ((frame.mail != "none") & (frame.age <= 70))).to_csv(path, index=False)
    result = discover(path, "-t", "bought", "--treatment", "mail", "--report", report)
    assert "do not look randomised: they differ in age" in result.stderr
    page = report.read_text(encoding="utf-8")
    assert "no proof of a cause" in page
    assert "Where mail = 1 seems to have a higher effect" in page
    assert "% with mail = 0: a gap of +" in page


def test_a_saved_model_errs_where_its_predictions_do(shop, tmp_path):
    (path, frame), model = shop, tmp_path / "m.json"
    frame = frame[["plan", "region", "age"]].assign(old=np.where(frame.age >= 50, "yes", "no"))
    frame.to_csv(path, index=False)
    assert (
        CliRunner()
        .invoke(main, ["fit", str(path), "-o", str(model), "-a", "ripper", "--no-validate"])
        .exit_code
        == 0
    )
    report, caution = tmp_path / "r.html", "seems to have learned from these rows"
    assert caution in discover(path, "--model", model, "--report", report).stderr
    assert caution in report.read_text("utf-8")
    frame.sample(frac=1, replace=True, random_state=0).to_csv(path, index=False)
    assert caution not in discover(path, "--model", model).stderr
    frame = frame.assign(said=frame.old, old=frame.old.mask(frame.plan == "pro", "yes"))
    frame.assign(old=frame.old.mask(frame.index % 50 == 0)).to_csv(path, index=False)
    found = as_csv(path, "--model", model, "--drop", "said,age", "--report", report)
    assert found["rule"].tolist() == ["plan = pro"]
    pd.testing.assert_frame_equal(found, as_csv(path, "--prediction", "said", "--drop", "age"))
    assert f"error rate is {found['mean'][0]:.1%}, against 0.0%" in report.read_text("utf-8")
    assert discover(path, "--model", model, "--prediction", "said").exit_code == 2


def test_a_column_that_gives_the_outcome_away_is_named(shop):
    path, frame = shop
    frame.assign(refund=frame.bought * 5).to_csv(path, index=False)
    assert "--drop refund" in discover(path, "-t", "bought").stderr
