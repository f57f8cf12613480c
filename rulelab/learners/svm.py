"""scikit-learn's support vector machine, on any table."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Literal, Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.sparse import csr_array
from sklearn import config_context
from sklearn.calibration import CalibratedClassifierCV
from sklearn.dummy import DummyClassifier
from sklearn.model_selection import StratifiedGroupKFold, StratifiedKFold
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC
from sklearn.utils.validation import check_is_fitted

from rulelab.data.grouping import with_cases
from rulelab.data.table import Frame, as_frame
from rulelab.data.task import Task
from rulelab.learners.base import Learner
from rulelab.learners.common.encoding import Encoder
from rulelab.learners.common.sampling import sampled
from rulelab.learners.parameters import Cap, PerRow, Positive, Seed

_CALIBRATION_FOLDS = 3
# From this many encoded columns for each real one, a sparse matrix is several times quicker.
_SPARSE_FROM = 20


class _SparseScaler(StandardScaler):
    """Centres only the columns that lie far from 0, so that the others keep their zeros."""

    def transform(self, X: np.ndarray, copy: bool | None = None) -> csr_array:
        shift = np.where(np.abs(self.mean_) > 3 * self.scale_, self.mean_, 0)
        matrix = csr_array(X - shift)
        matrix.data /= self.scale_[matrix.indices]
        return matrix


@dataclass(kw_only=True, eq=False, repr=False)
class SVM(Learner):
    """A support vector machine on one-hot encoded, imputed, standardised columns. No rules.

    Parameters
    ----------
    kernel : rbf, linear, poly or sigmoid.
    C : the cost of a row on the wrong side of the margin.
    gamma : the kernel's coefficient; "scale" is about 1 / the number of encoded columns.
    max_rows : beyond this many rows it learns from a stratified sample, as time grows with
        their square.
    random_state : seeds that sample, and the folds that calibrate the probabilities.
    """

    kernel: Literal["rbf", "linear", "poly", "sigmoid"] = "rbf"
    C: Positive = 1.0
    gamma: Positive | Literal["scale"] = "scale"
    max_rows: Cap = 10_000
    random_state: Seed | None = 0

    def fit(
        self, X: Frame, y: ArrayLike, sample_weight: PerRow = None, groups: PerRow = None
    ) -> Self:
        """A row's weight multiplies its cost `C`, once the weights are scaled to a mean of 1.
        Rows with the same label in `groups` stay together in the folds that calibrate."""
        task = self._task(X, y, sample_weight, groups)
        sample = self._sample(with_cases(task))
        weights = None if sample.weights is None else sample.weights / sample.weights.mean()
        self.encoder_ = Encoder().fit_task(sample)
        matrix = self.encoder_.transform(sample.table)
        # One temperature keeps the machine's own order of classes; Platt's sigmoids need not.
        machine = CalibratedClassifierCV(
            self._machine(sample, matrix),
            method="temperature",
            cv=self._folds(sample),
            ensemble=False,
        )
        self.machine_ = machine if np.ptp(sample.y) else DummyClassifier()
        with config_context(enable_metadata_routing=True):  # or the pipeline gets no weights
            for _, part in machine.estimator.steps:
                part.set_fit_request(sample_weight=True)
            self.machine_.fit(matrix, sample.y, weights)
        return self

    def predict_proba(self, X: Frame) -> np.ndarray:
        check_is_fitted(self, "machine_")
        frame = as_frame(X, self.encoder_.names_, type(self).__name__)
        # A pickled machine may lack a class whose rows all weighed nothing.
        known = np.eye(len(self.classes_))[self.machine_.classes_]
        return self.machine_.predict_proba(self.encoder_.transform(frame)) @ known

    def relabelled(self, task: Task) -> Iterator[Task]:
        """Train a machine; give its support vectors, then all its rows, with its own labels."""
        if len(task.target.classes) == 1:
            return
        sample = self._sample(task)
        matrix = Encoder().fit_task(sample).transform(sample.table)
        machine = self._machine(sample, matrix).fit(matrix, sample.y)
        everything = np.arange(sample.n_rows)
        for keep in (np.isin(everything, machine[-1].support_), everything >= 0):
            said = replace(task.target, y=machine.predict(matrix[keep]))
            yield sample.subset(keep).with_target(said.compact())

    def _machine(self, task: Task, matrix: np.ndarray) -> Pipeline:
        svc = SVC(kernel=self.kernel, C=self.C, gamma=self.gamma, break_ties=True)
        is_sparse = matrix.shape[1] >= _SPARSE_FROM * max(len(task.table.columns), 1)
        # The other kernels change when a column is shifted.
        if not is_sparse or self.kernel not in ("rbf", "linear"):
            return make_pipeline(StandardScaler(), svc)
        if self.gamma == "scale":  # what SVC would work out from centred columns
            svc.gamma = 1 / (np.count_nonzero(np.ptp(matrix, axis=0)) or 1)
        return make_pipeline(_SparseScaler(), svc)

    def _folds(self, task: Task) -> list[tuple[np.ndarray, np.ndarray]]:
        rows = np.arange(task.n_rows)
        cases = np.unique([task.y, rows if task.groups is None else task.groups], axis=1)
        if (folds := min(_CALIBRATION_FOLDS, np.unique_counts(cases[0]).counts.min())) > 1:
            kind = StratifiedKFold if task.groups is None else StratifiedGroupKFold
            splitter = kind(folds, shuffle=True, random_state=self.random_state)
            splits = list(splitter.split(rows, task.y, task.groups))
            if all(set(task.y[train]) == set(task.y) for train, _ in splits):
                return splits
        # A class of one row or one group cannot be held out, so the training rows must serve.
        return [(rows, rows)]

    def _sample(self, task: Task) -> Task:
        return sampled(task, self.max_rows, self.random_state, "the SVM", "max_rows")
