"""Fitting the candidate classifiers in every fold, on threads or on a cluster."""
