"""Token ids to dense vectors."""
