"""End in good order when the system asks, so that no draft with patient rows is left behind."""

import signal
from collections.abc import Callable


def on_termination(end: Callable[[int], object]) -> None:
    """Call `end` with the number of a signal to stop. One that is ignored, as under nohup, stays so."""
    for number in signal.Signals:
        if number.name in ("SIGTERM", "SIGHUP", "SIGBREAK") and signal.getsignal(number) != signal.SIG_IGN:
            signal.signal(number, lambda received, _: end(received))
