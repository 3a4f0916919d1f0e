"""Expressions that filter rows and derive columns. They are read as data, and never run as code."""
