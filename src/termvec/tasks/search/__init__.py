"""The parts of a `SearchIndex`: its catalog of documents, and its ways to score them."""
