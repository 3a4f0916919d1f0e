"""Tell from a column's name, in several languages, that it is known only after the outcome."""

import re
from functools import lru_cache
from typing import Literal

from workbench.core.data.column import Column
from workbench.core.data.variable import Variable
from workbench.core.phrases import plain_words

# "time" may well be a follow-up time, and a "duration" if its values look it.
# A "stay" has ended before a readmission, but not before a death.
# A "forecast", such as a chance of survival, may have been fitted to these very patients.
Sound = Literal["follow_up", "time", "duration", "event", "stay", "forecast"]


def _pattern(text: str) -> re.Pattern[str]:
    return re.compile(text, re.VERBOSE)


_UNIT = r"""(time|times|duration|days?|weeks?|months?|mos?|years?|yrs?|zeit|dauer|tage?n?|monate?n?|jahre?n?
    |temps|duree|delai|jours?|mois|annees|tiempo|tempo|dias|meses|giorni|mesi|tijd|dagen|maanden|tid|dagar|dage|czas|dni
    |время|дни|днеи|месяцы|месяцев|时间|天数|期間|日数|기간)"""
_DEATH = r"""(\b(deaths?|died|deceased|expired?|mort|mortality|mortalite|vital\ status|tod|verstorben|deces
    |decede|muerte|fallec\w+|exitus|obito|morte|decesso|overleden|zgon\w*|смерт\w*|умер\w*)\b
    |dead\b(?!\ ?space)|death\b|\btodes|死亡|死因|사망)"""
_FOLLOWED = r"""(follow\ ?up|\bf\ ?up?\b|nachbeob|beobachtungs|\bsuivi|\brecul\b|seguim|acompanham
    |opvolg|uppfoljn|opfølg|oppfølg|obserwacj|sledovan|takip|seuranta|наблюден|随访|追跡|観察期間|추적)"""
_SURVIVED = r"(\bsurv(?!ey|eil)|uberleb|ueberleb|superviv|sobrev|sopravv|overlev|przezy|выжива|生存|생존)"
_ENDED = (
    rf"({_DEATH}|\b(event|censor\w*|cens|relapse|recurrence|progression|last\ (contact|seen)|ereignis)\b)"
)
_UNTIL = r"\b(to|until|till|bis|jusqu\w*|hasta|ate|do|до)\b"
_TIMED = _pattern(
    rf"""^(fu|f|s|d|surv|os|pfs|dfs|rfs|efs|obs|event|cens|censor|r|e)\ ?{_UNIT}$|^{_UNIT}\ (os|pfs|dfs|rfs)$
    |^t\ (2|to)\ {_ENDED}
    |^(os|pfs|dfs|rfs|tte|len\ ?fol|person\ {_UNIT}|{_UNIT}\ (at\ risk|observed|alive))$
    |^(?=.*\b{_UNIT}\b)(?=.*{_ENDED})"""
)
_BARE_TIME = _pattern(rf"(?!duration|dauer|duree)(t|{_UNIT})(\ (in\ )?({_UNIT}|d|m|y))?|{_UNIT}\ {_UNTIL}.*")
_HAS_UNIT, _FOLLOWS, _SURVIVES = _pattern(rf"{_UNIT}\b"), _pattern(_FOLLOWED), _pattern(_SURVIVED)
_DIES = _pattern(_DEATH)
_EVENT = _pattern(
    rf"""{_DEATH}|{_FOLLOWED}|\b(survived|alive|autops\w+|obduktion|post\ ?mortem|outcome|censor\w*|desenlace
    |desfecho|исход|final\ diagnos\w+)\b|转归|转帰|転帰|结局"""
)
_STAY = _pattern(
    r"""\b(s?los|length\ of\ (\w+\ )?stay|(hospital|icu)\ (stay|days)|(days|time)\ in\ (hospital|icu)|charges
    |(tot\w*\ ?)?(costs?|m?cst)|(at|on)\ discharge|discharged|verweil\w+|liegedauer|entlass\w+
    |\w*kosten|sejour|estancia|degenza|ligduur|коико\w*)\b(?!\ [a-z]+os\b)
    |^discharge\ (disp|dest|stat|diag|date|to\b|loc|med)|住院天数|住院费用|在院日数"""
)
# Somebody else's event, an earlier one, or a forecast.
_BEFOREHAND = _pattern(
    r"""\b(famil\w*|fam|father|mother|parent\w*|sibling|spouse|partner|relative|child\w*|fetal|infant|history|hx
    |previous\w*|prev|prior|past|before|since|baseline|predict\w*|pred|expected|estimate\w*|prob\w*|score|index
    |planned|vater|mutter|pere|mere|padre|madre|antecedent\w*)\b|(?<!at\ )\brisk\b"""
)
_NO_SPAN = _pattern(r"\b(age|per|pack|onset|symptom\w*)\b")
_READMISSION = _pattern(r"re\ ?admi|rehosp|wiederauf|reingres|再入院")


def sounds_later(column: Column) -> Sound | None:
    """What kind of later record a column's name or labels suggest, if any."""
    for text in map(plain_words, filter(None, (column.name, column.settings.title))):
        if _BEFOREHAND.search(text):
            return None
        if column.levels is not None and column.distinct > 5 and column.levels[0] >= 0:
            followed = _FOLLOWS.search(text) or (_SURVIVES.search(text) and column.levels[-1] > 1)
            if _TIMED.search(text) or (followed and (" " not in text or _is_duration(text))):
                return "follow_up"
            if _BARE_TIME.fullmatch(text) and column.levels[0] < column.levels[-1] / 5:
                return "time"
        if _EVENT.search(text):
            return "event"
        if _STAY.search(text):
            return "stay"
        if _SURVIVES.search(text):
            return "forecast" if column.distinct > 5 else "event"
        if column.is_number and _HAS_UNIT.search(text) and not _NO_SPAN.search(text):
            return "duration"
    return "event" if column.distinct <= 12 and any(map(_names_an_event, column.labels)) else None


@lru_cache(1024)
def _names_an_event(label: str) -> bool:
    return bool(_DIES.search(words := plain_words(label)) or _FOLLOWS.search(words))


def _is_duration(text: str) -> bool:
    return bool(_HAS_UNIT.search(text)) or text in ("follow up", "overall survival", "length of follow up")


def is_death(outcome: Variable) -> bool:
    texts = map(plain_words, (outcome.name, outcome.title, outcome.formula, *outcome.labels[:12]))
    return any(_DIES.search(text) or _SURVIVES.search(text) for text in texts)


def is_readmission(outcome: Variable) -> bool:
    return bool(_READMISSION.search(plain_words(f"{outcome.name} {outcome.title}")))
