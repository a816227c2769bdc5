"""Opening files and reading tables, whatever way they were saved."""
