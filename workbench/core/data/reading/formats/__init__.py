"""From a file's bytes to cells of text: one module for each format."""
