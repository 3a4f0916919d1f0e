"""One run of Graphviz's dot. It imports nothing of the package, so that it starts quickly as a script."""

import ctypes
import json
import subprocess
import sys
import threading
from collections.abc import Callable
from contextlib import suppress

# Were pygraphviz's Linux wheel to load X11, that would bind to the wheel's own copy of xcb, and a window that
# the user's program opens later would crash.
with suppress(OSError):
    ctypes.CDLL("libX11.so.6")

import pygraphviz

Points = list[list[float]]
Placed = tuple[dict[str, Points], dict[str, Points]]

_lock = threading.Lock()  # Graphviz keeps global state


def run(source: str) -> Placed:
    """Where dot puts each node, by name, and each edge's Bézier points, by id. Its y runs upward."""
    with _lock:
        graph = pygraphviz.AGraph(string=source)
        graph.layout("dot")
        nodes = {str(node): _points(node.attr["pos"]) for node in graph.nodes()}
        edges = {edge.attr["id"]: _points(edge.attr["pos"] or "") for edge in graph.edges()}
        graph.close()
    return nodes, edges


def run_apart(source: str, check: Callable[[], None]) -> Placed | None:
    """The same in another process, which ends if `check` raises. None if dot fails.

    It runs as a plain script, because multiprocessing would import the caller's main module again.
    """
    with subprocess.Popen(
        [sys.executable, "-P", __file__],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
    ) as process:
        # A thread waits, because `communicate` with a time limit can block while it writes on Windows.
        output: list[bytes] = []
        talk = threading.Thread(target=lambda: output.append(process.communicate(source.encode())[0]))
        talk.start()
        try:
            while talk.is_alive():
                check()
                talk.join(0.03)
        finally:
            process.kill()
            talk.join()
    return None if process.returncode else json.loads(output[0])


def _points(text: str) -> Points:
    return [[float(number) for number in point.split(",")] for point in text.replace("\\\n", "").split()]


if __name__ == "__main__":
    json.dump(run(sys.stdin.read()), sys.stdout)
