"""`DiagnosticModel`, the model as Python programs use it, and the functions that load one."""

from collections.abc import Collection, Mapping, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from workbench.core.data.mapping import frame_schema
from workbench.core.data.notice import MAPPING_OPTIONS, Notice, warn
from workbench.core.data.schema import Schema
from workbench.core.data.suggestions import Pairing, pair_columns
from workbench.core.diagnosis.adjusted import Prevalence
from workbench.core.diagnosis.batch import Scores, score_table
from workbench.core.diagnosis.diagnose import diagnose
from workbench.core.diagnosis.differential import differential
from workbench.core.diagnosis.pasted import Pasted, read_pasted_case
from workbench.core.diagnosis.sensitivity import sensitivity
from workbench.core.errors import WorkbenchError
from workbench.core.files import PathLike
from workbench.core.formats.column_map import with_mapping
from workbench.core.formats.model_file import read_model, save_model
from workbench.core.formats.networks.structure import to_networkx
from workbench.core.formats.opening import is_network_file
from workbench.core.model.added_tests import with_test
from workbench.core.model.bayesian_network import BayesianNetwork
from workbench.core.model.model import Card, Model
from workbench.core.report.diagnosis.batch_notices import score_notices
from workbench.core.report.diagnosis.cautions import WordedDiagnosis
from workbench.core.report.diagnosis.expert import UNADJUSTED, WordedDifferential, WordedSensitivity

if TYPE_CHECKING:
    import networkx as nx

Cases: TypeAlias = pd.DataFrame | ArrayLike


class DiagnosticModel:
    """A learned, loaded or imported model. `core` holds its networks."""

    def __init__(self, core: Model) -> None:
        self.core = core

    def __repr__(self) -> str:
        counts = f"{len(self.classes)} classes, {len(self.findings)} findings, {len(self.arcs)} arcs"
        return f"<DiagnosticModel of {self.target!r}: {self.card.learner}, {counts}>"

    @property
    def target(self) -> str:
        """The outcome's name."""
        return self.core.outcome.name

    @property
    def classes(self) -> list[str]:
        """The outcome's labels, in the order of `predict_proba`'s columns."""
        return list(self.core.classes)

    @property
    def findings(self) -> list[str]:
        """The findings' names, in the order that an array's columns must have."""
        return [finding.name for finding in self.core.findings if not finding.auxiliary]

    @property
    def arcs(self) -> list[tuple[str, str]]:
        """(parent, child) names; for several networks, their union."""
        return list(self.core.arcs)

    @property
    def card(self) -> Card:
        """The learner, its settings, the training table's size and hash, and any validation."""
        return self.core.card

    def predict_proba(
        self,
        X: Cases,
        *,
        prevalence: Prevalence | None = None,
        same_unit: Collection[str] = (),
        **mapping: Any,
    ) -> NDArray[np.float64]:
        """Probabilities, shaped (cases, classes). Columns are matched by name, and gaps are summed out.

        Values that cannot be used, absent columns and approximate answers each give a `WorkbenchWarning`.
        A row that the network holds impossible raises `WorkbenchError`; `score_table` flags it instead.
        So does a column that looks to be in another unit, unless it is listed in `same_unit`.

        `mapping` takes `columns={theirs: ours}` or a saved mapping's path, `units={theirs: unit}` and
        `relabel={theirs: {label: ours}}`.
        """
        return self._answer(X, prevalence, same_unit, mapping).probabilities

    def predict(
        self,
        X: Cases,
        *,
        prevalence: Prevalence | None = None,
        same_unit: Collection[str] = (),
        **mapping: Any,
    ) -> NDArray[Any]:
        """Each case's label: the likeliest, unless the model was saved with a threshold."""
        return np.array(self.classes, object)[self._answer(X, prevalence, same_unit, mapping).predicted.codes]

    def score_table(
        self,
        X: Cases,
        *,
        prevalence: Prevalence | None = None,
        same_unit: Collection[str] = (),
        **mapping: Any,
    ) -> pd.DataFrame:
        """The columns `predicted`, `p_<label>` and `flags`, which says what was wrong with a row."""
        frame = self._frame(X)
        scores = score_table(
            self.core, frame, prevalence, same_unit=same_unit, schema=_schema(frame, mapping)
        )
        warn(notice for notice in score_notices(scores) if notice.kind in ("absent", "suggested_map"))
        warn(self.card.warnings)
        return scores.columns().set_axis(frame.index)

    def match_columns(self, X: pd.DataFrame, **mapping: Any) -> list[Pairing]:
        """For the outcome and each finding, the table's column, and any suggested column, unit or labels."""
        return pair_columns(X, _schema(X, mapping), self.core.findings, self.core.outcome)

    def read_pasted(self, text: str) -> Pasted:
        """The `matches` in a laboratory report or a spreadsheet's row, and the sure ones as `findings`."""
        return read_pasted_case(self.core.findings, text)

    def diagnose(
        self,
        findings: Mapping[str, object] | pd.Series | None = None,
        outcome: str | None = None,
        *,
        prevalence: Prevalence | None = None,
        costs: Mapping[str, float] | None = None,
    ) -> WordedDiagnosis:
        """One case's `probabilities`, `influences`, `next_tests` and `cautions`. What is left out is unknown.

        Influences are for `outcome`, by default the likeliest. `prevalence` adapts the answer to another
        population, and with `costs` next tests are ranked by information for each unit of cost.
        """
        given = _case(findings)
        result = WordedDiagnosis.of(
            diagnose(self.core, given, outcome=outcome, prevalence=prevalence, costs=costs)
        )
        warn(each for each in result.cautions if each.serious or each.kind in ("approximate", "out_of_range"))
        return result

    def differential(
        self,
        findings: Mapping[str, object] | pd.Series | None = None,
        *,
        between: Sequence[str] = (),
        costs: Mapping[str, float] | None = None,
    ) -> WordedDifferential:
        """A network's targets for one case: their `probabilities`, `ranked`, with `next_tests` and `explain`.

        Next tests are observable nodes, ranked for all targets or by how they tell the two `between` apart.
        """
        answer = WordedDifferential.of(
            differential(self.network, _case(findings), between=between, costs=costs)
        )
        warn([*answer.cautions, *self._uncalibrated])
        return answer

    def sensitivity(
        self,
        findings: Mapping[str, object] | pd.Series | None = None,
        diagnosis: str | None = None,
        most: int = 12,
    ) -> WordedSensitivity:
        """The `parameters` of a single network that a `diagnosis` leans on, by default the leading one."""
        warn(self._uncalibrated)
        return WordedSensitivity.of(sensitivity(self.network, _case(findings), diagnosis, most))

    def with_test(
        self, name: str, sensitivity: float, specificity: float, outcome: str | None = None
    ) -> "DiagnosticModel":
        """A new model with one more finding, positive or negative: a test for `outcome`, or the positive one.

        The test is assumed independent of the other findings, given the outcome.
        """
        return DiagnosticModel(with_test(self.core, name, sensitivity, specificity, outcome))

    @cached_property
    def network(self) -> BayesianNetwork:
        """The model's one network, without its calibration."""
        return BayesianNetwork.of(self.core, "This model")

    @property
    def _uncalibrated(self) -> list[Notice]:
        return [Notice("uncalibrated", UNADJUSTED)] * self.core.pooling.calibrated

    def save(self, path: PathLike) -> None:
        """Write a model file, by custom named *.bnmodel."""
        if is_network_file(path):
            raise WorkbenchError(f"{path} is the name of a network file. Use export(), or save as .bnmodel.")
        save_model(self.core, path)

    def export(self, path: PathLike) -> list[str]:
        """Write a calculator (.html), a score's points chart (.pdf), or a network file such as .bif or .dot.

        Returns notes on what the file renames or leaves out, and warns of those that change its answers.
        """
        from workbench.core.report.exporting import export

        notices = export(self.core, path)
        warn(notice for notice in notices if notice.kind in ("members", "uncalibrated", "sharp_cuts"))
        return [notice.message for notice in notices]

    def to_networkx(self) -> "nx.DiGraph":
        """A new graph of `arcs`, whose nodes have `label`, `states` and `outcome`."""
        return to_networkx(self.core)

    def _answer(
        self, X: Cases, prevalence: Prevalence | None, same_unit: Collection[str], mapping: dict[str, Any]
    ) -> Scores:
        frame = self._frame(X)
        scores = score_table(
            self.core, frame, prevalence, same_unit=same_unit, schema=_schema(frame, mapping)
        )
        if len(impossible := np.flatnonzero(scores.predicted.codes < 0)):
            others = f" and {len(impossible) - 1:,} more" if len(impossible) > 1 else ""
            raise WorkbenchError(
                f"The findings in row {impossible[0] + 1:,}{others} are impossible in this network. "
                "diagnose() names those that conflict, and score_table() scores the other rows."
            )
        quiet = "threshold", "matched", "converted"
        warn((notice for notice in score_notices(scores) if notice.kind not in quiet), stacklevel=4)
        return scores

    def _frame(self, X: Cases) -> pd.DataFrame:
        if isinstance(X, pd.DataFrame):
            return X
        cells, names = np.asarray(X, None if isinstance(X, np.ndarray) else object), self.findings
        if cells.ndim != 2 or cells.shape[1] != len(names):
            raise WorkbenchError(
                f"Give a DataFrame, or an array with a row for each patient and the {len(names):,} columns "
                f"in `model.findings`. This has the shape {cells.shape}."
            )
        return pd.DataFrame(cells, columns=names)


def _case(findings: Mapping[str, object] | pd.Series | None) -> dict[str, object]:
    if not isinstance(findings, Mapping | pd.Series | None):
        raise WorkbenchError("Give one patient's findings as a dict, such as {'pulse': 88}.")
    return {} if findings is None else {str(name): value for name, value in findings.items()}


def _schema(frame: pd.DataFrame, mapping: dict[str, Any]) -> Schema:
    if unknown := [name for name in mapping if name not in MAPPING_OPTIONS]:
        raise WorkbenchError(f"There is no option '{unknown[0]}'.")
    return with_mapping(frame_schema(frame), list(map(str, frame.columns)), mapping)


def load_model(path: PathLike) -> DiagnosticModel:
    """Open a .bnmodel file."""
    if is_network_file(path):
        raise WorkbenchError(f"{path} is not a model file. Open a network with load_network(path, target).")
    return DiagnosticModel(read_model(path))
