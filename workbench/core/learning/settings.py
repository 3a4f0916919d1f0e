"""Each learner's settings, with ranges and help declared once for the form, the flags and the estimators."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Annotated, Any, ClassVar, Literal

import msgspec
from msgspec import Meta, Struct, inspect

from workbench.core.errors import WorkbenchError

Arcs = tuple[tuple[str, str], ...]
CONSTRAINTS = ("required_arcs", "forbidden_arcs", "kept", "tiers")
MONOTONE = ("increasing", "decreasing")  # the risk score's own constraints


def _about(title: str, description: str, **limits: Any) -> Meta:
    return Meta(title=title, description=description, **limits)


class Settings(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True, tag_field="learner"):
    """What every learner takes."""

    title: ClassVar[str]
    summary: ClassVar[str]
    needs_cuts: ClassVar[bool] = True  # it leaves out a number that MDL does not cut

    calibrate: Annotated[bool, _about("Calibrate", "Correct overconfidence on held-out rows.")] = True
    random_state: Annotated[
        int, _about("Seed", "The same seed gives the same model.", ge=0, le=2**32 - 1)
    ] = 0
    required_arcs: Arcs = ()
    forbidden_arcs: Arcs = ()
    kept: tuple[str, ...] = ()  # findings that stay the outcome's candidates whatever δ says
    tiers: tuple[tuple[str, ...], ...] = ()  # no arc runs from a later tier to an earlier one

    @property
    def learner(self) -> str:
        return str(self.__struct_config__.tag)

    def change(self, **changes: Any) -> "Settings":
        """A checked copy."""
        return make_settings(self.learner, msgspec.structs.asdict(self) | changes)


Criterion = Annotated[
    Literal["bayes", "k2", "bdeu", "bic"], _about("Score", "How a network's fit to the table is judged.")
]
MaxParents = Annotated[
    Annotated[int, Meta(ge=1, le=30)] | None, _about("Most parents", "The most arcs into one node.")
]


class ScoreSettings(Settings, frozen=True, kw_only=True, tag="score"):
    title = "Risk score"
    summary = "Points for each finding add up to the log odds. A number gets a smooth curve."
    needs_cuts = False

    max_findings: Annotated[
        Annotated[int, Meta(ge=1, le=200)] | None,
        _about("Most findings", "The score keeps fewer where that loses nothing."),
    ] = None
    increasing: tuple[str, ...] = ()  # findings with which the positive outcome's risk may only rise
    decreasing: tuple[str, ...] = ()


class CCBNSettings(Settings, frozen=True, kw_only=True, tag="ccbn"):
    title = "CCBN"
    summary = "One network, searched for among the pairs that consistency keeps."

    delta: Annotated[
        Annotated[float, Meta(ge=0, le=1)] | Literal["auto"],
        _about("δ", "Drop a finding that settles less than this share of the rows."),
    ] = 1e-4
    strategy: Annotated[
        Literal["or", "and"], _about("Skeleton", "Link a pair when either keeps the other, or when both do.")
    ] = "or"
    beam_width: Annotated[int, _about("Beam width", "Moves tried at each step ahead.", ge=1, le=50)] = 5
    lookahead: Annotated[
        int, _about("Look-ahead", "Moves planned at once; 1 is hill climbing.", ge=1, le=10)
    ] = 2
    start: Annotated[
        Literal["random", "empty", "naive_bayes"], _about("Start", "The graph that the search begins from.")
    ] = "random"
    restarts: Annotated[int, _about("Restarts", "Searches to run; the best is kept.", ge=1, le=1000)] = 5
    criterion: Criterion = "bayes"
    max_parents: MaxParents = None


class FBCSettings(Settings, frozen=True, kw_only=True, tag="fbc"):
    title = "FBC"
    summary = "A network for each outcome, with trees for tables."

    threshold_scale: Annotated[
        float, _about("Threshold scale", "Multiplies φ: higher gives smaller trees.", ge=0, le=1000)
    ] = 1.0


class CommitteeSettings(Settings, frozen=True, kw_only=True, tag="committee"):
    title = "Committee"
    summary = "The most accurate: many networks, weighted on held-out rows."
    needs_cuts = False

    members: Annotated[
        int, _about("Members", "Networks to learn, of which one is a risk score.", ge=8, le=200)
    ] = 40


class NaiveBayesSettings(Settings, frozen=True, kw_only=True, tag="naive_bayes"):
    title = "Naive Bayes"
    summary = "Findings are independent, given the outcome."


class TANSettings(Settings, frozen=True, kw_only=True, tag="tan"):
    title = "TAN"
    summary = "Naive Bayes with a tree of arcs between the findings."


class AODESettings(Settings, frozen=True, kw_only=True, tag="aode"):
    title = "AODE"
    summary = "The average of networks in which one finding is a parent of the rest."


class AnnealingSettings(Settings, frozen=True, kw_only=True, tag="annealing"):
    title = "Simulated annealing"
    summary = "One network, from random moves over all pairs."

    criterion: Criterion = "bayes"
    max_parents: MaxParents = None


AnySettings = (
    ScoreSettings
    | CCBNSettings
    | FBCSettings
    | CommitteeSettings
    | NaiveBayesSettings
    | TANSettings
    | AODESettings
    | AnnealingSettings
)
LEARNERS: dict[str, type[Settings]] = {str(kind.__struct_config__.tag): kind for kind in AnySettings.__args__}


@dataclass(frozen=True)
class Option:
    """One setting, as a form or a flag needs it."""

    name: str
    title: str
    help: str
    default: Any
    kind: type  # bool, int, float or str
    low: float | None = None
    high: float | None = None
    choices: tuple[str, ...] = ()  # all the values of a str; for a number, words that it also takes
    optional: bool = False

    @property
    def allowed(self) -> str:
        """The values that it takes, in words."""
        number = "a whole number" if self.kind is int else "a number"
        ways = [f"{number} from {self.low} to {self.high}"] if self.low is not None else []
        ways += ["true", "false"] if self.kind is bool else [f"'{choice}'" for choice in self.choices]
        return " or ".join(ways + ["none"] * self.optional)


def options(kind: type[Settings]) -> list[Option]:
    """A learner's own settings, then the shared ones. Constraints are not among them."""
    described = inspect.type_info(kind)
    assert isinstance(described, inspect.StructType)
    found = [_option(field) for field in described.fields if field.name not in (*CONSTRAINTS, *MONOTONE)]
    return sorted(found, key=lambda option: option.name in Settings.__struct_fields__)


def _option(field: inspect.Field) -> Option:
    assert isinstance(field.type, inspect.Metadata) and field.type.extra_json_schema
    about, inner = field.type.extra_json_schema, field.type.type
    shape: dict[str, Any] = {"kind": str}
    for way in inner.types if isinstance(inner, inspect.UnionType) else (inner,):
        if isinstance(way, inspect.IntType | inspect.FloatType):
            shape.update(kind=int if isinstance(way, inspect.IntType) else float, low=way.ge, high=way.le)
        elif isinstance(way, inspect.LiteralType):
            shape.update(choices=way.values)
        elif isinstance(way, inspect.BoolType):
            shape.update(kind=bool)
        else:
            shape.update(optional=True)
    return Option(field.name, about["title"], about["description"], field.default, **shape)


def make_settings(learner: str, values: Mapping[str, Any]) -> Settings:
    """Checked settings, or an error that names the setting and what it takes."""
    if learner not in LEARNERS:
        raise WorkbenchError(f"There is no learner '{learner}'. Choose from {', '.join(LEARNERS)}.")
    kind = LEARNERS[learner]
    checked = {}
    types = {field.name: field.type for field in msgspec.structs.fields(kind)}
    for name, value in values.items():
        if name not in types:
            raise WorkbenchError(f"{kind.title} has no setting '{name}'.")
        try:
            checked[name] = msgspec.convert(
                value.tolist() if hasattr(value, "tolist") else value, types[name]
            )
        except msgspec.ValidationError as error:
            takes = {option.name: option.allowed for option in options(kind)}
            takes |= dict.fromkeys(("kept", *MONOTONE), "a list of names")
            takes["tiers"] = "a list of lists of names"
            allowed = takes.get(name, "a list of (parent, child) names")
            raise WorkbenchError(f"The setting {name} must be {allowed}, not {value!r}.") from error
    return kind(**checked)
