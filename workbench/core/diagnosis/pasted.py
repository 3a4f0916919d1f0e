"""Find a patient's findings in pasted text: a laboratory report, a note, or a row of a spreadsheet."""

import csv
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from workbench.core.data.cells import name_key
from workbench.core.data.parts import wholes_of
from workbench.core.data.synonyms import label_meant, likeness, terms
from workbench.core.data.units import is_unit, split_unit
from workbench.core.data.values import BOUND, NUMBER, parse_value
from workbench.core.data.variable import Variable
from workbench.core.diagnosis.findings import read_value, split_findings
from workbench.core.errors import WorkbenchError

LONGEST = 100_000  # characters
_FIELD_END = re.compile(r"[:=：]\s*|\s*[\t|]\s*|\.{2,}\s*|\s+")
_NUMBERS = re.compile(rf"(?:{BOUND})?\s*{NUMBER}(?:\s*/\s*{NUMBER})?", re.IGNORECASE)
_FLAG = re.compile(r"(?:[\s|]*(?:\(?(?:HH?|LL?|[Hh]igh|[Ll]ow|HIGH|LOW)\)?(?![\w/])|[*!↑↓]+))*[\s|]*")
_RANGE = re.compile(rf"[(\[]?\s*(?:(?:{BOUND})\s*{NUMBER}|{NUMBER}\s*[-–]\s*{NUMBER})\s*[)\]]?[\s|]*")
_UNIT = re.compile(r"(?:[x×]\s(?=10))?[^\s,;|()]+")
_MOST_NAME_WORDS = 10
_SIMILAR = "The name is only similar."


@dataclass(frozen=True)
class Match:
    """One value that pasted text gives for a finding."""

    finding: str
    value: str  # as it would be typed
    source: str  # the text that it came from
    shown: str = ""  # as the model reads it, with any conversion
    doubt: str = ""  # why a person should check it; "" if it is sure
    usable: bool = True


@dataclass(frozen=True)
class Pasted:
    matches: list[Match]

    @property
    def findings(self) -> dict[str, str]:
        """The sure matches, as `diagnose` takes them."""
        return {match.finding: match.value for match in self.matches if not match.doubt}


def read_pasted_case(findings: Sequence[Variable], text: str) -> Pasted:
    """Every value in the text that may be one of these findings, in the text's order."""
    if len(text) > LONGEST:
        raise WorkbenchError(f"The text has more than {LONGEST:,} characters. Paste one patient's results.")
    reader = _Reader([finding for finding in findings if not finding.auxiliary])
    lines = [line for line in text.lstrip("\ufeff").splitlines() if line.strip()]
    matches = reader.in_row(lines) or [match for line in lines for match in reader.in_line(line)]
    # Beside "Cholesterol", "HDL cholesterol" is another test.
    named = {match.finding for match in matches if match.doubt != _SIMILAR}
    kept = {
        (m.finding, m.shown or m.value): m for m in matches if m.doubt != _SIMILAR or m.finding not in named
    }
    counts = Counter(match.finding for match in kept.values() if match.usable)
    twice = "It is given more than once."
    return Pasted([replace(m, doubt=m.doubt or twice * (counts[m.finding] > 1)) for m in kept.values()])


class _Reader:
    def __init__(self, findings: list[Variable]) -> None:
        self.findings = findings
        self.variables = {finding.name: finding for finding in findings}
        self.wholes = wholes_of(findings)
        self.names = {whole: {whole} for whole in self.wholes}
        self.names |= {f.name: {split_unit(f.name)[0], split_unit(f.display_name)[0]} for f in findings}
        self.exact = {name_key(name): name for name in self.names}

    def in_row(self, lines: list[str]) -> list[Match]:
        """The matches in a row under its header, or in a bare row that has the training table's columns."""
        for separator in "\t;,":
            rows = [[cell.strip() for cell in row] for row in csv.reader(lines, delimiter=separator)]
            header = rows[0] if rows else []
            if len(rows) > 1 and sum(self.named(name)[1] for name in header) > 1:
                if len(rows) > 2:
                    raise WorkbenchError(
                        f"The text has {len(rows) - 1:,} rows. Paste one patient's, with the header."
                    )
                return [
                    m
                    for name, cell in zip(*rows, strict=False)
                    for m in self.match(name, cell, f"{name}: {cell}")
                ]
            names = list(dict.fromkeys(f.part.whole if f.part else f.name for f in self.findings))
            for start in range(2) if len(rows) == 1 and 0 <= len(header) - len(names) <= 2 else ():
                cells = zip(names, header[start:], strict=False)  # an id may come first, and the outcome last
                matches = [match for name, cell in cells for match in self.match(name, cell, cell)]
                if len(matches) > 1 and all(match.usable for match in matches):
                    return [
                        replace(match, doubt="It is matched by its place in the row.") for match in matches
                    ]
        return []

    def in_line(self, line: str) -> Iterator[Match]:
        """The matches in a line, each of which is a name followed by a value."""
        rest = line.strip(" \t|-•*")
        while rest:
            name, after = self.first_name(rest)
            variable = self.variables.get(finding := self.named(name)[0])
            value, after = _number(after) if _NUMBERS.match(after) else ("", after)
            if not value or (variable and variable.usable and not variable.is_number):
                start = rest[len(name) :].lstrip(" \t|:=：.")
                value, after = self.label(finding, start) if finding or not value else (value, after)
            values = [value]
            while finding and parse_value(value) and _NUMBERS.match(after):  # the results of several days
                value, after = _number(after)
                values.append(value)
            unit = last.unit if (last := parse_value(value)) else ""
            source = " ".join(rest[: len(rest) - len(after)].split()).rstrip(",;")
            for value in values:
                yield from self.match(name, _with_unit(value, unit), source)
            rest = after.lstrip(" \t|,;.")

    def first_name(self, text: str) -> tuple[str, str]:
        """The name that the text begins with, and what follows it."""
        ends = list(_FIELD_END.finditer(text))[:_MOST_NAME_WORDS]
        for end in reversed(ends):
            finding, is_sure = self.named(text[: end.start()])
            takes_words = finding in self.wholes or (is_sure and not self.variables[finding].is_number)
            if is_sure and (takes_words or _NUMBERS.match(text, end.end())):
                return text[: end.start()], text[end.end() :]
        for end in ends:
            if end[0] != " " or _NUMBERS.match(text, end.end()) or text[end.start() - 1] in ",;":
                return text[: end.start()], text[end.end() :]
        return text, ""

    def label(self, finding: str, text: str) -> tuple[str, str]:
        """The text's first words, as far as they are one of the finding's values; and the rest."""
        field = re.split(r"\t|\s{2,}| \| ", text)[0]
        if not finding:
            return "", text
        for end in [
            len(field),
            *(found.start() for found in reversed(list(re.finditer("[,;]", field[:500])))),
        ]:
            if all(match.usable for match in self.match(finding, field[:end].rstrip(" |"), "")):
                return field[:end].rstrip(" |"), text[end:]
        field = re.split("[,;]", field)[0]
        return field, text[len(field) :]

    def named(self, name: str) -> tuple[str, bool]:
        """The finding that a name stands for, or "" for none; and whether that is sure."""
        if found := self.exact.get(name_key(name)):
            return found, True
        stem = split_unit(name.strip(" ,.:"))[0]
        scores = {ours: max(likeness(stem, each) for each in names) for ours, names in self.names.items()}
        best = max(scores.values(), default=0) if any(map(str.isalpha, stem)) else 0
        fits = [ours for ours, score in scores.items() if score == best]
        return (fits[0], best == 1 and len(fits) == 1) if best else ("", False)

    def match(self, name: str, value: str, source: str) -> list[Match]:
        finding, is_sure = self.named(name)
        if not (finding and value):
            return []
        value = value if name == finding else _with_unit(value, split_unit(name)[1])
        doubt = "" if is_sure else _SIMILAR
        try:
            pairs = [(part, str(text)) for part, text in split_findings(self.findings, [(finding, value)])]
            return [
                found for part, text in pairs for found in self.read(Match(part, text, source, "", doubt))
            ]
        except WorkbenchError as error:
            return [Match(finding, value, source, "", error.message, usable=False)] if is_sure else []

    def read(self, match: Match) -> list[Match]:
        variable, typed = self.variables[match.finding], parse_value(match.value)
        if variable.is_number and typed and typed.unit and not variable.measure.own_unit:
            low, high = variable.span or (typed.limit, typed.limit)
            doubt = (
                f"The model records no unit. Its patients had {low:g} to {high:g}: check that this is alike."
            )
            is_age = terms(variable.name) == ("age",) and 40 < high < 125 and typed.unit[0] in "yY"
            match = replace(match, value=typed.text, doubt=match.doubt or doubt * (not is_age))
        is_strange = not variable.is_number and variable.state_of(match.value) is None
        if is_strange and (label := label_meant(match.value, variable.labels)):
            match = replace(match, value=label)
        entry = read_value(variable, match.value)
        if entry is None:
            return []
        doubt = match.doubt or "It is outside the training range." * entry.out_of_range
        return [replace(match, shown=entry.conversion or entry.shown, doubt=doubt)]


def _with_unit(value: str, unit: str) -> str:
    """A bare number with the unit that its line or its heading gives."""
    return f"{value} {unit}".strip() if (typed := parse_value(value)) and not typed.unit else value


def _number(text: str) -> tuple[str, str]:
    """The result that the text begins with, with its unit but no flag or reference range; and the rest."""
    found = _NUMBERS.match(text)
    assert found is not None
    value, rest = found[0].strip().rstrip(".,"), text[found.end() :]
    if re.match(r"[-–/:.,]\d", rest):  # a date, a time or a range
        return "", re.sub(r"^\S+", "", rest)
    unit = ""
    for _ in range(2):  # the unit may stand before the range, or after it
        if not re.match(r" ?[LlHh]/", rest):
            rest = _FLAG.sub("", rest, count=1)
        word = _UNIT.match(rest)
        if word and not unit and (is_unit(word[0]) or re.search(r"\D/\D", word[0])):
            unit, rest = word[0].rstrip("."), _FLAG.sub("", rest[word.end() :], count=1)
        if reference := _RANGE.match(rest):
            rest = rest[reference.end() :]
    return f"{value} {unit}".strip(), rest
