from pypdf import PdfReader

from tests.support.clinic import flu_model
from workbench.core.report.document.blocks import Document
from workbench.core.report.document.pictures import save_picture
from workbench.core.report.document.saving import save_document
from workbench.core.report.graph.figure import network_picture


def test_a_document_can_hold_the_network(tmp_path):
    picture = network_picture(flu_model())
    save_document(Document("Flu", [picture]), tmp_path / "a.pdf")
    (page,) = PdfReader(tmp_path / "a.pdf").pages
    assert len(page.images) == 1 and f"Figure 1. {picture.caption}" in page.extract_text()


def test_the_same_model_gives_the_same_file(tmp_path):
    for name in ("a.svg", "b.svg"):
        save_picture(network_picture(flu_model()), tmp_path / name)
    assert (tmp_path / "a.svg").read_bytes() == (tmp_path / "b.svg").read_bytes()
    assert b">Temperature<" in (tmp_path / "a.svg").read_bytes()
