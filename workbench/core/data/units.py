"""Units of measurement: how clinics spell them, and conversion between them with pint."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache, lru_cache
from typing import Any, NamedTuple

import numpy as np

from workbench.core.data.synonyms import terms
from workbench.core.errors import WorkbenchError
from workbench.core.phrases import quoted

_PREFIXES = {"": "", "k": "kilo", "d": "deci", "c": "centi", "m": "milli", "u": "micro", "n": "nano"}
_PREFIXES |= {"p": "pico", "f": "femto"}
# Reports ignore case, so each unit is looked up in lower case, where pint would take MG for megagauss.
_PREFIXED = {  # symbol: pint's name, and the prefixes in use
    "g": ("gram", "kmunp"),
    "mol": ("mole", "munp"),
    "eq": ("equivalent", "mu"),
    "u": ("enzyme_unit", "kmu"),
    "iu": ("enzyme_unit", "kmu"),
    "kat": ("katal", "un"),
    "l": ("liter", "dmunf"),
    "m": ("meter", "kcmu"),
    "s": ("second", "m"),
    "pa": ("pascal", "k"),
}
_SPELLINGS = {
    "kilogram": "kgs kilo kilos kilogram kilograms кг 公斤",
    "gram": "gm gram grams г",
    "milligram": "мг",
    "microgram": "mcg мкг",
    "millimole": "ммоль",
    "micromole": "мкмоль",
    "pound": "lb lbs pound pounds",
    "ounce": "oz",
    "stone": "st stone",
    "meter": "metre metres meter meters",
    "centimeter": "см",
    "inch": 'in inch inches "',
    "foot": "ft feet",
    "liter": "litre litres liter liters л",
    "deciliter": "дл",
    "milliliter": "cc мл",
    "microliter": "mcl cumm",
    "millimeter_Hg": "mmhg torr",
    "centimeter_H2O": "cmh2o",
    "degree_Celsius": "°c c degc celsius",
    "degree_Fahrenheit": "°f f degf fahrenheit",
    "second": "sec seconds",
    "minute": "min mins minute minutes",
    "hour": "h hr hrs hour hours",
    "day": "d day days",
    "week": "wk wks week weeks",
    "month": "mo month months",
    "year": "y yr yrs year years jahre ans años anni лет",
    "kilocalorie": "kcal",
    "kilojoule": "kj",
    "percent": "% percent pct",
}
_NAMES = {
    prefix + symbol: _PREFIXES[prefix] + name
    for symbol, (name, prefixes) in _PREFIXED.items()
    for prefix in ("", *prefixes)
} | {spelling: name for name, spellings in _SPELLINGS.items() for spelling in spellings.split()}
SAME_UNITS = {"bpm": "/min", "mg%": "mg/dl", "g%": "g/dl", "k/ul": "10^3/ul"}
PLAIN_SIGNS = str.maketrans({"µ": "u", "μ": "u", "º": "°", "℃": "°c", "℉": "°f", "×": "x"})
PLAIN_SIGNS |= str.maketrans(dict(zip("¹²³⁶⁹", "12369", strict=True)))
POWER = re.compile(r"^[x*]?10[\^*e]?(3|6|9|12)(?=/)")
COUNTED = re.compile(r"^(1|beats|breaths|cells)(?=/)")
_BRACKETED = re.compile(r"(.*\S)\s*(?:[(\[]([^()\[\]]+)[)\]]|, (\S+))")


class _Substance(NamedTuple):
    molar_mass: float  # g/mol
    charge: int = 0  # equivalents in a mole


_SUBSTANCES = {  # by the terms of `synonyms`
    "albumin": _Substance(66_500),
    "bicarbonate": _Substance(61.02, 1),
    "bilirubin": _Substance(584.66),
    "bun": _Substance(28.014),  # the two nitrogen atoms of urea
    "calcidiol": _Substance(400.64),
    "calcium": _Substance(40.078, 2),
    "chloride": _Substance(35.45, 1),
    **dict.fromkeys(("cholesterol", "hdl", "ldl"), _Substance(386.65)),
    "cobalamin": _Substance(1355.4),
    "cortisol": _Substance(362.46),
    "creatinine": _Substance(113.12),
    "ethanol": _Substance(46.07),
    "glucose": _Substance(180.16),
    "haemoglobin": _Substance(16_114.5),  # of one chain, as laboratories count it
    "iron": _Substance(55.845),
    "lactate": _Substance(90.08, 1),
    "magnesium": _Substance(24.305, 2),
    "phosphate": _Substance(30.974),  # reported as phosphorus
    "potassium": _Substance(39.098, 1),
    "sodium": _Substance(22.99, 1),
    "testosterone": _Substance(288.42),
    "thyroxine": _Substance(776.87),
    "triglycerides": _Substance(885.7),
    "triiodothyronine": _Substance(650.97),
    "urate": _Substance(168.11),
    "urea": _Substance(60.06),
}
# Only HbA1c comes in both, and its two scales are tied by the NGSP's master equation, not by a factor.
_HBA1C = {("mmol/mol", "%"): (0.09148, 2.152), ("%", "mmol/mol"): (1 / 0.09148, -2.152 / 0.09148)}


@dataclass(frozen=True)
class Measure:
    """What a number measures: its column's name, its display name and any stated unit."""

    name: str
    display_name: str = ""
    unit: str = ""

    @property
    def title(self) -> str:
        return self.display_name or self.name

    @property
    def own_unit(self) -> str:
        """The stated unit, else the one that a name such as `weight_kg` ends in."""
        return self.unit or split_unit(self.title)[1] or split_unit(self.name)[1]

    def convert(self, numbers: Any, unit: str) -> Any:
        """Numbers in `unit` as numbers in the measure's own. Raises `WorkbenchError` if there is no way."""
        own = self.own_unit
        if not own:
            raise WorkbenchError(
                f"{self.title} takes a number alone: no unit is recorded for it to convert {quoted(unit)} to."
            )
        if (line := self._line(unit)) is None:
            raise WorkbenchError(
                f"{self.title} takes a number in {own}, and {quoted(unit)} cannot be converted to that."
            )
        # Rounded, so that 98.6 °F is 37 °C and not just under a cut at 37.
        return numbers if line == (1, 0) else np.round(numbers * line[0] + line[1], 9)

    def conversions(self) -> dict[str, tuple[float, float]]:
        """For the `unit_key` of each common unit that converts, the factor and then the offset to apply."""
        if not (own := unit_key(self.own_unit)):
            return {}
        substance = _substance(self.name, self.title)
        lines = {unit: _line(unit_key(unit), own, substance) for unit in (own, *_common_units())}
        return {unit: line for unit, line in lines.items() if line}

    def _line(self, unit: str) -> tuple[float, float] | None:
        return _line(unit_key(unit), unit_key(self.own_unit), _substance(self.name, self.title))


@lru_cache(4096)
def unit_key(unit: str) -> str:
    """The form that a unit's spellings share: `x10⁹/L` gives `10^9/l`, and `µmol per L` gives `umol/l`."""
    key = unit.lower().replace(" per ", "/")
    key = POWER.sub(r"10^\1", "".join(key.translate(PLAIN_SIGNS).split()).rstrip("."))
    return COUNTED.sub("", SAME_UNITS.get(key, key))


def is_unit(text: str) -> bool:
    return _expression(unit_key(text)) is not None


@lru_cache(4096)
def split_unit(name: str) -> tuple[str, str]:
    """A name without the unit that it ends in, and that unit: `Weight (kg)`, `weight_kg`, `crp_mg_l`."""
    if (found := _BRACKETED.fullmatch(name)) and is_unit(unit := found[2] or found[3]):
        return found[1], unit.strip()
    if found := re.fullmatch(r"(.+?)[_ ]((?:[^\W_]+(?:[_ /]per[_ ]|[_ /]))??(?:[^\W_]+|%))", name):
        words = re.split(r"[_ /]per[_ ]|[_ /]", found[2])
        for start in range(len(words)):
            unit = "/".join(words[start:])
            # A last letter is seldom a unit: vitamin D, cystatin C, IgG and IgM.
            is_letter = (
                unit.isalpha()
                and (len(unit) == 1 or unit == "in")
                and not re.search("(?i)temp|height|weight|waist|length", name)
            )
            if is_unit(unit) and not is_letter:
                return " ".join([found[1], *words[:start]]), "%" if unit.lower() in (
                    "percent",
                    "pct",
                ) else unit
    return name, ""


def _expression(key: str) -> tuple[float, str] | None:
    """A unit as a multiple, and as pint writes the rest. Only known words reach pint's parser."""
    first, *rest = key.split("/")
    power = POWER.match(key)
    words = []
    for term in rest if rest and (power or not first) else [first, *rest]:
        base = term if term in _NAMES else re.sub(r"\^?[23]$", "", term)
        if base not in _NAMES or len(rest) > 3:
            return None
        words.append(_NAMES[base] + ("" if base == term else f" ** {term[-1]}"))
    return 10.0 ** int(power[1]) if power else 1.0, " / ".join(["1"] * (len(words) == len(rest)) + words)


@lru_cache(4096)
def _substance(*names: str) -> _Substance | None:
    """The one substance that the names speak of. A ratio of two has none."""
    found = {_SUBSTANCES.get(term) for name in names for term in terms(split_unit(name)[0])} - {None}
    return found.pop() if len(found) == 1 else None


@lru_cache(4096)
def _line(given: str, wanted: str, substance: _Substance | None) -> tuple[float, float] | None:
    """The factor and the offset that turn one unit into another."""
    source, target = _expression(given), _expression(wanted)
    if given == wanted or (source and source == target):
        return 1.0, 0.0
    if not (source and target):
        return None
    for (first, second), line in _HBA1C.items():
        if (source, target) == (_expression(first), _expression(second)):
            return line
    registry = _registry()
    bridges = []
    if substance:
        mass = registry.Quantity(substance.molar_mass, "gram / mole")
        charge = registry.Quantity(substance.charge, "equivalent / mole")
        bridges += [mass, charge, mass / charge] if substance.charge else [mass]
    start, end = registry.Unit(source[1]), registry.Unit(target[1])
    if start.dimensionless and "percent" not in (source[1], target[1]) and not _same_kind(source, target):
        return None  # mg/g is not mmol/mol
    if start.is_compatible_with(end):
        zero, one = (registry.Quantity(x * source[0], start).m_as(end) / target[0] for x in (0.0, 1.0))
        return float(f"{one - zero:.13g}"), float(f"{zero:.13g}")
    for bridge in (each**power for each in bridges for power in (1, -1)):
        if start.dimensionality * bridge.dimensionality == end.dimensionality:
            return (registry.Quantity(source[0], start) * bridge).m_as(end) / target[0], 0.0
    return None


def _same_kind(source: tuple[float, str], target: tuple[float, str]) -> bool:
    """Whether two ratios are both of masses, both of amounts, or the like."""
    first, second = (_registry().Unit(unit.split(" / ")[0]) for _, unit in (source, target))
    return bool(first.is_compatible_with(second))


@cache
def _registry() -> Any:
    import pint  # slow to load, and most values need no converting

    registry: Any = pint.UnitRegistry()
    registry.define("equivalent = [equivalent]")
    return registry


def _common_units() -> Iterator[str]:
    yield from (*_NAMES, "/min", "mmol/mol", "l/l", "kg/m2", "kg/m^2", "ml/min", "ml/s", "l/min", "mm/h")
    amounts = [name for name in _NAMES if name.endswith(("g", "mol", "eq", "u", "kat"))]
    yield from (f"{amount}/{volume}" for amount in amounts for volume in ("l", "dl", "ml"))
    counts = ("", "10^3", "10^6", "10^9", "10^12")
    yield from (f"{count}/{volume}" for count in counts for volume in ("l", "ml", "ul", "nl", "mm3"))
