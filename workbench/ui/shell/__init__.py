"""The application and its main window: rail, menus and status bar."""
