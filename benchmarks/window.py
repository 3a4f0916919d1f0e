"""How quickly the window opens, and its longest stall during each job.

    python benchmarks/window.py [--rows 1000000] [--columns 20000]

It needs a display; `xvfb-run -a` or QT_QPA_PLATFORM=offscreen will do. Run it twice, since the first run
compiles the kernels.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path

SAMPLE = Path(__file__).resolve().parent.parent / "resources" / "samples" / "hypertension.csv"
Step = tuple[str, Callable[[], object]]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=1_000_000)
    parser.add_argument("--columns", type=int, default=20_000)
    parser.add_argument("--child", nargs="+", help=argparse.SUPPRESS)
    arguments = parser.parse_args()
    if arguments.child:
        job, *paths = arguments.child
        {"launch": launch, "stalls": stalls}[job](*map(Path, paths))
        return
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        model, table, wide = folder / "sample.bnmodel", folder / "large.csv", folder / "wide.csv"
        learn = ["-m", "workbench", "learn", str(SAMPLE), "--target", "hypertension", "-o", str(model)]
        subprocess.run([sys.executable, *learn], check=True, capture_output=True)
        write_large(table, arguments.rows)
        write_wide(wide, arguments.columns)
        for child in (["launch"], ["launch", model], ["stalls", table, wide]):
            settings = os.environ | {"XDG_CONFIG_HOME": name, "STARTED": str(time.time())}
            subprocess.run([sys.executable, __file__, "--child", *child], check=True, env=settings)


def write_large(path: Path, rows: int) -> None:
    """Each finding is drawn from the sample's patients with the row's outcome."""
    import numpy as np
    import pandas as pd

    rng, parts = np.random.default_rng(0), []
    sample = pd.read_csv(SAMPLE, dtype="category")
    for _, same in sample.groupby("hypertension"):
        size = round(rows * len(same) / len(sample))
        parts.append(
            pd.DataFrame({name: same[name].array[rng.integers(len(same), size=size)] for name in same})
        )
    pd.concat(parts).sample(frac=1, random_state=0).to_csv(path, index=False)


def write_wide(path: Path, columns: int) -> None:
    import numpy as np
    import pandas as pd

    cells = np.random.default_rng(0).integers(0, 50, (200, columns - 1))
    frame = pd.DataFrame(cells).add_prefix("gene ")
    frame["ill"] = np.where(cells[:, :4].sum(axis=1) > 100, "yes", "no")
    frame.to_csv(path, index=False)


def run_window(path: Path | None, tick: Callable[..., None]) -> None:
    """The real start-up, with `tick(window)` called every 2 ms."""
    from workbench.ui.shell import app

    qt = app.start_qt()
    from PySide6.QtCore import Qt, QTimer

    timer = QTimer(interval=2, timerType=Qt.TimerType.PreciseTimer)
    timer.timeout.connect(lambda: tick(next(each for each in qt.topLevelWidgets() if hasattr(each, "rail"))))
    timer.start()
    app.run(path)


def launch(model: Path | None = None) -> None:
    def tick(window) -> None:
        if window.page_name == ("diagnose" if model else "start") and window.isVisible():
            window.repaint()
            seconds, used = time.time() - float(os.environ["STARTED"]), time.process_time()
            what = "a form from a model file" if model else "a usable window"
            print(f"Launch to {what}: {seconds:.2f} s ({used:.2f} s of processor time)")
            window.close()

    run_window(model, tick)


def steps(window, table: Path, wide: Path) -> Iterator[Step]:
    from workbench.ui.pages.data.changes import with_outcome

    state = window.state
    window.saver.may_discard = lambda *_, **__: True  # or a dialog would wait for an answer
    yield "Load the libraries and kernels", lambda: None
    yield "Open a sample", window.pages["start"].samples["Hypertension"].click
    for page in ("model", "tune", "validate", "diagnose", "start"):
        yield f"Show {page.title()}", lambda page=page: window.go_to(page)
    for mode in ("dark", "light"):
        yield f"Switch to {mode}", window.menus.actions[mode].trigger
    yield "Open the wide table", lambda: window.opener.open(wide)
    yield "Choose its outcome", lambda: state.study.set_schema(with_outcome(state.study.schema, "ill"), "")
    yield "Exclude all its columns", window.page.columns.use_none.click
    yield "Undo", state.study.undo.undo
    for learner in ("score", "ccbn"):
        yield (
            f"Learn it by {learner}",
            lambda each=learner: (state.study.set_learner(each), state.fit.learn()),
        )
        for page in ("model", "tune", "validate", "diagnose", "data"):
            yield f"Show {page.title()}", lambda page=page: window.go_to(page)
    yield "Open the large table", lambda: window.opener.open(table)
    yield (
        "Choose its outcome",
        lambda: state.study.set_schema(with_outcome(state.study.schema, "hypertension"), ""),
    )
    yield "Select a column", lambda: window.page.select("bmi")
    yield "Scroll to the end", window.page.grid.scrollToBottom
    for delay in (100, 400):
        yield f"Learn, and Cancel at {delay} ms", lambda delay=delay: learn_and_cancel(state, delay)
    yield "Undo", state.study.undo.undo


def learn_and_cancel(state, delay: int) -> None:
    """The step ends when the thread has stopped, so the time it took, less the delay, is that of Cancel."""
    from PySide6.QtCore import QTimer

    state.fit.learn()
    QTimer.singleShot(delay, state.jobs.cancel_shown)


def stalls(table: Path, wide: Path) -> None:
    """A stall is the time between two ticks. Its processor time leaves out waiting for other threads."""
    now = time.perf_counter
    script, name, began, last, last_used, longest, most_used, quiet = None, "", 0.0, 0.0, 0.0, 0.0, 0.0, 0
    busy = 0.0

    def tick(window) -> None:
        nonlocal script, name, began, last, last_used, longest, most_used, quiet, busy
        if script is not None:
            longest, most_used = max(longest, now() - last), max(most_used, time.thread_time() - last_used)
        last, last_used = now(), time.thread_time()
        quiet = quiet + 1 if window.state.jobs.idle else 0
        busy = busy if quiet > 1 else now()
        if script is not None and quiet < 25:
            return
        if script is None:
            script = steps(window, table, wide)
            print(f"{'':32}{'took':>8}{'stall':>10}{'processor':>11}")
        else:
            print(
                f"{name:32}{busy - began:6.2f} s{longest * 1000:7.0f} ms{most_used * 1000:8.0f} ms",
                flush=True,
            )
        began, longest, most_used, quiet = now(), 0.0, 0.0, 0
        name, act = next(script, ("", window.close))
        act()

    run_window(None, tick)


if __name__ == "__main__":
    main()
