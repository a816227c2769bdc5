"""iCircDA-NEAE (PLOS Computational Biology, 2023)."""
