"""The page as a clinician uses it."""

import re
from dataclasses import replace

import pytest
from msgspec import structs
from pypdf import PdfReader

from tests.support.calculator import assert_agrees
from tests.support.networks import random_model
from workbench import Study
from workbench.core.data.notice import Doubt
from workbench.core.diagnosis.diagnose import diagnose
from workbench.core.formats.model_file import model_identity
from workbench.core.report.calculator.page import calculator_page
from workbench.core.report.diagnosis import sentences
from workbench.core.report.score.points import about_base, adding_up, point_lines
from workbench.core.report.wording import DISCLAIMER, percent, percent_range

pytestmark = pytest.mark.filterwarnings("ignore::workbench.core.errors.WorkbenchWarning")


@pytest.fixture(scope="module")
def heart(samples):
    return Study.open(samples / "heart-disease.csv", target="coronary narrowing").learn("fbc").core


def field(page, name):
    return page.get_by_role("textbox", name=name, exact=True)


def shown(page, model, findings, **options):
    """Whether the page shows the workbench's answer and sentences for these findings."""
    diagnosis = diagnose(model, findings, outcome=model.card.positive, **options)
    expected = [percent(diagnosis.probabilities[diagnosis.outcome]), sentences.why(diagnosis)]
    assert [page.inner_text(part) for part in ("#probability", "#why")] == expected
    assert page.inner_text("#next") == sentences.what_next(diagnosis)
    assert page.locator("#remarks p").all_text_contents() == sentences.remarks(diagnosis)
    assert page.inner_text("#standing") == sentences.standing(diagnosis)
    return True


def test_a_patient_is_entered_and_cleared_by_keyboard(calculator, heart):
    page = calculator(heart)
    page.keyboard.press("Tab")
    page.keyboard.press("Enter")  # New patient, which goes to the first field
    assert page.evaluate("document.activeElement.closest('.field') === document.querySelector('.field')")
    field(page, "age").focus()
    page.keyboard.type("63")
    page.keyboard.press("Enter")
    assert page.evaluate("!!document.activeElement.closest('.field:not([data-status=set])')")
    page.get_by_role("radiogroup", name="sex").get_by_role("radio", name="unknown").focus()
    page.keyboard.press("ArrowRight")
    assert shown(page, heart, {"age": 63, "sex": "female"})
    page.get_by_role("status").filter(has_text=page.inner_text("#probability")).wait_for()

    page.get_by_role("button", name="New patient").press("Space")
    assert field(page, "age").input_value() == ""
    assert shown(page, heart, {})


def test_a_score_shows_its_interval_and_points_in_a_small_page(calculator, samples):
    model = Study.open(samples / "hypertension.csv", target="hypertension").learn("score").core
    assert len(calculator_page(model)) < 200_000
    page, findings = calculator(model), {"age_years": 67, "waist_cm": 104}
    for name, value in findings.items():
        field(page, name).fill(str(value))
    diagnosis = diagnose(model, findings, outcome="yes")
    assert shown(page, model, findings)
    assert f"95% interval {percent_range(*diagnosis.intervals['yes'])}" in page.inner_text("#headline")
    cells = page.locator("#reasons tbody tr:not(.total) > :not(.bar)").all_text_contents()
    assert cells == [cell for line in point_lines(diagnosis) for cell in line.cells]
    assert page.inner_text("#key") == f"{adding_up(diagnosis)} {about_base(diagnosis)}"


def test_a_typo_takes_the_answer_away_and_a_far_value_is_cautioned(calculator, heart):
    page = calculator(heart)
    field(page, "age").fill("6.3.")
    assert "%" not in page.inner_text("#headline") + page.inner_text("#answer")
    assert field(page, "age").get_attribute("aria-invalid") == "true"
    assert "'6.3.' is not one" in page.inner_text("#cautions")
    field(page, "age").fill("110")
    assert "age = 110 is outside the training range" in page.inner_text("#cautions")
    assert shown(page, heart, {"age": 110})


def test_doubts_definitions_and_the_population_are_in_sight(calculator, heart):
    card = structs.replace(
        heart.card,
        doubts=(Doubt("leak", "'stent' may give the outcome away."),),
        definitions={"age": "In years, at referral"},
        population="Adults with chest pain",
    )
    page = calculator(replace(heart, card=card))
    assert "'stent' may give the outcome away." in page.inner_text("#cautions")
    assert "Adults with chest pain" in page.inner_text("#form")
    assert page.get_by_role("textbox", name="In years, at referral").is_visible()


def test_the_clinics_prevalence_outlasts_a_patient(calculator, heart):
    page = calculator(heart)
    page.get_by_text("Set the prevalence").click()
    page.fill("#prevalence", "5%")
    page.click("#new")
    field(page, "age").fill("63")
    assert shown(page, heart, {"age": 63}, prevalence=0.05)
    page.fill("#prevalence", "150")
    assert "must lie between" in page.inner_text("#cautions")


def test_nothing_is_kept_and_the_policy_allows_nothing_but_the_pages_own_code(calculator, heart):
    page = calculator(heart)
    field(page, "age").fill("63")
    assert page.evaluate("[localStorage.length, sessionStorage.length, document.cookie]") == [0, 0, ""]
    page.goto("about:blank")
    page.go_back()
    assert field(page, "age").input_value() == ""
    policy = page.get_attribute("meta[http-equiv=Content-Security-Policy]", "content")
    assert re.sub(r"'sha256-\S+'", "own", policy) == (
        "default-src 'none'; script-src own; style-src own; form-action 'none'; base-uri 'none'"
    )


def test_names_stay_text_and_a_phone_needs_no_sideways_scrolling(calculator):
    names = [
        "</script><b>x</b>",
        "<!--<script>",
        "$title {outcome} $&",
        "__proto__",
        "年龄\u2028\"'\\",
        "w" * 90,
    ]
    model = random_model(1, findings=6, parents=5)
    findings = [replace(finding, name=name) for finding, name in zip(model.findings, names, strict=True)]
    findings[1] = replace(findings[1], labels=("<i>a</i>", "&amp;", "b" * 80)[: len(findings[1].labels)])
    outcome = replace(model.outcome, name="</title><u>ill</u>", labels=("<s>", "constructor", "{low}"))
    member = replace(model.members[0], variables=(*findings, outcome))
    model = replace(model, findings=tuple(findings), outcome=outcome, members=(member,))
    page = calculator(model, width=375)
    field(page, names[0]).fill("1")
    field(page, names[2]).fill("1")
    assert page.inner_text("#why") == sentences.why(diagnose(model, {names[0]: 1, names[2]: 1}))
    assert sorted(page.locator("#fields .field > label").all_text_contents()) == sorted(names)
    assert page.title() == "</title><u>ill</u>: calculator"
    assert page.locator("b, i, u, s").count() == 0
    assert page.evaluate("document.documentElement.scrollWidth") <= 375
    assert_agrees(page, model, {names[1]: "&amp;", names[4]: 1})


def test_the_printed_page_has_the_findings_the_answer_and_the_model(calculator, heart, tmp_path):
    page = calculator(heart)
    field(page, "age").fill("63")
    page.emulate_media(media="print")
    page.pdf(path=tmp_path / "printed.pdf")
    (sheet,) = PdfReader(tmp_path / "printed.pdf").pages
    text = "".join(sheet.extract_text().replace("ﬁ", "fi").split())
    for expected in (
        "Patient:",
        "age = 63",
        page.inner_text("#probability"),
        model_identity(heart),
        DISCLAIMER,
    ):
        assert "".join(expected.split()) in text
    assert "Newpatient" not in text
