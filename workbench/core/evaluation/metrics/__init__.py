"""Metrics, curves and their intervals, computed from predictions alone."""
