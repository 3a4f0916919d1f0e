"""Keep notices few: many of one kind become one, with one remedy for all."""

from collections import defaultdict
from collections.abc import Iterable

from msgspec.structs import replace

from workbench.core.data.notice import Notice, Remedy
from workbench.core.phrases import named

MOST_OF_A_KIND = 3
_NAME_VALUES = ("gap_code", "slip")  # each says which cells were changed

# What many columns have in common, after "12 columns".
_IN_COMMON = {
    "after_outcome": "look like records of what happened after the outcome, and are set aside",
    "codes": "were read as labels, since they hold lists, or codes that would lose digits as numbers",
    "constant": "hold one value, and can tell nothing",
    "date": "hold dates, which are not used as findings",
    "date_order": "hold dates that were read day first",
    "empty": "are empty",
    "fewer_intervals": "have too few different values for the intervals asked",
    "follow_up": "look like follow-up times, and are set aside",
    "gap_label": "hold words such as NA or None, which were kept as labels",
    "gap_label_as_gap": "hold words such as NA, which count as gaps there",
    "identifier": "look like identifiers and are set aside",
    "integer_codes": "hold whole numbers that may be codes for labels",
    "leak": "each all but give the outcome away, so exclude those that are not known beforehand",
    "many_labels": "have many labels, which could name people, and are set aside",
    "mixed": "mix numbers and words, and were read as labels",
    "mostly_empty": "are more than half empty",
    "no_cut": "show no clear link to the outcome by themselves, so the network leaves them out",
    "outcome_source": "give the outcome away, which is made from them, and are set aside",
    "pooled": "have labels that few patients have, which are pooled",
    "split": "hold several findings in a cell, and each finding gets a column",
    "spelling": "have labels spelled in several ways, each read under its commonest spelling",
}


def brief(notices: Iterable[Notice]) -> list[Notice]:
    """The notices in their order, with each numerous kind joined into one that names the columns."""
    kinds: dict[tuple[str, bool], list[Notice]] = defaultdict(list)
    for notice in notices:
        kinds[notice.kind, notice.serious].append(notice)
    shown: list[Notice] = []
    for same in kinds.values():
        most = MOST_OF_A_KIND * (3 if same[0].serious or same[0].kind in _NAME_VALUES else 1)
        numerous = len(same) > most and all(notice.column for notice in same)
        shown += [_joined(same)] if numerous else same
    return shown


def _joined(notices: list[Notice]) -> Notice:
    first = notices[0]
    names = list(dict.fromkeys(str(notice.column) for notice in notices))
    if first.kind in _IN_COMMON:
        message = f"{len(names):,} columns {_IN_COMMON[first.kind]}: {named(names, 10)}."
    else:
        message = f"{first.message} There are cells of that kind in {named(names[1:], 10)} too."
    # One click must not put a whole set of identifiers into a model.
    offers = [] if first.kind in ("identifier", "many_labels") else [n.remedies for n in notices if n.remedy]
    remedies = [_for_all(alike) for alike in zip(*offers, strict=False)]
    remedy = remedies[0] if remedies else None
    return Notice(first.kind, message, None, remedy, first.serious, tuple(names), tuple(remedies[1:]))


def _for_all(remedies: tuple[Remedy, ...]) -> Remedy:
    changes = {name: change for remedy in remedies for name, change in remedy.changes.items()}
    return replace(remedies[0], label=remedies[0].label.replace(" it", " them"), changes=changes)
