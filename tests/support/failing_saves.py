"""Save each kind of file over an old one, in a process whose save is made to fail. Prints what came of it.

python -m tests.support.failing_saves FOLDER
"""

import json
import os
import resource
import signal
import sys
from functools import partial
from pathlib import Path

import pandas as pd

from tests.support.clinic import flu_model
from workbench.core.errors import WorkbenchError
from workbench.core.formats.cases_file import load_cases, save_cases
from workbench.core.formats.model_file import save_model
from workbench.core.formats.networks.exchange import export_model
from workbench.core.formats.spreadsheet import write_spreadsheet
from workbench.core.formats.study_file import load_study, save_study
from workbench.core.formats.suffixes import EXPORT_FORMATS

FIXTURES = Path(__file__).parent.parent / "released" / "files"
OLD = b"the old file"
NOBODY = 65534


def savers():
    frame = pd.DataFrame({"age": range(200), "ward": "A"})
    return {
        ".bnmodel": partial(save_model, flu_model()),
        ".bnstudy": partial(save_study, load_study(FIXTURES / "ward.bnstudy")),
        ".bncases": partial(save_cases, load_cases(FIXTURES / "ward.bncases")),
        **dict.fromkeys((".csv", ".xlsx"), partial(write_spreadsheet, frame)),
        **dict.fromkeys(EXPORT_FORMATS, partial(export_model, flu_model())),
    }


def full_disk(_):
    resource.setrlimit(resource.RLIMIT_FSIZE, (40, 40))


def killed(path):
    """The system ends the process in the middle of a write, with no chance to clear up."""
    signal.signal(signal.SIGXFSZ, signal.SIG_DFL)
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    full_disk(path)


def read_only_folder(path):
    path.chmod(0o666)
    path.parent.chmod(0o555)
    _give_up_root()


def read_only_file(path):
    path.chmod(0o444)
    path.parent.chmod(0o777)
    _give_up_root()


def _give_up_root():
    if os.getuid() == 0:
        os.setuid(NOBODY)


def attempt(save, path, fault):
    path.write_bytes(OLD)
    reading, writing = os.pipe()
    if (child := os.fork()) == 0:
        try:
            fault(path)
            save(path)
        except BaseException as error:
            os.write(writing, (str(error) if isinstance(error, WorkbenchError) else repr(error)).encode())
        os._exit(0)
    os.close(writing)
    with os.fdopen(reading) as pipe:
        message = pipe.read()
    status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
    path.parent.chmod(0o755)
    others = [each.name for each in path.parent.iterdir() if each != path]
    return {"kept": path.read_bytes() == OLD, "message": message, "killed": status < 0, "others": others}


if __name__ == "__main__":
    folder, found = Path(sys.argv[1]), {}
    for suffix, save in savers().items():
        save(folder / f"whole{suffix}")  # which also imports all that saving needs
        for fault in (full_disk, killed, read_only_folder, read_only_file):
            path = folder / f"{fault.__name__}{suffix}" / f"saved{suffix}"
            path.parent.mkdir()
            found.setdefault(fault.__name__, {})[suffix] = attempt(save, path, fault)
    print(json.dumps(found))
