"""The formatting of an OpenDocument sheet."""

from xml.parsers import expat
from zipfile import ZipFile

from workbench.core.data.reading.formats.content import PIECE
from workbench.core.data.reading.formats.formatting import Formatting, Place
from workbench.core.progress import Progress


def read_formatting(archive: ZipFile, name: str, last: Place, progress: Progress) -> Formatting:
    """The formatting as far as `last`, the last cell with a value. Styles often run on to the sheet's end."""
    found, struck_styles = Formatting(), set()
    wanted, style, rows, column = False, "", range(0), 0

    def start(tag: str, about: dict[str, str]) -> None:
        nonlocal wanted, style, rows, column
        if wanted and tag in ("table:table-cell", "table:covered-table-cell"):
            first, column = column, column + int(about.get("table:number-columns-repeated", 1))
            if about.get("office:value-type") == "percentage":
                mark(found.percents, first)
            if about.get("table:style-name") in struck_styles:
                mark(found.struck, first)
            if "table:number-rows-spanned" in about or "table:number-columns-spanned" in about:
                down, across = (int(about.get(f"table:number-{of}-spanned", 1)) for of in ("rows", "columns"))
                found.merged.append(((rows.start, first), (rows.start + down - 1, first + across - 1)))
        elif wanted and tag == "table:table-row":
            stop = rows.stop + int(about.get("table:number-rows-repeated", 1))
            rows, column = range(rows.stop, min(stop, last[0] + 1)), 0
            if about.get("table:visibility", "visible") != "visible":
                found.hidden.update(rows)
        elif tag == "table:table":
            wanted = about.get("table:name") == name
        elif tag == "style:style":
            style = about.get("style:name", "")
        elif about.get("style:text-line-through-style", "none") != "none":
            struck_styles.add(style)

    def mark(cells: dict[int, set[int]], first: int) -> None:
        for each in range(first, min(column, last[1] + 1)):
            cells[each].update(rows)

    parser = expat.ParserCreate()
    parser.StartElementHandler = start
    with archive.open("content.xml") as stream:
        while piece := stream.read(PIECE // 16):
            parser.Parse(piece)
            progress()
    return found
