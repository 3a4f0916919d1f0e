"""The installers' parts that need no build. A build checks itself, by using what it made."""

import configparser
import shutil
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

import pytest
from click.testing import CliRunner

from installers.linux import desktop_entry
from installers.pruning import remove_unlinked

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="the installers are built on Linux")


def test_the_menu_entry_is_added_and_removed(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path))
    entry, types = (
        tmp_path / "applications/diagnostic-workbench.desktop",
        tmp_path / "mime/packages/diagnostic-workbench.xml",
    )
    assert CliRunner().invoke(desktop_entry.main).exit_code == 0
    fields = configparser.ConfigParser(interpolation=None)
    fields.read(entry)
    declared = {each.get("type"): each[1].get("pattern") for each in ElementTree.parse(types).getroot()}
    assert [declared[name] for name in fields["Desktop Entry"]["MimeType"].split(";")[:-1]] == [
        "*.bnmodel",
        "*.bnstudy",
    ]
    assert CliRunner().invoke(desktop_entry.main, ["--remove"]).exit_code == 0
    assert not entry.exists() and not types.exists()


def test_a_folders_name_is_quoted_as_desktop_entries_require():
    assert '\nExec="/my \\\\$5 \\\\"apps\\\\" 100%%/workbench" %f\n' in desktop_entry.entry(
        Path('/my $5 "apps" 100%')
    )


@pytest.mark.skipif(not (shutil.which("gcc") and shutil.which("objdump")), reason="it needs gcc and binutils")
def test_only_libraries_that_nothing_needs_are_pruned(tmp_path):
    def build(name, *needed):
        linked = ["-L.", "-Wl,--no-as-needed", *(f"-l:{each}" for each in needed)]
        subprocess.run(
            ["gcc", "-shared", "-o", name, "-x", "c", "/dev/null", *linked], cwd=tmp_path, check=True
        )

    build("libdeep.so.1.2")
    (tmp_path / "libdeep.so.1").symlink_to("libdeep.so.1.2")
    build("libnear.so", "libdeep.so.1")
    build("libspare.so")
    build("libunused.so", "libspare.so")
    build("module.so", "libnear.so")
    remove_unlinked(tmp_path.glob("lib*"), tmp_path.iterdir())
    assert sorted(path.name for path in tmp_path.iterdir()) == [
        "libdeep.so.1",
        "libdeep.so.1.2",
        "libnear.so",
        "module.so",
    ]
