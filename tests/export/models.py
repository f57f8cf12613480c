"""Random models on awkward columns, rows for them, and what `rulelab predict` says of those."""

import csv
import io
import tempfile
from contextlib import chdir
from dataclasses import replace
from functools import cache
from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd
from click.testing import CliRunner

from rulelab import Condition, Rule, RuleModel
from rulelab.cli import main
from rulelab.data.target import Number
from rulelab.data.task import Task
from rulelab.rules.cutoff import Cutoff
from rulelab.rules.model_file import Reading, SavedModel
from rulelab.rules.readouts import Amounts, Margins, Risks
from rulelab.rules.scale import Scale
from rulelab.text.spreadsheet import unguarded
from tests.shell import run

JOB = 'it\'s a "job"; --'
# For each column: its kind, the values that rules name, and other cells as a file could have them.
COLUMNS = {
    "order": (
        "numeric",
        [-2.5, 0, 0.1, 0.3, 7, 1e-7, 123456.789],
        ["7.0", " 7 ", "+7", "1e3", "-99", "-99.000", "NA", "none", "?", "-", ".25", "\u00a00.3"],
    ),
    "rate %": ("numeric", [5, 7, 12.5], ["12.5%", "7%", "13 %", "2%", "n/a"]),
    "flag": ("numeric", [0, 1], ["TRUE", "false", "True"]),
    "select": (
        "date",
        ["2020-01-01", "2020-02-29 12:30:00", "1899-06-01", "2021-05-05 01:02:03.004000"],
        [
            *["2019-12-31 23:59:59.9996", "2020-01-01T00:00:00.001", "2020-02-29T12:30"],
            *["2020-01-01 00:00:00", " 2020-01-02", "1900-01-01", "NaT", "9999-12-31"],
        ],
    ),
    JOB: (
        "nominal",
        ["O'Neil", 'a "b"', "back\\slash", "Fiber optic", "=1+1", "a*", "50%_", "N/A", "x\ny"],
        [
            *["o'neil", " O'Neil\t", "FIBER  OPTIC", "fiber\u00a0optic", "abc", "2", "50%x"],
            *["n/a", "?", "NA", "NULL", "-99", "-99.0", "gone", "Fiberoptic", "x y", "#N/A"],
        ],
    ),
    "prediction": (
        "nominal",
        ["École", "Straße", "ΟΔΟΣ", "Съешь ещё этих мягких булок", "東京", "3", "Null"],
        [
            *["ÉCOLE", "e\u0301cole", "ecole", "STRASSE", "οδος", "СЪЕШЬ ЕЩЁ ЭТИХ МЯГКИХ БУЛОК"],
            *["3.0", "3,00", "30", "3.", "NULL", "nULL"],
        ],
    ),
    "tags": (
        "set",
        ["red", "dark red", "é", "a\\b"],
        ["red, dark red", "['blue', 'red']", "{a\\b|Red}", " ; ", "[]", "e\u0301;;x", "?", "reds"],
    ),
    "note": (
        "set",
        ["refund", "don't", "don", "été"],
        ["REFUND!", "refunds", "I don't", "'don'", "don''t", "ÉTÉ x", "étés", "...", "a_refund"],
    ),
}
NUMBERS = pd.DataFrame({"x": [1.0, 2.0]})
DATES = pd.DataFrame({"x": pd.to_datetime(["2020-01-01", "2021-01-01"])})
LABELS = pd.DataFrame({"x": ["a", "b"]})
POSTCODES = pd.DataFrame({"zip": pd.Categorical(["94103", "10001"])})
WITHOUT_WORDS = [name for name in COLUMNS if name != "note"]
CLASSES = [["no", "yes"], [False, True], [0, 1, 2], ["=a", "b'\"c", "d e"], [1.0, 2.0]]
_ORDERED = ["<", "<=", ">", ">=", "in"]
_LABELLED = ["=", "!=", "one of", "none of"]
_OPS = {"nominal": _LABELLED, "set": ["contains"] * 3}
TENTHS = Amounts("=y", 0.1, -0.6, 0.9, 1, Margins((0, 0.3), (0.1, 0.2, 0.4), (0, 0.7, 1.1), -0.6))
RISKS = Risks("years", "died", (0, 0.5, 10), 0.4, (0.5, 2, 9), (0.01, 0.2, 0.7), 12, 3)
GRID = pd.DataFrame(product([np.nan, 0.0, 1.0, 2.0], repeat=3), columns=["a", "points", "c"])


def totalled(readout, worths, X=GRID, **about):
    """A card without classes. Each of the `worths` is (amount, condition, ...)."""
    rules = [Rule(body, readout.target, weight=float(amount)) for amount, *body in worths]
    times = np.arange(len(X)) % 13
    y = times if readout.kind is Number else pd.DataFrame({"e": times % 2, "t": times})
    model = RuleModel.totalled(rules, Task.of_kind(readout.kind, X, y), readout)
    return SavedModel.of(model, algorithm="own", params={}, **about)


def _on_the_grid(readout, *amounts):
    """For steps that add up on two columns, and two bands of the third."""
    tests = [(name, ">", bound) for name in ("a", "points") for bound in (0, 1)]
    tests += [("c", "=", 1), ("c", "is missing")]
    return totalled(readout, [(n, Condition(*t)) for n, t in zip(amounts, tests, strict=False)])


def _in_units(exponent, **ends):
    def of(*numbers):
        return tuple(float(f"{number}e{exponent}") for number in numbers)

    margins = Margins(of(3, 8), of(1, 6, 2), of(2, 3, 19), **ends)
    amounts = Amounts("y", *of(1, -4, 21), max(-exponent, 0), margins)
    return _on_the_grid(amounts, *of(1, 2, 2, 17, -3, -7))


#: Cards for the rows of GRID. In tenths, 0.1 + 0.2 falls on a cut, and 0.1 + 0.2 - 0.3 is 0.
TOTALLED = {
    "tenths": _in_units(-1),
    "a floor": _in_units(0, floor=0.0),
    "a ceiling": _in_units(0, ceiling=22.0),
    "past 32 bits": _in_units(8),
    "past 64 bits": _in_units(19),
    "tiny": _in_units(-7),
    "tinier": _in_units(-21),
    "cents of millions": _on_the_grid(
        Amounts("y", 98765432.1, 0, 1e9, 2, Margins((), (0.07,), (1e6,))), 0.01, 1234567.89, -0.29
    ),
    "no margins": _on_the_grid(replace(TENTHS, margins=None), 0.1, 0.2, -0.3),
    "no amounts": _on_the_grid(TENTHS),
    "risks": _on_the_grid(RISKS, 1, 2, 2, 17, -3, -7),
    "no points": _on_the_grid(RISKS),
}


def texts(name, size, random):
    _, named, others = COLUMNS[name]
    pool = [*(str(value) for value in named), *others, ""]
    return [pool[at] for at in random.integers(len(pool), size=size)]


def random_rows(seed, size=80):
    random = np.random.default_rng(seed)
    return pd.DataFrame({name: texts(name, size, random) for name in COLUMNS})


def _condition(name, random):
    kind, named, _ = COLUMNS[name]
    op = str(random.choice([*_OPS.get(kind, _ORDERED + _LABELLED), "is missing", "is known"]))
    pair = sorted(named[at] for at in random.permutation(len(named))[:2])
    value = () if op.startswith("is ") else pair if op in ("in", "one of", "none of") else None
    return Condition(name, op, pair[random.integers(2)] if value is None else value)


@cache
def _training():
    random = np.random.default_rng(0)
    X = pd.DataFrame(
        {
            name: [named[at] for at in random.integers(len(named), size=24)]
            for name, (_, named, _) in COLUMNS.items()
        }
    )
    sets = {name: [{item} for item in X[name]] for name in ("tags", "note")}
    X = X.assign(select=pd.to_datetime(X["select"], format="ISO8601"), **sets)
    return X.astype({JOB: "category", "prediction": "category"})


def random_model(seed, combiner, names):
    """Few training rows and small weights, so that ties are common."""
    random, X = np.random.default_rng(seed), _training()
    classes = CLASSES[random.integers(len(CLASSES))]
    y = [classes[at % len(classes)] for at in random.permutation(len(X))]
    heads = classes[: 1 if random.random() < 0.5 else None]
    weights = [-2, -1, 1, 2, 3] if combiner == "points" else [0.1, 0.2, 0.3, 1 / 3, 2 / 3, 1]
    rules = [
        Rule(
            [_condition(str(name), random) for name in random.choice(names, random.integers(1, 3))],
            heads[random.integers(len(heads))],
            weight=random.choice(weights),
        )
        for _ in range(random.integers(1, 9))
    ]
    reading = Reading(words=("note",), missing=("-99", "gone", "1900-01-01"), percent=("rate %",))
    if combiner == "total":
        readout, unit = (RISKS, 1) if random.random() < 0.4 else (TENTHS, 10)
        worths = [(int(random.integers(-9, 10)) / unit, *rule.conditions) for rule in rules]
        return totalled(readout, worths, X, target=readout.target, reading=reading)
    model = RuleModel.counted(rules, Task.of(X, y), combiner)
    if len(classes) == 2 and random.random() < 0.4:
        head = int(random.integers(2))
        at_a_row = model.probabilities(X)[0, head]
        model = replace(model, cutoff=Cutoff(classes[head], float(at_a_row)))
    if random.random() < 0.6:
        reading = reading.model_copy(update={"any_case": (JOB, "prediction")})
    policies = [
        Rule([_condition(str(name), random) for name in random.choice(names, 2)], classes[at % 2])
        for at in range(random.integers(3) if combiner == "points" else 0)
    ]
    model = replace(model, policies=RuleModel.counted(policies, Task.of(X, y), "first-match").rules)
    if len(model.tables) == 1 and random.random() < 0.6:
        model = replace(model, scale=Scale(600, 50, 20))
    return SavedModel.of(model, algorithm="own", params={}, target="y\nz", reading=reading)


@cache
def wide_card(longest=300):
    """12 lines, over 55 bands, some 100 totals, long lists of codes and of words, and two policies,
    one on a column of its own; and rows for it."""
    random, numbers = np.random.default_rng(0), range(2 * longest)
    codes, words = [f"{n:05}" for n in numbers], [f"a_rather_long_label_{n}" for n in numbers]
    X = pd.DataFrame({f"x{n}": random.integers(10, size=400).astype(float) for n in range(10)})
    X = X.assign(
        points=X["x0"], zip=random.choice(codes[::7], 400), line_1=random.choice(words[::6], 400)
    )
    X = X.assign(policy=random.choice(["Yes", "No"], 400)).mask(random.random((400, 14)) < 0.1)
    bodies = [
        [Condition(f"x{n}", *test)]
        for n in range(8)
        for test in [("<=", 1), ("in", (1, 3)), ("in", (5, 7)), (">", 7), ("is missing",)]
    ]
    bodies += [
        [Condition(name, "one of", labels[start : start + size])]
        for name, labels in [("zip", codes), ("line_1", words)]
        for start, size in [(0, longest), (longest, longest // 2), (-4, 3)]
    ]
    bodies += [[Condition("x8", "none of", [*range(3, longest)])]]
    bodies += [[Condition("x9", op, 4), Condition("policy", "=", "Yes")] for op in ("<", ">")]
    rules = [Rule(body, "bad", weight=random.choice([-7, -3, -1, 1, 3, 7])) for body in bodies]
    policies = [
        Rule([Condition("points", ">", 8)], "bad"),
        Rule([Condition("x0", ">", 6), Condition("policy", "!=", "Yes")], "good"),
    ]
    X = X.astype(dict.fromkeys(["zip", "line_1", "policy"], "category"))
    task = Task.of(X, random.choice(["bad", "good"], 400))
    model = RuleModel.counted(rules, task, "points", policies=policies)
    reading = Reading(any_case=("zip", "line_1", "policy"))
    model = replace(model, scale=Scale(600, 50, 20))
    return SavedModel.of(model, algorithm="own", params={}, reading=reading), X[:40]


@cache
def edited_card():
    """What `fit` grows around a file with fixed points and a policy, with a cut-off by share and a
    scale; and the rows that it was fitted to."""
    random = np.random.default_rng(0)
    X = pd.DataFrame(random.integers(10, size=(1500, 3)), columns=["debt", "late", "age"])
    X["job"] = random.choice(["clerk", "cook", "judge"], 1500)
    odds = 0.4 * X["debt"] - (X["job"] == "cook") + 1.5 * (X["age"] < 3) - 3.5
    y, X = np.where(random.logistic(size=1500) < odds, "bad", "good"), X.mask(X == 4)
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        X.assign(outcome=y).to_csv("loans.csv", index=False)
        Path("card.yaml").write_text(
            "rules:\n- 4 < debt <= 7\n- debt > 7\n- debt is missing\n"
            "- {if: job = cook, points: -3}\n- {if: late > 8, predict: bad}\n"
        )
        flags = ["--grow", "--flag-share", 0.3, "--scale", "600:50:20", "--no-validate"]
        run("fit", "loans.csv", "--rules", "card.yaml", *flags, "-o", "model.json")
        return SavedModel.read(Path("model.json")), X


def predicted(saved, rows, *flags):
    """Each row's answers and all that follows but for `rules`, from the command itself."""
    with tempfile.TemporaryDirectory() as folder:
        model, data = Path(folder, "model.json"), Path(folder, "rows.csv")
        saved.write(model)
        rows.assign(id=range(len(rows))).to_csv(data, index=False)
        result = CliRunner().invoke(main, ["predict", str(model), str(data), *flags])
    assert result.exit_code == 0, result.output
    header, *lines = csv.reader(io.StringIO(result.stdout))
    labels = {str(label): label for label in saved.model.classes}
    kinds = {"prediction": labels.get if labels else float} | {
        f"reason_{n}": str for n in (1, 2, 3)
    }
    cells = ([*zip(header, map(unguarded, line), strict=True)] for line in lines)
    return [tuple(kinds.get(n, float)(cell) for n, cell in own if n != "rules") for own in cells]


def one_rule(X, *condition, **reading):
    """Predicts `yes` just where the condition holds."""
    rule = Rule([Condition(*condition)], "yes", probabilities=(0.0, 1.0))
    y = ["no", "yes", *["no"] * (len(X) - 2)]
    model = RuleModel.counted([rule], Task.of(X, y), "first-match", default=(1.0, 0.0))
    return SavedModel.of(model, algorithm="own", params={}, target="y", reading=Reading(**reading))


def listed_with_cutoff():
    """Both rules and the default are for `no`. Only the first rule stays under the cut-off."""
    rules = [
        Rule([Condition("x", ">", bound)], "no", probabilities=(1 - share, share))
        for bound, share in [(2, 0.125), (1, 0.25)]
    ]
    task = Task.of(pd.DataFrame({"x": [1.0, 3.0]}), ["yes", "no"])
    model = RuleModel.counted(rules, task, "first-match", default=(0.625, 0.375))
    return SavedModel.of(replace(model, cutoff=Cutoff("yes", 0.25)), algorithm="own", params={})
