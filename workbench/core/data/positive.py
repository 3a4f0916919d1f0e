"""Tell from an outcome's labels which of them is the positive one."""

from collections.abc import Sequence

from workbench.core.phrases import plain_words


def _words(text: str) -> frozenset[str]:
    return frozenset(map(plain_words, text.split()))


YES = _words(
    "yes y true t 1 positive pos present detected ja oui sí sim tak ano igen evet kyllä да так ναι 是 有 "
    "はい あり 예 نعم positiv positif positivo positiva pozytywny положительный 阳性 陽性 양성"
)
NO = _words(
    "no n false f 0 negative neg absent none nein non não nee nej nei nie ne nem hayır ei нет ні όχι 否 无 "
    "無 いいえ なし 아니오 لا negativ négatif negativo negativa negatief ujemny отрицательный 阴性 陰性 음성"
)
_ILL = _words(
    "malignant dead died die death deceased expired disease diseased sick ill abnormal case cases event "
    "affected confirmed krank tot verstorben maligne malade décédé décès enfermo muerto fallecido "
    "maligno malato deceduto doente óbito ziek overleden chory zgon болен умер "
    "死亡 患病 恶性 悪性 异常 異常 사망"
)
_WELL = _words(
    "healthy well normal benign control controls alive live lived living survived survivor survival "
    "censored unaffected gesund lebt lebend überlebt benigne gutartig kontrolle sain saine vivant bénin "
    "témoin sano sana vivo viva benigno saudável controle controllo gezond levend frisk terve zdrowy zdravý "
    "sağlıklı здоров здоровый норма жив 健康 正常 良性 存活 生存 对照 정상 건강 생존 سليم"
)
_NEGATIONS = _words(
    "no not non without never free neg negative absent absence excluded ruled "
    "kein keine nicht ohne pas sans sin sem não "
    "senza nessun nessuna geen niet zonder ingen ikke inte ej ei brak bez nie nincs yok değil нет не без "
    "όχι χωρίς 없음 لا غير بدون"
)
# Negations that are written as part of the word.
_PREFIXES = _words("no non not un in a ab nicht nie не 无 無 非 未 不 没有 비")
_SUFFIXES = _words("free frei なし 無し")


def positive_label(labels: Sequence[str]) -> str | None:
    """The label that stands for the disease or the event, or None where the words do not say."""
    if len(labels) != 2 or {"1", "2"} == set(labels):  # beside 2, a 1 could mean either
        return None
    first, second = labels
    lead = _lean(first, second) - _lean(second, first)
    return None if not lead else first if lead > 0 else second


def sounds_healthy(label: str) -> bool:
    return _lean(label, "") < 0


def _lean(label: str, other: str) -> int:
    """1 for a label that reads as the disease, -1 for one that reads as its absence, and else 0."""
    if (sign := label.strip().lower().removesuffix("ve")) in ("+", "-", "-1"):
        return 1 if sign == "+" else -1
    text = plain_words(label)
    if text in YES or text in NO:
        # Alone, a letter could be a type or a sex.
        letter = len(text) == 1 and text.isascii() and text.isalpha()
        return 0 if letter and plain_words(other) not in YES | NO else 1 if text in YES else -1
    words = set(text.split())
    joined, stem = text.replace(" ", ""), plain_words(other).replace(" ", "")
    affixed = joined.removesuffix(stem) in _PREFIXES or joined.removeprefix(stem) in _SUFFIXES
    if affixed and len(stem) < len(joined) and stem and stem in joined:
        return 1 if stem in _WELL else -1
    if words & _NEGATIONS:
        rest = words - _NEGATIONS
        if rest & _WELL:
            return 1
        # "Diabetes without coma" and "non-Hodgkin lymphoma" beside "flu" are diseases all the same.
        denies = rest & (_ILL | set(plain_words(other).split())) or text.split()[0] in _NEGATIONS - {"non"}
        return -1 if denies else 0
    return -1 if words & _WELL else 1 if words & _ILL or "positive" in words else 0
