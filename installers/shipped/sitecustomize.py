"""Makes the bundled Python use its own kernels and plugins. Python imports this as it starts."""

import os
import sys

# A kernel is cached for one kind of processor. This level is the one that NumPy needs anyway.
os.environ["NUMBA_CPU_NAME"] = "x86-64-v2"
os.environ["NUMBA_CPU_FEATURES"] = ""
os.environ["NUMBA_CACHE_LOCATOR_CLASSES"] = "shipped_kernels.BesideTheSource"

# PySide6 loses its plugins in a folder such as "Smith, Ann", whose comma it takes for a list.
_plugins = "plugins" if sys.platform == "win32" else "Qt/plugins"
os.environ["QT_PLUGIN_PATH"] = f"{os.path.dirname(__file__)}/PySide6/{_plugins}"  # noqa: PTH120  pathlib is slow to load
