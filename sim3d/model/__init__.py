"""Ship descriptions: files read into immutable, checked data."""
