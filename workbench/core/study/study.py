"""The study: a table, how it is read, what each column is for, and the learner's settings."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any
from weakref import WeakKeyDictionary

import pandas as pd
import pyarrow as pa
from msgspec import ValidationError, convert, structs

from workbench.core.api import DiagnosticModel
from workbench.core.data.cohort import Cohort
from workbench.core.data.column import read_column
from workbench.core.data.flow import Exclusion, filtered
from workbench.core.data.formulas.derive import with_derived
from workbench.core.data.mapping import frame_schema
from workbench.core.data.notice import Notice, Remedy, warn
from workbench.core.data.notices.review import review
from workbench.core.data.preparation import prepare
from workbench.core.data.reading.compound import with_parts
from workbench.core.data.reading.options import ReadOptions
from workbench.core.data.reading.reader import open_table, read_pasted
from workbench.core.data.reading.source import Source
from workbench.core.data.schema import Schema
from workbench.core.data.screening.privacy import fewest_patients, with_private_labels
from workbench.core.errors import MisplacedOption, WorkbenchError
from workbench.core.files import PathLike
from workbench.core.formats.document import STUDY
from workbench.core.formats.study_file import (
    StudyFile,
    ValidationChoices,
    fit_schema,
    load_study,
    open_study_table,
    save_study,
)
from workbench.core.learning.learn import learn
from workbench.core.learning.settings import CCBNSettings, ScoreSettings, Settings
from workbench.core.learning.training import Training
from workbench.core.phrases import named
from workbench.core.progress import SILENT, Progress
from workbench.core.study.options import (
    change_settings,
    choose_reading,
    choose_schema,
    sort_options,
    with_tier_patterns,
)

if TYPE_CHECKING:
    from workbench.core.study.results import Evaluation, SweepResult
    from workbench.core.study.stability import StabilityResult


@dataclass
class _Cache:
    """What has been worked out from a table under one schema."""

    schema: Schema
    training: Training | None = None
    notices: dict[bool, list[Notice]] = field(default_factory=dict)  # by whether the learner needs cuts


# Only the latest for each table is kept: it holds a copy of the rows, and an undo stack holds many studies.
_caches: WeakKeyDictionary[Source, _Cache] = WeakKeyDictionary()


@dataclass(frozen=True, repr=False)
class Study:
    """A table and every choice made about it. It never changes: `change` and `apply` return a new study.

    >>> frame = pd.DataFrame({"cough": ["dry", "wet"] * 20, "cause": ["viral", "bacterial"] * 20})
    >>> [(notice.kind, notice.columns) for notice in Study.open(frame, target="cause").notices]
    [('leak', ('cough',))]
    """

    source: Source
    schema: Schema
    reading: ReadOptions = field(default_factory=ReadOptions)  # as asked for; `source` has the guesses too
    settings: Settings = field(default_factory=ScoreSettings)
    untuned: Settings | None = None  # the settings before any were picked by their results on this table
    pasted: str | None = None  # the text of a table that has no file
    validation: ValidationChoices | None = field(default=None, compare=False)  # no part of the model

    def __post_init__(self) -> None:
        # The source always holds the derived columns, so that all else takes them for the table's own.
        object.__setattr__(self, "source", with_derived(self.source, self.schema))

    def __repr__(self) -> str:
        about = f"{len(self.source.frame):,} rows, outcome {self.schema.target!r}, {self.settings.learner}"
        return f"<Study of {self.source.name}: {about}>"

    # Opening and saving

    @classmethod
    def open(
        cls,
        origin: PathLike | pd.DataFrame,
        /,
        *,
        table: PathLike | None = None,
        accept_changed: bool = False,
        progress: Progress = SILENT,
        **options: Any,
    ) -> Study:
        """A study of a table's file, a study file or a DataFrame. Options overrule what a study file says.

        `options` are the command line's flags as keywords. For a study file, `table` says where its table is
        now, and `accept_changed` goes on although that has changed.
        """
        reading, columns, learner = sort_options(options)
        if not isinstance(origin, pd.DataFrame) and Path(origin).suffix.lower() == STUDY.suffix:
            saved = load_study(origin)
            saved = structs.replace(saved, reading=choose_reading(saved.reading, reading))
            return cls._restore(saved, table, accept_changed, progress).change(**columns, **learner)
        if table is not None:
            raise MisplacedOption(
                f"{{}} goes with a study file ({STUDY.suffix}), which this is not.", "table"
            )
        settings = change_settings(None, learner)  # a bad setting should not wait for a large table
        if isinstance(origin, pd.DataFrame):
            source = _frame_source(origin)
            return cls(source, source.schema, settings=settings).change(**reading, **columns)
        asked = choose_reading(ReadOptions(), reading)
        source = open_table(origin, asked, progress)
        return cls(source, source.schema, asked, settings).change(**columns)

    @classmethod
    def paste(cls, text: str, /, *, progress: Progress = SILENT, **options: Any) -> Study:
        """A study of cells copied from a spreadsheet."""
        reading, columns, learner = sort_options(options)
        asked = choose_reading(ReadOptions(), reading)
        source = read_pasted(text, asked, progress)
        return cls(source, source.schema, asked, pasted=text).change(**columns, **learner)

    @classmethod
    def _restore(
        cls, saved: StudyFile, table: PathLike | None, accept_changed: bool, progress: Progress
    ) -> Study:
        source = open_study_table(saved, progress, table)
        schema, notices = fit_schema(saved.schema, source)
        if source.hash != saved.table_hash:
            changed = f"{source.name} has changed since the study was saved, so the results may differ."
            if not accept_changed:
                raise WorkbenchError(changed, Remedy("Go on with it", options={"accept_changed": True}))
            notices.insert(0, Notice("table_changed", changed, serious=True))
        source = replace(source, notices=(*notices, *source.notices))
        settings = saved.settings or CCBNSettings()
        return cls(source, schema, saved.reading, settings, saved.untuned, validation=saved.validation)

    def to_file(self) -> StudyFile:
        """What a study file holds of this study: where the table is and the choices, but no patient."""
        settings: Any = self.settings, self.untuned, self.validation
        reading = structs.replace(self.reading, sheet=self.source.options.sheet)
        return StudyFile(
            str(self.source.path or ""), self.source.hash, reading, self._storable_schema(), *settings
        )

    def _storable_schema(self) -> Schema:
        """The schema without the rare labels that an order, or the names of a list's choices, would hold."""
        frame, declared = self.source.frame, self.source.schema
        # The reader finds the parts again. Moving one label lists them all.
        kept = {
            n: each for n, each in self.schema.columns.items() if not each.part or each != declared.column(n)
        }
        schema = structs.replace(self.schema, columns=kept)
        for name in (name for name, each in schema.columns.items() if each.order and name != schema.target):
            fewest = fewest_patients(schema.min_patients, len(frame))
            column = with_private_labels(read_column(frame[name], schema.column(name)), None, fewest)
            with suppress(WorkbenchError):
                column = self.cohort.by_name.get(name, column)
            schema = schema.edit(
                name, order=tuple(n for n in column.settings.order if n not in column.private)
            )
        return schema

    def save(self, path: PathLike) -> None:
        """Write a study file, named *.bnstudy."""
        if Path(path).suffix.lower() != STUDY.suffix:
            raise WorkbenchError(
                f"A study's name must end in {STUDY.suffix}, and {Path(path).name} does not."
            )
        save_study(self.to_file(), path)

    # Changing

    def change(self, *, progress: Progress = SILENT, **options: Any) -> Study:
        """The study with these options, which are those of `open`. A reading option reads the table again."""
        reading, columns, learner = sort_options(options)
        study = self.read_again(choose_reading(self.reading, reading), progress) if reading else self
        schema = choose_schema(study.schema, list(study.source.frame.columns), columns)
        study = replace(study, schema=schema, settings=change_settings(study.settings, learner))
        if columns.keys() & {"where", "derive", "hold_out"}:
            filtered(study.source.frame, schema)  # a mistake shows now, and not at learning
        if schema.target and any("*" in name for tier in study.settings.tiers for name in tier):
            names = [*study.cohort.by_name, schema.target]
            study = replace(study, settings=with_tier_patterns(study.settings, names))
        return study

    def validated_with(self, **choices: Any) -> Study:
        """The study with its own `folds`, `repeats`, `split_groups`, `rivals` and `threshold`."""
        choices |= {"target": self.schema.target, "positive": self.schema.positive}
        try:
            return replace(self, validation=convert(choices, ValidationChoices))
        except ValidationError as error:
            raise WorkbenchError(f"These choices of validation cannot be used. {error}.") from error

    def apply(self, remedy: Remedy, progress: Progress = SILENT) -> Study:
        """The study with a notice's remedy taken."""
        return replace(self, schema=remedy.apply(self.schema)).change(progress=progress, **remedy.options)

    def read_again(self, reading: ReadOptions, progress: Progress = SILENT) -> Study:
        """The study with its table read in another way. Columns that are still there keep their edits."""
        if self.pasted is not None:
            source = read_pasted(self.pasted, reading, progress)
        elif self.source.path is not None:
            source = open_table(self.source.path, reading, progress)
        else:
            raise WorkbenchError("A DataFrame has been read already, so it takes no reading options.")
        declared = self.source.schema
        edited = {name: each for name, each in self.schema.columns.items() if each != declared.column(name)}
        schema, notices = fit_schema(structs.replace(self.schema, columns=edited), source)
        source = replace(source, notices=(*notices, *source.notices))
        return replace(self, source=source, schema=schema, reading=reading)

    # What follows from the choices

    @property
    def tuned(self) -> bool:
        """Whether settings were picked by their results on this table, which makes its figures optimistic."""
        return self.untuned is not None

    @property
    def cohort(self) -> Cohort:
        """The rows and columns that are learned from, cleaned."""
        return self.prepare().cohort

    @property
    def table(self) -> pd.DataFrame:
        """The findings and the outcome that are learned from, as floats and categories."""
        cohort = self.cohort
        columns = {
            each.name: each.numbers if each.is_number else pd.Categorical.from_codes(each.codes, each.labels)
            for each in cohort.findings
        }
        columns[cohort.outcome.name] = pd.Categorical.from_codes(cohort.y, cohort.outcome.labels)
        return pd.DataFrame(columns, self.source.frame.index[cohort.rows])

    @property
    def held_out(self) -> Study | None:
        """The study of the rows that `hold_out` keeps from learning, as if they were another hospital's."""
        if not self.schema.hold_out:
            return None
        rest = replace(self, schema=structs.replace(self.schema, hold_out=""))
        return rest.change(where=[self.schema.where, self.schema.hold_out])

    @property
    def flow(self) -> list[Exclusion]:
        """The flow of patients: each exclusion's `reason`, and how many were `excluded` and `remaining`."""
        return list(self.cohort.flow)

    @property
    def notices(self) -> list[Notice]:
        """What to know about the table before learning from it, the serious first."""
        return self.review()

    def prepare(self, progress: Progress = SILENT) -> Training:
        """The cohort, ready for learners. Studies that differ only in their settings share it."""
        cache, source = self._cache(), self.source
        if self.schema.target is None:
            message = (
                f"No column is the outcome yet. The columns are {named(list(source.frame.columns), 12)}."
            )
            raise WorkbenchError(message, Remedy("Name the outcome", ask="target"))
        if cache.training is None:
            cache.training = Training(prepare(source.frame, self.schema, source.hash, progress))
            pa.default_memory_pool().release_unused()  # what reading has freed is wanted for learning
        return cache.training

    def review(self, progress: Progress = SILENT) -> list[Notice]:
        """`notices`, with progress. An unfit outcome gives a notice here, and an error in `prepare`."""
        notices, needs_cuts = self._cache().notices, self.settings.needs_cuts
        if needs_cuts not in notices:
            cohort = None
            with suppress(WorkbenchError):
                cohort = self.prepare(progress.part(0, 0.4)).cohort
            part = progress.part(0.4, 1)
            notices[needs_cuts] = review(self.source, self.schema, part, cohort, needs_cuts=needs_cuts)
        return list(notices[needs_cuts])

    def _cache(self) -> _Cache:
        cache = _caches.get(self.source)
        if cache is None or cache.schema != self.schema:
            cache = _caches[self.source] = _Cache(self.schema)
        return cache

    # Learning and validating. Validation loads on first use, since SciPy is slow to import.

    def learn(self, learner: str | None = None, **options: Any) -> DiagnosticModel:
        """A model learned from all rows. Each notice is issued as a `WorkbenchWarning`."""
        study = self.change(learner=learner, **options)
        learned = learn(study.prepare(), study.settings)
        warn([*study.notices, *learned.notices])
        return DiagnosticModel(learned.model)

    def evaluate(self, learners: str | Sequence[str] = (), **options: Any) -> Evaluation:
        """Cross-validate the learners, by default the study's own. `validating.evaluate` has the options."""
        from workbench.core.study import validating

        return validating.evaluate(self, learners, **options)

    def evaluate_model(self, model: DiagnosticModel, **options: Any) -> Evaluation:
        """Test a finished model on this table. `validating.evaluate_model` has the options."""
        from workbench.core.study import validating

        return validating.evaluate_model(self, model, **options)

    def update(self, model: DiagnosticModel, **options: Any) -> Evaluation:
        """Recalibrate a finished model on this table. `validating.update` has the options."""
        from workbench.core.study import validating

        return validating.update(self, model, **options)

    def sweep(self, learner: str | None = None, **options: Any) -> SweepResult:
        """Cross-validate a range of settings. `validating.sweep` has the options."""
        from workbench.core.study import validating

        return validating.sweep(self, learner, **options)

    def stability(self, learner: str | None = None, **options: Any) -> StabilityResult:
        """Bootstrap arc strength and the averaged network. `stability.stability` has the options."""
        from workbench.core.study.stability import stability

        return stability(self, learner, **options)


def _frame_source(frame: pd.DataFrame) -> Source:
    """A DataFrame as a table with no file. Later edits of the caller's frame do not reach it."""
    frame = frame.rename(columns=str)
    schema, frame.attrs = frame_schema(frame), {}
    return with_parts(
        Source(frame, None, "a DataFrame", "", ReadOptions(), (), (), schema, lambda: frame.astype("str"))
    )
