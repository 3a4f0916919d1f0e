"""Find the table in a grid: under its titles, above its footer, without empty rows and columns."""

import re
import unicodedata
from collections import Counter

import numpy as np
import pyarrow.compute as pc
from msgspec.structs import replace

from workbench.core.data.notice import Notice, Remedy
from workbench.core.data.reading import limits
from workbench.core.data.reading.column_types.distinct import GUARDED
from workbench.core.data.reading.layout import row_kinds
from workbench.core.data.reading.layout.cell_grid import Grid
from workbench.core.data.reading.layout.header_rows import count_headings, read_header
from workbench.core.data.reading.options import ReadOptions
from workbench.core.data.reading.raw import SKIP_RAGGED, Declared, RawTable, Rows
from workbench.core.errors import WorkbenchError
from workbench.core.phrases import counted, named, quoted

SAMPLE = 80  # rows at each end by which the layout is judged
_FEWEST_SAMPLED, _SAMPLE_CELLS = 16, 100_000  # in a wide table
_FEW_SHORT_ROWS = 20  # more come from a program that leaves out empty last cells


def find_table(grid: Grid, options: ReadOptions) -> RawTable:
    """The table in the grid, with notices of the rows that were left out."""
    width, place = len(grid.columns), grid.numbering.place
    is_used = np.ones(grid.height, bool)
    is_used[grid.rows_equal_to([""] * width)] = False
    is_used[[row for row, cells in grid.ragged.items() if cells > width]] = True
    after_blank = ~np.concatenate([[True], is_used[:-1]])
    rows = np.flatnonzero(is_used)
    rows = rows[rows >= (options.skip_rows or 0)]
    if not len(rows):
        raise WorkbenchError("it has no rows." if options.skip_rows else "it is empty.")
    notices: list[Notice] = []

    def leave_out(kind: str, part: Rows, what: str, ask: str = "") -> None:
        if len(part):
            text = quoted(" ".join(filter(None, grid.cells(part[:1])[0])))
            remedy = Remedy("Leave out another number of rows", ask=ask) if ask else None
            notices.append(Notice(kind, f"Left out {place(part.tolist())} as {what}: {text}.", remedy=remedy))

    sample = min(SAMPLE, max(_FEWEST_SAMPLED, _SAMPLE_CELLS // width))
    head = grid.cells(rows[:sample])
    if options.skip_rows is None:
        for at, row in enumerate(rows[: len(head) - 1].tolist()):
            if grid.ragged.get(row, 0) <= width:
                break
            head[at] = [" ".join(head[at]), *[""] * (width - 1)]  # a title with separators in it
        titles = row_kinds.count_titles(head, after_blank[rows[:sample]].tolist())
        titles -= count_headings(head, after_blank[rows[:sample]].tolist(), titles)
        leave_out("title_rows", rows[:titles], "notes above the table", "skip_rows")
        rows, head = rows[titles:], head[titles:]
    options = replace(options, skip_rows=int(rows[0]))

    # R writes no name above its row names, so the header is one cell short.
    row_names = grid.ragged.get(int(rows[0])) == width - 1 and _are_row_names(grid, rows[1:sample], head[1:])
    first = ["", *head[0][:-1]] if row_names else head[0]
    header = row_kinds.is_header(first, head[1:]) if options.header is None else options.header
    names, declared = [""] * width, [Declared()] * width
    if header:
        if grid.ragged.get(int(rows[0]), 0) > width:
            raise WorkbenchError(
                f"the header on {place([int(rows[0])])} has {grid.ragged[int(rows[0])]} names, "
                f"but the rows have {width} cells.",
                Remedy("If it is a title, skip it", options={"skip_rows": int(rows[0]) + 1}),
            )
        found = read_header([first, *head[1:]], after_blank[rows[:sample]].tolist())
        names, declared, rows = found.names, found.declared, rows[1:]
        for (kind, what), count in Counter(found.extra).items():
            leave_out(kind, rows[:count], what)
            rows = rows[count:]
        repeats = grid.rows_equal_to(head[0], (options.skip_rows or 0) + 1)
        if len(repeats) and width > 1 and row_kinds.is_header(first, head[1:]):
            leave_out("repeated_header", repeats, "a repeat of the header")
            rows = rows[~np.isin(rows, repeats)]
    elif options.header is None:
        message = "The first row looks like a patient's, so the columns were numbered."
        notices.append(Notice("no_header", message, remedy=Remedy("Read it as names", {}, {"header": True})))

    footers = options.footer_rows
    if footers is None:
        footers = row_kinds.count_footers(grid.cells(rows[-sample:]), after_blank[rows[-sample:]].tolist())
        what = "notes or totals below the table"
        leave_out("footer_rows", rows[len(rows) - footers :], what, "footer_rows")
    rows = rows[: max(0, len(rows) - footers)]
    if width == 1 and len(rows):
        rows = np.arange(rows[0], rows[-1] + 1)  # in a single column, an empty line is a patient's gap
    rows = _without_ragged(grid, rows, options.skip_ragged, notices)
    if not len(rows):
        raise WorkbenchError("it has names for its columns, but no rows.")
    limits.check_size(len(rows), width)
    if empty := int((~is_used[rows[0] : rows[-1]]).sum()) * (width > 1):
        notices.append(Notice("empty_rows", f"Left out {counted(empty, 'empty row')} within the table."))

    table = RawTable([], [], replace(options, header=header, footer_rows=footers), notices=notices)
    table.numbering, table.rows = grid.numbering, rows
    for position, (name, column) in enumerate(zip(names, grid.select(rows), strict=True)):
        if name or pc.any(pc.not_equal(pc.utf8_trim_whitespace(column), "")).as_py():
            table.declared[len(table.names)] = declared[position]
            table.positions.append(position)
            table.names.append(name)
            table.columns.append(column)
    if header and row_names:
        table.names[0] = "row name"
        table.declared[0] = Declared(excluded=True)
        message = "Each row has one cell more than the header, as R writes them. The first is 'row name'."
        notices.append(Notice("row_names", message, "row name"))
    return table


def _are_row_names(grid: Grid, rows: Rows, cells: list[list[str]]) -> bool:
    whole = [row for at, row in zip(rows.tolist(), cells, strict=False) if at not in grid.ragged]
    firsts = [row[0] for row in whole]
    if not whole or (not any(row[-1] for row in whole) and firsts[0] != "1"):
        return False  # a separator ends each row
    return len(set(firsts)) == len(firsts) and all(firsts)


def _without_ragged(grid: Grid, rows: Rows, skip: bool, notices: list[Notice]) -> Rows:
    """The rows to keep. A long row is refused, since its cells have moved; a short one may lack its last."""
    if not grid.ragged:
        return rows
    width, place = len(grid.columns), grid.numbering.place
    is_ragged = np.isin(rows, list(grid.ragged))
    ragged = rows[is_ragged].tolist()
    if not ragged:
        return rows
    if skip:
        notices.append(Notice("ragged", f"Left out {place(ragged)}, for not having {width} cells."))
        return rows[~is_ragged]
    if long := [row for row in ragged if grid.ragged[row] > width]:
        raise WorkbenchError(
            f"there are too many cells on {place(long)}: {grid.ragged[long[0]]}, "
            f"where the table has {width} columns. Put a cell that holds the separator in quotation marks.",
            SKIP_RAGGED,
        )
    if len(ragged) <= _FEW_SHORT_ROWS:
        profile = row_kinds.ColumnKinds.of(grid.cells(rows[~is_ragged][:SAMPLE]))
        if moved := [row for row in ragged if profile.has_moved(grid.cells(np.array([row]))[0])]:
            raise WorkbenchError(
                f"there are too few cells on {place(moved)}: {grid.ragged[moved[0]]}, where the "
                f"table has {width} columns, and they do not fit the columns.",
                SKIP_RAGGED,
            )
    message = (
        f"There are fewer than {width} cells on {place(ragged)}. "
        "The last columns were read as gaps there, which is wrong if a cell is missing earlier in the row."
    )
    notices.append(Notice("ragged", message, remedy=SKIP_RAGGED, serious=True))
    return rows


def distinct_names(names: list[str]) -> tuple[list[str], list[Notice]]:
    """The names made distinct and non-empty, with a notice of those that changed."""
    names = [re.sub(GUARDED, r"\1", name) if name.startswith("'") else name for name in names]
    names = [" ".join(unicodedata.normalize("NFC", name).replace("\ufeff", "").split()) for name in names]
    taken, seen, renamed = set(names), set(), []
    for position, name in enumerate(names):
        if not name or name in seen:
            stem = name or f"column {position + 1}"
            candidates = (stem if copy == 1 else f"{stem} ({copy})" for copy in range(1, len(names) + 2))
            names[position] = next(new for new in candidates if new not in taken)
            taken.add(names[position])
            renamed.append(names[position])
        seen.add(name)
    if not renamed or seen == {""}:
        return names, []
    message = f"Columns with no name, or with another's, are called {named(renamed)}."
    return names, [Notice("renamed", message)]
