"""Risk factors: what a model keeps, what it drops, and how stable that is."""
