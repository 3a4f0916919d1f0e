"""Numbers and CPTs as compact text, which `network.js` reads back."""

from base64 import b64encode
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from workbench.core.model.network import LEAF, Table, Tree

# How many leading bytes of a double to keep: all, enough for an error of 2e-9, and for one of 5e-7.
EXACT, FINE, ROUGH = 8, 5, 4


def pack(numbers: ArrayLike, kept: int = EXACT) -> str:
    """The digit `kept`, and then so many bytes of each number, rounded, in base 64."""
    bits = np.array(numbers, np.float64).ravel().view(np.uint64)
    rounded = bits + np.uint64((1 << 8 * (EXACT - kept)) // 2)
    leading = rounded.astype(">u8").view(np.uint8).reshape(-1, EXACT)[:, :kept]
    return f"{kept}{b64encode(leading.tobytes()).decode()}"


def pack_cpt(cpt: Table | Tree, sizes: Sequence[int]) -> dict[str, Any]:
    """A CPT, whose rows the page scales to sum to one. `sizes` are the nodes' numbers of states."""
    about = {"parents": cpt.parents, "patients": None if cpt.patients is None else cpt.patients.tolist()}
    if isinstance(cpt, Table):
        return about | (_tilted(cpt, sizes) or {"probabilities": pack(cpt.probabilities, FINE)})
    # Only the leaves' rows are read, so a leaf's `first` is put to use as the number of its row.
    leaves = cpt.split == LEAF
    return about | {
        "probabilities": pack(cpt.probabilities[leaves], FINE),
        "split": cpt.split.tolist(),
        "first": np.where(leaves, np.cumsum(leaves) - 1, cpt.first).tolist(),
    }


def _tilted(table: Table, sizes: Sequence[int]) -> dict[str, str] | None:
    """A table as its rows for the first parent's first state, and the factors that turn those into the rest.

    It is None unless the factors are the same in every state of the second parent. In a risk score they are:
    the outcome tilts each kind of patient by the same points.
    """
    if len(table.parents) < 2 or not table.probabilities.all():
        return None
    first, second = (sizes[parent] for parent in table.parents[:2])
    rows = table.probabilities.reshape(first, second, -1, table.probabilities.shape[1])
    tilts = rows[:, :1] / rows[:1, :1]
    rebuilt = rows[:1] * tilts
    if not np.allclose(rebuilt / rebuilt.sum(axis=3, keepdims=True), rows, rtol=1e-10, atol=0):
        return None
    return {"probabilities": pack(rows[0], FINE), "tilts": pack(tilts, FINE)}
