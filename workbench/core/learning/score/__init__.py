"""The risk score: log odds that are a sum of points, as one Bayesian network."""
