"""A notice for the user, and the remedy that it offers."""

from typing import Any

from msgspec import Struct, structs

from workbench.core.data.schema import Schema


class Remedy(Struct, frozen=True):
    """A button's text, and the changes that it makes to columns' settings."""

    label: str
    changes: dict[str, dict[str, Any]]
    schema: dict[str, Any] = {}

    def apply(self, schema: Schema) -> Schema:
        for name, changes in self.changes.items():
            schema = schema.edit(name, **changes)
        return structs.replace(schema, **self.schema)


class Notice(Struct, frozen=True):
    """One sentence that the user should read. `kind` names it for tests and for the window."""

    kind: str
    message: str
    column: str | None = None
    remedy: Remedy | None = None
    serious: bool = False  # the results are likely to mislead until it is dealt with
