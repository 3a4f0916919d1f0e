"""Keep notices few: many of one kind become one, with one remedy for all."""

from collections import defaultdict
from collections.abc import Iterable

from msgspec.structs import replace

from workbench.core.data.notice import Notice
from workbench.core.phrases import named

MOST_OF_A_KIND = 3

# What many columns have in common, after "12 columns".
_IN_COMMON = {
    "codes": "were read as labels, since they hold lists, or codes that would lose digits as numbers",
    "constant": "hold one value, and can tell nothing",
    "date": "hold dates, which are not used as findings",
    "date_order": "hold dates that were read day first",
    "empty": "are empty",
    "fewer_intervals": "have too few different values for the intervals asked",
    "gap_label": "hold words such as NA or None, which were kept as labels",
    "gap_label_as_gap": "hold words such as NA, which count as gaps there",
    "identifier": "look like identifiers and are set aside",
    "integer_codes": "hold whole numbers that may be codes for labels",
    "leak": "each all but give the outcome away, so exclude those that are not known beforehand",
    "mixed": "mix numbers and words, and were read as labels",
    "mostly_empty": "are more than half empty",
    "no_cut": "get no cut from MDL, so the model will not use them",
    "pooled": "have many labels, the rarest of which are pooled",
    "spelling": "have labels spelled in several ways, each read under its commonest spelling",
}


def brief(notices: Iterable[Notice]) -> list[Notice]:
    """The notices in their order, with each numerous kind joined into one that names the columns."""
    kinds: dict[tuple[str, bool], list[Notice]] = defaultdict(list)
    for notice in notices:
        kinds[notice.kind, notice.serious].append(notice)
    shown: list[Notice] = []
    for same in kinds.values():
        numerous = len(same) > MOST_OF_A_KIND * (1 + 2 * same[0].serious) and all(n.column for n in same)
        shown += [_joined(same)] if numerous else same
    return shown


def _joined(notices: list[Notice]) -> Notice:
    first = notices[0]
    names = list(dict.fromkeys(str(notice.column) for notice in notices))
    if first.kind in _IN_COMMON:
        message = f"{len(names):,} columns {_IN_COMMON[first.kind]}: {named(names, 10)}."
    else:
        message = f"{first.message} There are cells of that kind in {named(names[1:], 10)} too."
    remedies = [notice.remedy for notice in notices if notice.remedy]
    changes = {name: change for remedy in remedies for name, change in remedy.changes.items()}
    # One click must not put a whole set of identifiers into a model.
    remedy = None
    if remedies and first.kind != "identifier":
        remedy = replace(remedies[0], label=remedies[0].label.replace(" it", " them"), changes=changes)
    return Notice(first.kind, message, None, remedy, first.serious, tuple(names))
