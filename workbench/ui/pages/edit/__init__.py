"""The Edit page: build or correct a network, add a test, or refit from patients."""
