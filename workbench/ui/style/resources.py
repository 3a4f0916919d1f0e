"""The icons, style sheet and samples that ship with the package."""

from functools import cache
from importlib.resources import files
from pathlib import Path


@cache
def resource(name: str, *inside: str) -> Path:
    return Path(str(files("workbench_resources") / name), *inside)
