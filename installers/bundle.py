"""A folder that holds Python, the workbench and its compiled kernels, and runs from anywhere."""

import shutil
import subprocess
import tomllib
from abc import ABC, abstractmethod
from pathlib import Path

from installers import notices, pruning

HERE = Path(__file__).resolve().parent
CHECKOUT = HERE.parent
VERSION = tomllib.loads((CHECKOUT / "pyproject.toml").read_text(encoding="utf-8"))["project"]["version"]
PYTHON = "3.11"  # 3.12 calls WMI, which Wine 8 lacks
PINS = (
    "PySide6-Essentials==6.8.*",  # later ones do not load under Wine 8, or need a newer glibc
    "numba>=0.68",  # it knows a cached kernel by its source's hash, where older ones use the time stamp
)


def run(*command: str | Path, **options: object) -> None:
    subprocess.run(command, check=True, **options)  # type: ignore[call-overload]


def create_environment(prefix: Path, platform: str, *packages: str) -> None:
    channel = "--override-channels", "--channel", "conda-forge"
    # Links would let the build's edits reach the package cache.
    run(
        "micromamba",
        "create",
        "-qy",
        "--always-copy",
        "-p",
        prefix,
        "--platform",
        platform,
        *channel,
        *packages,
    )


class Bundle(ABC):
    """The steps that both systems share."""

    tools: tuple[str, ...] = ("micromamba", "uv", "objdump")
    folder_name: str
    conda_platform: str
    conda_packages: tuple[str, ...] = ()
    wheel_platform: str
    library: str  # the standard library, inside the runtime

    def __init__(self, work: Path) -> None:
        self.work = work
        self.folder = work / self.folder_name
        self.runtime = self.folder / "runtime"
        self.packages = self.runtime / self.library / "site-packages"

    def build(self) -> None:
        shutil.rmtree(self.work, ignore_errors=True)
        self.folder.mkdir(parents=True)
        steps = (self.install, self.write_notices, self.prune, self.add_launchers, self.compile, self.check)
        for step in steps:
            print(f"{step.__name__.replace('_', ' ').capitalize()}…", flush=True)
            step()

    def install(self) -> None:
        create_environment(self.runtime, self.conda_platform, f"python={PYTHON}", *self.conda_packages)
        shutil.rmtree(self.packages)  # pip and setuptools
        run("uv", "build", "--quiet", "--wheel", "--out-dir", self.work / "wheel", CHECKOUT)
        target = (
            "--python-version",
            PYTHON,
            "--python-platform",
            self.wheel_platform,
            "--target",
            self.packages,
        )
        plain = "--quiet", "--only-binary", ":all:", "--link-mode", "copy", "--no-compile-bytecode"
        run("uv", "pip", "install", *target, *plain, *(self.work / "wheel").glob("*.whl"), *PINS)
        for module in (HERE / "shipped").glob("*.py"):
            shutil.copy(module, self.packages)

    def write_notices(self) -> None:
        inside_wheels = self.work / "inside-wheels"
        create_environment(inside_wheels, "linux-64", "--no-deps", *notices.INSIDE_WHEELS)
        notices.write(self.folder / "licences", self.runtime, self.packages, inside_wheels)

    def prune(self) -> None:
        pruning.prune(self.runtime, self.runtime / self.library, self.packages)

    def compile(self) -> None:
        """Use the workbench, which leaves compiled the kernels and the modules that it loads."""
        self.python(self.runtime, HERE / "exercise.py", "compile")

    def check(self) -> None:
        """Use a copy with another path and other time stamps, as unpacking gives. Nothing may be compiled."""
        copy = self.work / "moved here, à l'hôpital"
        shutil.copytree(self.runtime, copy, symlinks=True, copy_function=shutil.copy)
        self.python(copy, HERE / "exercise.py", "check")
        shutil.rmtree(copy)

    @abstractmethod
    def python(self, runtime: Path, *arguments: str | Path) -> None:
        """Run the bundled Python, with no display."""

    @abstractmethod
    def add_launchers(self) -> None: ...

    @abstractmethod
    def pack(self, output: Path, quick: bool) -> list[Path]:
        """Write the files to download, and return them."""
