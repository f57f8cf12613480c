"""What is known of other packages' learners, so that a config need only name them."""

from typing import Any, NamedTuple

from sklearn.multiclass import OneVsRestClassifier
from sklearn.pipeline import Pipeline


class Peer(NamedTuple):
    requirement: str  # what pip installs
    settings: dict[str, Any]  # unless the config says otherwise
    numbered_classes: bool = False
    plain_frames: bool = False  # it takes a frame only with plain names and types
    encode: bool | None = None  # if None, as its tags say
    ascii_labels: bool = False  # it confuses or refuses other categories


# One thread each: the cells already fill the cores, and TIME is one process's.
PEERS = {
    # It imports six, undeclared. Its boosters take text classes, and then answer at chance.
    "imodels": Peer("imodels six", {}, numbered_classes=True, plain_frames=True),
    "interpret": Peer("interpret-core", {"n_jobs": 1}, plain_frames=True),
    "lightgbm": Peer(
        "lightgbm",
        # As few rows as a leaf needs. At its own 100, it splits no labels of a small table.
        {"n_jobs": 1, "verbose": -1, "min_data_per_group": 20},
        plain_frames=True,
        encode=False,
    ),
    "optbinning": Peer("optbinning", {}, plain_frames=True),
    "rulekit": Peer("rulekit", {}, plain_frames=True),
    # Coxnet gives no survival curves without its baseline.
    "sksurv": Peer("scikit-survival", {"fit_baseline_model": True}),
    "wittgenstein": Peer("wittgenstein", {}, plain_frames=True),
    "xgboost": Peer(
        "xgboost",
        {"n_jobs": 1, "enable_categorical": True},
        numbered_classes=True,
        plain_frames=True,
        encode=False,
        ascii_labels=True,
    ),
}
_UNKNOWN = Peer("", {})


def one_vs_rest(name: str) -> str:
    """The mend for a learner of two classes that met more."""
    entry = f"{{name: sklearn.multiclass.OneVsRestClassifier, estimator: {{name: {name}}}}}"
    return f"For a learner of two classes on more, write {entry}"


def defined_in(function: Any) -> str:
    return (getattr(function, "__module__", None) or "").partition(".")[0]


def package_of(cls: Any) -> str:
    """That of its `fit`: a subclass that brings its own may want other input than its base."""
    return getattr(cls, "adapted_package", None) or defined_in(getattr(cls, "fit", None))


def peer_of(cls: Any) -> Peer:
    peer = PEERS.get(package_of(cls), _UNKNOWN)
    fit = getattr(getattr(cls, "fit", None), "__qualname__", None)
    if fit == "CoxPHSurvivalAnalysis.fit":  # one-hot columns sum to 1, which needs some penalty
        return peer._replace(settings={"alpha": 1e-4})
    # Alone in its package, it reads labels and gaps itself.
    return peer._replace(encode=False) if fit == "FastRiskScoreClassifier.fit" else peer


def readers_among(classes: list[Any]) -> list[Any]:
    """Those that read the table themselves, and do not merely pass it on."""
    readers = [cls for cls in classes if cls not in (Pipeline, OneVsRestClassifier)]
    return readers[:1] if readers and hasattr(readers[0], "adapted_package") else readers
