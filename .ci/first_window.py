"""Open an installed workbench's window as a newcomer would: on a sample, then on a saved model."""

import sys
from collections.abc import Iterator
from pathlib import Path

connections: list[str] = []
sys.addaudithook(lambda event, _: event.startswith("socket.") and connections.append(event))


def use(window, model: Path) -> Iterator[None]:
    """Each `yield` waits for the work that is under way."""
    from workbench.ui.pages.start.samples import SAMPLES

    for icon in (window.windowIcon(), *(button.icon() for button in window.rail.buttons.values())):
        assert not icon.pixmap(22).isNull(), "an icon is missing"
    assert all(sample.path.is_file() for sample in SAMPLES), "a sample is missing"
    window.pages["start"].samples["Heart disease"].click()
    while window.state.fit.model is None:
        yield
    window.go_to("model")
    while window.page_name != "model":
        yield
    yield
    window.opener.open(model)
    while window.page_name != "diagnose" or window.page.session.diagnosis is None:
        yield
    assert "%" in window.page.answer.probability.text()


def main() -> None:
    from workbench.ui.shell import app

    qt = app.start_qt()
    from PySide6.QtCore import QTimer

    assert Path(app.__file__).is_relative_to(sys.prefix), "this is not the installed package"
    script, failures = None, []

    def step() -> None:
        nonlocal script
        window = next(each for each in qt.topLevelWidgets() if hasattr(each, "rail"))
        script = script or use(window, Path(sys.argv[1]))
        try:
            assert window.banner.level != "error" or not window.banner.message, window.banner.message
            assert not window.state.fit.problem, window.state.fit.problem
            if not window.state.jobs.shown:
                next(script)
        except Exception as end:
            failures.extend([] if isinstance(end, StopIteration) else [end])
            timer.stop()
            window.close()

    timer = QTimer(interval=100)
    timer.timeout.connect(step)
    timer.start()
    app.run()
    if failures:
        raise failures[0]
    assert "sklearn" not in sys.modules, "the window imported scikit-learn"
    assert not connections, connections


if __name__ == "__main__":
    import faulthandler

    faulthandler.dump_traceback_later(240, exit=True)
    main()
