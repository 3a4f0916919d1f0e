"""Gather the licences of all that is bundled."""

import json
import re
import shutil
from collections.abc import Iterator
from importlib.metadata import distributions
from pathlib import Path

# Qt's and pygraphviz's wheels hold these libraries without their notices, which conda-forge's builds have.
INSIDE_WHEELS = (
    *("brotli", "cairo", "double-conversion", "fontconfig", "freetype", "fribidi", "graphite2", "gts"),
    *("harfbuzz", "icu", "libgd", "libglib", "libiconv", "libjpeg-turbo", "libpng", "libtiff"),
    *("libwebp-base", "pango", "pcre2", "pixman", "xorg-libxpm"),
)
_COMMON = Path("/usr/share/common-licenses")  # Debian's
_LICENCE_FILE = re.compile("licen[cs]e|copying|notice|authors|sboms", re.IGNORECASE)
_PREFACE = """\
The workbench comes with the software below. Each licence is in the folder named after its package.

Qt and PySide6 are used under the GNU LGPL, version 3. They are unchanged shared libraries, in the runtime's
PySide6 and shiboken6 folders, and you may replace them. Their source is at https://download.qt.io/.
Graphviz is under the Eclipse Public License. Its source is at https://graphviz.org/download/source/.
The libraries in pygraphviz.libs are unchanged too. Some are under the GNU LGPL 2.1, and JBIG-KIT, on Linux,
is under the GNU GPL 2. The GNU licences are in this folder.
This software is based in part on the work of the FreeType Team and of the Independent JPEG Group.
The samples' sources are in Samples.txt.
"""


def write(folder: Path, runtime: Path, packages: Path, inside_wheels: Path) -> None:
    folder.mkdir()
    for name in ("GPL-2", "GPL-3", "LGPL-2.1", "LGPL-3"):
        shutil.copy(_COMMON / name, folder / f"{name}.txt")
    shutil.copy(packages / "workbench_resources" / "samples" / "CREDITS.md", folder / "Samples.txt")
    sections = {
        "Python packages": _from_wheels(packages, folder),
        "Python and its libraries, of which those that the workbench does not use are left out": _from_conda(
            runtime, folder, versions=True
        ),
        "Libraries inside Qt and pygraphviz": _from_conda(inside_wheels, folder, versions=False),
    }
    lists = (
        f"\n{title}:\n" + "".join(f"  {line}\n" for line in sorted(lines, key=str.lower))
        for title, lines in sections.items()
    )
    (folder / "README.txt").write_text(_PREFACE + "".join(lists), encoding="utf-8")


def _from_wheels(packages: Path, folder: Path) -> Iterator[str]:
    for package in distributions(path=[str(packages)]):
        for file in package.files or ():
            if file.parts[0].endswith(".dist-info") and _LICENCE_FILE.search(str(file)):
                # One folder deep, as Windows limits the length of a path.
                (folder / package.name).mkdir(exist_ok=True)
                name = "-".join(part for part in file.parts[1:] if part != "licenses")
                shutil.copy(file.locate(), folder / package.name / name[-80:])
        about = package.metadata
        licence = (about.get("License-Expression") or about.get("License") or "").partition("\n")[0]
        yield f"{package.name} {package.version}  {licence[:60]}".strip()


def _from_conda(prefix: Path, folder: Path, versions: bool) -> Iterator[str]:
    for record in prefix.glob("conda-meta/*.json"):
        package = json.loads(record.read_bytes())
        licences = Path(package["extracted_package_dir"], "info", "licenses")
        if licences.is_dir():  # a package that only names others has none
            shutil.copytree(licences, folder / package["name"], dirs_exist_ok=True)
        yield f"{package['name']}{' ' + package['version'] if versions else ''}  {package['license']}"
