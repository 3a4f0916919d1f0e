"""The Windows installer and zip. Wine runs the bundled Python, to compile its kernels."""

import os
import subprocess
import sys
import zipfile
from pathlib import Path

from PIL import Image
from PySide6.QtCore import Qt
from PySide6.QtGui import QImage, QPainter
from PySide6.QtSvg import QSvgRenderer

from installers import pruning
from installers.bundle import CHECKOUT, HERE, VERSION, Bundle, run

SCRIPTS = HERE / "windows"
# Microsoft's runtimes in place of Wine's own; no debugger, menu entries or download of Mono or Gecko.
_OVERRIDES = "ucrtbase,msvcp140,vcruntime140=n,b;winedbg.exe,winemenubuilder.exe,mscoree,mshtml=d"


class Windows(Bundle):
    tools = (*Bundle.tools, "ld", "wine", "makensis")
    folder_name = "Diagnostic Workbench"
    conda_platform = "win-64"
    wheel_platform = "x86_64-pc-windows-msvc"
    library = "Lib"

    def install(self) -> None:
        super().install()
        self.wine("winecfg", "-v", "win10")
        missing = self.work / "wine" / "drive_c" / "windows" / "system32" / "bcryptprimitives.dll"
        run("ld", "-m", "i386pep", "--shared", "-e", "0", "-o", missing, SCRIPTS / "bcryptprimitives.def")

    def prune(self) -> None:
        # Beside python.exe they are found with no change to PATH.
        libraries = [
            path for path in self.runtime.glob("Library/bin/*.dll") if not (self.runtime / path.name).exists()
        ]
        moved = [path.rename(self.runtime / path.name) for path in libraries]
        pruning.remove(self.runtime, "Library bin lib DLLs/_test* DLLs/_tkinter*")
        super().prune()
        pruning.remove_unlinked(moved, self.runtime.glob("DLLs/*"))

    def add_launchers(self) -> None:
        _draw_icon(self.runtime / "workbench.ico")
        self._makensis("launcher.nsi", self.folder / f"{self.folder_name}.exe")
        command = '@"%~dp0runtime\\python.exe" -I -m workbench %*\r\n'
        (self.folder / "workbench.cmd").write_bytes(command.encode())

    def wine(self, *command: str | Path) -> None:
        settings = {
            "WINEPREFIX": str(self.work / "wine"),
            "WINEDEBUG": "-all",
            "WINEDLLOVERRIDES": _OVERRIDES,
        }
        # Under Wine, Python starts only if its streams are pipes.
        environment = os.environ | settings | {"LC_ALL": "C.UTF-8"}
        done = subprocess.run(["wine", *command], input=b"", capture_output=True, env=environment)
        sys.stderr.write((done.stdout + done.stderr).decode(errors="replace"))
        done.check_returncode()

    def python(self, runtime: Path, *arguments: str | Path) -> None:
        self.wine(runtime / "python.exe", "-I", *arguments)

    def pack(self, output: Path, quick: bool) -> list[Path]:
        stem = f"diagnostic-workbench-{VERSION}-windows-x86_64"
        setup, archive = output / f"{stem}-setup.exe", output / f"{stem}.zip"
        self._makensis("setup.nsi", setup, f"-XSetCompressor {'zlib' if quick else '/SOLID lzma'}")
        with zipfile.ZipFile(archive, "w", zipfile.ZIP_DEFLATED, compresslevel=1 if quick else 6) as packed:
            for path in sorted(self.folder.rglob("*")):
                packed.write(path, path.relative_to(self.work))
        return [setup, archive]

    def _makensis(self, script: str, output: Path, *options: str) -> None:
        names = (
            f"-DNAME={self.folder_name}",
            f"-DVERSION={VERSION}",
            f"-DFOLDER={self.folder}",
            f"-DOUTPUT={output}",
        )
        run("makensis", "-V2", "-WX", *names, *options, SCRIPTS / script)


def _draw_icon(path: Path) -> None:
    image = QImage(256, 256, QImage.Format.Format_RGBA8888)
    image.fill(Qt.GlobalColor.transparent)
    with QPainter(image) as painter:
        QSvgRenderer(str(CHECKOUT / "resources" / "icons" / "app.svg")).render(painter)
    Image.frombytes("RGBA", (256, 256), bytes(image.constBits())).save(path)
