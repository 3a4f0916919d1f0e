import base64
import csv
import re
from html.parser import HTMLParser

import pytest

from tests.core.evaluation.patients import ILL, patients, validate
from workbench.core.data.schema import Schema
from workbench.core.errors import WorkbenchError
from workbench.core.evaluation.fitting.runner import Plan
from workbench.core.evaluation.validation.external import validate_model
from workbench.core.evaluation.validation.subgroups import break_down
from workbench.core.report.validation import tables
from workbench.core.report.validation.as_data import save_predictions
from workbench.core.report.validation.report import save_report

LABELS = {"no": "$5 or $\\nope", "yes": "=1+1"}
TARGET, FINDING = "<script>x</script>", "<b>cough</b> & co"


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags, self.sources, self.text = set(), [], ""
        self.feed(path.read_text(encoding="utf-8"))

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.sources += [value for name, value in attributes if name in ("src", "href")]

    def handle_data(self, data):
        self.text += f"{data}\n"


@pytest.fixture(scope="module")
def awkward():
    frame = patients().assign(name=[f"Patient Secret{n}" for n in range(240)])
    frame["ill"] = frame["ill"].map(LABELS).astype(object)
    frame.loc[0, "ill"], frame.loc[1:20, "ill"] = None, "<i>third</i>"
    frame["fever"] = frame["fever"].astype(object).where(frame.index != 5, "ask Mrs Secret")
    frame = frame.rename(columns={"ill": TARGET, "cough": FINDING})
    return validate(frame, ("ccbn", "naive_bayes"), Plan(3, 2, 77), Schema(target=TARGET), optimistic=True)


def test_html_is_whole_and_holds_text_as_text(awkward, tmp_path):
    save_report(awkward, tmp_path / "r.html", breakdowns=[break_down(awkward, FINDING)])
    page = Page(tmp_path / "r.html")
    assert not page.tags & {"script", "b", "i", "link"}
    auc = awkward.performance["ccbn"].overall["auc"]
    for expected in (
        TARGET,
        FINDING,
        "<i>third</i>",
        "abc123",
        "\n77\n",
        tables.figure(auc),
        tables.OPTIMISTIC,
    ):
        assert expected in page.text
    for section in ("Cohort", "Methods", "Performance", "Comparison", "Subgroups", "Risk factors"):
        assert f"\n{section}" in page.text
    assert len(page.sources) >= 4
    assert all(source.startswith("data:image/svg+xml;base64,") for source in page.sources)
    everything = page.text + "".join(base64.b64decode(each.split(",")[1]).decode() for each in page.sources)
    assert "Secret" not in everything and str(tmp_path) not in everything
    assert not re.search(r"\bnan\b", page.text, re.IGNORECASE)


def test_pdf_takes_the_same_text(awkward, tmp_path):
    save_report(awkward, tmp_path / "r.PDF", risk_factors=False)
    content = (tmp_path / "r.PDF").read_bytes()
    assert content.startswith(b"%PDF") and content.count(b"/Subtype /Image") == 4
    assert TARGET.encode() in content and str(tmp_path).encode() not in content


def test_an_external_report_compares_the_two_tables(clinic, tmp_path):
    others = patients(seed=1).assign(cough="wet", ill="no")
    save_report(validate_model(validate(clinic).model(), others, ILL), tmp_path / "r.html")
    text = Page(tmp_path / "r.html").text
    assert f"cough\ndry\n{(clinic['cough'] == 'dry').mean():.1%}\n0.0%" in text
    assert f"AUC\n{tables.DASH}\n{tables.DASH}" in text


def test_another_format_is_refused(awkward, tmp_path):
    with pytest.raises(WorkbenchError, match=r"\.pdf or \.docx"):
        save_report(awkward, tmp_path / "r.odt")
    assert not list(tmp_path.iterdir())


def test_predictions_name_the_tables_rows_and_are_safe_in_a_spreadsheet(awkward, tmp_path):
    save_predictions(awkward, tmp_path / "p.csv")
    with (tmp_path / "p.csv").open(encoding="utf-8-sig") as file:
        lines = list(csv.DictReader(file))
    assert len(lines) == 239 * 2 * 2
    for line in lines:
        row, predictions = int(line["row"]), awkward.predictions[line["learner"]]
        assert line["outcome"] == awkward.sample.frame[TARGET][row - 1].replace("=", "'=")
        assert float(line["p_=1+1"]) == predictions.probabilities[int(line["repeat"]) - 1, row - 2, 2]
