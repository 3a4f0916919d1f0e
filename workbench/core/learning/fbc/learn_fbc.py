"""FBC: for each outcome value, an order of the findings and a tree for each."""

import numpy as np

from workbench.core.arrays import Floats
from workbench.core.errors import WorkbenchError
from workbench.core.learning.coded import Coded
from workbench.core.learning.constraints import tier_numbers
from workbench.core.learning.counting import Counts, Ints, Keys, cross, family_counts, groups
from workbench.core.learning.fbc import trees
from workbench.core.learning.settings import FBCSettings
from workbench.core.learning.trace import MultinetTrace, Structure
from workbench.core.model.model import Member
from workbench.core.model.network import Network, Tree
from workbench.core.parallel import parallel_map
from workbench.core.progress import Progress

MAX_POSITIONS = 100_000  # in one tree


def learn_fbc(
    coded: Coded, settings: FBCSettings, progress: Progress, *, borrowed: float = 0, clique: int = 0
) -> Structure:
    """A multinet with a tree for each finding. The keywords are for a committee's members.

    With `borrowed`, a branch is smoothed toward its split by that many rows a state, not by Laplace's rule.
    With `clique`, parents are so limited that inference needs no table of more cells than that.
    """
    n, sizes = coded.outcome, coded.data.sizes[:-1]
    information = coded.information(progress.part(0, 0.3, "Weighing pairs"), by_outcome=True)[:, :n, :n]
    rows = [np.flatnonzero(coded.data.codes[-1] == part).astype(np.int32) for part in range(len(information))]
    patients = family_counts(coded.data, n, np.empty(0, np.int64))[0] / coded.data.unit
    unit = np.array([settings.threshold_scale * trees.threshold(part, 1) for part in patients])
    thresholds = unit[:, None, None] * np.outer(sizes, sizes)
    orders = [_order(coded, settings, *part) for part in zip(information, thresholds, strict=True)]

    pools = [_parents(*part, sizes, clique) for part in zip(information, orders, strict=True)]

    def grow(group: range) -> list[list[Tree]]:
        return [
            [
                _tree(coded, own, child, pool[child], table, settings.threshold_scale, borrowed)
                for own, pool, table in zip(rows, pools, tables, strict=True)
            ]
            for child, tables in zip(group, cross(coded.data, group, len(rows)), strict=True)
        ]

    tasks = groups(coded.data, len(rows), n)
    grown = parallel_map(grow, tasks, progress.part(0.3, 1, "Growing trees"), spread=coded.rows > 20_000)
    prior = coded.table(n, [], 1.0)
    parts = tuple(
        Network((*(each[part] for some in grown for each in some), prior), tuple(order.tolist()))
        for part, order in enumerate(orders)
    )
    return Structure((Member(coded.variables, parts),), MultinetTrace(information, thresholds))


def _order(coded: Coded, settings: FBCSettings, information: Floats, thresholds: Floats) -> Ints:
    """The findings by total influence, highest first; but kept ones lead, and tiers keep their order."""
    passing = (information > thresholds) & ~np.eye(len(information), dtype=bool)
    influence = np.round((information * passing).sum(axis=1), 10)
    names = [variable.name for variable in coded.variables[:-1]]
    order = np.lexsort((-influence, [name not in settings.kept for name in names]))
    tier = tier_numbers(settings)
    places = [place for place, finding in enumerate(order) if names[finding] in tier]
    order[places] = sorted(order[places], key=lambda finding: tier[names[finding]])
    return order


def _parents(information: Floats, order: Ints, sizes: Ints, clique: int) -> dict[int, Ints]:
    """For each finding, the earlier ones that its tree may test, in the order to try them."""
    pools: dict[int, Ints] = {}
    earlier = np.zeros(len(order), bool)
    for child in order.tolist():
        pool = np.flatnonzero(earlier)
        if clique and len(pool):
            # Within the closest parent's family, so that the graph is chordal with families for cliques.
            closest = pool[np.argmax(information[child, pool])]
            pool = np.sort(np.append(pools[closest], closest))
        pool = pool[np.argsort(-information[child, pool], kind="stable")]
        pools[child] = pool[sizes[child] * np.cumprod(sizes[pool]) <= clique] if clique else pool
        earlier[child] = True
    return pools


def _tree(
    coded: Coded, rows: Keys, child: int, parents: Ints, table: Counts, scale: float, borrowed: float
) -> Tree:
    for room in (2_000, MAX_POSITIONS):
        shape, units, tests = trees.grow(coded.data, rows, child, parents, table, scale, room)
        if len(shape):
            counts = units / coded.data.unit
            patients = counts.sum(axis=1)
            if borrowed:
                overall = coded.variables[child].mass + 0.5
                probabilities = trees.smooth(shape, counts, overall / overall.sum(), borrowed * len(overall))
            else:
                probabilities = (counts + 1) / (patients + counts.shape[1])[:, None]
            return Tree(
                split=shape[:, trees.SPLIT].copy(),
                first=shape[:, trees.FIRST].copy(),
                probabilities=probabilities,
                patients=np.rint(patients).astype(np.int64),
                information=tests[:, trees.INFORMATION].copy(),
                threshold=tests[:, trees.THRESHOLD].copy(),
            )
    raise WorkbenchError(
        f"The tree for '{coded.variables[child].name}' would have over {MAX_POSITIONS:,} branches. "
        "Raise the threshold scale."
    )
