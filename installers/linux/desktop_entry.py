"""Add the unpacked workbench to the user's applications menu and file types, or remove it."""

import os
import re
import shutil
import subprocess
from pathlib import Path

import click

FILE_TYPES = {"bnmodel": "Diagnostic model", "bnstudy": "Diagnostic study"}


def entry(folder: Path) -> str:
    # An argument is quoted, and then the whole value is escaped again.
    program = re.sub(r'["`$\\]', r"\\\g<0>", str(folder / "workbench")).replace("%", "%%")
    fields = {
        "Type": "Application",
        "Name": "Diagnostic Workbench",
        "Comment": "Learn, validate and question diagnostic models",
        "Exec": f'"{program}" %f',
        "Icon": str(folder / "runtime" / "app.svg"),
        "Categories": "Science;MedicalSoftware;",
        "MimeType": "".join(f"application/x-{suffix};" for suffix in FILE_TYPES),
        "StartupWMClass": "workbench",
    }
    return "[Desktop Entry]\n" + "".join(f"{key}={value}\n" for key, value in fields.items()).replace(
        "\\", "\\\\"
    )


def file_types() -> str:
    types = (
        f'<mime-type type="application/x-{suffix}"><comment>{name}</comment>'
        f'<glob pattern="*.{suffix}"/></mime-type>\n'
        for suffix, name in FILE_TYPES.items()
    )
    namespace = "http://www.freedesktop.org/standards/shared-mime-info"
    return f'<?xml version="1.0"?>\n<mime-info xmlns="{namespace}">\n{"".join(types)}</mime-info>\n'


@click.command()
@click.option("--remove", is_flag=True, help="Take it out of the menu again.")
def main(remove: bool) -> None:
    """Add the workbench to your applications menu. Do it again if you move its folder."""
    data = Path(os.environ.get("XDG_DATA_HOME") or Path.home() / ".local" / "share")
    contents = {
        data / "applications" / "diagnostic-workbench.desktop": entry(Path(__file__).resolve().parent.parent),
        data / "mime" / "packages" / "diagnostic-workbench.xml": file_types(),
    }
    for path, content in contents.items():
        path.parent.mkdir(parents=True, exist_ok=True)
        if remove:
            path.unlink(missing_ok=True)
        else:
            path.write_text(content, encoding="utf-8")
    for tool, folder in ("update-mime-database", "mime"), ("update-desktop-database", "applications"):
        if shutil.which(tool):  # a desktop without it reads the files themselves, or has no file types
            subprocess.run([tool, data / folder], check=True)
    click.echo(f"Diagnostic Workbench is {'no longer' if remove else 'now'} in your applications menu.")


if __name__ == "__main__":
    main(prog_name="add-to-menu")
