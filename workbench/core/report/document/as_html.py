"""A document as one HTML file, with its pictures inside and nothing to fetch."""

from base64 import b64encode
from collections.abc import Sequence
from html import escape

from workbench.core.progress import Progress
from workbench.core.report.colors import LIGHT
from workbench.core.report.document.blocks import Document, Heading, Paragraph, TextTable
from workbench.core.report.document.pictures import render

_STYLE = f"""
body {{ font: 15px/1.5 system-ui, sans-serif; color: {LIGHT.text}; background: {LIGHT.surface};
       max-width: 56rem; margin: 2rem auto; padding: 0 1rem; overflow-wrap: break-word; }}
h1 {{ font-size: 1.6rem; line-height: 1.25; }}
h2 {{ font-size: 1.15rem; margin-top: 2rem; border-bottom: 1px solid {LIGHT.outline}; break-after: avoid; }}
h2 small {{ float: right; font-size: .8rem; font-weight: normal; color: {LIGHT.muted}; margin-top: .35rem; }}
.warning {{ background: {LIGHT.warning_soft}; border-left: 3px solid {LIGHT.warning}; padding: .4rem .7rem; }}
.table {{ overflow-x: auto; margin: 1rem 0; }}
table {{ border-collapse: collapse; width: 100%; font-size: .87rem; font-variant-numeric: tabular-nums; }}
caption {{ text-align: left; font-weight: 600; padding-bottom: .3rem; }}
th, td {{ text-align: left; vertical-align: top; padding: .25rem .5rem;
         border-bottom: 1px solid {LIGHT.border}; }}
th {{ border-bottom-color: {LIGHT.muted}; }}
.figure {{ text-align: right; white-space: nowrap; }}
.bar {{ width: 25%; vertical-align: middle; }}
.bar div {{ height: .7em; print-color-adjust: exact; }}
.note, figcaption {{ font-size: .85rem; color: {LIGHT.muted}; margin: .3rem 0; }}
figure {{ margin: 1rem 0; break-inside: avoid; }}
img {{ max-width: 100%; }}
"""
_BAR = '<td class="bar"><div style="margin-left: {:.1%}; width: {:.1%}; background: {}"></div></td>'


def write(document: Document, progress: Progress) -> bytes:
    title = document.title
    parts = [
        '<!DOCTYPE html>\n<html lang="en">\n<head>\n<meta charset="utf-8">',
        '<meta name="viewport" content="width=device-width, initial-scale=1">',
        f"<title>{escape(title)}</title>\n<style>{_STYLE}</style>\n</head>\n<body>\n<h1>{escape(title)}</h1>",
    ]
    for place, (block, number) in enumerate(document.numbered()):
        progress(place / len(document.blocks))
        if isinstance(block, Heading):
            items = f" <small>TRIPOD+AI {escape(block.items)}</small>" if block.items else ""
            parts.append(f"<h2>{escape(block.text)}{items}</h2>")
        elif isinstance(block, Paragraph):
            style = ' class="warning"' if block.warning else ""
            parts.append(f"<p{style}>{escape(block.text)}</p>")
        elif isinstance(block, TextTable):
            parts.append(_table(block, number))
        else:
            drawing, caption = b64encode(render(block, "svg")).decode(), escape(block.caption)
            parts.append(
                f'<figure><img src="data:image/svg+xml;base64,{drawing}" alt="{caption}">'
                f"<figcaption>{number}{caption}</figcaption></figure>"
            )
    return "\n".join([*parts, "</body>\n</html>\n"]).encode(errors="replace")


def _table(table: TextTable, number: str) -> str:
    def line(tag: str, cells: Sequence[str], more: str = "") -> str:
        styles = [""] * table.labels + [' class="figure"'] * len(cells)
        marked = (f"<{tag}{style}>{escape(cell)}</{tag}>" for cell, style in zip(cells, styles, strict=False))
        return f"<tr>{''.join(marked)}{more}</tr>"

    bars = [_BAR.format(*span) for span in table.bar_spans] or [""] * len(table.rows)
    rows = "\n".join(line("td", row, bar) for row, bar in zip(table.rows, bars, strict=True))
    note = f'<p class="note">{escape(table.note)}</p>' if table.note else ""
    return (
        f'<div class="table"><table><caption>{number}{escape(table.title)}</caption>\n'
        f"<thead>{line('th', table.header)}</thead>\n<tbody>\n{rows}\n</tbody></table>{note}</div>"
    )
