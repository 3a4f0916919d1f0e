"""How often a risk score's 95% intervals and bands hold a simulated truth.

    uv run python -m benchmarks.score_intervals [TABLES]

Each table has eight findings that share a factor, two of them yes-or-no. An answer's truth is the risk among
all patients who have the findings that the score was given and uses.
"""

import sys
import warnings

import numpy as np
import pandas as pd
from scipy.stats import norm

from workbench import RiskScore
from workbench.core.diagnosis.points import bands

FINDINGS, FLAGS, CASES = 8, [1, 5], 25
# How much the findings share, each one's points, and whether there is a third outcome.
TRUTHS = {
    "independent": (0.0, "curved", False),
    "correlated": (0.6, "curved", False),
    "many weak": (0.6, "weak", False),
    "strong": (0.6, "strong", False),
    "three outcomes": (0.6, "curved", True),
}


def patients(rng, rows, shared):
    """The findings, and the factor that they share."""
    factor = rng.normal(size=(rows, 1))
    x = shared * factor + np.sqrt(1 - shared**2) * rng.normal(size=(rows, FINDINGS))
    x[:, FLAGS] = x[:, FLAGS] > 0
    return x.round(3), factor


def points(x, shape):
    if shape == "weak":
        return x * [0.5, 0.6, -0.3, 0.2, 0.15, 0.3, 0.1, 0]
    curves = 0.9 * x[:, 0], 1.2 * x[:, 1], 0.4 * x[:, 2] ** 2, 0.8 * np.tanh(1.5 * x[:, 3]), -0.3 * x[:, 4]
    return np.column_stack([*curves, 0 * x[:, 5:]]) * (4 if shape == "strong" else 1)


def risks(x, shape, third):
    scores = [np.zeros(len(x)), points(x, shape).sum(axis=1) - 1.3]
    odds = np.exp(np.column_stack(scores + [0.8 * x[:, 4] - 0.7 * x[:, 0] - 0.5] * third))
    return odds / odds.sum(axis=1, keepdims=True)


def true_risk(case, known, crowd, shared, shape, third):
    """A crowd's mean risk with the known findings, each weighed by how well its factor fits them."""
    x, factor = crowd[0].copy(), crowd[1]
    x[:, known] = case[known]
    spread = np.sqrt(1 - shared**2)
    fits = norm.pdf(case, shared * factor, spread)
    fits[:, FLAGS] = norm.cdf((2 * case[FLAGS] - 1) * shared * factor / spread)
    return np.average(risks(x, shape, third)[:, 1], weights=fits[:, known].prod(axis=1))


def coverage(rows, seed, shared, shape, third):
    rng = np.random.default_rng(seed)
    x, crowd = patients(rng, rows, shared)[0], patients(rng, 5000, shared)
    y = (rng.random((rows, 1)) > risks(x, shape, third).cumsum(axis=1)).sum(axis=1)
    model = RiskScore().fit(x, y).model_
    used = [int(curve.finding[1:]) for curve in model.core.score.curves]
    held = {}
    for title, count in (("complete", FINDINGS), ("half known", FINDINGS // 2), ("one known", 1)):
        hits = []
        for case in patients(rng, CASES, shared)[0]:
            known = [each for each in rng.permutation(FINDINGS)[:count] if each in used or count == FINDINGS]
            low, high = model.diagnose({f"x{each}": case[each] for each in known}).intervals["1"]
            hits.append(low <= true_risk(case, known, crowd, shared, shape, third) <= high)
        held[title] = np.mean(hits)
    inside = []
    for band, column in zip(bands(model.core, 1), used, strict=True):
        at = np.zeros((len(band.points), FINDINGS))
        at[:, column] = band.curve.knots or (0, 1)
        truth = points(at, shape)[:, column] - points(x, shape)[:, column].mean()
        inside += list((band.low <= truth) & (truth <= band.high))
    return held | {"bands": np.mean(inside) if inside and not third else np.nan}


def main(tables=12):
    warnings.simplefilter("ignore")
    found = {
        (name, rows): pd.DataFrame([coverage(rows, seed, *truth) for seed in range(tables)]).mean()
        for name, truth in TRUTHS.items()
        for rows in (200, 1000, 5000)
    }
    table = pd.DataFrame(found).T
    print(table.round(2).to_string(), "\n\nMean", table.mean().round(3).to_string(), sep="\n")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
