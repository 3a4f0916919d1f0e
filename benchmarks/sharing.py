"""Calculators' size, speed and distance from the workbench, and what a chart's rounding costs."""

import shutil
import tempfile
import time
import warnings
from pathlib import Path

import numpy as np
from playwright.sync_api import sync_playwright

from tests.support.calculator import ask, random_cases
from workbench import Study, WorkbenchError
from workbench.core.report.chart.points_chart import points_chart

DATA = Path(__file__).resolve().parents[2] / "shared" / "data"
MODELS = [
    ("medical/heart.c.arff", "num", "score"),
    ("hypertension.csv", "hypertension", "score"),
    ("medical/dermatology.arff", "class", "score"),
    ("uci/sonar.arff", "Class", "score"),
    ("hypertension.csv", "hypertension", "ccbn"),
    ("hypertension.csv", "hypertension", "committee"),
]
FASTEST = """() => Math.min(...Array.from({ length: 30 }, () => {
    const start = performance.now();
    workbench.diagnose({});
    return performance.now() - start;
}))"""


def main() -> None:
    warnings.simplefilter("ignore")
    print("table, learner: findings, kB, export s, answer ms, largest difference, rounding (median, 95%)")
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        for number, (table, target, learner) in enumerate(MODELS):
            model, path = (
                Study.open(DATA / table, target=target).learn(learner),
                Path(folder, f"{number}.html"),
            )
            start = time.process_time()
            model.export(path)
            seconds, differences = time.process_time() - start, []
            page.goto(path.as_uri())
            for case in random_cases(model.core, 0, 30):
                try:
                    ours = model.diagnose(case).probabilities
                except WorkbenchError:  # a number too far out
                    continue
                differences += [abs(p - ours[label]) for label, p in ask(page, case)["probabilities"].items()]
            errors = points_chart(model.core).rounding_errors() if model.core.score else [np.nan]
            fields = page.locator("#fields .field").count()
            print(
                f"{table}, {learner}: {fields}, {path.stat().st_size / 1000:.0f}, "
                f"{seconds:.1f}, {page.evaluate(FASTEST):.1f}, {max(differences):.0e}, "
                f"{(100 * np.quantile(errors, [0.5, 0.95])).round(1)}",
                flush=True,
            )


if __name__ == "__main__":
    main()
