"""The command that builds an installer."""

import shutil
from pathlib import Path

import click

from installers.bundle import CHECKOUT
from installers.linux import Linux
from installers.windows import Windows

SYSTEMS = {"linux": Linux, "windows": Windows}


@click.command()
@click.argument("system", type=click.Choice(list(SYSTEMS)))
@click.option("--work", type=click.Path(path_type=Path), default=CHECKOUT / "build", help="Where to build.")
@click.option(
    "--output", type=click.Path(path_type=Path), default=CHECKOUT / "dist", help="Where the result goes."
)
@click.option("--quick", is_flag=True, help="Compress less, for a trial.")
def build(system: str, work: Path, output: Path, quick: bool) -> None:
    """Build the installer for SYSTEM from this checkout, and check it by using it."""
    bundle = SYSTEMS[system](work.resolve() / f"installer-{system}")
    if missing := [tool for tool in bundle.tools if not shutil.which(tool)]:
        raise click.ClickException(f"Install {', '.join(missing)} first. See docs/architecture.md.")
    output.mkdir(parents=True, exist_ok=True)
    bundle.build()
    for path in bundle.pack(output.resolve(), quick):
        click.echo(f"{path}  {path.stat().st_size / 1e6:.0f} MB")


if __name__ == "__main__":
    build()
