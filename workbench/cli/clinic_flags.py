"""The flags that `diagnose` and `predict` share."""

from collections.abc import Callable, Container, Sequence
from typing import Any

import click

from workbench.core.diagnosis.adjusted import Prevalence
from workbench.core.diagnosis.findings import read_number
from workbench.core.errors import WorkbenchError
from workbench.core.model.model import Model


def model_options(command: Callable[..., Any]) -> Callable[..., Any]:
    prevalence = click.option(
        "--prevalence",
        metavar="[LABEL=]SHARE",
        multiple=True,
        help="An outcome's share among your patients, as 0.1 or 10%. With no label, the positive outcome's.",
    )
    target = click.option("--target", metavar="NODE", help="The outcome, where MODEL is a network file.")
    return target(prevalence(command))


def split_pair(text: str, names: Container[str], shape: str) -> tuple[str, str]:
    """NAME=VALUE as a pair. Either may hold "=", as in `age=>=65`, so the split leaves a known name."""
    pairs = [(text[:at], text[at + 1 :]) for at, letter in enumerate(text) if letter == "="]
    if not pairs:
        raise WorkbenchError(f"Write {shape}, with no space around the sign, not '{text}'.")
    return next((pair for pair in reversed(pairs) if pair[0] in names), pairs[0])


def read_costs(model: Model, texts: Sequence[str]) -> dict[str, float]:
    pairs = (split_pair(text, model.index, "FINDING=COST") for text in texts)
    return {name: read_number(cost, f"The cost of {name}") for name, cost in pairs}


def read_prevalence(model: Model, texts: Sequence[str]) -> Prevalence | None:
    if len(texts) == 1 and "=" not in texts[0]:
        return read_share(texts[0])
    pairs = (split_pair(text, model.classes, "LABEL=SHARE") for text in texts)
    return {label: read_share(share) for label, share in pairs} or None


def read_share(text: str, name: str = "--prevalence") -> float:
    """A probability, as 0.1 or 10%."""
    return read_number(text.removesuffix("%"), name) / (100 if text.endswith("%") else 1)
