"""One document model, with a writer for each format."""
