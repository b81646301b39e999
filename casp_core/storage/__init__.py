"""Trees of files, the transaction, and machine-local files."""
