"""Vectors to answers: classification, search, matching, clustering and comparison."""
