"""Tell the columns that name a patient or number the rows from those that describe a patient."""

import re

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from workbench.core.data.cells import cell_text, parse_number
from workbench.core.data.column import Column
from workbench.core.phrases import plain_words

_NUMBER = r"(id|ids|nbr|nr|no|num|number|nummer|numero|key|code|kod|name)"
_PATIENT = (
    r"(patient|patienten|pat|pt|subject|subj|person|participant|paciente|paziente|pacjent\w*|proband\w*)"
)
_NAMES_A_PATIENT = re.compile(
    rf"id|mrn|ssn|seqn|[pu]id|usubjid|ipp|nhc|bsn|pesel|personnummer|(nhs|hosp|hospital|chart) ?(no|number)"
    rf"|({_PATIENT}|record|study|unique {_PATIENT}) ?{_NUMBER}|{_NUMBER} ?(d[eiu]l? )?{_PATIENT}|{_PATIENT}"
    r"|(患者|病人|病案|住院)(编号|番号|号|id)|환자 ?번호"
)
_PART_OF_A_PERSON = re.compile(
    rf"({_PATIENT} ?)?((sur|fore|given|family|first|last|middle|maiden|vor|nach|familien|[fl]) ?name"
    r"|prenom|nom|nombre|apellidos?|nome|cognome|sobrenome|(voor|achter)naam|imie|nazwisko|имя|фамилия|фио"
    r"|姓名|氏名|이름|post ?code|postal code|zip( ?code)?|plz|postleitzahl|code postal"
    r"|((home|street|contact|e ?mail) )?(e ?mail|(tele)?phone|address|initials)( (no|number))?)"
    rf"( (d[eiou]l? |des |of )?{_PATIENT})?"
    r"|.* (first|last|given|family|sur|fore) ?name|given|first|last|etunimi|sukunimi|fornamn|efternamn"
    r"|fornavn|efternavn|etternavn|jmeno|prijmeni|soyad\w*|姓|名"
    r"|(client|resident|child|mother|father|kin)( s)? name"
)
_NAMES_A_RECORD = re.compile(rf"(file |full )?name|filename|(case|encounter|sample) ?{_NUMBER}")
_NAMES_A_SITE = re.compile(
    r"((study|trial) )?(cent(re|er|ro)|hospital|clinic|practice|zentrum|klinik|hopital)( (id|no|code|name))?"
    r"|(study )?site( id)?"
)
# Word stems. Many labels under such a header are terms of medicine; under any other they could be names.
_NAMES_A_VOCABULARY = re.compile(
    r"\b(dx|icd|atc|drg|ward|unit|dept|site|type|class|group|code|rx)s?\b|diagnos[iet]|diagnoz|disease|disorder"
    r"|condition|comorbid|complaint|complicat|s[yi][mn]p?tom|indica[tc]i|\bcause|reason|history|a?etiolog"
    r"|drug|medi[ck]a(t|[mc])|therap(y|ie)|treatment|regimen|antibio|allerg|procedur|operat(ion|ie)|surgery"
    r"|organ(ism|\b)|pathogen|species|erreger|histolog|tumou?r|cancer|mutation|variant|\bgene\b|type\b|categor"
    r"|special(i?ty|ite)|department|service|occupation|country|region|krankheit|maladie|enfermedad|farmac"
    r"|диагноз|препарат|симптом|诊断|診断|診斷|疾病|病名|药|症状|科室|진단|증상"
)
_NAMES_SOMEONE = re.compile(r"\b(by|who|staff|doctor|physician|nurse|surgeon|head|chief|lead|contact)\b")
_NAMES_A_NUMBER = re.compile(r"(.* )?(id|nbr|nr|key|patient|subject)|row|row number|index|unnamed.*")
_MAY_NAME_A_NUMBER = re.compile(r"(.* )?no")  # or nitric oxide, as in FeNO
_LONG = 20_000
_ENOUGH_ROWS = 20  # in fewer, honest measurements are often all different


def all_different(series: pd.Series) -> bool:
    """Whether a long column holds texts that hardly recur, seen without reading each as a label."""
    if len(series) < _LONG or series.dtype.kind != "O":
        return False
    cells = series.array[:_LONG]
    return len(cells.unique()) > 0.9 * _LONG and all(
        parse_number(cell_text(cell)) is None for cell in cells[:20]
    )


def names_a_patient(name: str) -> bool:
    return bool(_NAMES_A_PATIENT.fullmatch(plain_words(name)))


def names_part_of_a_person(name: str) -> bool:
    """Whether a header names something personal that different patients share, such as a first name."""
    return bool(_PART_OF_A_PERSON.fullmatch(plain_words(name)))


def names_a_site(name: str) -> bool:
    return bool(_NAMES_A_SITE.fullmatch(plain_words(name)))


def names_a_vocabulary(name: str) -> bool:
    """Whether a header says that its labels are terms, such as diagnoses, drugs or hospitals."""
    words = plain_words(name)
    return bool(_NAMES_A_VOCABULARY.search(words) or names_a_site(name)) and not _NAMES_SOMEONE.search(words)


def looks_like_identifier(column: Column) -> bool:
    """Whether a column names patients or numbers the rows, which a model must not store."""
    distinct, levels = column.distinct, column.levels
    if distinct < 3 or (levels is not None and (levels[0] % 1 or np.count_nonzero(levels % 1))):
        return False
    words = plain_words(column.name)
    person = any(each.fullmatch(words) for each in (_NAMES_A_PATIENT, _PART_OF_A_PERSON, _NAMES_A_RECORD))
    number = _NAMES_A_NUMBER.fullmatch(words)
    named = person or number or _MAY_NAME_A_NUMBER.fullmatch(words)
    if distinct < 8 and not named:
        return False
    rows = int(np.count_nonzero(~column.gaps))
    if (person and distinct > 10) or (number and distinct > max(30, rows / 20)):
        return True
    if (named or column.levels is None) and distinct > 0.9 * rows:
        return True
    if column.levels is None:
        # Patients who recur have a few rows each. Among diagnoses or drugs, some are common.
        none_common = distinct > rows / 10 and column.counts()[:-1].max() < max(
            rows / 30, 2 * rows / distinct
        )
        return distinct > 50 and bool(distinct > 0.5 * rows or none_common)
    if _are_serial_numbers(column.levels):
        return True
    if rows < _ENOUGH_ROWS or distinct < rows:
        return False
    # A running number, in order or shuffled.
    steps = np.diff(column.codes[~column.gaps])
    return bool((steps > 0).all() or (steps < 0).all() or np.ptp(column.levels) < 2 * rows)


def _are_serial_numbers(levels: NDArray[np.float64]) -> bool:
    """Whether whole numbers all have the same seven or more digits, and are not rounded as counts are."""
    least, most = (len(f"{max(levels[end], 1):.0f}") for end in (0, -1))
    return bool(least == most >= 7 and (levels % 10 > 0).mean() > 0.5)
