"""Turn options, the command line's flags as keywords, into reading options, a schema and settings."""

import difflib
import math
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from fnmatch import fnmatchcase
from numbers import Real
from typing import Any

from msgspec import structs

from workbench.core.data.cells import cell_text
from workbench.core.data.formulas.syntax import parse
from workbench.core.data.notice import COLUMN_OPTIONS, MAPPING_OPTIONS
from workbench.core.data.reading.options import ReadOptions, make_options
from workbench.core.data.schema import SOLE_ROLES, Schema
from workbench.core.errors import MisplacedOption, WorkbenchError
from workbench.core.evaluation.fitting.candidates import CANDIDATES, RIVALS, Candidate, candidate
from workbench.core.formats.column_map import with_mapping
from workbench.core.learning.settings import LEARNERS, Settings, make_settings
from workbench.core.phrases import named

Options = dict[str, Any]

DEFAULT_LEARNER, DEFAULT_NETWORK = "score", "ccbn"
_ARC_SETTINGS = ("required_arcs", "forbidden_arcs", "tiers")
_SWITCHES = ("drop_duplicates", "independent_rows")
_SCHEMA = (
    "where",
    "hold_out",
    "population",
    "derive",
    "target",
    "positive",
    *SOLE_ROLES,
    "horizon",
    "gap_code",
    *_SWITCHES,
    "min_patients",
    *COLUMN_OPTIONS,
    *MAPPING_OPTIONS,
)
_SETTINGS = ("learner", *(name for kind in LEARNERS.values() for name in kind.__struct_fields__))
_MAY_BE_NONE = ("max_parents",)  # no limit, which can overrule a study file's
# Flags that are shorter than the names of what they set.
_SYNONYMS = {
    "sep": "separator",
    "seed": "random_state",
    "require": "required_arcs",
    "forbid": "forbidden_arcs",
    "keep": "kept",
    "tier": "tiers",
}


def sort_options(options: Mapping[str, Any]) -> tuple[Options, Options, Options]:
    """The options for reading, for the schema and for the learner. None stands for one that is not given."""
    given = {
        _SYNONYMS.get(name, name): value
        for name, value in options.items()
        if value is not None or name in _MAY_BE_NONE
    }
    groups = ReadOptions.__struct_fields__, _SCHEMA, _SETTINGS
    known = [name for group in groups for name in group]
    if unknown := [name for name in given if name not in known]:
        raise WorkbenchError(f"There is no option '{unknown[0]}'. {_guess(unknown[0], known)}".rstrip())
    reading, schema, settings = ({name: given[name] for name in given if name in group} for group in groups)
    return reading, schema, settings


def choose_reading(reading: ReadOptions, given: Options) -> ReadOptions:
    """The reading options, overruled by those given."""
    values = structs.asdict(reading) | given
    values["decimal"] = {"point": ".", "comma": ","}.get(values["decimal"], values["decimal"])
    return make_options(**values)


def choose_schema(schema: Schema, names: list[str], given: Options) -> Schema:
    """The schema of a table with these column names, overruled by the options given."""
    schema, names = _choose_cohort(schema, names, given)
    if "target" in given and (target := _column(given["target"], names)) != schema.target:
        schema = structs.replace(schema, target=target, positive=None)
    texts = {name: str(given[name]).strip() for name in ("hold_out", "population") if name in given}
    schema = structs.replace(schema, **texts)
    if "positive" in given:
        schema = structs.replace(schema, positive=cell_text(given["positive"]))
    schema = structs.replace(schema, **{name: bool(given[name]) for name in _SWITCHES if name in given})
    if "min_patients" in given:
        if not isinstance(fewest := given["min_patients"], int) or fewest < 1:
            raise MisplacedOption("{} must be a whole number, 1 or more.", "min_patients")
        schema = structs.replace(schema, min_patients=fewest)
    for option, changes in COLUMN_OPTIONS.items():
        chosen = dict.fromkeys(choose_columns(given.get(option, ()), names), changes)
        if schema.target is not None and schema.target in chosen:
            if option == "compare":
                raise WorkbenchError(f"'{schema.target}' is the outcome, so it is no score to compare with.")
            if option == "exclude":
                if "*" not in str(given[option]):  # a pattern stands for findings
                    raise WorkbenchError(f"'{schema.target}' is the outcome, so it cannot be excluded.")
                del chosen[schema.target]
        role = changes.get("role")
        schema = schema.with_roles(dict.fromkeys(chosen, role)) if role else schema.edit_all(chosen)
    taken = {schema.target: "outcome"}
    for role in (role for role in SOLE_ROLES if role in given):
        name = _column(given[role], names)
        if taken.setdefault(name, role) != role:
            raise WorkbenchError(f"'{name}' is the {taken[name]}, so it cannot be the {role}.")
        schema = schema.with_role(name, role)
    if "horizon" in given:
        if not isinstance(horizon := given["horizon"], Real) or not 0 < float(horizon) < math.inf:
            raise MisplacedOption("{} must be a number above 0, in the follow-up time's units.", "horizon")
        schema = structs.replace(schema, horizon=float(horizon))
    schema = with_mapping(schema, names, given)
    columns = dict(schema.columns)
    for entry in _entries(given.get("gap_code", ())):
        name, _, code = entry.rpartition("=")
        for each in [_column(name, names)] if name else names:
            column = columns.get(each) or schema.column(each)
            codes = tuple(dict.fromkeys([*column.gap_codes, code.strip()]))
            columns[each] = structs.replace(column, gap_codes=codes)
    return structs.replace(schema, columns=columns)


def _choose_cohort(schema: Schema, names: list[str], given: Options) -> tuple[Schema, list[str]]:
    """The schema with the filter and the derived columns that are given, and the columns' names then."""
    if "where" in given:
        parts = [text.strip() for text in _entries(given["where"]) if text.strip()]
        bracketed = (f"({text})" if len(parts) > 1 and parse(text).op == "or" else text for text in parts)
        schema = structs.replace(schema, where=" and ".join(bracketed))
    formulas = dict(_formulas(given.get("derive", ())))
    target = str(given.get("target", ""))
    if re.search("[<>=≤≥]", target) and target.casefold() not in map(str.casefold, [*names, *formulas]):
        formulas[target] = target  # an outcome from a cut, named after it
    for name, text in formulas.items():
        if name in names and name not in schema.formulas:
            raise WorkbenchError(f"The table has a column '{name}' already. Derive it under another name.")
        if text:
            schema, names = schema.edit(name, formula=text), list(dict.fromkeys([*names, name]))
            continue
        if name not in names:
            raise WorkbenchError(f"'{name}' needs an expression.")
        schema = schema.with_role(name, "excluded")  # a follow-up time takes its horizon with it
        schema = structs.replace(schema, columns={n: c for n, c in schema.columns.items() if n != name})
        schema = structs.replace(schema, target=None, positive=None) if name == schema.target else schema
        names = [each for each in names if each != name]
    return schema, names


def _formulas(given: Any) -> Iterator[tuple[str, str]]:
    """Names and expressions, from a mapping or from texts such as `bmi = weight / height ** 2`."""
    if not isinstance(given, Mapping):
        found = [re.fullmatch(r"\s*(`[^`]+`|[^=<>!`]+)\s*=(?!=)(.*)", text, re.S) for text in _entries(given)]
        if not all(found):
            raise MisplacedOption("{} takes NAME = EXPRESSION, as in bmi = weight / height ** 2.", "derive")
        given = {each[1].strip("`"): each[2] for each in found if each}
    for name, text in given.items():
        if not str(name).strip():
            raise WorkbenchError("A derived column needs a name.")
        yield str(name).strip(), "" if text is None else str(text).strip()


def choose_settings(learners: Sequence[str], given: Options, base: Settings | None = None) -> list[Settings]:
    """Settings for each learner: its defaults, overruled by those of `base` and then by those given.

    With no learner named, one is implied. A setting goes to each learner that has it, and is an
    error if none does.
    """
    learners = list(dict.fromkeys(map(learner_name, learners))) or [_implied_learner(given, base)]
    values = (structs.asdict(base) if base else {}) | given
    chosen = [
        make_settings(learner, {name: value for name, value in values.items() if learner in owners(name)})
        for learner in learners
    ]
    for name in given:
        if not set(owners(name)) & set(learners):
            problem = f"{{}} is a setting of {' and '.join(owners(name))}, not of {' or '.join(learners)}."
            raise MisplacedOption(problem, name)
    return chosen


def _implied_learner(given: Options, base: Settings | None) -> str:
    """That of `base`, or the score. But where it would be the score, a setting of CCBN's asks for CCBN."""
    learner = base.learner if base else DEFAULT_LEARNER
    networks = (
        bool(value)
        if name in _ARC_SETTINGS
        else DEFAULT_NETWORK in owners(name) and learner not in owners(name)
        for name, value in given.items()
    )
    return DEFAULT_NETWORK if learner == DEFAULT_LEARNER and any(networks) else learner


def change_settings(base: Settings | None, given: Options) -> Settings:
    """One learner's settings. `given` may name the learner."""
    learners = [given["learner"]] if "learner" in given else []
    return choose_settings(learners, {name: given[name] for name in given if name != "learner"}, base)[0]


def choose_candidates(
    learners: Sequence[str], given: Options, base: Settings
) -> tuple[list[Candidate], Settings]:
    """A candidate for each name, with the given settings that are its own, and the first such settings.

    With none named, a score is shown beside CCBN.
    """
    names = [learner_name(name) for name in _entries(learners)]
    names = list(dict.fromkeys(each for name in names for each in (CANDIDATES if name == "all" else [name])))
    for name in names:
        candidate(name)  # refuses an unknown one
    own = [name for name in names if name in LEARNERS]
    if names and not own and (unused := sorted(set(given) - set(Settings.__struct_fields__))):
        raise MisplacedOption(f"{{}} is not a setting of {' or '.join(names)}.", unused[0])
    chosen = {settings.learner: settings for settings in choose_settings(own, given, base)}
    first = next(iter(chosen.values()))
    if not names and first.learner == DEFAULT_LEARNER:
        chosen[DEFAULT_NETWORK] = choose_settings([DEFAULT_NETWORK], {}, first)[0]
    return [candidate(name, chosen.get(name, first)) for name in names or chosen], first


def check_savable(learner: str) -> None:
    """Refuse a rival from scikit-learn, which makes no model file."""
    if title := RIVALS.get(learner_name(learner)):
        raise WorkbenchError(f"{title} cannot be saved. Name a network learner first.")


def learner_name(typed: str) -> str:
    """The learner's name as the core spells it: "Naive-Bayes" gives "naive_bayes"."""
    return str(typed).casefold().replace("-", "_")


def owners(setting: str) -> list[str]:
    """The learners that have this setting."""
    return [learner for learner, kind in LEARNERS.items() if setting in kind.__struct_fields__]


def _entries(value: object) -> list[str]:
    """One value or several, as a list of texts."""
    several = value if isinstance(value, Iterable) and not isinstance(value, str) else [value]
    return [each if isinstance(each, str) else cell_text(each) for each in several]


def choose_columns(value: object, names: list[str]) -> list[str]:
    """The columns that a value lists. A comma parts names, and * stands for any letters, as in `lab_*`."""
    parts = (part for entry in _entries(value) for part in ([entry] if entry in names else entry.split(",")))
    return list(dict.fromkeys(name for part in parts if part.strip() for name in _matching(part, names)))


def _matching(asked: str, names: list[str]) -> list[str]:
    if "*" not in asked or asked in names:
        return [_column(asked, names)]
    pattern = re.sub(r"[\[?]", r"[\g<0>]", asked.strip().casefold())
    return [name for name in names if fnmatchcase(name.casefold(), pattern)] or [_column(asked, names)]


def with_tier_patterns(settings: Settings, names: list[str]) -> Settings:
    """The settings with each pattern in a tier replaced by those of its columns that have no tier yet."""
    taken = {name for tier in settings.tiers for name in tier}
    if not any("*" in name and name not in names for name in taken):
        return settings
    tiers: list[list[str]] = []
    for tier in settings.tiers:
        found = [
            name for entry in tier for name in _matching(entry, names) if name in tier or name not in taken
        ]
        tiers.append(list(dict.fromkeys(found)))
        taken.update(found)
    return settings.change(tiers=tiers)


def _column(asked: object, names: list[str]) -> str:
    """The column's own name, for one that may differ in case and spaces."""
    asked = str(asked)
    if asked in names:
        return asked
    alike = [name for name in names if name.casefold() == " ".join(asked.split()).casefold()]
    if len(alike) == 1:
        return alike[0]
    hint = f"Did you mean '{alike[0]}'? " if alike else _guess(asked, names)
    raise WorkbenchError(f"The table has no column '{asked}'. {hint}Its columns are {named(names, 12)}.")


def _guess(asked: str, names: list[str]) -> str:
    close = difflib.get_close_matches(asked, names, 1)
    return f"Did you mean '{close[0]}'? " if close else ""
