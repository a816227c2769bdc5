"""One evaluator for every model: leak-free splits, ranks, metrics and the report."""
