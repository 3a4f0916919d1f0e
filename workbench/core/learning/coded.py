"""The training rows as state numbers, with a cache of what has been counted on them."""

from collections.abc import Callable, Hashable, Sequence
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from workbench.core.data.variable import Variable
from workbench.core.learning.counting import Floats, family_counts, pack
from workbench.core.learning.information import pairwise_information
from workbench.core.model.network import Table
from workbench.core.progress import Progress

Value = TypeVar("Value")


class Coded:
    """The findings and, last, the outcome. Threads may share it: at worst, both compute the same thing."""

    def __init__(self, variables: Sequence[Variable], codes: NDArray[np.uint8]) -> None:
        self.variables = tuple(variables)
        self.data = pack(codes, [variable.size for variable in variables])
        self.outcome = len(variables) - 1
        self.rows: int = codes.shape[1]
        self.index = {variable.name: place for place, variable in enumerate(variables)}
        self._cache: dict[Hashable, Any] = {}

    def cached(self, key: Hashable, compute: Callable[[], Value]) -> Value:
        if key not in self._cache:
            self._cache[key] = compute()
        return self._cache[key]

    def information(self, progress: Progress, *, by_outcome: bool) -> Floats:
        key = "information", by_outcome
        return self.cached(key, lambda: pairwise_information(self.data, progress, by_outcome=by_outcome))

    def table(self, child: int, parents: Sequence[int], prior: float = 0.5) -> Table:
        """The child's conditional probability table, with `prior` added to each count."""
        counts = family_counts(self.data, child, np.array(parents, np.int64))
        patients = counts.sum(axis=1, dtype=np.int64)
        probabilities = (counts + prior) / (patients + prior * counts.shape[1])[:, None]
        return Table(tuple(parents), probabilities, patients)
