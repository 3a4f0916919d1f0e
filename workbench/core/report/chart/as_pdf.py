"""Set a points chart on one sheet."""

import io
import math
from collections.abc import Sequence
from itertools import groupby, product
from typing import Any

import numpy as np
from reportlab import platypus
from reportlab.lib.enums import TA_RIGHT
from reportlab.lib.pagesizes import A4
from reportlab.pdfgen.canvas import Canvas

from workbench.core.errors import WorkbenchError
from workbench.core.model.model import Model
from workbench.core.phrases import counted, listed
from workbench.core.report import model_card
from workbench.core.report.chart.points_chart import SIMULATED, Bands, Item, PointsChart, points_chart
from workbench.core.report.colors import LIGHT
from workbench.core.report.diagnosis.sentences import meant_for
from workbench.core.report.diagnosis.templates import NOT_VALIDATED
from workbench.core.report.document.as_pdf import text_style
from workbench.core.report.document.fonts import BOLD, FONT, markup
from workbench.core.report.document.fonts import width as text_width
from workbench.core.report.score.points import POINTS_PER_NAT, SCALE, signed
from workbench.core.report.wording import DISCLAIMER, percent

_MARGIN, _GAP = 36, 10
_HEIGHT = 792 - 2 * _MARGIN  # it fits a Letter sheet too
_SIZES = (11, 10, 9, 8, 7.5, 7, 6.5, 6, 5.5, 5)  # of the type, of which the largest that fits is taken
_EVERY = (0, 0), (-1, -1)
_RULED = ("BACKGROUND", (0, 0), (-1, 0), LIGHT.hover), ("LINEBELOW", (0, 1), (-1, -1), 0.3, LIGHT.outline)


def chart_pdf(model: Model) -> bytes:
    """The sheet. A model that is no score is refused, and so is a score that would not be legible."""
    if model.score is None:
        raise WorkbenchError(
            f"Only a risk score has a points chart, and this model is not one ({model_card.method(model)}). "
            "A calculator, as .html, takes any model."
        )
    chart, width = points_chart(model), A4[0] - 2 * _MARGIN
    rounding = _rounding(chart)
    names = [side.finding.display_name for item in chart.items for side in item.sides]
    unbroken = max([12.0, *(text_width(word, BOLD, 1) + 1 for name in names for word in name.split())])
    # A long name is broken only if the type would else be small.
    for size, ems in [*product(_SIZES[:6], [unbroken]), *product(_SIZES, (12, 9, 7))]:
        if not (story := _Sheet(chart, size, ems, width).story(rounding)):
            continue
        heights = [part.wrap(width, _HEIGHT)[1] + part.getSpaceBefore() for part in story]
        if sum(heights) <= _HEIGHT:
            break
    else:
        raise WorkbenchError(
            f"A chart of {counted(len(chart.items), 'finding')} and {len(model.classes)} outcomes "
            "does not fit on one page. Learn a score with fewer findings, or share a calculator, as .html."
        )
    content = io.BytesIO()
    canvas = Canvas(content, A4, invariant=True, initialFontName=FONT)
    canvas.setTitle(_title(chart))
    canvas.setAuthor("")
    for part, below in zip(story, np.cumsum(heights), strict=True):
        part.drawOn(canvas, _MARGIN, A4[1] - _MARGIN - below)
    canvas.save()
    return content.getvalue()


def _title(chart: PointsChart) -> str:
    one = f" = {chart.model.classes[chart.outcomes[0]]}" * (len(chart.outcomes) == 1)
    return f"Points chart: {chart.model.outcome.display_name}{one}"


def _rounding(chart: PointsChart) -> str:
    usual, most, worst = 100 * np.quantile(chart.rounding_errors(), [0.5, 0.95, 1])
    return (
        f"Rounding to bands and whole points moves the risk by {usual:.1f} percentage points for a typical "
        f"patient, by up to {most:.1f} for 95 in 100, and by {worst:.1f} at the most, among {SIMULATED:,} "
        "patients simulated from the model."
    )


def _heading(bands: Bands) -> str:
    """A finding's name, with a number's unit and its range in training."""
    finding, about = bands.finding, bands.finding.training_range
    return (
        f"<font name='{BOLD}'>{markup(finding.display_name)}</font>"
        + f" ({markup(about).replace(' to ', '&nbsp;to&nbsp;')})" * bool(about)
    )


def _rows(item: Item) -> list[tuple[str, list[int]]]:
    """Each band's label and points. In a long list of labels, those with the same points share a row."""
    rows = list(zip(item.sides[0].labels, item.points.tolist(), strict=True))
    if len(rows) <= 8 or item.sides[0].finding.is_number:
        return rows
    alike = groupby(sorted(rows, key=lambda row: row[1]), key=lambda row: row[1])
    return [("; ".join(label for label, _ in same), points) for points, same in alike]


class _Sheet:
    """The chart's parts, in one size of type, with room for labels of at least so many ems."""

    def __init__(self, chart: PointsChart, size: float, ems: float, width: float) -> None:
        self.chart, self.size, self.width = chart, size, width
        self.many = len(chart.outcomes) > 1
        longest = max(
            len(signed(each))
            for points in (chart.base, *(item.points for item in chart.items))
            for each in points.ravel().tolist()
        )
        self.figure = (0.64 * longest + 0.6 if self.many else 3.4) * size  # the width of a column of points
        self.columns = int((width + _GAP) / (self.figure * len(chart.outcomes) + ems * size + _GAP))
        self.body = text_style(size, leading=1.2 * size)

    def story(self, rounding: str) -> list[Any]:
        """From top to bottom; nothing if even one column is too wide."""
        if not self.columns:
            return []
        model, small = self.chart.model, min(self.size, 7.5)
        warnings = [NOT_VALIDATED] * (not model.card.validation) + [
            each.message for each in model.card.doubts
        ]
        shown = [model.outcome, *(side.finding for item in self.chart.items for side in item.sides)]
        meanings = (
            f"{each.display_name}: {meaning.rstrip('.')}."
            for each in dict.fromkeys(shown)
            for meaning in filter(None, [each.formula, model.card.definitions.get(each.name)])
        )
        about = " ".join([meant_for(model), *meanings]).strip()
        return [
            self._text(_title(self.chart), size=15, font=BOLD),
            *(self._text(text, spaceBefore=3, textColor=LIGHT.warning) for text in warnings),
            *([self._text(about, spaceBefore=3)] if about else []),
            self._step("1. Find each finding's points, and add them up"),
            self._text(self._instructions(), spaceBefore=1),
            self._items(),
            *self._pairs(),
            *(self._shares() if self.many else self._risks()),
            self._text(rounding, spaceBefore=8),
            self._text(model_card.brief(model), small, spaceBefore=3),
            *([self._text(model_card.edits(model), small, spaceBefore=3)] if model.card.edits else []),
            self._text(DISCLAIMER, small, spaceBefore=3),
        ]

    def _text(self, text: str, size: float = 0, font: str = FONT, **more: Any) -> Any:
        size = size or self.size
        return platypus.Paragraph(markup(text), text_style(size, font, leading=1.25 * size, **more))

    def _step(self, text: str) -> Any:
        return self._text(text, self.size + 2, BOLD, spaceBefore=9)

    def _letters(self) -> list[str]:
        return [chr(ord("A") + place) for place in range(len(self.chart.outcomes))]

    def _instructions(self) -> str:
        if not self.chart.items:
            return "No finding earns a whole point, so every patient has the same risk."
        names = [
            f"{letter} is '{label}'"
            for letter, label in zip(self._letters(), self.chart.model.classes, strict=False)
        ]
        each = f"Keep a total for each outcome: {listed(names, 26)}. " * self.many
        return (
            f"{each}A band includes its lower end. Brackets give the range in training. "
            "An unknown finding counts 0, which makes the risk rougher than stated below."
        )

    def _looks(self, *more: tuple[Any, ...]) -> list[tuple[Any, ...]]:
        padding = {"LEFT": 2, "RIGHT": 2, "TOP": 0.1 * self.size, "BOTTOM": 0.15 * self.size}
        return [
            ("FONT", *_EVERY, FONT, self.size, 1.2 * self.size),
            ("VALIGN", *_EVERY, "MIDDLE"),
            *((f"{side}PADDING", *_EVERY, room) for side, room in padding.items()),
            *more,
        ]

    def _block(self, heading: str, rows: Sequence[tuple[str, Sequence[int]]]) -> Any:
        """A heading, with a box to write in or the outcomes' letters, over rows of points."""
        width, count = (self.width + _GAP) / self.columns - _GAP, len(self.chart.outcomes)
        cells = [[platypus.Paragraph(heading, self.body), *(self._letters() if self.many else [""])]]
        cells += [[self._text(label), *map(signed, points)] for label, points in rows]
        looks = self._looks(*_RULED, ("ALIGN", (1, 0), (-1, -1), "RIGHT"), *([] if self.many else _box(1)))
        return platypus.Table(
            cells,
            [width - count * self.figure, *[self.figure] * count],
            style=looks,
            spaceBefore=0.6 * self.size,
        )

    def _items(self) -> Any:
        """The findings in columns of even height, the strongest first."""
        base = self._block(f"<font name='{BOLD}'>Base</font>", [("every patient", self.chart.base.tolist())])
        blocks = [base] if self.chart.base.any() or not self.chart.items else []
        blocks += [
            self._block(_heading(item.sides[0]), _rows(item))
            for item in self.chart.items
            if len(item.sides) == 1
        ]
        return self._in_columns(blocks, self.columns)

    def _pairs(self) -> list[Any]:
        pairs = [self._pair(item) for item in self.chart.items if len(item.sides) == 2]
        narrow = all(pair.wrap(self.width, _HEIGHT)[0] < self.width / 2 for pair in pairs)
        return [self._in_columns(pairs, 2)] if pairs and narrow else pairs

    def _in_columns(self, blocks: Sequence[Any], count: int) -> Any:
        heights = [block.wrap(self.width, _HEIGHT)[1] + block.getSpaceBefore() for block in blocks]
        tallest = sum(heights) / count
        while len(columns := _fill(blocks, heights, tallest)) > count:
            tallest += self.size / 2
        looks = self._looks(
            ("VALIGN", *_EVERY, "TOP"), ("LEFTPADDING", *_EVERY, 0), ("RIGHTPADDING", *_EVERY, 0)
        )
        return platypus.Table([columns], (self.width + _GAP) / count, style=looks, spaceBefore=4)

    def _pair(self, item: Item) -> Any:
        """Further points for two findings, as a grid. The one with more bands goes down the side."""
        turned = item.points.shape[1] > item.points.shape[0]
        (down, across), points = (
            (item.sides[::-1], item.points.swapaxes(0, 1)) if turned else (item.sides, item.points)
        )
        names = [f"<font name='{BOLD}'>{markup(side.finding.display_name)}</font>" for side in (down, across)]
        order = f" ({' '.join(self._letters())})" * self.many
        title = platypus.Paragraph(f"Also, for {names[0]} (down) with {names[1]} (across){order}", self.body)
        count = len(across.labels)
        cells = [
            [title, *[""] * count],
            ["", *(self._text(label, alignment=TA_RIGHT) for label in across.labels)],
        ]
        for label, row in zip(down.labels, points.tolist(), strict=True):
            cells.append(
                [
                    self._text(label),
                    *(self._text(" ".join(map(signed, each)), alignment=TA_RIGHT) for each in row),
                ]
            )
        width = self.width if self.many or count > 7 else (self.width - _GAP) / 2
        looks = self._looks(*_RULED, ("SPAN", (0, 0), (-2, 0)), *([] if self.many else _box(count)))
        return platypus.Table(
            cells,
            [1.7 * width / (count + 1.7), *[width / (count + 1.7)] * count],
            style=looks,
            spaceBefore=0.6 * self.size,
        )

    def _risks(self) -> list[Any]:
        chart, card = self.chart, self.chart.model.card
        low, high = (
            chart.base[0] + sum(end([0, *item.points.ravel()]) for item in chart.items)
            for end in (np.min, np.max)
        )
        totals = np.arange(low, high + 1)
        risks = chart.risks(totals[:, None])[:, 0]
        # Under a tenth of the usual risk, and over 99%, finer steps would tell little.
        floor = 0.01 if chart.model.outcome.shares[chart.outcomes[0]] >= 0.1 else 0
        texts = ["<1%" if risk < floor else ">99%" if risk > 0.99 else percent(risk) for risk in risks]
        runs = [
            (text, [total for _, total in run])
            for text, run in groupby(zip(texts, totals.tolist(), strict=True), key=lambda pair: pair[0])
        ]
        entries = [(_totals_text(run, totals), text) for text, run in runs]
        notes = [
            SCALE,
            f"The prevalence in training was {percent(chart.model.outcome.shares[chart.outcomes[0]])}.",
        ]
        if card.threshold is not None and (reaching := totals[risks >= card.threshold]).size:
            notes.append(
                f"A total of {signed(reaching[0])} reaches the threshold of {percent(card.threshold)}."
            )
        return [
            self._step("2. Read the risk for the total:  ________"),
            self._text(" ".join(notes), spaceBefore=1),
            self._lookup(("Total", "Risk"), entries),
        ]

    def _shares(self) -> list[Any]:
        weights = [
            f"{100 * math.exp(-behind / POINTS_PER_NAT):.{0 if behind < 34 else 1}f}" for behind in range(80)
        ]
        runs = [
            (text, [behind for behind, _ in run])
            for text, run in groupby(enumerate(weights), key=lambda pair: pair[1])
        ]
        entries = [(" to ".join(dict.fromkeys(map(str, (run[0], run[-1])))), text) for text, run in runs]
        how = "Its probability is its weight, divided by the sum of all the weights."
        return [
            self._step("2. Weigh each outcome by how far its total lies behind the highest"),
            self._text(how, spaceBefore=1),
            self._lookup(("Behind", "Weight"), [*entries, (f"≥ {len(weights)}", "0")]),
        ]

    def _lookup(self, header: tuple[str, str], entries: Sequence[tuple[str, str]]) -> Any:
        """A long table of two columns, folded to the width of the page."""
        most = int(self.width / (11.5 * self.size))
        rows = math.ceil(len(entries) / most)
        folds = math.ceil(len(entries) / rows)
        padded = [*entries, *[("", "")] * (rows * folds - len(entries))]
        cells = [
            [*header] * folds,
            *([text for entry in padded[row::rows] for text in entry] for row in range(rows)),
        ]
        looks = self._looks(
            ("ALIGN", *_EVERY, "RIGHT"),
            ("LINEBELOW", (0, 0), (-1, 0), 0.6, LIGHT.text),
            ("ROWBACKGROUNDS", (0, 1), (-1, -1), [LIGHT.surface, LIGHT.hover]),
            *(
                ("FONT", (2 * fold + 1, 1), (2 * fold + 1, -1), BOLD, self.size, 1.2 * self.size)
                for fold in range(folds)
            ),
            *(("LINEBEFORE", (2 * fold, 0), (2 * fold, -1), 0.6, LIGHT.text) for fold in range(1, folds)),
        )
        widths = [0.62 * self.width / most, 0.38 * self.width / most] * folds
        return platypus.Table(cells, widths, style=looks, spaceBefore=5)


def _box(column: int) -> list[tuple[Any, ...]]:
    """The looks of a heading's cell in which to write the points."""
    cell = (column, 0), (column, 0)
    return [("BACKGROUND", *cell, LIGHT.surface), ("BOX", *cell, 0.6, LIGHT.text)]


def _totals_text(run: Sequence[int], possible: Any) -> str:
    first, last = signed(run[0]), signed(run[-1])
    if len(run) == 1:
        return first
    return (
        f"≤ {last}"
        if run[0] == possible[0]
        else f"≥ {first}"
        if run[-1] == possible[-1]
        else f"{first} to {last}"
    )


def _fill(blocks: Sequence[Any], heights: Sequence[float], tallest: float) -> list[list[Any]]:
    """The blocks in order, in columns no taller than this unless one block is."""
    columns: list[list[Any]] = []
    room = 0.0
    for block, height in zip(blocks, heights, strict=True):
        if height > room + 1e-6:
            columns.append([])
            room = tallest
        columns[-1].append(block)
        room -= height
    return columns
