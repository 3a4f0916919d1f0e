"""A table and every choice made about it. The window, the command line and Python all work through it."""
