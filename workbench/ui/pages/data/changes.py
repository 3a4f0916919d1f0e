"""Edits of a schema that touch more than one setting."""

from collections.abc import Mapping, Sequence

from msgspec import structs

from workbench.core.data.schema import Schema


def with_outcome(schema: Schema, name: str) -> Schema:
    if schema.column(name).role not in ("auto", "finding"):
        schema = schema.with_role(name, "auto")
    return schema if name == schema.target else structs.replace(schema, target=name, positive=None)


def with_role(schema: Schema, name: str, role: str) -> Schema:
    """Return the schema with the column in this role."""
    if role == "outcome":
        return with_outcome(schema, name)
    if name == schema.target:
        schema = structs.replace(schema, target=None, positive=None)
    return schema.with_role(name, role)


def _read_as(schema: Schema, name: str, labels: Sequence[str]) -> list[str]:
    """The labels in the file that these stand for."""
    merges = schema.column(name).merges
    found = []
    for label in labels:
        found += [alias for alias, merged in merges.items() if merged == label] or [label]
    return found


def _with_positive(schema: Schema, name: str, old: Sequence[str], new: str | None) -> Schema:
    follows = name == schema.target and schema.positive in old
    return structs.replace(schema, positive=new) if follows else schema


def merged(schema: Schema, name: str, labels: Sequence[str], into: str) -> Schema:
    """Count these labels as one. With a single label, that renames it."""
    column = schema.column(name)
    # A label that keeps its name is listed too, so that it is not lost if the merger is renamed.
    merges = column.merges | dict.fromkeys(_read_as(schema, name, labels), into)
    order = tuple(dict.fromkeys(into if label in labels else label for label in column.order))
    return _with_positive(schema.edit(name, merges=merges, order=order), name, labels, into)


def split(schema: Schema, name: str, labels: Sequence[str]) -> Schema:
    column = schema.column(name)
    merges = {alias: label for alias, label in column.merges.items() if label not in labels}
    order = tuple(
        each
        for label in column.order
        for each in (_read_as(schema, name, [label]) if label in labels else [label])
    )
    return _with_positive(schema.edit(name, merges=merges, order=order), name, labels, None)


def as_gaps(schema: Schema, name: str, labels: Sequence[str]) -> Schema:
    codes = tuple(dict.fromkeys([*schema.column(name).gap_codes, *_read_as(schema, name, labels)]))
    return _with_positive(schema.edit(name, gap_codes=codes), name, labels, None)


def moved(labels: Sequence[str], chosen: Sequence[str], step: int) -> tuple[str, ...]:
    """The order after the chosen labels have gone one place up (-1) or down (1)."""
    order = list(labels)[::-step]
    for at in range(1, len(order)):
        if order[at] in chosen and order[at - 1] not in chosen:
            order[at - 1], order[at] = order[at], order[at - 1]
    return tuple(order[::-step])


def with_roles(schema: Schema, roles: Mapping[str, str]) -> Schema:
    edited = {name: structs.replace(schema.column(name), role=role) for name, role in roles.items()}
    horizon = None if schema.time in roles else schema.horizon
    return structs.replace(schema, columns=schema.columns | edited, horizon=horizon)
