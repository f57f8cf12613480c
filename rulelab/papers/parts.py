"""The experiments of the reproduction: which config fills which folder, and when."""

import warnings
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from rulelab.data.catalogue import stats19
from rulelab.errors import RulelabWarning
from rulelab.experiments.config import Config, load_config
from rulelab.experiments.config.algorithms import expand_algorithms
from rulelab.experiments.execution.plan import Folders
from rulelab.experiments.folder import ResultFolder
from rulelab.experiments.plugins.algorithm import defaults_of
from rulelab.experiments.results import MANIFEST
from rulelab.experiments.results.manifest import Manifest
from rulelab.experiments.runner import run_experiment
from rulelab.papers import traffic
from rulelab.papers.leak import discretized_first
from rulelab.reports.tables.run import write_tables

SEEDS = (0, 1, 2, 3, 4)  # the first is the configs' own
PAPER_LEARNERS = ("apriori-sd", "apriori-c", "ripper", "cn2")
AT_ZERO = "prie[optimism=0]"


@dataclass(frozen=True)
class Part:
    """A bundled config, with `changes` to its keys, run into `folder`."""

    folder: str
    config: str
    title: str
    changes: Mapping[str, Any] = field(default_factory=dict)
    without: Collection[str] = ()  # data sets, algorithms, or columns of the traffic data
    needs: str = ""  # a data set that is not bundled
    is_long: bool = False
    has_tables: bool = False
    is_other_seed: bool = False  # the report has its scores from `seeds.py`
    leaks: bool = False  # cuts each whole data set before it is split

    @property
    def command(self) -> str:
        fetch = f"rulelab datasets fetch {self.needs} && " * bool(self.needs)
        return f"{fetch}rulelab reproduce{' --full' * self.is_long}"

    def settings(self) -> Config:
        config = load_config(self.config).replace(**self.changes)
        return config.replace(
            datasets=[entry for entry in config.datasets if entry.name not in self.without],
            algorithms=[entry for entry in config.algorithms if entry.name not in self.without],
        )

    def is_in(self, root: Path) -> bool:
        """Whether its scores are there, and not those of a release with another protocol."""

        def protocol(config: dict[str, Any]) -> tuple[Any, ...]:
            labels = {entry.get("label", entry["name"]) for entry in config["algorithms"]}
            return labels, config.get("rule_cover"), config.get("twins")

        if not (path := root / self.folder / MANIFEST).is_file():
            return False
        run, own = Manifest.read(path), self.settings()
        return protocol(run.config) == protocol(own.resolved()) and _has_defaults_of(own, run)

    def on_seed(self, seed: int) -> "Part":
        return replace(
            self,
            folder=seeded(self.folder, seed),
            title="Other fold seeds",
            changes={**self.changes, "validation": {"seed": seed}},
            without=["prie"] if self.config == "uci" else self.without,
            is_long=True,
            has_tables=False,
            is_other_seed=True,
        )


def _has_defaults_of(config: Config, run: Manifest) -> bool:
    """Whether the parameters that the config leaves open were in the run as they are today."""
    return all(
        name in algorithm.params or run.algorithms[algorithm.label].params.get(name, now) == now
        for algorithm in expand_algorithms(config)
        if algorithm.label in run.algorithms
        for name, now in defaults_of(algorithm.learner_class()).items()
    )


def seeded(folder: str, seed: int) -> str:
    """The folder of the same experiment on that fold seed."""
    return folder if seed == SEEDS[0] else f"seeds/{folder}-{seed}"


def _remeasured(folder: str, title: str, **changes: Any) -> Part:
    return Part(folder, "uci", title, changes, without=["prie"], is_long=True)


_LEAKING = [
    {"name": "apriori-sd", "label": "apriori-sd-leak"},
    {"name": "apriori-sd", "label": "apriori-sd-closest-leak", "stop": "gain"},
    {"name": "apriori-c", "label": "apriori-c-leak"},
]
_JUDGED = (
    Part("uci", "uci", "Tables 4 and 7 to 13", has_tables=True),
    Part(
        "uci-variants",
        "uci-variants",
        "The closest reading of APRIORI-SD and APRIORI-C, and footnote 4",
    ),
    Part(
        "prie-wvote", "prie-wvote", "Table II without covtype", without=["covtype"], has_tables=True
    ),
    Part("prie-roccer", "prie-roccer", "Table III", has_tables=True),
    Part("prie-svm", "prie-svm", "Table IV", has_tables=True),
    Part(
        "prie-wvote-covtype",
        "prie-wvote",
        "Table II's covtype",
        {"datasets": ["covtype"]},
        needs="covtype",
    ),
)
PARTS = (
    *_JUDGED,
    Part("traffic", "traffic", "The traffic study", needs=stats19.NAME),
    Part(
        "traffic-no-aftermath",
        "traffic",
        "The traffic study without the aftermath",
        without=traffic.AFTERMATH,
        needs=stats19.NAME,
    ),
    Part("uci-literal", "uci-literal", "APRIORI-SD run to exhaustion", is_long=True),
    Part("uci-readings", "uci-readings", "Other readings of the UCI study", is_long=True),
    Part("prie-readings", "prie-readings", "Other readings of PRIE", is_long=True),
    _remeasured("uci-body", "Rules measured by their bodies", rule_cover="body"),
    _remeasured("uci-train", "Measures on the training rows", measure_on="train"),
    Part(
        "uci-leak",
        "uci",
        "Discretizing before the split, which leaks",
        {"name": "uci-leak", "algorithms": _LEAKING, "baseline": "apriori-sd-leak"},
        is_long=True,
        leaks=True,
    ),
    Part("apriori-sd-unseen", "apriori-sd-unseen", "Our stop on other data", is_long=True),
    Part("prie-unseen", "prie-unseen", "Our minimum coverage on other data", is_long=True),
    *(part.on_seed(seed) for part in _JUDGED for seed in SEEDS[1:]),
)


def run_part(part: Part, root: Path, data_dirs: Folders, **options: Any) -> ResultFolder:
    """Fill the part's folder. `options` are those of `run_experiment`."""
    config, is_traffic = part.settings(), part.needs == stats19.NAME
    with TemporaryDirectory() as scratch, warnings.catch_warnings():
        # run.json keeps what the cells warn of, and the report lists what was not run.
        noise = r".*(\(in \d+ cell|run\.json has| is not run: )"
        warnings.filterwarnings("ignore", noise, RulelabWarning)
        if is_traffic:
            ResultFolder(root / part.folder).check(traffic.FILES)
            config, sizes = traffic.fitted_to_data(config, data_dirs, Path(scratch), part.without)
        if part.leaks:
            config = discretized_first(config, data_dirs, Path(scratch))
        results = run_experiment(config, root / part.folder, data_dirs=data_dirs, **options)
    if is_traffic:
        results.write(traffic.subgroup_files(results, sizes))
    elif part.has_tables:
        write_tables(results)
    return results
