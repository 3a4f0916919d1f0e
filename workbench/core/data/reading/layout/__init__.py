"""Where the table lies among a grid's cells: its titles, header, rows and footer."""
