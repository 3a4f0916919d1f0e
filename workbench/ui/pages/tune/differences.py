"""A run's settings in words, and what differs between two runs."""

from msgspec import structs

from workbench.core.data.schema import ColumnSettings, Schema
from workbench.core.learning.settings import CONSTRAINTS, MONOTONE, Settings, options
from workbench.core.phrases import counted
from workbench.ui.state.history import Run

DASH = "–"
MOST_ARCS = 200

Row = tuple[str, str, str, str]  # what is compared, the first, the second, and their difference


def setting_texts(settings: Settings) -> dict[str, str]:
    """Every setting's value in words, under its title."""
    values = {option.title: getattr(settings, option.name) for option in options(type(settings))}
    texts = {title: "any" if value is None else _text(value) for title, value in values.items()}
    for name in (*CONSTRAINTS, *(way for way in MONOTONE if hasattr(settings, way))):
        joint = " → " if name.endswith("arcs") else ", "
        items = [item if isinstance(item, str) else joint.join(item) for item in getattr(settings, name)]
        texts[name.replace("_", " ").capitalize()] = "; ".join(items) or "none"
    return texts


def describe(settings: Settings) -> str:
    """The learner, and the settings that depart from its defaults."""
    usual = setting_texts(type(settings)())
    changed = [f"{title} {text}" for title, text in setting_texts(settings).items() if text != usual[title]]
    return f"{settings.title}: {', '.join(changed) or 'defaults'}"


def listing(settings: Settings) -> str:
    """The learner, then a line for each of its options, and for each kind of constraint that is set."""
    texts, own = setting_texts(settings), {option.title for option in options(type(settings))}
    lines = [f"{title}: {text}" for title, text in texts.items() if title in own or text != "none"]
    return "\n".join([f"Learner: {settings.title}", *lines])


def study_rows(first: Run, second: Run) -> list[Row]:
    """A row for each setting, of the learner or of a column, that differs between the runs."""
    one, other = (_study_texts(run.study.schema, run.study.settings) for run in (first, second))
    return [
        (title, one.get(title, DASH), other.get(title, DASH), "")
        for title in one | other
        if one.get(title) != other.get(title)
    ]


def size(run: Run) -> str:
    return counted(len(run.arcs), "arc") if run.findings is None else counted(len(run.findings), "finding")


def structure_rows(first: Run, second: Run) -> list[Row]:
    """What came and went: the arcs of two networks, or the findings of two scores."""
    one, other = first.findings, second.findings
    if one is None and other is None:
        return _arc_rows(first, second)
    if one is None or other is None:
        return [("Size", size(first), size(second), "")]
    rows: list[Row] = [(name, "yes", DASH, "gone") for name in one if name not in other]
    rows += [(name, DASH, "yes", "new") for name in other if name not in one]
    return [("Findings", f"{len(one):,}", f"{len(other):,}", f"{len(rows):,} changed"), *rows]


def _arc_rows(first: Run, second: Run) -> list[Row]:
    """The number of arcs, then those that differ, the outcome's first."""
    one, other, outcome = set(first.arcs), set(second.arcs), second.study.schema.target
    rows: list[Row] = []
    for parent, child in sorted(one ^ other, key=lambda arc: (outcome not in arc, arc)):
        name, in_first = f"{parent} → {child}", (parent, child) in one
        if (child, parent) not in one ^ other or ((child, parent) in one) == in_first:
            rows.append((name, "yes", DASH, "gone") if in_first else (name, DASH, "yes", "new"))
        elif in_first:
            rows.append((name, "→", "←", "reversed"))
    total = ("Arcs", f"{len(one):,}", f"{len(other):,}", f"{len(rows):,} changed")
    rest = [(f"and {len(rows) - MOST_ARCS:,} more", "", "", "")] if len(rows) > MOST_ARCS else []
    return [total, *rows[:MOST_ARCS], *rest]


def _study_texts(schema: Schema, settings: Settings) -> dict[str, str]:
    texts = {"Learner": settings.title, **setting_texts(settings), "Outcome": schema.target or DASH}
    texts["Positive outcome"] = schema.positive or DASH
    usual = structs.asdict(ColumnSettings())
    for name, column in schema.columns.items():
        for field, value in structs.asdict(column).items():
            if value != usual[field]:
                texts[f"{name}: {field.replace('_', ' ')}"] = (
                    value if isinstance(value, str) else _text(value)
                )
    return texts


def _text(value: object) -> str:
    if isinstance(value, bool):
        return "on" if value else "off"
    if isinstance(value, dict):
        return ", ".join(f"{label} → {into}" for label, into in value.items())
    if isinstance(value, tuple):
        return ", ".join(map(str, value))
    if isinstance(value, float):
        return f"{value:g}"
    return str(value).upper() if value in ("and", "or") else str(value).lower().replace("_", " ")
