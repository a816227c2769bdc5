"""The explorer and its HTTP API."""
