"""The outcome of a table, and the role, type and cuts of each column."""

from collections.abc import Mapping
from typing import Annotated, Any, Literal

from msgspec import Meta, Struct, structs

from workbench.core.data.cells import Part

Role = Literal["auto", "finding", "group", "count", "weight", "time", "rival", "excluded", "split"]
SOLE_ROLES = ("group", "count", "weight", "time")  # one column at most has each
CutMethod = Literal["mdl", "frequency", "width", "manual"]


class ColumnSettings(Struct, frozen=True, kw_only=True, omit_defaults=True, forbid_unknown_fields=True):
    """What one column is for, and how its cells are read and cut."""

    role: Role = "auto"  # a finding, unless it is safer to set it aside
    kind: Literal["auto", "number", "label"] = "auto"
    title: str = ""
    definition: str = ""  # in the author's words, for the card and the form
    unit: str = ""
    gap_codes: tuple[str, ...] = ()
    merges: dict[str, str] = {}
    order: tuple[str, ...] = ()  # labels that come first, in this order
    cut_method: CutMethod = "mdl"
    intervals: Annotated[int, Meta(ge=2, le=50)] = 4  # for equal frequency and equal width
    cuts: Annotated[tuple[float, ...], Meta(max_length=49)] = ()  # for manual
    as_written: bool = False  # no value is taken for a gap code or a slip unasked
    known_before: bool = False  # the user has confirmed that it is known before the outcome
    part: Part | None = None  # if it was split from a column whose role is "split"
    known_as: str | None = None  # its name in a finished model; "" if it is none of the model's columns
    model_unit: str = ""  # its unit in a finished model that records none
    formula: str = ""  # the expression that it is derived by; "" for a column of the table


_UNSET = ColumnSettings()


class Schema(Struct, frozen=True, kw_only=True, omit_defaults=True, forbid_unknown_fields=True):
    """The outcome, and the settings of every column that departs from the defaults."""

    target: str | None = None
    positive: str | None = None  # the outcome value that sensitivity and thresholds refer to
    columns: dict[str, ColumnSettings] = {}
    drop_duplicates: bool = False  # learn from only the first of rows that agree in every column
    independent_rows: bool = False  # each row is a different patient, whatever seems to recur
    min_patients: Annotated[int, Meta(ge=1)] = 5  # a label that fewer have is never stored
    where: str = ""  # an expression: only the rows that meet it are used
    hold_out: str = ""  # an expression: the rows that meet it are tested on, and never learned from
    population: str = ""  # who the model is for, in the author's words
    horizon: Annotated[float, Meta(gt=0)] | None = None  # the outcome is the event by this follow-up time

    def column(self, name: str) -> ColumnSettings:
        """A column's settings. Either a column's parts are in use, or the column as a whole."""
        settings = self.columns.get(name, _UNSET)
        if settings.part and not self._is_split(settings.part.whole) and name != self.target:
            return structs.replace(settings, role="excluded")
        if settings.role == "split" and not self._is_split(name):
            return structs.replace(settings, role="auto")
        return settings

    def _is_split(self, name: str) -> bool:
        settings = self.columns.get(name, _UNSET)
        return settings.role == "split" and settings.kind == "auto" and name != self.target

    def edit(self, name: str, **changes: Any) -> "Schema":
        """A copy in which one column's settings are changed."""
        return self.edit_all({name: changes})

    def edit_all(self, changes: Mapping[str, Mapping[str, Any]]) -> "Schema":
        """A copy in which each of these columns' settings are changed."""
        edited = {name: structs.replace(self.columns.get(name, _UNSET), **changes[name]) for name in changes}
        return structs.replace(self, columns=self.columns | edited)

    @property
    def formulas(self) -> dict[str, str]:
        """Each derived column's expression."""
        return {name: column.formula for name, column in self.columns.items() if column.formula}

    def with_role(self, name: str, role: str) -> "Schema":
        """A copy with the column in this role. One that loses a sole role to it is excluded."""
        holder = self.holder(role) if role in SOLE_ROLES else None
        roles = {name: role} if holder is None else {holder: "excluded", name: role}
        return self.with_roles(roles)

    def with_roles(self, roles: Mapping[str, str]) -> "Schema":
        """A copy with each column in its role. A follow-up time takes its horizon with it."""
        schema = self.edit_all({name: {"role": role} for name, role in roles.items()})
        return structs.replace(schema, horizon=None) if self.time and not schema.time else schema

    @property
    def compared(self) -> list[str]:
        """The columns that hold existing scores, to be set beside the model."""
        return [name for name, each in self.columns.items() if each.role == "rival" and name != self.target]

    def comparing(self, name: str | None) -> "Schema":
        """A copy with this one existing score, or none. Any other stays out of the findings."""
        schema = self
        for other in self.compared:
            schema = schema.edit(other, role="excluded")
        return schema if name is None else schema.with_role(name, "rival")

    def holder(self, role: str) -> str | None:
        """The column that has this role."""
        names = (name for name, column in self.columns.items() if column.role == role)
        return next((name for name in names if name != self.target), None)

    @property
    def group(self) -> str | None:
        return self.holder("group")

    @property
    def count(self) -> str | None:
        return self.holder("count")

    @property
    def weight(self) -> str | None:
        return self.holder("weight")

    @property
    def time(self) -> str | None:
        return self.holder("time")

    @property
    def holders(self) -> list[str]:
        """The columns that have a sole role, and so are no findings."""
        return [name for name in map(self.holder, SOLE_ROLES) if name is not None]
