import re
from pathlib import Path

import pytest

from rulelab import InputError, LimitError, RulelabWarning
from rulelab.data.target import Classes
from rulelab.experiments.config import Config, load_config
from rulelab.experiments.config.algorithms import expand_algorithms
from rulelab.experiments.config.sections import DatasetEntry
from rulelab.experiments.execution.plan import plan_experiment
from rulelab.text.yaml_reader import read_yaml

TREE = "sklearn.tree.DecisionTreeClassifier"
DATA = "datasets: [iris]\n"
BOTH = DATA + "algorithms: [prie]\n"


@pytest.fixture
def read(tmp_path):
    def read(text, encoding="utf-8"):
        (tmp_path / "exp.yaml").write_bytes(text.encode(encoding))
        return load_config(tmp_path / "exp.yaml")

    return read


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("1e-4", 1e-4),
        ("010", 10),
        ("yes", "yes"),
        ("TRUE", True),
        ("null", None),
        ("'3'", "3"),
        ("!!str 3", "3"),
        ("-.INF", -float("inf")),
        ("[1_000, 0x10, ~]", ["1_000", "0x10", None]),
        ("12:30", "12:30"),
        ("2024-01-01", "2024-01-01"),
        ("{name: equal-width, bins: 3}", {"name": "equal-width", "bins": 3}),
    ],
)
def test_scalars_follow_yaml_1_2(text, value):
    assert repr(read_yaml(text)) == repr(value)


@pytest.mark.parametrize("spelling", ["yes", "007", "true", "1.50", "None"])
def test_names_stay_as_typed(read, spelling):
    entry = f"{{path: a.csv, target: {spelling}, positive: {spelling}, drop: [{spelling}]}}"
    config = read(f"dataset: {entry}\nalgorithm: {{name: prie, label: {spelling}}}")
    (data,), (algorithm,) = config.datasets, config.algorithms
    assert {data.target, data.positive, *data.drop, algorithm.label} == {spelling}


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("Dataset: iris\r\nALGORITHM: prie\r\nFold-Test: Corrected_T\r\n", "utf-8-sig"),
        ("---\n" + BOTH + "validation:\nmetrics: cov, sup, size, sig, WRAcc, acc, auc", "utf-16"),
        ("datasets:\n- &a {name: iris}\nalgorithms: [{<<: *a, name: prie}]", "utf-8"),
    ],
)
def test_other_ways_to_type_a_config(read, text, encoding):
    typed, plain = (each.suited_to(Classes) for each in (read(text, encoding), read(BOTH)))
    assert typed.resolved() == plain.resolved()


def test_defaults_and_round_trip(read):
    config = read(DATA + f"algorithm: {{name: {TREE}, max_depth: null, tune: {{ccp_alpha: [0]}}}}")
    assert (config.name, config.fold_test) == ("exp", "corrected-t")
    assert len(config.suited_to(Classes).metrics) == 7
    assert config.validation.resolved() == {"folds": 10, "repeats": 1, "seed": 0}
    assert config.replace() == config
    assert config.replace(validation={"holdout": 0.2}).replace().validation.splits == 1


def test_grids_labels_and_what_learners_inherit(read):
    config = read(
        DATA + "discretizer: Fayyad_Irani\nvalidation: {seed: 7}\nalgorithms:\n"
        "- {name: Apriori-SD, grid: {Weighting: [all, Positives], k: ['3']}, minimal: no}\n"
        "- {name: apriori-c, discretizer: equal-width, max-length: None}\n"
        f"- {{name: {TREE}, label: a}}\n- {{name: {TREE}, label: b, params: {{random_state: 1}}}}"
    )
    shared = {"minimal": False, "discretizer": "fayyad-irani", "k": 3}
    assert {a.label: a.params for a in expand_algorithms(config)} == {
        "apriori-sd[weighting=all,k=3]": shared | {"weighting": "all"},
        "apriori-sd[weighting=positives,k=3]": shared | {"weighting": "positives"},
        "apriori-c": {"discretizer": "equal-width", "max_length": None},
        "a": {"random_state": 7},
        "b": {"random_state": 1},
    }


@pytest.mark.parametrize(
    ("dataset", "given"),
    [("heart, positive: present", "present"), ("iris, positive: Iris-setosa", "-")],
)
def test_positive_goes_only_to_learners_that_lose_no_class_by_it(read, dataset, given):
    names = ["scorecard", "discover", "apriori-sd", "prie", "cn2-sd", "subgroup-miner", TREE]
    steps = [f"{{name: sklearn.pipeline.Pipeline, steps: [{{name: {n}}}]}}" for n in names[:3:2]]
    entries = ", ".join([*names, "{name: scorecard, label: own, positive: null}", *steps])
    config = read(f"dataset: {{name: {dataset}}}\nalgorithms: [{entries}]")
    *plain, one, other = (c.algorithm for c in plan_experiment(config).batches[0].cells)
    assert [a.params.get("positive", "-") for a in plain] == [given, *"------", None]
    assert [a.build()[-1].positive or "-" for a in (one, other)] == [given, "-"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "is empty"),
        ("- iris", "must be keys with values"),
        (DATA, "algorithms: is missing"),
        (BOTH + "metrcs: [ACC]", "Did you mean 'metrics'"),
        (BOTH + "datasets: [wine]", "line 3: the key 'datasets' appears twice"),
        (BOTH + "Datasets: [wine]", "appears twice"),
        (BOTH + "dataset: wine", "both dataset and datasets"),
        (BOTH + "validation:\n\tfolds: 3", "line 4: YAML allows no tab"),
        (BOTH + "name: !!python/object/apply:os.getcwd []", "tag"),
        (BOTH + "name: !!int a", "tag"),
        (BOTH + "name: &a [*a]", "an alias holds itself"),
        (BOTH + "name: " + "[" * 60 + "]" * 60, "nest over 50"),
        ("name:\xa0a\n" + BOTH, "no-break spaces"),
        (BOTH + "---\nname: b", "second document"),
        (BOTH + "metrics: [ACC, AUCC]", "metrics entry 2: unknown metric 'AUCC'. Did you mean"),
        (
            BOTH + "validation: {folds: 1}",
            "validation: folds: should be greater than or equal to 2",
        ),
        (BOTH + "validation: {folds: 151}", "150 rows cannot be split"),
        (BOTH + "validation: {folds: 5, holdout: 0.2}", "both folds and holdout"),
        (BOTH + "validation: {holdout: 21}", "holdout: should be less than 1, not 21"),
        (BOTH + "validation: {repeats: 1000000}", "RULELAB_MAX_RUN_CELLS"),
        (BOTH + "time_limit: 0", "time_limit"),
        (BOTH + "discretizer: konenko", "Did you mean 'kononenko'"),
        (BOTH + "baseline: pri", "baseline: unknown label 'pri'"),
        (DATA + "algorithms: [prie, prie]", "entry 2 (prie): the label 'prie' is used twice"),
        (DATA + "algorithms: [aprioric]", "Did you mean 'apriori-c'"),
        (DATA + "algorithm: {prie: {optimism: 1}}", "needs a name"),
        (DATA + "algorithm: {name: prie, optimsm: 1}", "Did you mean 'optimism'"),
        (DATA + "algorithm: {name: prie, grid: {optimism: [0, 2]}}", "optimism must be"),
        (DATA + "algorithm: {name: prie, tune: {optimism: [0, 2]}}", "optimism must be"),
        (DATA + "algorithm: {name: prie, grid: {optimism: []}}", "has no values"),
        (DATA + "algorithm: {name: prie, optimism: 0, grid: {optimism: [1]}}", "only one"),
        (DATA + "algorithm: {name: apriori-c, min_support: 50}", "up to 1, not 50"),
        (DATA + "algorithm: {name: apriori-sd, positive: Yes}", "Choose from: Iris-setosa"),
        (DATA + f"algorithm: {{name: {TREE}, max_depth: -1}}", "'max_depth' parameter"),
        (DATA + f"algorithms: [{TREE}, absent.Learner]", "entry 2 (absent.Learner): cannot import"),
        (DATA + "algorithms: [sklearn.svm.SVCC]", "Did you mean 'SVC'"),
        (DATA + "algorithms: [sklearn.svm.SVR]", "is a regressor, and the target of"),
        (DATA + "algorithms: [os.getcwd]", "not a classifier"),
        (DATA + "algorithms: [mine.py]", "write mine.MyLearner"),
        ("algorithm: prie\ndatasets: [iris, germn]", "entry 2: unknown data set 'germn'"),
        ("algorithm: prie\ndatasets: [iris, IRIS]", "listed twice"),
        ("algorithm: prie\ndataset: absent.csv", "no file absent.csv"),
        ("algorithm: prie\ndataset: {name: iris, drop: [a]}", "drop: the catalogue's iris is"),
        ("algorithm: prie\ndataset: {name: iris, target: a}", "fixed, with the target 'class'"),
        ("algorithm: prie\ndataset: {name: iris, group: a}", "group: the catalogue's iris is"),
        (BOTH + "group: patient", "group goes in a data set's entry"),
        (BOTH + "folds: 3", "folds goes inside validation"),
        (DATA + "algorithm: {name: prie, discretizer: konenko}", "Did you mean 'kononenko'"),
        (DATA + f"algorithm: {{name: {TREE}, encode: onehot}}", "encode must be true or false"),
        ("algorithm: prie\ndataset: {path: a.csv, targt: y}", "Did you mean 'target'"),
        ("algorithm: prie\ndataset: {name: mutagen, optional: true}", "no data to run on"),
    ],
    ids=lambda value: value[-30:],
)
def test_refusals_name_the_file_and_the_cause(read, text, message):
    with pytest.raises(InputError, match=rf"(?s)exp\.yaml: .*{re.escape(message)}"):
        plan_experiment(read(text))


def test_a_discretizer_for_a_learner_that_cuts_numbers_itself_is_pointed_out(read):
    config = read(DATA + "algorithm: {name: prie, discretizer: fayyad-irani}")
    with pytest.warns(RulelabWarning, match="prie takes no discretizer"):
        assert expand_algorithms(config)[0].params == {}


def test_encode_is_a_parameter_of_a_class_that_has_one(read, tmp_path):
    (tmp_path / "binned.py").write_text(
        "class Binned:\n    fit = predict = None\n    def __init__(self, encode='ordinal'): ..."
    )
    (found,) = expand_algorithms(read(DATA + "algorithm: {name: binned.Binned, encode: onehot}"))
    assert (found.params, found.encode) == ({"encode": "onehot"}, True)


def test_a_file_found_by_name_is_read_as_its_entry_says(read, tmp_path):
    (tmp_path / "mine.csv").write_text("y,a,b\n" + "p,1,5\nq,2,6\n" * 10)
    entries = "[{name: mine, target: y, drop: a, nominal: b, keep: b}, {name: iris, target: class}]"
    config = read(f"algorithm: prie\ndatasets: {entries}")
    mine, iris = plan_experiment(config, data_dirs=[tmp_path]).tasks
    assert (set(mine.target.series), mine.X.dtypes.to_dict()) == ({"p", "q"}, {"b": "category"})
    assert iris.X.shape == (150, 4)


def test_limits(read):
    with pytest.raises(InputError, match="nested"):
        read("- " * 1000 + "a")
    aliases = "".join(f"k{n + 1}: &k{n + 1} [{f'*k{n}, ' * 10}]\n" for n in range(9))
    with pytest.raises(LimitError, match="RULELAB_MAX_CONFIG_NODES"):
        read("k0: &k0 x\n" + aliases)
    with pytest.raises(LimitError, match="RULELAB_MAX_CONFIG_KB"):
        read(BOTH + "#" * 1_000_001)


def test_the_uci_config(monkeypatch):
    monkeypatch.delenv("RULELAB_DATA", raising=False)
    with pytest.warns(RulelabWarning, match="mutagen.* is not run"):
        plan = plan_experiment(load_config("uci"))
    assert (len(plan.tasks), list(plan.not_run)) == (21, ["mutagen", "mutagen-f"])
    labels = {algorithm.label for algorithm in plan.algorithms}
    assert labels >= {"apriori-sd", "apriori-c", "prie", "cn2", "ripper"}
    assert plan.config.baseline == "apriori-sd"


def test_the_manual_names_every_key_and_its_example_is_valid(read):
    page = (Path(__file__).parents[2] / "docs" / "config.md").read_text(encoding="utf-8")
    assert all(f"`{key}`" in page for key in [*Config.model_fields, *DatasetEntry.model_fields])
    example = re.search(r"```yaml\n(.*?)```", page, re.DOTALL)[1]
    assert len(expand_algorithms(read(example))) == 6
