"""The training rows as state numbers, with a cache of what has been counted on them."""

from collections.abc import Callable, Hashable, Sequence
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from workbench.core.arrays import Floats
from workbench.core.data.variable import Variable
from workbench.core.data.weights import Weights
from workbench.core.learning.counting import Ints, configuration_keys, family_counts, pack
from workbench.core.learning.information import pairwise_information
from workbench.core.model.network import Table
from workbench.core.progress import Progress

Value = TypeVar("Value")


class Coded:
    """The findings and, last, the outcome. Threads may share it: at worst, both compute the same thing."""

    def __init__(
        self, variables: Sequence[Variable], codes: NDArray[np.uint8], weights: Weights | None = None
    ) -> None:
        self.variables = tuple(variables)
        self.weights = weights
        evidence = None if weights is None else weights.effective(codes[-1])
        self.data = pack(codes, [variable.size for variable in variables], evidence)
        self.outcome = len(variables) - 1
        self.rows: int = codes.shape[1]
        self.patients = self.rows if weights is None else weights.patients
        self.index = {variable.name: place for place, variable in enumerate(variables)}
        self._cache: dict[Hashable, Any] = {}

    def cached(self, key: Hashable, compute: Callable[[], Value]) -> Value:
        if key not in self._cache:
            self._cache[key] = compute()
        return self._cache[key]

    def information(self, progress: Progress, *, by_outcome: bool) -> Floats:
        key = "information", by_outcome
        return self.cached(key, lambda: pairwise_information(self.data, progress, by_outcome=by_outcome))

    def counts(self, child: int, parents: Sequence[int]) -> tuple[NDArray[Any], Ints]:
        """The contingency table, as (configurations, child's states); and each configuration's patients.

        Sampling weights say how a configuration's patients are shared out, but not how many it has.
        """
        if self.weights is None or self.weights.sampling is None:
            counts = family_counts(self.data, child, np.array(parents, np.int64))
            return counts, counts.sum(axis=1, dtype=np.int64)
        keys, cells = configuration_keys(self.data, np.array([*parents, child], np.int64))
        mass, counted = (
            np.bincount(keys, values, cells).reshape(-1, self.variables[child].size)
            for values in (self.weights.mass, self.weights.counts)
        )
        patients = counted.sum(axis=1)
        return mass * (patients / np.maximum(mass.sum(axis=1), 1e-300))[:, None], patients.astype(np.int64)

    def table(self, child: int, parents: Sequence[int], prior: float = 0.5) -> Table:
        """The child's conditional probability table, with `prior` added to each count."""

        def estimate() -> Table:
            counts, patients = self.counts(child, parents)
            probabilities = (counts + prior) / (patients + prior * counts.shape[1])[:, None]
            return Table(tuple(parents), probabilities, patients)

        return self.cached(("table", child, tuple(parents), prior), estimate)
