"""Find a column that says how many patients each row stands for, or how they were sampled."""

import math
import re

import numpy as np
import pandas as pd

from workbench.core.data.column import distinct_cells
from workbench.core.data.duplicates import repeated_rows
from workbench.core.data.notice import Notice, Remedy
from workbench.core.data.schema import Schema
from workbench.core.phrases import plain_words

_COUNT = re.compile(
    r"""((patient|case|row|cell)s?\ )?(n|counts?|cnt|freq|frequency|tally|weights?|number|total)
    |((n|no|num|number|count)\ ?(of\ )?)?(patients|subjects|persons|people|cases|obs|observations)
    |anzahl|haufigkeit|fallzahl|effectifs?|frequence|frecuencia|recuento|frequencia|contagem|frequenza
    |conteggio|aantal|frequentie|antal|liczba|licznosc|pocet|cetnost|количество|частота|число
    |频数|人数|例数|度数|件数|빈도""",
    re.VERBOSE,
)
_WEIGHT = re.compile(
    r"""(sampl\w*|survey|design|person|final|probability|p|post\ ?strat\w*)\ ?(weights?|wt|wgt)|ipt?w
    |wt(mec|int)\w*(\ \w+)*|stichprobengewicht|ponderation|ponderacion|peso\ (muestral|amostral)|抽样权重""",
    re.VERBOSE,
)
_SAMPLE = 5000
# Pairs of rows that would agree by chance if each were a patient, for a column named as a count and for any.
_NAMED_PAIRS, _UNNAMED_PAIRS = 1, 10


def find_count(frame: pd.DataFrame, schema: Schema) -> str | None:
    """The column of counts, where that is plain.

    It holds whole numbers, and without it no two rows agree, although the other columns are so coarse that
    different patients would. That is how a table of counts is made, whatever the column is called.
    """
    rows, agreement = min(len(frame), _SAMPLE), dict[str, float]()
    log_pairs = math.log(max(math.comb(rows, 2), 1))
    for name, series in frame.items():
        shares = np.bincount(distinct_cells(series.iloc[:rows])[0].astype(np.intp) + 1) / rows
        if shares.max() * rows > 1.5 or schema.column(str(name)).role != "excluded":  # not a row number
            agreement[str(name)] = math.log((shares**2).sum())
            if log_pairs + sum(agreement.values()) - min(agreement.values()) < 0:
                return None
    found = []
    for name, own in agreement.items():
        if name == schema.target or schema.column(name).role != "auto" or not _holds_counts(frame[name]):
            continue
        values, is_named = frame[name].to_numpy(float), bool(_COUNT.fullmatch(plain_words(name)))
        pairs = math.exp(log_pairs + sum(agreement.values()) - own)
        # Counts are skewed, which a row number or a measurement in a designed experiment is not.
        skewed = values.max() >= 3 * np.median(values) and len(np.unique(values)) > 2
        if pairs >= _NAMED_PAIRS if is_named else pairs >= _UNNAMED_PAIRS and skewed:
            others = (distinct_cells(frame[other])[0] for other in agreement if other != name)
            found += [] if repeated_rows(others, len(frame)).any() else [name]
    return found[0] if len(found) == 1 else None


def _holds_counts(series: pd.Series) -> bool:
    if series.dtype.kind not in "iuf" or series.isna().any():
        return False
    return bool(series.min() >= 0 and series.max() > 1 and not (series % 1).any())


def weight_offers(frame: pd.DataFrame, schema: Schema, count: str | None) -> list[Notice]:
    """Notices on columns that are only named like counts or sampling weights, and so stay findings."""
    notices = []
    for name in (str(name) for name in frame.columns if schema.column(str(name)).role == "auto"):
        words = plain_words(name)
        if name in (schema.target, count):
            continue
        if _WEIGHT.fullmatch(words) and schema.weight is None and frame[name].dtype.kind in "iuf":
            message = f"'{name}' is named like a sampling weight. If it is one, it is no finding."
            remedy = Remedy("Weigh the rows by it", {name: {"role": "weight"}})
            notices.append(Notice("possible_weight", message, name, remedy))
        elif not count and "weight" not in words and _COUNT.fullmatch(words) and _holds_counts(frame[name]):
            message = f"'{name}' may say how many patients each row stands for. If so, it is no finding."
            remedy = Remedy("Count the rows by it", {name: {"role": "count"}})
            notices.append(Notice("possible_count", message, name, remedy))
    return notices
