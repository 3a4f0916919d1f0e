"""The safe readings that are taken of a table by default. Each comes with a notice and the way back."""
