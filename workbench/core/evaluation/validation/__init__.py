"""Internal and external validation of a table's models, overall and by subgroup."""
