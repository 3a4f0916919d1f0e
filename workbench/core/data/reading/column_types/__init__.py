"""From cells of text to columns of numbers, dates and labels."""
