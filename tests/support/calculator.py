"""Compare a calculator page with the workbench on random cases."""

import json

import numpy as np
import pytest

from workbench.core.diagnosis.conflict import ImpossibleFindings
from workbench.core.diagnosis.diagnose import diagnose
from workbench.core.errors import WorkbenchError
from workbench.core.report.diagnosis.cautions import WordedDiagnosis

ASK = """([findings, options]) => {
    try { return JSON.stringify(workbench.diagnose(findings, options)); }
    catch (error) { return JSON.stringify({ error: error.message }); }
}"""


def ask(page, findings, **options):
    return json.loads(page.evaluate(ASK, [findings, options]))


def random_cases(model, seed, count):
    """From no findings to all. Numbers fall on cuts, between them and outside the training range."""
    rng = np.random.default_rng(seed)

    def value(finding):
        if len(finding.labels) > 1 and rng.random() < 0.15:
            chosen = rng.choice(finding.labels, 2, replace=False).tolist()
            # JavaScript puts an object's whole-number keys first, in order.
            chosen.sort(key=lambda label: int(label) if label.isdecimal() else np.inf)
            return [
                chosen,
                dict(zip(chosen, (4, 1), strict=True)),
                "{}:1 or {}:3".format(*chosen),
                chosen[0],
            ][rng.integers(4)]
        if not finding.cuts:
            return 1.0 if finding.is_number else str(rng.choice(finding.labels))
        low, high = finding.span or (finding.cuts[0] - 1, finding.cuts[-1] + 1)
        number = (
            rng.choice(finding.cuts) if rng.random() < 0.2 else low + (high - low) * rng.uniform(-0.05, 1.05)
        )
        return round(float(number), 6)

    findings = [finding for finding in model.findings if finding.labels and not finding.auxiliary]
    for known in np.linspace(0, 1, count):
        yield {finding.name: value(finding) for finding in findings if rng.random() < known}


def assert_close(given, expected, where=()):
    if isinstance(expected, dict):
        for key, value in expected.items():
            assert_close(given[key], value, (*where, key))
    elif isinstance(expected, list | tuple):
        assert len(given) == len(expected), (where, given, expected)
        for place, pair in enumerate(zip(given, expected, strict=True)):
            assert_close(*pair, (*where, place))
    else:
        assert given == (pytest.approx(expected, abs=2e-7) if isinstance(expected, float) else expected), (
            f"{given!r} is not {expected!r} at {where}"
        )


def assert_agrees(page, model, findings, **options):
    """The page gives the workbench's answer, reasons, next tests and cautions, or its refusal."""
    given = ask(page, findings, **options)
    try:
        diagnosis = WordedDiagnosis.of(diagnose(model, findings, **options))
    except WorkbenchError as error:
        assert "error" in given, error.message
        assert given["error"] == error.message or not isinstance(error, ImpossibleFindings)
        return None
    expected = diagnosis.to_dict()
    assert "error" not in given, given
    assert not expected.pop("approximate")
    for test in expected["next_tests"]:
        del test["cost"]
    for name, size in ("influences", "weight"), ("next_tests", "information"):
        # Equals may come in either order.
        assert_close(*([abs(each[size]) for each in answer[name]] for answer in (given, expected)), (name,))
        for answer in given, expected:
            answer[name] = {each["finding"]: each for each in answer[name]}
    assert_close(given, expected, (findings,))
    return diagnosis
