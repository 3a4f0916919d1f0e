"""Build the installers, on Linux: `python -m installers windows` or `python -m installers linux`."""
