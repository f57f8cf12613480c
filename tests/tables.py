"""Small random tables, and the slow, plain ways of working on them that serve as oracles."""

import operator
from fractions import Fraction
from itertools import combinations

import numpy as np
import pandas as pd
from hypothesis import strategies as st

from rulelab.data.order import canonical
from rulelab.data.task import Task

seeds = st.integers(0, 10**6)


def nominal_table(seed, missing=True):
    """Up to 150 rows, so that a class may span several words; often with twin columns."""
    rng = np.random.default_rng(seed)
    rows = int(rng.choice([6, 15, 40, 150]))
    X = pd.DataFrame(
        {
            name: rng.choice(list("uvw"), rows, p=rng.dirichlet([1, 1, 0.5])).astype(object)
            for name in "abcde"[: rng.integers(2, 6)]
        }
    )
    if rng.random() < 0.3:
        X["twin"] = X["a"]
    y = rng.choice(list("xyz")[: rng.integers(2, 4)], rows)
    y = np.where((X["a"] == "u") & (X["b"] != "v") & (rng.random(rows) < 0.8), "x", y)
    y[:2] = ["x", "y"]
    return X.mask(rng.random(X.shape) < 0.05 * missing), pd.Series(y)


def numeric_table(seed, missing=True):
    X, y = nominal_table(seed, missing)
    rng = np.random.default_rng(seed + 1)
    numbers = pd.DataFrame({"m": rng.integers(0, 5, len(y)), "n": rng.integers(0, 4, len(y)) / 4})
    numbers["m"] += y == "x"
    return X[["a", "b"]].join(numbers.mask(rng.random(numbers.shape) < 0.05 * missing)), y


def mixed_table(rows=300, classes=("stay", "leave"), seed=0):
    """Every kind of column, with gaps, and classes that rules can tell apart."""
    rng = np.random.default_rng(seed)
    X = pd.DataFrame(
        {
            "plan": rng.choice(["basic", "plus", "pro"], rows),
            "age": rng.integers(18, 80, rows).astype(float),
            "spend": rng.gamma(2, 20, rows).round(2),
            "online": rng.random(rows) < 0.5,
            "joined": pd.Timestamp("2020-01-01") + pd.to_timedelta(rng.integers(0, 900, rows), "D"),
            "tags": [{tag for tag in "pqrs" if rng.random() < 0.3} for _ in range(rows)],
        }
    )
    risk = (
        2.0 * ((X["plan"] == "basic") & (X["age"] < 50))
        + 1.5 * X["tags"].map(lambda tags: "p" in tags)
        + 1.5 * (X["joined"] > "2021-10-01")
        + rng.normal(0, 0.4, rows)
    )
    y = pd.Series(np.array(classes)[pd.qcut(risk, len(classes), labels=False)])
    for column in ("plan", "age"):
        X[column] = X[column].mask(rng.random(rows) < 0.04)
    return X, y


def holds(condition, cell):
    """One condition on one cell, with nothing of the engine."""
    if condition.op == "contains":
        return isinstance(cell, set | list | tuple) and condition.value in cell
    is_missing = not cell if isinstance(cell, set | list | tuple) else pd.isna(cell)
    if is_missing or condition.op in ("is missing", "is known"):
        return condition.op == ("is missing" if is_missing else "is known")
    if isinstance(cell, pd.Timestamp):
        read = pd.Timestamp
    elif isinstance(cell, str | bool | np.bool_):
        read, cell = str, str(cell)
    else:
        read = float
    if condition.op in ("one of", "none of"):
        return (cell in map(read, condition.value)) == (condition.op == "one of")
    if condition.op == "in":
        return read(condition.value[0]) < cell <= read(condition.value[1])
    name = {"=": "eq", "!=": "ne", "<": "lt", "<=": "le", ">": "gt", ">=": "ge"}[condition.op]
    return getattr(operator, name)(cell, read(condition.value))


def recount(conditions, X):
    covered = np.ones(len(X), dtype=bool)
    for condition in conditions:
        covered &= [holds(condition, cell) for cell in X[condition.column]]
    return covered


def all_tests(X):
    """(text, rows) for each nominal value and each side of each gap between numbers."""
    for name, cells in X.items():
        values = sorted(cells.dropna().unique())
        if pd.api.types.is_numeric_dtype(cells):
            yield from ((f"{name} <= {v}", (cells <= v).to_numpy()) for v in values[:-1])
            yield from ((f"{name} >= {v}", (cells >= v).to_numpy()) for v in values[1:])
        else:
            yield from ((f"{name} = {v}", (cells == v).to_numpy()) for v in values)


def all_bodies(X, max_length):
    """(texts, rows) for each conjunction that some row satisfies, shortest first."""
    tests = list(all_tests(X))
    for length in range(1, (max_length or X.shape[1]) + 1):
        for body in combinations(tests, length):
            covered = np.logical_and.reduce([rows for _, rows in body])
            if covered.any():
                yield tuple(text for text, _ in body), covered


def all_rules(X, y, min_support, min_confidence, max_length, minimal):
    """{(body, class): rows}, by the definitions alone; by length, then class, then items."""
    rules = {}
    for body, covered in all_bodies(X, max_length):
        for label in sorted(set(y)):
            correct = int((covered & (y == label)).sum())
            is_frequent = correct >= Fraction(str(min_support)) * len(y)
            if is_frequent and correct >= Fraction(str(min_confidence)) * int(covered.sum()):
                parts = (part for n in range(1, len(body)) for part in combinations(body, n))
                if not (minimal and any((part, label) in rules for part in parts)):
                    rules[body, label] = covered
    return dict(sorted(rules.items(), key=lambda rule: (len(rule[0][0]), rule[0][1])))


def in_canonical_order(X, y):
    """As rulelab sorts rows before it draws any, so that a test can make the same draws."""
    rows = canonical(Task.of(X, y)).places
    return X.take(rows).reset_index(drop=True), y.take(rows).reset_index(drop=True)
