"""The theme, the icons and the other bundled files."""
