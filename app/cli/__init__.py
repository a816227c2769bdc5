"""The `circkg` command."""
