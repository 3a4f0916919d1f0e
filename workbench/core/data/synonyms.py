"""The names that common findings go by, in reports and in other hospitals' tables."""

import re
import unicodedata
from collections.abc import Sequence
from difflib import SequenceMatcher
from functools import lru_cache

from workbench.core.data.cells import spelling_key
from workbench.core.phrases import name_words

# A pattern for each term. They are tried on words in lower case and without accents.
_TERMS = {
    "hba1c": r"(ha?emoglobin |hg?b ?)?a 1 c|glyc(osyl)?ated ha?emoglobin",
    "bun": r"(blood )?urea nitrogen",
    "crp": r"c reactive protein|c reaktives protein",
    "egfr": r"e? ?gfr",
    "bmi": r"body mass index|imc",
    "wbc": r"white (blood )?cells?|leu[ck]o[cz]yt\w*|лейкоциты",
    "platelets": r"platelet|plt|thrombo[cz]yte[ns]",
    "systolic": r"sbp|sys(t|bp|tol\w*)?|sistolica|систолическое",
    "diastolic": r"dbp|dia(st?|bp|stol\w*)?|диастолическое",
    "bp": r"blood pressure|n?ibp|blutdruck|tension arterielle|presion arterial",
    "pulse": r"heart rate|pulse rate|hr|puls|herzfrequenz|пульс",
    "temperature": r"temp(eratura?)?|температура",
    "age": r"alter|edad|eta|idade|wiek|возраст|年龄",
    "sex": r"gender|geschlecht|sex[eo]|sesso|пол|性别",
    "weight": r"wt|gewicht|poids|peso|вес|体重",
    "height": r"ht|gr(o|oe)sse|altura|рост|身高",
    "glucose": r"gl[uy][ck]o[sz][aei]o?|gluc?|gl[iy]c[ea]+mi[ae]|blutzucker|sugar|f[bp]g|глюкоза|血糖",
    "hdl": r"hdl( c| chol\w*)?|chol\w* hdl",
    "ldl": r"ldl( c| chol\w*)?|chol\w* ldl",
    "cholesterol": r"(total |gesamt ?)?([ck]h?olester\w*|t?chol)( total)?|холестерин",
    "triglycerides": r"trigl\w*|trigs?|tg",
    "creatinine": r"[ck]reat[iy]nin[ae]?|[ck]reat?|s?cr|креатинин|肌酐",
    "urea": r"uree|harnstoff|мочевина",
    "urate": r"uric( acid)?|harnsaure",
    "bilirubin": r"bilir+ubin[ae]?|t?bili?|билирубин",
    "lactate": r"la[ck]tato?|lactic acid",
    "haemoglobin": r"ha?e?moglobin[ae]?|hg?b|гемоглобин",
    "albumin": r"albumin[ae]|alb",
    "sodium": r"natrium|sodio|na|sod",
    "potassium": r"kalium|potas+io|k|pot",
    "chloride": r"chlorid|cl",
    "bicarbonate": r"bicarb(onat)?|hco 3",
    "calcium": r"[ck]al[cz]ium|calcio|ca(?! \d)",
    "phosphate": r"phosph(at|orus)|phos",
    "iron": r"eisen|fe",
    "thyroxine": r"thyroxin|t 4",
    "triiodothyronine": r"t 3",
    "free thyroxine": r"ft 4",
    "free triiodothyronine": r"ft 3",
    "calcidiol": r"vit(amin)? d",
    "cobalamin": r"(vit(amin)? )?b 12",
    "troponin": r"troponin[ae]|trop",
    "": r"serum|plasma|blood|level|value|count|result|ifcc|ngsp|^[spb](?= \w{3})",  # these add nothing
}
YES, NO, _MALE, _FEMALE = (
    frozenset(words.split())
    for words in (
        "yes y true t 1 present positive pos checked ja oui si sí sim tak да 是",
        "no n false f 0 absent negative neg unchecked nein non não nie нет 否",
        "male m man männlich homme masculin hombre masculino maschio мужской м 男",
        "female f w woman weiblich femme féminin mujer femenino feminino femmina женский ж 女",
    )
)
_ANY_TERM = re.compile(
    r"\b(?:" + "|".join(f"(?P<t{at}>{p})" for at, p in enumerate(_TERMS.values())) + r")\b"
)
_ACCENTS = re.compile(r"(?<=[a-z])[\u0300-\u036f]")
_NAMES = list(_TERMS)


@lru_cache(50_000)
def terms(name: str) -> tuple[str, ...]:
    """A name's words, with one term for each known finding: `S-Kreatinin` gives ("creatinine",)."""
    words = name_words(re.sub("(?i)hba1c", "hba1c", name)).casefold()
    words = unicodedata.normalize("NFC", _ACCENTS.sub("", unicodedata.normalize("NFD", words)))
    found = _ANY_TERM.sub(lambda term: _NAMES[int(str(term.lastgroup)[1:])], words).split()
    # "Systolic" says "blood pressure" too.
    is_side = "systolic" in found or "diastolic" in found
    return tuple(word for word in found if not (is_side and word in ("bp", "pressure"))) or (words,)


def likeness(first: str, second: str) -> float:
    """1 for two names of one finding, 0 for unrelated ones, and between where one has the other's words."""
    fewer, more = sorted((terms(first), terms(second)), key=len)
    if set(fewer) == set(more) or "".join(fewer) == "".join(more):
        return 1.0
    if len(more) > 2 and fewer == ("".join(word[0] for word in more),):
        return 0.6  # initials
    if all(any(_is_alike(word, other) for other in more) for word in fewer):
        return 0.4 + 0.5 * len(fewer) / len(more)
    return 0.0


def label_meant(label: str, labels: Sequence[str]) -> str | None:
    """The one of these labels that another word stands for, as `M` and `männlich` do for `male`."""
    key, own = spelling_key(label), {spelling_key(each): each for each in labels}
    same = {word for words in (YES, NO, _MALE, _FEMALE) if key in words for word in words & own.keys()}
    is_code = "2" in own and "1" in (key, *same)  # beside 2, a 1 could mean either
    return own[same.pop()] if len(same) == 1 and not is_code else None


def _is_alike(word: str, other: str) -> bool:
    short, long = sorted((word, other), key=len)
    if short == long or (len(short) > 3 and long.startswith(short)):
        return True
    return len(short) > 4 and short[0] == long[0] and SequenceMatcher(None, short, long).ratio() > 0.84
