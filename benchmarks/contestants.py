"""One timed job in a process of its own: python contestants.py JOB WHO TABLE.csv SETTINGS

Peers run this file in their own environments, so it needs only pandas and the contestant.
A contestant takes a DataFrame with the class in `label`, and gives its result together with a
function that reduces the result, off the clock, to an answer that both sides can be held to.
"""

import json
import os
import sys
import time
import warnings
import zlib
from pathlib import Path

import pandas as pd

WARM_UP_ROWS = 2000
# A job is repeated while it is this quick, and its best time counts.
REPEAT_SECONDS, MOST_REPEATS = 3.0, 7


def split(frame):
    return frame.drop(columns="label"), frame["label"]


def digest(rules):
    """The same for the same (conditions, class, correct rows), in any order."""
    sums = [zlib.crc32(repr((sorted(body), label, int(n))).encode()) for body, label, n in rules]
    return f"{len(sums):,} rules, checksum {sum(sums) % 16**8:08x}"


def qualities(values):
    return " ".join(f"{value:.6f}" for value in values)


def mine_rulelab(frame, max_length):
    import rulelab

    rules = rulelab.mine_rules(*split(frame), 0.03, 0.8, max_length, minimal=False)
    return lambda: digest(
        zip(rules["rule"].str.split(" and "), rules["class"], rules["correct"], strict=True)
    )


def mine_pyfim(frame, max_length):
    import fim

    items = [
        cells.cat.rename_categories(lambda v, n=name: f"{n} = {v}") for name, cells in frame.items()
    ]
    rows = pd.concat(items, axis=1).to_numpy().tolist()
    baskets = [[item for item in row if isinstance(item, str)] for row in rows]
    sides = {None: "in"} | dict.fromkeys(items[-1].cat.categories, "out")
    least = -(-3 * len(frame) // 100)
    rules = fim.eclat(
        baskets,
        "r",
        supp=-least,
        conf=80,
        zmin=2,
        zmax=max_length + 1,
        report="a",
        mode="o",
        appear=sides,
    )
    return lambda: digest((body, head.removeprefix("label = "), n) for head, body, n in rules)


def subgroups_rulelab(frame, max_length):
    import rulelab

    X, y = split(frame)
    best = rulelab.top_subgroups(X, y, y.mode()[0], 10, max_length)
    return lambda: qualities(best["wracc"])


def subgroups_pysubgroup(frame, max_length):
    import pysubgroup as ps

    X, y = split(frame)
    tests = [ps.EqualitySelector(name, v) for name in X for v in X[name].cat.categories]
    target = ps.BinaryTarget("label", y.mode()[0])
    task = ps.SubgroupDiscoveryTask(frame, target, tests, ps.WRAccQF(), 10, max_length)
    best = ps.Apriori().execute(task)
    return lambda: qualities(result[0] for result in best.results)


def numeric_rulelab(frame, cuts):
    """All of `discover`: many beam searches, the cores, and the test on held-out rows."""
    import rulelab

    found = rulelab.discover(*split(frame), max_cuts=cuts)
    return lambda: found.rules[0].body


def numeric_pysubgroup(frame, cuts):
    """One beam search, as wide and deep as each of `discover`'s, by the z-score of the mean."""
    import pysubgroup as ps

    # As codes, since it would turn a column of categories into an array for every candidate.
    codes = {name: cells.cat.codes for name, cells in frame.select_dtypes("category").items()}
    tests = ps.create_numeric_selectors(frame, cuts + 1, intervals_only=False, ignore=["label"])
    tests += [ps.EqualitySelector(name, v) for name, own in codes.items() for v in own.unique()]
    frame = frame.assign(**codes)
    target, quality = ps.NumericTarget("label"), ps.StandardQFNumeric(0.5)
    best = ps.BeamSearch(20).execute(ps.SubgroupDiscoveryTask(frame, target, tests, quality, 5, 3))
    return lambda: str(best.results[0][1])


def ripper_rulelab(frame):
    import rulelab

    model = rulelab.RIPPER().fit(*split(frame))
    return lambda: f"{len(model.rules_)} rules"


def ripper_weka(frame):
    """Gives its own clock, which leaves out the copy into Java."""
    import weka.core.jvm as jvm
    from jpype import JArray, JClass, JDouble
    from weka.core.dataset import Attribute, Instances

    if not jvm.started:
        jvm.start(logging_level="ERROR", max_heap_size="4g")
    nominal = frame.select_dtypes("category")
    attributes = [
        Attribute.create_nominal(name, list(nominal[name].cat.categories))
        if name in nominal
        else Attribute.create_numeric(name)
        for name in frame
    ]
    table = Instances.create_instances("table", attributes, len(frame)).jobject
    row_type = JClass("weka.core.DenseInstance")
    for row in frame.assign(**{n: nominal[n].cat.codes for n in nominal}).to_numpy(float):
        table.add(row_type(1.0, JArray(JDouble)(row)))
    table.setClassIndex(frame.shape[1] - 1)
    model = JClass("weka.classifiers.rules.JRip")()
    start = time.perf_counter()
    model.buildClassifier(table)
    return time.perf_counter() - start, lambda: f"{model.getRuleset().size() - 1} rules"


def cn2_rulelab(frame):
    import rulelab

    model = rulelab.CN2(beam_width=5, max_length=5).fit(*split(frame))  # Orange's defaults
    return lambda: f"{len(model.rules_)} rules"


def cn2_orange(frame):
    from Orange.classification import CN2UnorderedLearner
    from Orange.data import Domain, table_from_frame

    table = table_from_frame(frame)
    columns = table.domain.attributes
    model = CN2UnorderedLearner()(table.transform(Domain(columns[:-1], columns[-1])))
    return lambda: f"{len(model.rule_list) - 1} rules"


def fit_rulelab(frame, learner, **params):
    import rulelab

    if learner == "discover":
        place = pd.RangeIndex(len(frame))
        roles = {"treatment": place % 2, "groups": place // 5, "sample_weight": place % 3 + 1}
        given = {name: roles[name] for name in params.get("roles", ())}
        found = rulelab.discover(*split(frame), **given)
        return lambda: f"{len(found)} subgroups"
    X, y = split(frame)
    if learner == "SurvivalScorecard":
        y = pd.concat([X.pop("event"), y], axis=1)
    model = getattr(rulelab, learner)(**params).fit(X, y)
    return lambda: f"{len(model.rules_)} rules"


def timed(contestant, frame, settings):
    if "rulelab.data.memo" in sys.modules:
        sys.modules["rulelab.data.memo"].forget()  # or a repeat would reuse the last one's work
    start = time.perf_counter()
    outcome = contestant(frame, **settings)
    return outcome if isinstance(outcome, tuple) else (time.perf_counter() - start, outcome)


def peak_megabytes():
    status = dict(line.split(":") for line in Path("/proc/self/status").read_text().splitlines())
    return int(status["VmHWM"].split()[0]) / 1000


def main(job, who, path, settings):
    os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})
    warnings.simplefilter("ignore")
    contestant, settings = globals()[f"{job}_{who}"], json.loads(settings)
    types = json.loads(Path(path).with_suffix(".json").read_text())
    frame = pd.read_csv(path, dtype=types, keep_default_na=False, na_values=[""])
    timed(contestant, frame.iloc[:: max(len(frame) // WARM_UP_ROWS, 1)], settings)

    Path("/proc/self/clear_refs").write_text("5")  # the peak starts again from here
    seconds, answer = timed(contestant, frame, settings)
    megabytes, times = peak_megabytes(), [seconds]
    while sum(times) < REPEAT_SECONDS and len(times) < MOST_REPEATS:
        times.append(timed(contestant, frame, settings)[0])
    print(
        json.dumps({"seconds": min(times), "megabytes": megabytes, "answer": answer()}), flush=True
    )
    os._exit(0)  # a Java machine would keep the process alive


if __name__ == "__main__":
    main(*sys.argv[1:])
