"""A validation's tables, plots and report."""
