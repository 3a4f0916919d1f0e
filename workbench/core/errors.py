"""What the core raises."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from workbench.core.data.notice import Remedy

# Writes an option and its value as one interface takes them. The value `...` is left to the user.
Spelling = Callable[[str, Any], str]


def as_keyword(option: str, value: Any) -> str:
    """The option as a Python keyword argument."""
    return f"{option}={'...' if value is ... else repr(value)}"


class WorkbenchError(ValueError):
    """Bad input, and the `remedies` that would get past it.

    `message` is a sentence for the user that names the file, row, column or setting. `str(error)` adds the
    remedies as Python keywords.
    """

    def __init__(self, message: str, *remedies: "Remedy") -> None:
        super().__init__(message, *remedies)
        self.message, self.remedies = message, remedies

    def __str__(self) -> str:
        return self.spelled(as_keyword)

    def spelled(self, spell: Spelling) -> str:
        """The message, followed by each remedy's options."""
        return " ".join(filter(None, [self.message, *(remedy.spelled(spell) for remedy in self.remedies)]))


class MisplacedOption(WorkbenchError):
    """Options that do not apply. Each takes the place of a {} in the template."""

    def __init__(self, template: str, *options: str) -> None:
        super().__init__(template.format(*options))
        self.args = (template, *options)

    def spelled(self, spell: Spelling) -> str:
        template, *options = self.args
        return str(template.format(*(spell(option, ...) for option in options)))


class WorkbenchWarning(UserWarning):
    """A notice, as Python callers receive it."""


class Cancelled(Exception):
    """The user stopped the work, or a newer request replaced it."""
