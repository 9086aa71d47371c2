"""Token ids to sparse matrices."""
