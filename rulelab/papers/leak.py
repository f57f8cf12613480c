"""The reading that leaks: cut points from a whole data set, before it is split."""

from pathlib import Path
from typing import Any

from rulelab.data.catalogue import find_dataset, locate
from rulelab.data.cuts.discretizer import Discretizer
from rulelab.experiments.config import Config
from rulelab.experiments.execution.plan import Folders


def discretized_first(config: Config, data_dirs: Folders, scratch: Path) -> Config:
    """The config on copies in `scratch`, whose intervals have seen the test rows' classes."""

    def copy(name: str) -> dict[str, Any]:
        dataset, path = find_dataset(name, data_dirs), scratch / f"{name}-discretized.parquet"
        cutter = Discretizer.of(config.discretizer).fit(dataset.X, dataset.y)
        uncut = [column for column, cuts in cutter.cuts_.items() if not cuts]
        X = cutter.transform(dataset.X).drop(columns=uncut)
        X.join(dataset.y).to_parquet(path, index=False)
        # As in the catalogue: no column is a leak, a number or a group.
        roles = {"keep": [*X], "nominal": [*X, dataset.y.name], "independent": True}
        return {"name": name, "path": str(path), "target": dataset.y.name, **roles}

    entries = config.datasets
    return config.replace(
        datasets=[copy(e.name) if e.name and locate(e.name, data_dirs) else e for e in entries]
    )
