"""What the graph says of a circRNA, of a disease and of a pair, for `ranker` and `gnn`."""
