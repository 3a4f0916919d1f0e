"""Bayesian network classifiers for medical diagnosis. The public names load on first use."""

from importlib import import_module
from typing import Any

_HOMES = {
    "AODE": "estimators",
    "CCBN": "estimators",
    "Committee": "estimators",
    "FBC": "estimators",
    "NaiveBayes": "estimators",
    "RiskScore": "estimators",
    "TAN": "estimators",
    "Study": "core.study.study",
    "DiagnosticModel": "core.api",
    "load_model": "core.api",
    "DiagnosticNetwork": "core.expert",
    "load_network": "core.expert",
    "read_table": "core.data.reading.reader",
    "WorkbenchError": "core.errors",
    "WorkbenchWarning": "core.errors",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'workbench' has no attribute {name!r}")
    return getattr(import_module(f"workbench.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
