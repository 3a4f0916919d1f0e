"""A risk score as a chart on one page, to add up by hand."""
