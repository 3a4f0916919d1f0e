"""The manual's examples run, in order and page by page, in a folder that holds the samples.

Python blocks run whole. In shell blocks, the lines that start with `workbench ` run. A block marked `text` is
a synopsis, or needs something that a test does not have, such as a cluster.
"""

import re
import shlex
import shutil
from pathlib import Path

import pytest

from workbench.cli.main import COMMANDS, run
from workbench.core.data.reading.reader import open_table
from workbench.core.data.schema import Schema
from workbench.core.formats.study_file import StudyFile, save_study

ROOT = Path(__file__).resolve().parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
BLOCK = re.compile(r"^```(\w*)\n(.*?)^```", re.MULTILINE | re.DOTALL)
SHELLS = ("", "sh", "bash", "shell")


def examples(page):
    """Each as its language and its text."""
    found = []
    for language, block in BLOCK.findall(page.read_text(encoding="utf-8")):
        if language == "python":
            found.append((language, block))
        elif language in SHELLS:
            lines = block.replace("\\\n", " ").splitlines()
            found += [("shell", line) for line in lines if line.startswith("workbench ")]
    return found


@pytest.fixture
def folder(samples, tmp_path, monkeypatch):
    """The samples, and the study that the window saves for one of them."""
    shutil.copytree(samples, tmp_path, dirs_exist_ok=True)
    table = tmp_path / "heart-disease.csv"
    study = StudyFile(str(table), open_table(table).hash, schema=Schema(target="coronary narrowing"))
    save_study(study, table.with_suffix(".bnstudy"))
    monkeypatch.chdir(tmp_path)


def run_line(line):
    arguments = shlex.split(line, comments=True)[1:]
    assert not any(each.startswith("--cluster") for each in arguments), "mark this block as text"
    if arguments and arguments[0] in COMMANDS:
        assert run(arguments) == 0, line
    else:  # it would open the window
        assert all(Path(each).is_file() or each.startswith("--") for each in arguments), line


@pytest.mark.filterwarnings("ignore::workbench.core.errors.WorkbenchWarning")
@pytest.mark.parametrize("page", list(filter(examples, PAGES)), ids=lambda page: page.name)
def test_the_examples_run(page, folder):
    names = {}
    for language, text in examples(page):
        if language == "python":
            exec(compile(text, page.name, "exec"), names)
        else:
            run_line(text)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_and_pictures_lead_to_files(page):
    targets = re.findall(r"\]\((?!https?:)([^)#]+)", BLOCK.sub("", page.read_text(encoding="utf-8")))
    assert [target for target in targets if not (page.parent / target).exists()] == []
