"""Background jobs, loading ahead and garbage collection."""
