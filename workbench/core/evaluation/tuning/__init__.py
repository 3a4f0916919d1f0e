"""Sweeps: a range of one learner's settings, cross-validated on the same folds."""
