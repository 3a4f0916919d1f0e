"""The Linux archive."""

import shutil
from pathlib import Path

from installers import pruning
from installers.bundle import CHECKOUT, PYTHON, VERSION, Bundle, run

HERE = Path(__file__).resolve().parent


class Linux(Bundle):
    tools = (*Bundle.tools, "strip", "tar", "xz")
    folder_name = "diagnostic-workbench"
    conda_platform = "linux-64"
    conda_packages = ("xcb-util-cursor", "xcb-util-keysyms", "xcb-util-wm")
    wheel_platform = "x86_64-manylinux_2_28"
    library = f"lib/python{PYTHON}"

    def prune(self) -> None:
        libraries, python = self.runtime / "lib", self.runtime / "bin" / f"python{PYTHON}"
        # Qt needs these small helpers of X, which many desktops lack and only an administrator could add.
        for helper in ("cursor", "icccm", "image", "keysyms", "render-util", "util"):
            for library in libraries.glob(f"libxcb-{helper}.so.?"):
                shutil.copy(library, self.packages / "PySide6" / "Qt" / "lib")
        super().prune()
        kept = {python, self.runtime / self.library, *libraries.glob("lib*.so*")}
        pruning.delete({*libraries.iterdir(), *python.parent.iterdir()} - kept)
        run("strip", "--strip-unneeded", python, *self.packages.glob("llvmlite/binding/*.so"))
        users = [python, *(self.runtime / self.library).glob("lib-dynload/*")]
        pruning.remove_unlinked(libraries.glob("lib*.so*"), users)

    def add_launchers(self) -> None:
        for script in ("workbench", "add-to-menu"):
            shutil.copy(HERE / script, self.folder)
            (self.folder / script).chmod(0o755)
        for file in (HERE / "desktop_entry.py", CHECKOUT / "resources" / "icons" / "app.svg"):
            shutil.copy(file, self.runtime)

    def python(self, runtime: Path, *arguments: str | Path) -> None:
        run(runtime / "bin" / f"python{PYTHON}", "-I", *arguments)

    def pack(self, output: Path, quick: bool) -> list[Path]:
        archive = output / f"diagnostic-workbench-{VERSION}-linux-x86_64.tar.xz"
        options = "--owner=0", "--group=0", "--sort=name", f"--use-compress-program=xz -{0 if quick else 6}"
        run("tar", "--create", "--file", archive, *options, "--directory", self.work, self.folder_name)
        return [archive]
