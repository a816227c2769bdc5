"""The name index and the resolver."""
