import re
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner

import rulelab
from rulelab import Condition, InputError, Rule, RuleModel
from rulelab.cli import main
from rulelab.learners.registry import LEARNERS, learner_class
from rulelab.rules.combiners import COMBINERS
from rulelab.rules.export.dialects import DIALECTS
from rulelab.rules.export.sql import sql_of
from rulelab.rules.model_file import Reading, SavedModel
from tests.export.models import (
    COLUMNS,
    DATES,
    GRID,
    LABELS,
    NUMBERS,
    POSTCODES,
    TENTHS,
    TOTALLED,
    WITHOUT_WORDS,
    edited_card,
    listed_with_cutoff,
    one_rule,
    predicted,
    random_model,
    random_rows,
    totalled,
    wide_card,
)
from tests.export.programs import database
from tests.shell import run

RELEASED = Path(__file__).parents[1] / "fixtures" / "42466d0"
DOUBLE = "DOUBLE PRECISION"
SETS = pd.DataFrame({"x": [{"a"}, {"b"}]})


@pytest.fixture(scope="module", params=list(DIALECTS))
def db(request):
    with database(request.param) as opened:
        yield opened


def answers(db, saved, types, rows, **options):
    """What the query adds to each row, in the order of the rows."""
    db.load({"id": "INTEGER", **types}, [(at, *row) for at, row in enumerate(rows)])
    names, found = db.select(sql_of(saved, db.dialect, **options))
    added = ["prediction", *(f"p_{c}" for c in saved.model.classes)]
    added += ["score"] * bool(saved.model.scale)
    added = saved.model.readout.names if saved.model.readout else added
    if "explain" in options:
        added = [*dict.fromkeys([*added, "points", "reason_1", "reason_2", "reason_3"])]
    assert names == ["id", *types, *(options.get("prefix", "") + name for name in added)]
    return [tuple(row[len(types) + 1 :]) for row in sorted(found, key=lambda row: row[0])]


def typed(X):
    types = {name: DOUBLE if X[name].dtype.kind in "if" else "TEXT" for name in X}
    return types, X.astype(object).where(X.notna(), None).to_numpy().tolist()


def expected(model, X):
    chances = model.probabilities(X)
    return [(model.classes[c], *p) for c, p in zip(model.predicted(chances), chances, strict=True)]


def holds(db, saved, kind, cells):
    found = answers(db, saved, {"x": kind}, [[cell] for cell in cells])
    return [prediction == "yes" for prediction, *_ in found]


@pytest.mark.parametrize("combiner", COMBINERS)
def test_a_table_of_text_gets_the_answers_that_its_file_gets(db, combiner):
    names = WITHOUT_WORDS if db.dialect == "sqlite" else list(COLUMNS)
    for attempt in range(8):
        seed = [attempt, list(COMBINERS).index(combiner), list(DIALECTS).index(db.dialect)]
        saved, rows = random_model(seed, combiner, names), random_rows(seed)
        found = answers(db, saved, dict.fromkeys(rows, "TEXT"), rows.to_numpy().tolist())
        assert found == predicted(saved, rows), seed


def test_the_reasons_are_those_of_predict(db):
    names = WITHOUT_WORDS if db.dialect == "sqlite" else list(COLUMNS)
    for attempt in range(2):
        seed = [attempt, 9, list(DIALECTS).index(db.dialect)]
        saved, rows = random_model(seed, "points", names), random_rows(seed)
        adverse = str(saved.model.classes[-1]) if attempt % 2 else None
        table = dict.fromkeys(rows, "TEXT"), rows.to_numpy().tolist()
        found = answers(db, saved, *table, explain=True, adverse=adverse)
        flags = ["--adverse", adverse] if adverse else ["--explain"]
        assert found == predicted(saved, rows, *flags), seed


@pytest.mark.parametrize("name", TOTALLED)
def test_amounts_and_risks_are_those_of_predict_to_the_last_digit(db, name):
    saved = TOTALLED[name]
    found = answers(db, saved, *typed(GRID), explain=True, prefix="new ")
    assert found == predicted(saved, GRID, "--explain")
    kinds = [int, float, float, float] if "points" in saved.model.readout.names else [float] * 4
    assert all(type(c) in (str, k) for row in found for c, k in zip(row, kinds, strict=False))
    assert "-0.0" not in {repr(cell) for row in found for cell in row}


def test_a_wide_card_with_policies_and_a_scale_on_typed_columns(db):
    saved, X = wide_card(longest=20)
    types, rows = typed(X)
    types["policy"] = "TEXT" if db.dialect == "sqlite" else "BOOLEAN"
    found = answers(db, saved, types, rows, explain=True, prefix="new ")
    assert found == predicted(saved, X, "--explain")
    assert {type(cell) for row in found for cell in row[3:5]} == {int}
    assert {row[0] for row in found if "policy: predict" in row[5]} == {"bad", "good"}


def test_an_edited_card_with_a_policy_a_cutoff_and_a_scale(db):
    saved, X = edited_card()
    found = answers(db, saved, *typed(X[:100]), explain=True)
    assert found == predicted(saved, X[:100], "--explain")


@pytest.mark.parametrize(
    ("named", "other", "kind"),
    [("Yes", "No", "BOOLEAN"), ("FALSE", "TRUE", "BOOLEAN"), ("3", "40", DOUBLE)],
)
def test_a_reason_spells_a_typed_label_as_its_file_did(db, named, other, kind):
    X = pd.DataFrame({"x": pd.Categorical([named, other])})
    model = RuleModel.from_rules(
        [Rule([Condition("x", "=", named)], 1, weight=-2)], X, [0, 1], "points"
    )
    saved = SavedModel.of(model, algorithm="own", params={}, reading=Reading(any_case=("x",)))
    found = answers(db, saved, {"x": kind}, [[other], [named]], explain=True)
    assert [row[4] for row in found] == [f"x is {other} rather than {named} (+2 points)", ""]


def test_reasons_from_more_lines_than_a_function_takes_arguments():
    X = pd.DataFrame(np.random.default_rng(0).integers(2, size=(6, 128))).add_prefix("x")
    rules = [Rule([Condition(x, ">", 0)], 1, weight=1 + (x == "x127")) for x in X]
    model = RuleModel.from_rules(rules, X, [0, 1] * 3, "points")
    with database("sqlite") as db:
        saved = SavedModel.of(model, algorithm="own", params={})
        found = answers(db, saved, *typed(X), explain=True)
    assert [list(row[3:]) for row in found] == rulelab.explain(model, X).to_numpy().tolist()


@pytest.mark.parametrize("name", [n for n in LEARNERS if (RELEASED / f"{n}.json").exists()])
def test_each_released_model_gives_its_answers(db, name):
    saved = SavedModel.read(RELEASED / f"{name}.json")
    X = pd.read_csv(RELEASED / "rows.csv")[list(saved.model.schema)]
    assert answers(db, saved, *typed(X)) == predicted(saved, X)


@pytest.mark.parametrize("name", ["scorecard", "prie", "cn2", "cart", "cba", "discover"])
def test_a_learner_of_three_classes_from_python(db, name):
    X, y = rulelab.load_dataset("iris")
    learner = learner_class(name)().fit(X, y)
    db.load(*typed(X), table="order")
    _, rows = db.select(rulelab.to_sql(learner, dialect=db.dialect, table="order"))
    assert [row[4] for row in rows] == learner.predict(X).tolist()
    assert [list(row[5:]) for row in rows] == learner.predict_proba(X).tolist()


def test_a_threshold_is_the_very_same_double(db):
    random = np.random.default_rng(0)
    cuts = random.normal(size=400) * 10.0 ** random.integers(-12, 20, 400)
    cuts = np.unique([*cuts, *random.random(200).round(6), 0.002877, 2.0**53, 1e22, np.inf])
    X = pd.DataFrame({"x": np.r_[cuts, np.nextafter(cuts, -np.inf), np.nextafter(cuts, np.inf)]})
    rules = [
        Rule([Condition("x", "<=", cut)], 1, probabilities=(1 - share, share))
        for cut, share in zip(cuts, random.random(len(cuts)), strict=True)
    ]
    model = RuleModel.from_rules(rules, X, np.arange(len(X)) % 2)
    saved = SavedModel.of(model, algorithm="own", params={})
    assert answers(db, saved, *typed(X)) == expected(model, X)


@pytest.mark.parametrize(
    ("X", "condition", "kind", "cells", "truths"),
    [
        (NUMBERS, ("<=", 0.2), "REAL", [0.2, 0.21, None], [1, 0, 0]),
        (NUMBERS, ("<=", 0.3), "DECIMAL(5, 2)", [0.3, 0.31], [1, 0]),
        (NUMBERS, (">", 2.5), "BIGINT", [2, 3, 2**62], [0, 1, 1]),
        (NUMBERS, (">", 0), DOUBLE, [float("nan"), float("inf"), -float("inf")], [0, 1, 0]),
        (NUMBERS, (">", 0), "TEXT", ["inf", "-inf", "Infinity", "-Infinity"], [1, 0, 1, 0]),
        (
            DATES,
            ("=", "2020-01-01"),
            "TEXT",
            [
                *["2020-01-01 01:00:00+01", "2019-12-31T18:30:00.0004-0530"],
                *["2020-01-01 00:00:00 UTC", "2020-01-01 00:00:00-01"],
            ],
            [1, 1, 1, 0],
        ),
        (NUMBERS, ("=", 1), "BOOLEAN", [True, False, None], [1, 0, 0]),
        (LABELS, ("=", "True"), "BOOLEAN", [True, False, None], [1, 0, 0]),
        (LABELS, ("!=", "FALSE"), "BOOLEAN", [True, False, None], [1, 0, 0]),
        (LABELS, ("=", "True"), "TEXT", ["TRUE", "FALSE"], [1, 0]),
        (LABELS, ("=", "1"), "BOOLEAN", [True, False], [1, 0]),
        (LABELS, ("=", "False"), "INTEGER", [0, 1], [1, 0]),
        (LABELS, ("=", "007"), "INTEGER", [7, 70], [1, 0]),
        (LABELS, ("=", "007"), "TEXT", ["7", "007"], [0, 1]),
        (LABELS, ("none of", ("3", "2.50")), DOUBLE, [3.0, 2.5, 4.0, None], [0, 0, 1, 0]),
        (LABELS, ("=", "ab"), "CHAR(5)", ["ab", "AB"], [1, 0]),
        (DATES, (">", "2020-01-01"), "DATE", ["2020-01-01", "2020-01-02", None], [0, 1, 0]),
        (DATES, (">", "2020-01-01"), "TIMESTAMP", ["2020-01-01", "2020-01-01 00:01"], [0, 1]),
        *(
            (DATES, (">", "2020-01-01"), kind, moments, [0, 1, 0, 1])
            for moments in [
                [
                    *["2020-01-01 01:00:00+01:00", "2019-12-31T23:00:00.5-01:00"],
                    *["2020-01-01T00:00:00Z", "2020-01-01 01:00:00.123456+00:00"],
                ]
            ]
            for kind in ("TIMESTAMPTZ", "TEXT")
        ),
    ],
)
def test_typed_columns(db, X, condition, kind, cells, truths):
    assert holds(db, one_rule(X, "x", *condition), kind, cells) == truths


@pytest.mark.parametrize(
    ("kind", "cell"),
    [("INTEGER", 94103), (DOUBLE, 94103.0), ("TEXT", "94103"), ("TEXT", "94103.0")],
)
def test_a_code_matches_in_any_type(db, kind, cell):
    saved = one_rule(POSTCODES, "zip", "=", "94103")
    found = answers(db, saved, {"zip": kind}, [[cell], [type(cell)(941030)]])
    assert [prediction for prediction, *_ in found] == ["yes", "no"]


def test_a_collation_that_ignores_case_does_not_merge_labels(db):
    kind = "TEXT COLLATE nocase"
    if db.dialect == "postgres":
        db.connection.execute(
            "CREATE COLLATION nocase "
            "(provider = icu, locale = 'und-u-ks-level2', deterministic = false)"
        )
    assert holds(db, one_rule(LABELS, "x", "=", "a"), kind, ["A", "a", "A"]) == [0, 1, 0]


@pytest.mark.parametrize(
    ("kind", "label", "other"),
    [
        ("BOOLEAN", "No", "Yes"),
        ("BOOLEAN", "Y", "N"),
        ("TIME", "8:30", "08:31"),
        ("TIME", "1:30:05", "1:30:00"),
        ("DATE", "2020-01-13", "2020-01-14"),
    ],
)
def test_labels_that_the_table_has_typed(db, kind, label, other):
    assert holds(db, one_rule(LABELS, "x", "!=", label), kind, [other, label, None]) == [1, 0, 0]


def test_a_label_that_became_a_date_stops_the_query(db):
    saved, cells = one_rule(LABELS, "x", "=", "2020/01/13"), ["2020/01/13", "2020/01/14"]
    assert holds(db, saved, "TEXT", cells) == [1, 0]
    if db.dialect != "sqlite":  # which has no dates
        with pytest.raises(db.errors, match="column x needs its labels as text"):
            holds(db, saved, "DATE", cells)


@pytest.mark.parametrize("bound", [0.002877, 0.005754])
def test_a_text_at_a_threshold_that_sqlite_rounds_wrongly(db, bound):
    assert holds(db, one_rule(NUMBERS, "x", "=", bound), "TEXT", [str(bound), "0"]) == [1, 0]


def test_arrays_are_understood(db):
    has_types = db.dialect != "sqlite"
    cells = [["b", "a c"], ["a"], []] if has_types else ['["b", "a c"]', '["a"]', "[]"]
    kind = "TEXT[]" if has_types else "TEXT"
    assert holds(db, one_rule(SETS, "x", "contains", "a c"), kind, cells) == [1, 0, 0]


@pytest.mark.parametrize(
    ("X", "bound", "cell"),
    [
        *((NUMBERS, 5, cell) for cell in ["1,200", "12%", "abc", "7 kg", "true", "1_000", "0x10"]),
        *((NUMBERS, 5, cell) for cell in ["¥5", "5 EUR"]),
        *((DATES, "2020-01-01", cell) for cell in ["2020-02-31", "2020-01-01 24:00", "1/2/28"]),
        (DATES, "2020-01-01", "2020-01-01 01:00:00 PM"),
        *((DATES, "2020-01-01", cell) for cell in ["01/02/2024", "now", "45000", "2020-13-01"]),
    ],
)
def test_a_cell_that_cannot_be_read_stops_the_query(db, X, bound, cell):
    with pytest.raises(db.errors, match=cell):
        holds(db, one_rule(X, "x", ">", bound), "TEXT", [cell])


def test_a_text_that_may_be_in_thousands_stops_the_query(db):
    saved = one_rule(NUMBERS, "x", ">", 5, decimal=",")
    assert predicted(saved, pd.DataFrame({"x": ["5.000"]}))[0][0] == "yes"
    with pytest.raises(db.errors, match=r"no thousands, not 5\.000"):
        holds(db, saved, "TEXT", ["5.000"])
    assert holds(db, saved, "TEXT", ["5000", "5.25", "0.125"]) == [1, 1, 0]
    assert holds(db, saved, DOUBLE, [4.125, 5.125]) == [0, 1]
    saved = one_rule(NUMBERS, "x", ">", 5, decimal=",", percent=("x",))
    with pytest.raises(db.errors, match="no thousands"):
        holds(db, saved, "TEXT", ["5.000%"])


def test_fractions_in_place_of_per_cents_stop_the_query(db):
    saved = one_rule(NUMBERS, "x", ">", 7, percent=("x",))
    assert holds(db, saved, DOUBLE, [0.5, 8, 7, 0, 0, None]) == [0, 1, 0, 0, 0, 0]
    assert holds(db, saved, "TEXT", ["0.5%", "0.25%", "8%"]) == [0, 0, 1]
    with pytest.raises(db.errors, match="column x needs per cents"):
        holds(db, saved, DOUBLE, [0.07, 0.08, 1.05, 0, 0])


def test_dates_do_not_depend_on_the_sessions_style(db):
    if db.dialect == "postgres":
        db.connection.execute("SET DateStyle = 'SQL, DMY'")
    days = ["2020-01-02", "2020-02-01"]
    for kind in ("DATE", "TIMESTAMP"):
        assert holds(db, one_rule(LABELS, "x", "=", days[0]), kind, days) == [1, 0]
        assert holds(db, one_rule(DATES, "x", "<", "2020-01-15"), kind, days) == [1, 0]
        assert holds(db, one_rule(DATES, "x", "is known", missing=(days[1],)), kind, days) == [1, 0]


def test_a_driver_finds_no_parameter_in_the_query(db):
    X = pd.DataFrame({"%s\\": ["a%%b", "%(c)s"], "%": [5.0, 9.0]})
    rule = Rule([Condition("%s\\", "=", "a%%b"), Condition("%", "<", 7)], "9%")
    model = RuleModel.from_rules([rule], X, ["9%", "%s"])
    saved = SavedModel.of(model, algorithm="own", params={}, reading=Reading(percent=("%",)))
    db.load(dict.fromkeys(X, "TEXT"), [["a%%b", "5%"], ["a%b", "5%"]])
    cursor = db.connection.execute(sql_of(saved, db.dialect), ())  # as SQLAlchemy calls it
    assert [column[0] for column in cursor.description][3:] == ["p_%s", "p_9%"]
    assert [row[2] for row in cursor.fetchall()] == ["9%", "%s"]


def test_a_list_with_a_cutoff_names_the_classes_that_it_gives(db):
    saved = listed_with_cutoff()
    assert holds(db, saved, DOUBLE, [3, 2, 1]) == [0, 1, 1]
    assert re.findall(r"(\d)  -- for (\w+)", sql_of(saved, db.dialect)) == [
        ("1", "no"),
        ("2", "yes"),
        ("0", "yes"),
    ]


def test_sqlites_work_grows_only_in_step_with_the_rows():
    def work(size):
        ticks = []
        with database("sqlite") as db:
            db.load({"x": "REAL"}, ([at] for at in range(size)))
            db.connection.set_progress_handler(lambda: ticks.append(1), 100)
            db.select(sql_of(one_rule(NUMBERS, "x", ">", 5, percent=("x",))))
        return len(ticks)

    assert work(1000) < 11 * work(100)


@pytest.mark.parametrize("header", ["Net\nincome", "Net  income\u00a0", " e\u0301", "\ta\n"])
def test_a_column_is_named_as_its_file_is_imported(db, tmp_path, header):
    X = pd.DataFrame({header: np.arange(60) % 6})
    X.assign(y=X[header] // 3).to_csv(data := tmp_path / "rows.csv", index=False)
    run("fit", data, "-a", "cart", "--no-validate", "-o", tmp_path / "m.json")
    if db.dialect == "duckdb":
        db.connection.execute(f"CREATE OR REPLACE TABLE data AS FROM read_csv('{data}')")
    else:
        db.load({header: "TEXT", "y": "TEXT"}, pd.read_csv(data).to_numpy().tolist())
    _, rows = db.select(rulelab.to_sql(rulelab.load(tmp_path / "m.json"), dialect=db.dialect))
    assert [row[2] for row in rows] == [*"000111" * 10]


def test_an_absent_column_stops_the_query(db):
    with pytest.raises(db.errors, match="x"):
        answers(db, one_rule(LABELS, "x", "!=", "a"), {"y": "TEXT"}, [["a"]])


def test_a_table_keeps_its_own_prediction_column_and_every_row(db):
    saved = one_rule(LABELS.rename(columns={"x": "Plan"}), "Plan", "=", "a")
    types = dict.fromkeys(["plan", "prediction", "p_1", "points", "blanks"], "TEXT")
    rows = [(plan, "old", "u", "v", "w") for plan in ["a", None, "a", "b"]]
    db.load(types, rows, table="my.rows")
    schema = "public" if db.dialect == "postgres" else "main"
    sql = sql_of(saved, db.dialect, f'{schema}."my.rows"', lower_names=True)
    wanted = [(*row, *(("yes", 0, 1) if row[0] == "a" else ("no", 1, 0))) for row in rows]
    assert db.select(sql) == ([*types, "prediction", "p_no", "p_yes"], wanted)
    sql = sql_of(saved, db.dialect, '"my.rows"', prefix="new_", lower_names=True)
    db.connection.execute(f"CREATE VIEW scored AS {sql}")
    found = db.select("SELECT prediction, new_prediction FROM scored WHERE plan = 'b'")
    assert found[1] == [("old", "no")]


@pytest.mark.parametrize("combiner", [name for name in COMBINERS if name != "total"])
@pytest.mark.parametrize("bodies", [[], [()]], ids=["no rule", "no condition"])
def test_a_model_that_tests_nothing(db, combiner, bodies):
    X, rules = pd.DataFrame({"x": [1.0] * 3}), [Rule(body, "b", weight=1) for body in bodies]
    model = RuleModel.from_rules(rules, X, list("abb"), combiner)
    saved = SavedModel.of(model, algorithm="own", params={})
    assert answers(db, saved, *typed(X)) == expected(model, X)
    if combiner == "points":
        found = answers(db, saved, *typed(X), explain=True)
        assert {row[3:] for row in found} == {(len(rules), "", "", "")}


def test_the_longest_sum_runs_and_a_longer_one_is_refused(db):
    X, most = pd.DataFrame({"x": np.arange(0.0, 1000, 100)}), DIALECTS[db.dialect].most_terms
    rules = [Rule([Condition("x", ">", n % 3 * 300)], 1, weight=1) for n in range(most)]
    model = RuleModel.from_rules(rules, X, np.arange(10) % 2, "weighted-vote")
    saved = SavedModel.of(model, algorithm="own", params={})
    assert answers(db, saved, *typed(X)) == expected(model, X)
    with pytest.raises(InputError, match=f"at most {most} rules"):
        rulelab.to_sql(
            replace(model, rules=(*model, replace(model[0], weight=0))), dialect=db.dialect
        )


@pytest.mark.parametrize(
    ("saved", "options", "message"),
    [
        (one_rule(SETS, "x", "contains", "a", words=("x",)), {}, "SQLite cannot split.*duckdb"),
        (one_rule(SETS, "x", "contains", "a,b"), {}, "'a,b' in column 'x'"),
        (one_rule(LABELS, "x", "=", "a\0"), {}, "NUL"),
        (one_rule(LABELS, "x", "=", "a"), {"dialect": "oracle"}, "sqlite, duckdb, postgres"),
        (one_rule(LABELS, "x", "=", "a"), {"explain": True}, "reasons need a card"),
        (TOTALLED["risks"], {"adverse": 1}, "--adverse names a class.*a time to an event"),
        (totalled(TENTHS, [(0.25, Condition("a", ">", 1))]), {}, "more than 1 decimals"),
        (one_rule(LABELS, "x", "=", "a"), {"table": "a..b"}, "no table's name"),
        (one_rule(LABELS, "x", "=", "a"), {"dialect": "postgres", "prefix": "p" * 62}, "63 bytes"),
    ],
)
def test_refusals(saved, options, message):
    with pytest.raises(InputError, match=message):
        sql_of(saved, **options)


def test_columns_that_differ_only_in_case_are_refused_where_they_are_one():
    X = pd.DataFrame({"x": [1, 2], "X": [2, 1]})
    rule = Rule([Condition("x", ">", 1), Condition("X", "<", 2)], 1)
    model = RuleModel.from_rules([rule], X, [0, 1])
    assert 'WHEN "x" > 1 AND "X" < 2 THEN 1  -- for 1\n' in rulelab.to_sql(
        model, dialect="postgres"
    )
    with pytest.raises(InputError, match="DuckDB cannot tell the columns 'x' and 'X' apart"):
        rulelab.to_sql(model, dialect="duckdb")


def test_the_command_prints_or_writes_and_loses_no_file(tmp_path):
    command = ["export", str(RELEASED / "prie.json"), "--to", "sql", "--dialect", "PostgreSQL"]
    printed = CliRunner().invoke(main, command).stdout
    assert printed == rulelab.to_sql(rulelab.load(command[1]), dialect="postgres")
    (output := tmp_path / "model.sql").write_text("mine")
    for _ in range(2):
        assert CliRunner().invoke(main, [*command, "-o", str(output)]).exit_code == 0
    written = {path.name: path.read_text(encoding="utf-8") for path in tmp_path.iterdir()}
    assert written == {"model.sql": printed, "model.old.sql": "mine"}


def test_the_command_gives_the_yaml_and_the_reasons_that_python_gives(tmp_path):
    learner = rulelab.load(model := RELEASED / "scorecard.json")
    run("export", model, "--to", "yaml", "-o", path := tmp_path / "card.yaml")
    printed = run("export", model, "--to", "yaml").stdout
    assert printed == path.read_text(encoding="utf-8") == rulelab.to_yaml(learner)
    for label in learner.classes_:
        printed = run("export", model, "--to", "sql", "--adverse", label).stdout
        assert printed == rulelab.to_sql(learner, adverse=label)
        assert '"reason_3"' in printed


def test_predict_loads_no_sqlglot_and_export_no_learner():
    script = f"""
import sys
from rulelab.cli import main
model, rows = {str(RELEASED / "scorecard.json")!r}, {str(RELEASED / "rows.csv")!r}
main(["predict", model, rows], standalone_mode=False)
assert "sqlglot" not in sys.modules
main(["export", model, "--to", "sql"], standalone_mode=False)
assert not {{"numba", "sklearn"}} & set(sys.modules)
"""
    subprocess.run([sys.executable, "-c", script], check=True, stdout=subprocess.DEVNULL)
