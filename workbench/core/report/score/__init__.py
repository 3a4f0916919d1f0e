"""A risk score as people read it: its points, in words and as curves."""
