"""A heterogeneous graph network over the whole typed graph."""
