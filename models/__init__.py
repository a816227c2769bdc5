"""A `Snapshot` in, scores out."""
