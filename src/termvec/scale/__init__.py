"""Vectorizing and predicting on a Dask cluster."""
