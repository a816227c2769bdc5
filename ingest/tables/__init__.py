"""Turning resolved parts into the node and edge tables of a `Build`."""
