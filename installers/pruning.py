"""Remove what the workbench never loads. The build then uses what is left, to show that it is enough."""

import re
import shutil
import subprocess
from collections.abc import Iterable
from pathlib import Path

# Names to remove, as patterns separated by spaces.
_RUNTIME = ".mambarc conda-meta compiler_compat etc include libs share Scripts Tools x86_64-conda-* **/*.pdb"
_STANDARD_LIBRARY = (
    "config-3* ensurepip idlelib lib2to3 test tkinter turtledemo venv "
    "lib-dynload/_curses* lib-dynload/_test* lib-dynload/_tkinter* lib-dynload/readline*"
)
_PACKAGES = (
    "bin share **/tests **/*.pyi **/*.pyx **/*.pxd **/*.pxi **/*.lib **/*.a **/*.cpp **/*.cc "
    "*.dist-info/direct_url.json matplotlib/mpl-data/sample_data PIL/_avif* fontTools/**/*.c "
    "pyarrow/include pyarrow/src pyarrow/_azurefs* pyarrow/_dataset* pyarrow/_flight* pyarrow/_gcsfs* "
    "pyarrow/_hdfs* pyarrow/_orc* pyarrow/_parquet* pyarrow/_pyarrow_cpp* pyarrow/_s3fs* pyarrow/_substrait*"
)
# Qt is mostly unused, so these name what stays.
_QT_MODULES = re.compile(r"Qt(Core|Gui|Widgets|Svg|Test)\.|(__init__|_config|_git_pyside_version)\.py$")
_QT_FOLDERS = ("Qt", "lib", "plugins", "support")
_QT_PLUGINS = re.compile(
    r"(lib)?(q(windows|xcb|wayland-generic|offscreen|svg|svgicon|modernwindowsstyle|gtk3|xdgdesktopportal)"
    r"|(compose|ibus)platforminputcontextplugin|xdg-shell|adwaita|bradient)\."
)
_SHARED_LIBRARY = re.compile(r"lib[^.].*\.so(\.\d+)*$|.*\.dll$")


def remove(folder: Path, patterns: str) -> None:
    for pattern in patterns.split():
        delete(list(folder.glob(pattern)))


def prune(runtime: Path, standard_library: Path, packages: Path) -> None:
    remove(runtime, f"{_RUNTIME} **/__pycache__")
    remove(standard_library, _STANDARD_LIBRARY)
    remove(packages, _PACKAGES)
    _prune_qt(packages / "PySide6")
    remove_unlinked(_libraries(packages / "pyarrow"), packages.glob("pyarrow/*"))


def _prune_qt(pyside: Path) -> None:
    for path in [*pyside.iterdir(), *pyside.glob("Qt/*")]:
        if not (path.name in _QT_FOLDERS or _QT_MODULES.match(path.name) or _SHARED_LIBRARY.match(path.name)):
            delete([path])
    delete([path for path in pyside.glob("**/plugins/*/*") if not _QT_PLUGINS.match(path.name)])
    remove_unlinked([*_libraries(pyside), *_libraries(pyside / "Qt" / "lib")], pyside.rglob("*"))


def _libraries(folder: Path) -> list[Path]:
    return [path for path in folder.glob("*") if _SHARED_LIBRARY.match(path.name)]


def remove_unlinked(libraries: Iterable[Path], users: Iterable[Path]) -> None:
    """Remove the libraries that none of the other files among `users` needs, even at second hand."""
    unlinked = {path.name.lower(): path for path in libraries}
    needed = [path for path in users if path.name.lower() not in unlinked and _is_binary(path)]
    for path in needed:  # which grows
        names = _linked_names(path) | {path.resolve().name.lower()}
        needed += [unlinked.pop(name) for name in names if name in unlinked]
    delete(unlinked.values())


def _is_binary(path: Path) -> bool:
    if not path.is_file():
        return False
    with path.open("rb") as file:
        return file.read(4).startswith((b"\x7fELF", b"MZ"))


def _linked_names(binary: Path) -> set[str]:
    headers = subprocess.run(["objdump", "-p", binary], capture_output=True, check=True).stdout
    return {name.decode().lower() for name in re.findall(rb"(?:NEEDED|DLL Name:)\s+(\S+)", headers)}


def delete(paths: Iterable[Path]) -> None:
    for path in paths:
        if path.is_dir() and not path.is_symlink():
            shutil.rmtree(path)
        else:
            path.unlink(missing_ok=True)
