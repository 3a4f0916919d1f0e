"""A document as plain text, to paste into notes."""

from workbench.core.report.document.blocks import Document, Paragraph, TextTable


def as_text(document: Document) -> str:
    """The paragraphs and tables. A row starts with a bullet, so a spreadsheet takes none for a formula."""
    lines = []
    for block in document.blocks:
        if isinstance(block, Paragraph):
            lines.append("Caution: " * block.warning + block.text)
        elif isinstance(block, TextTable):
            rows = (block.line.format(*row) or ", ".join(row) for row in block.rows)
            lines += ["", block.title, *(f"• {row}" for row in rows), *filter(None, [block.note]), ""]
    return "".join(" ".join(line.split()) + "\n" for line in lines).replace("\n\n\n", "\n\n")
