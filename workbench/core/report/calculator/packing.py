"""Numbers and CPTs as compact text, which `network.js` reads back."""

import math
from base64 import b64encode
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from workbench.core.model.network import LEAF, Table, Tree


def pack(numbers: ArrayLike, width: int = 4) -> str:
    """Numbers in fixed point: their range, `width`, and then so many bytes for each, in base 64.

    Four bytes keep a log probability to about 1e-9. The code 0 is minus infinity.
    """
    flat = np.array(numbers, np.float64).ravel()
    finite = np.isfinite(flat)
    low, high = math.floor(flat[finite].min(initial=0)), math.floor(flat[finite].max(initial=0)) + 1
    codes = np.where(finite, 1 + np.round((flat - low) / (high - low) * (256**width - 2)), 0)
    digits = codes.astype(">u8").view(np.uint8).reshape(-1, 8)[:, -width:]
    return f"{low} {high} {width} {b64encode(digits.tobytes()).decode()}"


def pack_logs(probabilities: ArrayLike) -> str:
    with np.errstate(divide="ignore"):
        return pack(np.log(probabilities))


def pack_cpt(cpt: Table | Tree, sizes: Sequence[int]) -> dict[str, Any]:
    """A CPT, whose rows the page scales to sum to one. `sizes` are the nodes' numbers of states."""
    about = {"parents": cpt.parents, "patients": None if cpt.patients is None else cpt.patients.tolist()}
    if isinstance(cpt, Table):
        return about | (_tilted(cpt, sizes) or {"probabilities": pack_logs(cpt.probabilities)})
    # Only the leaves' rows are read, so a leaf's `first` is put to use as the number of its row.
    leaves = cpt.split == LEAF
    return about | {
        "probabilities": pack_logs(cpt.probabilities[leaves]),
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
    return {"probabilities": pack_logs(rows[0]), "tilts": pack_logs(tilts)}
