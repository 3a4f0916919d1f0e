"""The icons, style sheet and samples that ship with the package."""

from importlib.resources import files
from pathlib import Path


def resource(name: str, *inside: str) -> Path:
    return Path(str(files("workbench_resources") / name), *inside)
