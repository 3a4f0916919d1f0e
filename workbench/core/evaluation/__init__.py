"""How well models do, as numbers: metrics, fitting in folds, validation, tuning and risk factors."""
