"""rulelab's CBA against pyarc's M1, on the same rows and settings: docs/baselines.md.

pyarc runs this file in its own environment, so rulelab is imported only where it is used.
"""

import json
import subprocess
import sys
import time
import warnings

import pandas as pd

# pyarc asks for `sklearn`, which it does not import and whose later versions refuse to install.
REQUIREMENTS = ["pyarc==1.1.4", "pyfim==6.28", "sklearn==0.0"]
TABLES = (
    *("breast-w", "diabetes", "german", "heart", "ionosphere", "chess"),
    *("vote", "tic-tac-toe", "sonar", "haberman", "crx", "hepatitis"),
)
SUPPORT, CONFIDENCE, LENGTH, FOLDS = 0.01, 0.5, 3, 5
NAMES = {
    "rulelab": "rulelab",
    "pyarc": "pyarc",
    "aligned": "pyarc, with rulelab's order of ties and no empty rule",
    "merged": "pyarc, merging equal rows as by default",
}


def folds_of(table):
    """The training and the test rows, as numbered labels. Intervals come from the training rows."""
    import rulelab
    from rulelab.data.folds import draw_folds

    X, y = rulelab.load_dataset(table)
    y = pd.Categorical(y).codes
    for fold in draw_folds(y, FOLDS, 1, 0, None):
        cut = rulelab.Discretizer("fayyad-irani").fit(X.iloc[fold.train], y[fold.train])
        labels = cut.transform(X)
        labels = labels.loc[:, labels.iloc[fold.train].nunique() > 1]
        codes = zip(*(column.cat.codes.tolist() for _, column in labels.items()), strict=True)
        rows = [[*row, label] for row, label in zip(codes, y.tolist(), strict=True)]
        yield [[rows[at] for at in side] for side in (fold.train, fold.test)]


def frame_of(rows):
    """The class is last. Names and labels sort as their numbers do, and -1 is a gap."""
    cells = [[None if code < 0 else f"v{code:03}" for code in row] for row in rows]
    return pd.DataFrame(cells, dtype=object).rename(columns="c{:03}".format)


def by_rulelab(train):
    """Gives the function from rows to classes, and each rule's body and class."""
    import rulelab
    from rulelab.data import memo

    memo.forget()
    model = rulelab.CBA(
        min_support=SUPPORT, min_confidence=CONFIDENCE, max_length=LENGTH, max_candidates=None
    ).fit(train.iloc[:, :-1], train.iloc[:, -1])
    rules = [([(c.column, c.value) for c in r.conditions], r.label) for r in model.rules_]
    return lambda rows: model.predict(rows.iloc[:, :-1]), rules


def by_pyarc(train, who):
    from pyarc import TransactionDB
    from pyarc.algorithms import M1Algorithm, generateCARs

    def plain(rule):
        return sorted(rule.antecedent.itemset.items()), rule.consequent.value

    # As its CBA.fit does. Its lengths count the class.
    rows = TransactionDB.from_DataFrame(train, unique_transactions=who != "merged")
    found = generateCARs(rows, 100 * SUPPORT, 100 * CONFIDENCE, LENGTH + 1)
    if who == "aligned":
        found = [rule for rule in found if len(rule.antecedent)]
        for place, rule in enumerate(sorted(found, key=lambda rule: plain(rule)[::-1])):
            rule.rid = place
    model = M1Algorithm(found, rows).build()
    rules = [*map(plain, model.rules)]
    return lambda rows: model.predict_all(TransactionDB.from_DataFrame(rows)), rules


def measured(who, fold):
    train, test = map(frame_of, fold)
    start = time.process_time()
    predict, rules = by_rulelab(train) if who == "rulelab" else by_pyarc(train, who)
    seconds = time.process_time() - start
    return {
        "who": who,
        "accuracy": 100 * (test.iloc[:, -1] == predict(test)).mean(),
        "rules": sum(bool(body) for body, _ in rules),
        "seconds": seconds,
        "list": json.dumps(rules),
    }


def scores(python_of, env):
    """Rows and headers: means over the tables' folds."""
    folds = [fold for table in TABLES for fold in folds_of(table)]
    with warnings.catch_warnings(action="ignore"):  # of a class that is left to the default rule
        measured("rulelab", folds[0])  # compiles, off the clock
        ours = [measured("rulelab", fold) for fold in folds]
    done = subprocess.run(
        [python_of("pyarc"), "-P", __file__],
        input=json.dumps(folds).encode(),
        env=env | {"PYTHONHASHSEED": "0"},  # the order of a set breaks its default class's ties
        stdout=subprocess.PIPE,
        check=True,
    )
    found = pd.DataFrame([*ours, *json.loads(done.stdout)])
    rows = [
        [
            NAMES[who],
            f"{own['accuracy'].mean():.2f}",
            f"{own['rules'].mean():.1f}",
            f"{own['seconds'].mean():.3f}",
            f"{(own['list'] == [each['list'] for each in ours]).sum()} of {len(folds)}",
        ]
        for who, own in found.groupby("who", sort=False)
    ]
    return rows, ["", "Accuracy", "Rules", "CPU s a fit", "Folds with rulelab's list"]


if __name__ == "__main__":
    folds, (_, *theirs) = json.load(sys.stdin), NAMES
    print(json.dumps([measured(who, fold) for who in theirs for fold in folds]))
