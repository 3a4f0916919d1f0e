"""Redraw the pictures in docs/images by working a real window on the hypertension sample.

Run it from the checkout with `python -m docs.screenshots`. With no display, put `xvfb-run -a` in front.
Give the path of support2.csv to redraw the tutorial's picture of it too.
"""

import sys
import tempfile
from pathlib import Path
from unittest.mock import patch

from PIL import Image
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from tests.ui.driver import click, make_window, pick, press, settle, wait_until
from workbench import Study
from workbench.ui.shell.window import MainWindow
from workbench.ui.style.theme import theme
from workbench.ui.widgets import dialogs

IMAGES = Path(__file__).parent / "images"
PATIENT = {
    "age_years": "67",
    "waist_cm": "44 in",
    "general_health": "very good",
    "ethnicity": "Non-Hispanic Black",
}


def visit(window: MainWindow, page: str) -> None:
    click(window.rail.buttons[page])
    settle(window)


def shoot(window: MainWindow, name: str = "") -> None:
    """Save the present page, with a palette of 256 colours to keep the file small."""
    window.banner.dismiss()
    settle(window)
    QTest.qWait(400)  # plots draw once the layout is at rest
    path = IMAGES / f"{name or window.page_name}.png"
    window.grab().save(str(path))
    with Image.open(path) as image:
        small = image.convert("RGB").quantize(256, Image.Quantize.MAXCOVERAGE, dither=Image.Dither.NONE)
    small.save(path, optimize=True)


def learn(window: MainWindow) -> None:
    click(window.page.samples["Hypertension"])
    wait_until(lambda: window.state.fit.model is not None)
    visit(window, "data")
    window.page.select("age_years")
    shoot(window)
    visit(window, "model")
    shoot(window)
    pick(window.page.form.learner, "ccbn")
    wait_until(lambda: "to" in window.page.rival.cells[0, "auc"].text())
    shoot(window, "network")
    pick(window.page.form.learner, "score")
    settle(window)


def validate(window: MainWindow) -> None:
    visit(window, "validate")
    window.page.setup.rivals["logistic"].setChecked(True)
    click(window.page.setup.run)
    wait_until(lambda: window.page.result is not None)


def save_and_reopen(window: MainWindow, path: Path) -> None:
    with patch.object(dialogs, "save_path", return_value=path):
        press(window, "Ctrl+Shift+S")
    with patch.object(dialogs, "open_path", return_value=path):
        press(window, "Ctrl+Shift+O")
    wait_until(lambda: window.state.study.source is None and window.page_name == "diagnose")
    settle(window)


def diagnose(window: MainWindow) -> None:
    for name, keys in PATIENT.items():
        window.page.form.go_to(name)
        QTest.keyClicks(QApplication.focusWidget(), keys)
        settle(window)
    pick(window.page.reasons.across.finding, "age_years")
    window.page.form.search.setFocus()
    shoot(window)


def hold_out(window: MainWindow, support2: Path) -> None:
    study = Study.open(
        support2,
        target="death",
        time="d.time",
        horizon=180,
        units={"d.time": "days"},
        exclude=["surv2m", "sps", "aps", "prg2m", "prg6m", "dnr", "avtisst", "adlp", "adls", "dzgroup"],
        hold_out="dzgroup == 'Cirrhosis'",
        compare="surv6m",
    )
    window.state.study.open(study)
    window.saver.begin(support2.name, None)
    settle(window)
    validate(window)
    tabs = window.page.tabs
    tabs.setCurrentIndex([tabs.tabText(at) for at in range(tabs.count())].index("Side by side"))


def main() -> None:
    IMAGES.mkdir(exist_ok=True)
    with (
        tempfile.TemporaryDirectory() as folder,
        patch.object(dialogs, "ask_unsaved", return_value="discard"),
    ):
        window = make_window(Path(folder))
        theme.apply("light")
        try:
            learn(window)
            validate(window)
            shoot(window)
            save_and_reopen(window, Path(folder) / "hypertension.bnmodel")
            diagnose(window)
            for path in sys.argv[1:]:
                hold_out(window, Path(path))
                shoot(window, "side-by-side")
        finally:
            window.close()


if __name__ == "__main__":
    main()
