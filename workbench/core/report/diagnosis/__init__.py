"""The account of one diagnosis."""
