"""The files of a committee's export, and those that an earlier export under the same name left."""

import re
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path

_HEAD = 2_000  # bytes, within which every format has its remark


def member_paths(path: Path, count: int) -> list[Path]:
    return [path.with_stem(f"{path.stem}.member-{number + 1:0{len(str(count))}}") for number in range(count)]


def remove_earlier_export(path: Path, written: Collection[Path], remark: str) -> list[str]:
    """Remove the files of this name that were not just written, if they hold our `remark`, and name them."""
    family = re.compile(rf"{re.escape(path.stem)}(\.member-\d+)?{re.escape(path.suffix)}")
    removed = []
    for old in sorted(path.parent.iterdir()):
        with suppress(OSError):
            if family.fullmatch(old.name) and old not in written and old.is_file():
                with old.open("rb") as file:
                    ours = remark.encode() in file.read(_HEAD)
                if ours:
                    old.unlink()
                    removed.append(old.name)
    return removed
