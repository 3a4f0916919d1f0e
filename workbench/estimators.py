"""The learners as scikit-learn classifiers. Each setting's range is in `core.learning.settings`."""

import warnings
from collections.abc import Sequence
from typing import Any, ClassVar, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.exceptions import DataConversionWarning
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from workbench.core.api import DiagnosticModel
from workbench.core.data.cells import cell_text
from workbench.core.data.cohort import Cohort
from workbench.core.errors import WorkbenchError, WorkbenchWarning
from workbench.core.learning.learn import learn
from workbench.core.learning.settings import CCBNSettings, CommitteeSettings, FBCSettings
from workbench.core.study.study import Study

Arcs = Sequence[tuple[str, str]] | None
Names = Sequence[str] | None
Tiers = Sequence[Sequence[str]] | None

_CCBN, _FBC, _COMMITTEE = CCBNSettings(), FBCSettings(), CommitteeSettings()


class _Learner(ClassifierMixin, BaseEstimator):
    """The base of the classifiers. `fit` sets `model_`, `classes_`, `notices_` and the search's `trace_`."""

    _learner: ClassVar[str]
    # For scikit-learn's `check_estimator`, whose other checks all pass.
    expected_failed_checks: ClassVar[dict[str, str]] = {
        "check_sample_weight_equivalence_on_dense_data": (
            "These are sampling weights: they change shares, whereas repeated rows also add evidence."
        )
    }

    def __init__(self, *, calibrate: bool = True, random_state: int | None = 0) -> None:
        self.calibrate = calibrate
        self.random_state = random_state

    def fit(
        self,
        X: pd.DataFrame | ArrayLike,
        y: pd.Series | ArrayLike,
        groups: ArrayLike | None = None,
        sample_weight: ArrayLike | None = None,
    ) -> Self:
        """Learn from raw numbers, text, categories and gaps, shaped (patients, findings).

        `groups` names each row's patient or site, so that calibration holds out whole groups. `sample_weight`
        holds sampling weights: they change shares, but not how much evidence there is.
        """
        frame = _frame(X)
        if not frame.shape[1]:
            raise WorkbenchError(
                f"X has no findings: 0 feature(s) (shape={frame.shape}) while a minimum of 1 is required."
            )
        outcome = _outcome(y, frame)
        columns = [frame, outcome]
        options = {"target": outcome.name, "learner": self._learner, **self.get_params()}
        for role, name, values in (("group", "groups", groups), ("weight", "sample_weight", sample_weight)):
            if values is not None:
                options[role] = _unused(name, [*frame, outcome.name])
                columns.append(_column(values, frame, name).rename(options[role]))
        study = Study.open(pd.concat(columns, axis=1), **options)
        learned = learn(study.prepare(), study.settings)

        self.model_, self.trace_ = DiagnosticModel(learned.model), learned.trace
        self.classes_ = _classes(outcome, study.cohort)
        self.n_features_in_ = frame.shape[1]
        self._columns = list(frame.columns)
        if isinstance(X, pd.DataFrame):
            self.feature_names_in_ = np.array(self._columns, object)
        # An estimator treats its classes alike, so it need not know which is positive.
        notices = [notice for notice in study.notices if notice.kind != "positive"]
        self.notices_ = [notice.message for notice in (*notices, *learned.notices)]
        for message in self.notices_:
            warnings.warn(message, WorkbenchWarning, stacklevel=2)
        return self

    def predict_proba(self, X: pd.DataFrame | ArrayLike) -> NDArray[np.float64]:
        """Probabilities, shaped (patients, classes). Columns are matched by name, and gaps summed out."""
        check_is_fitted(self)
        return self.model_.predict_proba(_frame(X, self))

    def predict(self, X: pd.DataFrame | ArrayLike) -> NDArray[Any]:
        best = self.predict_proba(X).argmax(axis=1)
        return self.classes_[best]

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.string = tags.input_tags.categorical = True
        return tags


def _frame(X: pd.DataFrame | ArrayLike, fitted: _Learner | None = None) -> pd.DataFrame:
    """X as a DataFrame. An array's columns take the names that `fitted` learned from, or x0, x1 and so on."""
    if isinstance(X, pd.DataFrame):
        return X.rename(columns=str)
    if hasattr(X, "toarray"):
        raise WorkbenchError("X is a sparse matrix. Pass a DataFrame or a dense array.")
    cells = np.asarray(X, None if isinstance(X, np.ndarray) else object)
    if cells.ndim != 2:
        raise WorkbenchError(
            f"X must have a row for each patient and a column for each finding, not shape {cells.shape}. "
            "Reshape your data, as with X.reshape(1, -1) for one patient."
        )
    if np.iscomplexobj(cells):
        raise WorkbenchError("Complex data not supported: a finding is a real number or a label.")
    names = None if fitted is None else fitted._columns
    if names is not None and cells.shape[1] != len(names):
        raise WorkbenchError(
            f"X has {cells.shape[1]} features, but {type(fitted).__name__} is expecting {len(names)} "
            f"features as input: it was fitted on {len(names)} columns."
        )
    return pd.DataFrame(cells, columns=names or [f"x{column}" for column in range(cells.shape[1])])


def _column(values: pd.Series | ArrayLike, frame: pd.DataFrame, name: str) -> pd.Series:
    """The values as a Series on the frame's index, matched by position."""
    if not isinstance(values, pd.Series):
        cells = np.asarray(values, None if isinstance(values, np.ndarray) else object)
        if cells.ndim == 0 or cells.size != len(cells):
            raise WorkbenchError(f"{name} must hold one value for each patient, not shape {cells.shape}.")
        if cells.ndim > 1:
            message = f"A column-vector {name} was passed when a 1d array was expected."
            warnings.warn(message, DataConversionWarning, stacklevel=4)
        values = pd.Series(cells.ravel()).infer_objects()
    if len(values) != len(frame):
        raise WorkbenchError(f"X has {len(frame):,} rows, but {name} has {len(values):,}.")
    return values.set_axis(frame.index)


def _outcome(y: pd.Series | ArrayLike, frame: pd.DataFrame) -> pd.Series:
    """y as a column, under a name that no finding has."""
    if y is None:
        raise WorkbenchError("fit requires y to be passed, but the target y is None.")
    outcome, name = _column(y, frame, "y"), getattr(y, "name", None)
    if name is not None and str(name) in frame and outcome.equals(frame[str(name)]):
        raise WorkbenchError(f"X holds the outcome itself, in column '{name}'. Drop that column.")
    # A Series worked out from a finding, such as `X.age > 60`, still bears that finding's name.
    name = "outcome" if name is None or str(name) in frame else str(name)
    return outcome.rename(_unused(name, list(frame)))


def _unused(name: str, names: list[Any]) -> str:
    while name in names:
        name += "_"
    return name


def _classes(outcome: pd.Series, cohort: Cohort) -> NDArray[Any]:
    """The outcome's labels, as the values that the caller gave."""
    values = np.asarray(outcome.dropna().unique())
    texts = [cell_text(value) for value in values.tolist()]
    return values[[texts.index(label) for label in cohort.outcome.labels]]


class RiskScore(_Learner):
    """One network whose log odds are a sum of points: a curve for each number and a value for each label.

    It keeps as few findings as held-out loss allows, and at most `max_findings`. The positive outcome's risk
    may only rise with the findings in `increasing`, and only fall with those in `decreasing`.

    >>> X = pd.DataFrame({"age": range(20, 80)})
    >>> RiskScore(increasing=["age"]).fit(X, X.age > 55).predict(X[::59]).tolist()
    [False, True]
    """

    _learner = "score"

    def __init__(
        self,
        max_findings: int | None = None,
        *,
        increasing: Names = None,
        decreasing: Names = None,
        kept: Names = None,
        calibrate: bool = True,
        random_state: int | None = 0,
    ) -> None:
        super().__init__(calibrate=calibrate, random_state=random_state)
        self.max_findings = max_findings
        self.increasing = increasing
        self.decreasing = decreasing
        self.kept = kept


class CCBN(_Learner):
    """A Bayesian network searched for within a skeleton of consistency contributions.

    >>> X = pd.DataFrame({"cough": ["dry", "wet"] * 20})
    >>> CCBN().fit(X, ["viral", "bacterial"] * 20).predict(X[:2]).tolist()
    ['viral', 'bacterial']
    """

    _learner = "ccbn"

    def __init__(
        self,
        delta: float | str = _CCBN.delta,
        strategy: str = _CCBN.strategy,
        beam_width: int = _CCBN.beam_width,
        lookahead: int = _CCBN.lookahead,
        *,
        start: str = _CCBN.start,
        restarts: int = _CCBN.restarts,
        criterion: str = _CCBN.criterion,
        max_parents: int | None = None,
        required_arcs: Arcs = None,
        forbidden_arcs: Arcs = None,
        kept: Names = None,
        tiers: Tiers = None,
        calibrate: bool = True,
        random_state: int | None = 0,
    ) -> None:
        super().__init__(calibrate=calibrate, random_state=random_state)
        self.delta = delta
        self.strategy = strategy
        self.beam_width = beam_width
        self.lookahead = lookahead
        self.start = start
        self.restarts = restarts
        self.criterion = criterion
        self.max_parents = max_parents
        self.required_arcs = required_arcs
        self.forbidden_arcs = forbidden_arcs
        self.kept = kept
        self.tiers = tiers


class FBC(_Learner):
    """A full Bayesian network for each outcome value, with trees for its tables."""

    _learner = "fbc"

    def __init__(
        self,
        threshold_scale: float = _FBC.threshold_scale,
        *,
        kept: Names = None,
        tiers: Tiers = None,
        calibrate: bool = True,
        random_state: int | None = 0,
    ) -> None:
        super().__init__(calibrate=calibrate, random_state=random_state)
        self.threshold_scale = threshold_scale
        self.kept = kept
        self.tiers = tiers


class Committee(_Learner):
    """Many networks over resampled rows and varied cut points, weighted on held-out rows."""

    _learner = "committee"

    def __init__(
        self,
        members: int = _COMMITTEE.members,
        *,
        required_arcs: Arcs = None,
        forbidden_arcs: Arcs = None,
        kept: Names = None,
        tiers: Tiers = None,
        calibrate: bool = True,
        random_state: int | None = 0,
    ) -> None:
        super().__init__(calibrate=calibrate, random_state=random_state)
        self.members = members
        self.required_arcs = required_arcs
        self.forbidden_arcs = forbidden_arcs
        self.kept = kept
        self.tiers = tiers


class NaiveBayes(_Learner):
    """Findings are independent, given the outcome."""

    _learner = "naive_bayes"


class TAN(_Learner):
    """Naive Bayes with a tree of arcs between the findings."""

    _learner = "tan"


class AODE(_Learner):
    """The average of the networks in which one finding and the outcome are the parents of the rest."""

    _learner = "aode"
