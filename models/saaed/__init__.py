"""SAAED (Frontiers in Genetics, 2022)."""
