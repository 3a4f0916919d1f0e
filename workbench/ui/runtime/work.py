"""Imports, compiling and learning, for background jobs. The core loads here, off the window's thread."""

from __future__ import annotations

import threading
from collections.abc import Callable
from importlib import import_module
from typing import TYPE_CHECKING

from workbench.ui.runtime import compiler

if TYPE_CHECKING:
    from workbench.core.learning.settings import Settings
    from workbench.core.learning.trace import Learned
    from workbench.core.learning.training import Training
    from workbench.core.progress import Progress

FOR_MODELS = ("numpy", "numba")
FOR_TABLES = (*FOR_MODELS, "pandas", "workbench.core.study.study")

_importing = threading.Lock()
_loaded: set[str] = set()


def load(*modules: str) -> None:
    """Import modules under one lock: two threads in a large package can each meet it half imported."""
    for module in modules:
        if module not in _loaded:
            with _importing:
                import_module(module)
                if module == "numba":
                    compiler.watch()
                _loaded.add(module)


def page_module(page: str) -> str:
    return f"workbench.ui.pages.{page}.page"


def preload(pages: tuple[str, ...], progress: Progress) -> None:
    """Import what the next clicks will need, while the user picks a file."""
    for module in (*FOR_TABLES, *map(page_module, pages), "workbench.ui.widgets.figures"):
        progress()
        load(module)


def warm_up(progress: Progress) -> None:
    """Compile the kernels, or load them from the cache."""
    load("workbench.core.learning.learn")
    from workbench.core.learning import learn
    from workbench.core.model.inference import engine

    learn.warm_up(progress)
    progress()
    engine.warm_up()


def learn(
    training: Training, settings: Settings, progress: Progress, post: Callable[[Learned], None]
) -> Learned:
    """Return the learned model. Its structure is posted first, if calibration is still to come."""
    from workbench.core.learning.learn import learn

    return learn(training, settings, progress, on_draft=post)
