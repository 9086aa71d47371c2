"""Saving and loading models as data-only files."""
