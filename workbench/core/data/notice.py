"""A notice for the user, and the remedy that it offers."""

import warnings
from collections.abc import Container, Iterable
from typing import Any

from msgspec import Struct, structs

from workbench.core.data.schema import SOLE_ROLES, Schema
from workbench.core.errors import Spelling, WorkbenchWarning, as_keyword
from workbench.core.phrases import named

# The options that list columns, and the change that each makes to them.
COLUMN_OPTIONS: dict[str, dict[str, Any]] = {
    "exclude": {"role": "excluded"},
    "include": {"role": "finding"},
    "compare": {"role": "rival"},
    "labels": {"kind": "label"},
    "numbers": {"kind": "number"},
    "as_written": {"as_written": True},
    "known_before": {"known_before": True},
}
# The options that give each column a value of its own, and the setting that takes it.
MAPPING_OPTIONS = {
    "columns": "known_as",
    "units": "unit",
    "relabel": "merges",
    "order": "order",
    "define": "definition",
}
_LONGEST_SPELLING = 200  # characters; nobody would type more


class Remedy(Struct, frozen=True):
    """A change to a study. The window shows it as a button, the command line as flags, Python as keywords."""

    label: str  # an imperative with no full stop, such as "Exclude it"
    changes: dict[str, dict[str, Any]] = {}  # for each column, new values of its settings
    options: dict[str, Any] = {}  # keywords of `Study.open`, with their values
    ask: str | None = None  # a keyword whose value only the user can give

    def apply(self, schema: Schema) -> Schema:
        """The schema with its share of the change. `Study.apply` makes the whole change."""
        own = {name: value for name, value in self.options.items() if name in Schema.__struct_fields__}
        return structs.replace(schema.edit_all(self.changes), **own)

    def keywords(self) -> dict[str, Any]:
        """The keywords of `Study.open` that make the change, as far as there are any."""
        found: dict[str, Any] = {}
        for name, changes in self.changes.items():
            for option in (option for option, change in COLUMN_OPTIONS.items() if change == changes):
                found.setdefault(option, []).append(name)
            for code in changes.get("gap_codes", ()):
                found.setdefault("gap_code", []).append(f"{name}={code}")
            for option, setting in MAPPING_OPTIONS.items():
                if setting in changes:
                    found.setdefault(option, {})[name] = changes[setting]
            if changes.get("model_unit"):
                found["units"][name] += f" to {changes['model_unit']}"
            if changes.get("role") in SOLE_ROLES:
                found[changes["role"]] = name
        return found | self.options

    def spelled(self, spell: Spelling) -> str:
        """The label and the options, or "" where a few options will not do."""
        if self.ask:
            option = spell(self.ask, ...)
            given = "".join(f"{spell(name, value)} and " for name, value in self.keywords().items())
            return option and f"{self.label} with {given}{option}".removesuffix(".") + "."
        parts = [spell(option, value) for option, value in self.keywords().items()]
        text = " ".join(parts)
        is_mapping = not MAPPING_OPTIONS.keys().isdisjoint(self.keywords())  # which is copied, not typed
        fits = len(text) <= _LONGEST_SPELLING * (10 if is_mapping else 1)
        return f"{self.label}: {text}" if parts and all(parts) and fits else ""


class Doubt(Struct, frozen=True):
    """A reason to distrust a model, which it carries and shows. It holds no patient's value."""

    kind: str
    message: str
    columns: tuple[str, ...] = ()


class Notice(Struct, frozen=True):
    """A sentence that the user should read. `kind` names it for programs."""

    kind: str
    message: str
    column: str | None = None  # the one column that it is chiefly about
    remedy: Remedy | None = None
    serious: bool = False  # the results are likely to mislead until it is dealt with
    columns: tuple[str, ...] = ()  # all that it is about; by default `column` and those of the remedy
    alternatives: tuple[Remedy, ...] = ()  # the other answers, where it asks a question
    doubt: str = ""  # what a model says while this stands; {} is for those of `columns` that it uses

    def __post_init__(self) -> None:
        if not self.columns:
            names = [self.column, *(self.remedy.changes if self.remedy else ())]
            structs.force_setattr(self, "columns", tuple(dict.fromkeys(filter(None, names))))

    @property
    def remedies(self) -> tuple[Remedy, ...]:
        return (self.remedy, *self.alternatives) if self.remedy else self.alternatives

    def spelled(self, spell: Spelling) -> str:
        """The message, followed by the remedies' options."""
        # An option can add a gap code, but none takes one away.
        offered = [remedy.spelled(spell) for remedy in self.remedies if self.kind != "gap_label_as_gap"]
        return f"{self.message} {'  '.join(filter(None, offered))}".rstrip()


def doubts_of(notices: Iterable[Notice], used: Container[str]) -> tuple[Doubt, ...]:
    """The doubts that these notices leave on a model that uses these columns. Equal ones are joined."""
    columns: dict[str, list[str]] = {}
    kinds: dict[str, str] = {}
    for notice in (notice for notice in notices if notice.doubt):
        names = [name for name in notice.columns if name in used]
        if names or not notice.columns:
            columns.setdefault(notice.doubt, []).extend(names)
            kinds.setdefault(notice.doubt, notice.kind)
    return tuple(
        Doubt(kinds[text], text.replace("{}", named(names), 1), tuple(names))
        for text, names in columns.items()
    )


def warn(notices: Iterable[Notice], spell: Spelling = as_keyword, stacklevel: int = 3) -> None:
    """Issue each notice as a `WorkbenchWarning`, from the line that called the caller."""
    for notice in notices:
        warnings.warn(notice.spelled(spell), WorkbenchWarning, stacklevel=stacklevel)
