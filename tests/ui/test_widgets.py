import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QGuiApplication
from PySide6.QtTest import QTest

from tests.ui.driver import settle
from workbench.core.report.colors import DARK, LIGHT
from workbench.ui.style.theme import theme
from workbench.ui.widgets.choices import Segmented
from workbench.ui.widgets.plot import Plot
from workbench.ui.widgets.table import ResultsTable
from workbench.ui.widgets.text import Label


def contrast(first, second):
    """As WCAG 2 defines it."""

    def luminance(color):
        parts = [
            c / 12.92 if c <= 0.04045 else ((c + 0.055) / 1.055) ** 2.4 for c in QColor(color).getRgbF()[:3]
        ]
        return 0.2126 * parts[0] + 0.7152 * parts[1] + 0.0722 * parts[2]

    dark, light = sorted(map(luminance, (first, second)))
    return (light + 0.05) / (dark + 0.05)


@pytest.mark.parametrize("colors", [LIGHT, DARK])
def test_text_is_legible_on_every_background(colors):
    for text in (colors.text, colors.muted, colors.accent, colors.warning, colors.danger):
        for behind in (colors.window, colors.surface, colors.accent_soft):
            assert contrast(text, behind) >= 4.5
    assert contrast(colors.on_accent, colors.accent) >= 4.5
    assert len(set(colors.series)) == 20


def test_markup_in_a_label_takes_the_room_of_its_letters(window):
    label = Label("<b>x</b>")
    assert label.sizeHint().width() >= label.fontMetrics().horizontalAdvance("<b>x</b>")


def test_a_copied_table_keeps_formulas_as_text(window):
    table = ResultsTable("Results")
    table.set_rows(["Label", "Weight"], [["=1+1", "-0.5"], ["a\tb", "2"]])
    QTest.keyClick(table, Qt.Key.Key_C, Qt.KeyboardModifier.ControlModifier)
    assert QGuiApplication.clipboard().text() == 'Label\tWeight\n\'=1+1\t-0.5\n"a\tb"\t2\n'


def test_segments_are_chosen_by_arrows_and_letters(window):
    control, chosen = Segmented("Sex", [(None, "?"), (0, "female"), (1, "male")]), []
    control.chosen.connect(chosen.append)
    for key in (Qt.Key.Key_Right, Qt.Key.Key_M, Qt.Key.Key_Right, Qt.Key.Key_Question):
        QTest.keyClick(control, key)
    control.set_value(1)
    assert chosen == [0, 1, None]


def test_a_plot_follows_the_theme_reads_back_values_and_saves_text_as_typed(window, state, tmp_path):
    def draw(figure):
        axes = figure.add_subplot(xlabel="δ", ylabel="error")
        axes.plot([0, 1, 2], [5, 7, 6], label=r"$5 or \oops$10")
        axes.legend()

    plot, pressed = Plot(state.jobs, "Plot"), []
    plot.pressed.connect(lambda *at: pressed.append(at))
    plot.resize(400, 300)
    plot.show()
    plot.plot(draw)
    for mode, colors in (("dark", DARK), ("light", LIGHT)):
        window.menus.actions[mode].trigger()
        settle(window)
        assert theme.colors is colors and plot.grab().toImage().pixelColor(1, 1).name() == colors.surface
    QTest.mouseClick(plot, Qt.MouseButton.LeftButton, pos=plot.position(1, 6).toPoint())
    assert pressed == [pytest.approx((0, 1, 6), abs=0.02)]
    for suffix in ("svg", "pdf", "png"):
        plot.save(tmp_path / f"plot.{suffix}")
    settle(window)
    assert r"$5 or \oops$10" in (tmp_path / "plot.svg").read_text()
    assert (tmp_path / "plot.pdf").read_bytes().startswith(b"%PDF")
    assert (tmp_path / "plot.png").read_bytes().startswith(b"\x89PNG")
    from workbench.ui.widgets.figures import describe

    assert describe(plot.figure.axes[0], 1.01, 6.99).endswith("δ: 1\nerror: 7")
    plot.deleteLater()
