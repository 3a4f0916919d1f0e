"""The formatting of an .xls sheet."""

import io
import re

import xlrd

from workbench.core.data.reading.formats.formatting import Formatting, is_percent
from workbench.core.progress import Progress

_ROW_FLAGS = re.compile(rb"\x08\x02\x10\x00(?=.{12}(.))", re.DOTALL)  # of each ROW record


def read_formatting(content: bytes, name: str, progress: Progress) -> Formatting:
    found = Formatting()
    try:
        book = xlrd.open_workbook(
            file_contents=content,
            logfile=io.StringIO(),
            formatting_info=True,
            on_demand=True,
            ignore_workbook_corruption=True,
        )
        custom = {number: each.format_str for number, each in book.format_map.items()}
        styles = found.by_style(
            (is_percent(style.format_key, custom), bool(book.font_list[style.font_index].struck_out))
            if not style.is_style
            else (False, False)
            for style in book.xf_list
        )
        # xlrd is slow to load a sheet, and most have nothing to find.
        if not styles and not any(flags[0] & 0x20 for flags in _ROW_FLAGS.findall(book.mem)):
            return found
        sheet = book.sheet_by_name(name)
    except Exception as error:  # xlrd raises whatever it trips over
        raise ValueError(error) from error
    found.hidden = {row for row, about in sheet.rowinfo_map.items() if about.hidden}
    for column in range(sheet.ncols if styles else 0):
        progress()
        for row in range(sheet.nrows):
            for cells in styles.get(sheet.cell_xf_index(row, column), ()):
                cells[column].add(row)
    return found
