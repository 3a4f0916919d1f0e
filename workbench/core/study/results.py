"""What validating a study and sweeping its settings give."""

from dataclasses import dataclass
from typing import Any

from msgspec import structs

from workbench.core.api import DiagnosticModel
from workbench.core.data.cohort import Cohort
from workbench.core.data.notice import Notice
from workbench.core.evaluation.tuning.sweeps import Sweep
from workbench.core.evaluation.validation.subgroups import Breakdown
from workbench.core.evaluation.validation.validation import Validation
from workbench.core.files import PathLike
from workbench.core.formats.document import plain_data
from workbench.core.formats.spreadsheet import check_holds_predictions
from workbench.core.learning.settings import Settings
from workbench.core.model.model import Model
from workbench.core.progress import SILENT, Progress
from workbench.core.report.sweep_table import sweep_data
from workbench.core.report.validation.as_data import figures, save_predictions
from workbench.core.study.options import check_savable


@dataclass(frozen=True, eq=False)
class Evaluation:
    """The figures of a validation, overall and by subgroup."""

    validation: Validation
    breakdowns: tuple[Breakdown, ...] = ()
    external: tuple[Validation, ...] = ()  # the same model's, on other patients
    learned: Model | None = None  # that model, if it has been learned already

    @property
    def notices(self) -> list[Notice]:
        """The table's notices, then those on the folds and the intervals."""
        own = self.validation.notices
        others = (
            structs.replace(n, message=f"{each.title}: {n.message}")
            for each in self.external
            for n in each.notices
            if n.message not in {o.message for o in own}
        )
        return [*own, *others]

    def to_dict(self) -> dict[str, Any]:
        """The figures as plain data, just as the command line prints them in JSON."""
        external = [{"name": each.title} | figures(each) for each in self.external]
        return dict(plain_data(figures(self.validation, self.breakdowns) | {"external": external}))

    def model(self, progress: Progress = SILENT) -> DiagnosticModel:
        """The first learner's model of all rows, with these figures and their threshold on its card."""
        check_savable(self.validation.subject.key)
        model = self.learned or self.validation.model(progress)
        assert model is not None
        for each in (self.validation, *(each for each in self.external if not each.is_apparent)):
            model = each.certify(model)
        return DiagnosticModel(model)

    def save_predictions(self, path: PathLike, progress: Progress = SILENT) -> None:
        """Write the out-of-fold predictions, as .csv or .xlsx."""
        check_holds_predictions(path)
        save_predictions(self.validation, path, progress)

    def save_report(
        self,
        path: PathLike,
        progress: Progress = SILENT,
        *,
        risk_factors: bool = True,
        model: Model | None = None,
        cluster: str | None = None,
    ) -> None:
        """Write a report, as .html, .pdf or .docx. Pass the validated `model` if it is at hand."""
        from workbench.core.report.validation.report import save_report  # loads matplotlib

        save_report(
            self.validation,
            path,
            progress,
            model=model or self.learned,
            breakdowns=self.breakdowns,
            external=self.external,
            risk_factors=risk_factors,
            cluster=cluster,
        )


@dataclass(frozen=True, eq=False)
class SweepResult:
    """The cross-validated figures of a range of settings."""

    sweep: Sweep
    cohort: Cohort
    settings: Settings  # those that were not varied
    notices: list[Notice]

    def to_dict(self) -> dict[str, Any]:
        """The figures as plain data, just as the command line prints them in JSON."""
        about = {"learner": self.settings.learner, "rows": self.cohort.patients}
        return dict(plain_data(about | sweep_data(self.sweep)))
