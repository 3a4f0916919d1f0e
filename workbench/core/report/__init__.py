"""Everything that is drawn or worded for people."""
