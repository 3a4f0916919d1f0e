"""Run a manual's examples.

Python blocks run whole. In shell blocks, the lines that start with `workbench ` run. A block marked `text` is
a synopsis, or needs something that a test does not have, such as a cluster.
"""

import re
import shlex
import shutil
from pathlib import Path

from workbench.cli.main import COMMANDS, run

RELEASED = Path(__file__).resolve().parent.parent / "released" / "files"
BLOCK = re.compile(r"^```(\w*)\n(.*?)^```", re.MULTILINE | re.DOTALL)
SHELLS = ("", "sh", "bash", "shell")


def examples(page):
    """The examples in a page's text, each as its language and its code."""
    found = []
    for language, block in BLOCK.findall(page):
        if language == "python":
            found.append((language, block))
        elif language in SHELLS:
            lines = block.replace("\\\n", " ").splitlines()
            found += [("shell", line) for line in lines if line.startswith("workbench ")]
    return found


def copy_samples(samples, folder, page):
    """The samples, and the study that the window saves for one. The largest is cut short where it may be."""
    shutil.copytree(samples, folder, dirs_exist_ok=True)
    shutil.copy(RELEASED / "heart-disease.bnstudy", folder)
    if page != "python.md":  # which counts the rows
        table = folder / "hypertension.csv"
        table.write_bytes(b"".join(table.read_bytes().splitlines(keepends=True)[:400]))


def run_examples(page):
    names = {}
    for language, text in examples(page):
        if language == "python":
            exec(compile(text, "example", "exec"), names)
            continue
        arguments = shlex.split(text, comments=True)[1:]
        assert not any(each.startswith("--cluster") for each in arguments), "mark this block as text"
        if arguments[:1] == ["evaluate"] and "--model" not in arguments:
            arguments += ["--folds", "2"]  # the last one counts; ten would only take longer
        if arguments and arguments[0] in COMMANDS:
            assert run(arguments) == 0, text
        else:  # it would open the window
            assert all(Path(each).is_file() or each.startswith("--") for each in arguments), text
