"""Assemble the calculator: one HTML file that fetches nothing and stores nothing."""

import re
from base64 import b64encode
from dataclasses import asdict
from hashlib import sha256
from html import escape
from importlib.resources import files
from string import Template
from typing import Any

import msgspec

from workbench.core.formats.model_file import model_identity
from workbench.core.model.model import Model
from workbench.core.progress import SILENT, Progress
from workbench.core.report import model_card
from workbench.core.report.calculator.model_data import model_data
from workbench.core.report.calculator.rules import rules, wording
from workbench.core.report.colors import DARK, LIGHT, Colors
from workbench.core.report.diagnosis.sentences import meant_for
from workbench.core.report.diagnosis.templates import NOT_VALIDATED
from workbench.core.report.wording import DISCLAIMER

# They share one scope, and each uses only those before it.
_SCRIPTS = (
    "wording",
    "network",
    "measures",
    "values",
    "formulas",
    "pooling",
    "cautions",
    "diagnose",
    "points",
    "account",
    "form",
    "page",
)


def calculator_page(model: Model, progress: Progress = SILENT) -> bytes:
    """The page's content. The same model always gives the same bytes."""
    data: dict[str, Any] = {"model": model_data(model, progress), "rules": rules(), "wording": wording()}
    needless = {"formulas": not data["model"]["derived"], "points": model.score is None}
    scripts = (_source(f"{name}.js") for name in _SCRIPTS if not needless.get(name))
    script = "\n".join(['"use strict";\n{', *scripts, "}"])
    style = (
        f":root {{ {_variables(LIGHT)} }}\n"
        f"@media screen and (prefers-color-scheme: dark) {{ :root {{ {_variables(DARK)} }} }}\n"
        f"{_source('page.css')}"
    )
    card = (f"<dt>{escape(name)}</dt><dd>{escape(text)}</dd>" for name, text in model_card.model_card(model))
    page = Template(_source("page.html")).substitute(
        title=escape(model.outcome.display_name),
        identity=model_identity(model),
        card="\n".join(card),
        standing="" if model.card.validation else escape(NOT_VALIDATED),
        meant_for=escape(meant_for(model)),
        disclaimer=escape(DISCLAIMER),
        # With no "<" in the data, no name can end the element that holds it.
        data=msgspec.json.encode(data, enc_hook=float).decode().replace("<", "\\u003c"),
        script=script,
        script_hash=_hash(script),
        style=style,
        style_hash=_hash(style),
    )
    return page.encode()


def _source(name: str) -> str:
    """One of the page's files, without its indentation and its lines of comment."""
    text = files(__package__).joinpath(name).read_text(encoding="utf-8")
    return re.sub(r"(?m)^ *(?:(?://|/\*\*|\*/|\* [^{]|\*$).*\n?|\n)?", "", text)


def _variables(colors: Colors) -> str:
    named = {name: color for name, color in asdict(colors).items() if isinstance(color, str)}
    return " ".join(f"--{name.replace('_', '-')}: {color};" for name, color in named.items())


def _hash(source: str) -> str:
    """How a content security policy names the one script, or style, that it allows."""
    return f"sha256-{b64encode(sha256(source.encode()).digest()).decode()}"
