"""The natural order of labels: none, mild, severe; <40, 40-59, 60+; stage I, stage II."""

import re
from collections.abc import Callable
from functools import lru_cache

from workbench.core.data.cells import spelling_key
from workbench.core.data.values import BOUND, BOUNDS

# Each scale's steps are parted by ">", and a step's spellings by ",".
_SCALES = (
    "none, no, nil, absent, normal, negative, neg, -, kein, keine, aucun, aucune, ninguno, ausente, нет, 无"
    " > trace, minimal, very mild, +/-, ±"
    " > mild, slight, light, small, few, +, 1+, leicht, léger, légère, leve, lieve, лёгкая, легкая, 轻度"
    " > moderate, medium, ++, 2+, mittel, mäßig, modéré, modérée, moderado, moderada, умеренная, 中度"
    " > moderately severe, marked"
    " > severe, heavy, large, many, +++, 3+, schwer, stark, sévère, grave, severo, severa, тяжёлая,"
    " тяжелая, 重度"
    " > very severe, extreme, critical, profound, ++++, 4+, sehr schwer",
    "none, no > very low > low, decreased, reduced, niedrig, bas, faible, bajo, baja, basso, низкий, 低"
    " > normal, medium, mid, middle, moderate, intermediate, average, mittel, moyen, medio, средний, 中"
    " > borderline > high, raised, elevated, increased, hoch, élevé, alto, alta, высокий, 高 > very high",
    "never, nie, jamais, nunca > rarely, seldom, selten, rarement > occasionally, monthly"
    " > sometimes, manchmal, parfois, a veces > weekly > often, frequently, oft, häufig, souvent"
    " > usually, very often > always, daily, immer, toujours, siempre",
    "very poor, very bad > poor, bad > fair, average > good > very good > excellent",
    "strongly disagree > disagree > neutral, undecided, neither agree nor disagree > agree > strongly agree",
    "not at all > a little, slightly > somewhat, moderately > quite a bit, very > very much, extremely",
    "never, never smoked, never smoker > former, ex, past, former smoker, ex-smoker"
    " > current, current smoker",
    "underweight > normal, normal weight, healthy > overweight > obese > morbidly obese",
    "newborn, neonate > infant > child > adolescent, teen > young, young adult > adult > middle-aged"
    " > old, elderly, senior",
)
_STEPS = [
    {word.strip(): rank for rank, step in enumerate(scale.split(" > ")) for word in step.split(",")}
    for scale in _SCALES
]
_ROMAN = ["0", "i", "ii", "iii", "iv", "v", "vi", "vii", "viii", "ix", "x"]
_GRADE = re.compile(rf"(?:\w+ )?({'|'.join(_ROMAN)}) ?([a-c]?\d?)")
_BAND = re.compile(
    rf"(.*?)(?:({BOUND})\W*?)?((?:(?<![\w.])-)?\d+(?:,\d{{3}})*(?:[.,]\d+)?)(k\b)?(.*)", re.DOTALL
)
_MOST = 200  # labels; more are no scale

Rank = tuple[object, ...]


@lru_cache(1024)
def natural_order(labels: tuple[str, ...]) -> tuple[str, ...] | None:
    """The labels from least to most, or None if they form no scale. A label such as `other` goes last."""
    if not 1 < len(labels) <= _MOST:
        return None
    keys = [spelling_key(label.replace("_", " ")) for label in labels]
    rankers: list[Callable[[str], object]] = [*(steps.get for steps in _STEPS), _grade, _band]
    ranks = max(([rank(key) for key in keys] for rank in rankers), key=lambda each: -each.count(None))
    ranked = sorted((rank, at) for at, rank in enumerate(ranks) if rank is not None)
    rest = [at for at, rank in enumerate(ranks) if rank is None]
    if len(ranked) < 2 * len(rest) + 1 or len(ranked) < 2:
        return None
    if len({rank[0] for rank, _ in ranked if isinstance(rank, tuple) and isinstance(rank[0], str)}) > 2:
        return None  # numbers within unrelated phrases
    first = [at for at in rest if _STEPS[0].get(keys[at]) == 0]  # "none" comes before "1-5"
    return tuple(labels[at] for at in dict.fromkeys([*first, *(at for _, at in ranked), *rest]))


def _grade(key: str) -> Rank | None:
    found = _GRADE.fullmatch(key)
    return (_ROMAN.index(found[1]), found[2]) if found else None


def _band(key: str) -> Rank | None:
    """The words before a label's first number, that number, and which side of it the label lies on."""
    found = _BAND.fullmatch(key.replace("-inf", "<"))
    if not found:
        return None
    number = float(re.sub(r",(?=\d{3})", "", found[3]).replace(",", "."))
    side = {"<": -2, "≤": -1, ">": 1}.get(BOUNDS.get(found[2], ""), 0)
    in_thousands = found[4] or re.search(r"\dk\b", found[5])
    words = "".join(filter(str.isalpha, found[1]))
    return words, number * (1000 if in_thousands else 1), side, found[5]
