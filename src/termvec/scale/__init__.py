"""Vectorizing and predicting beyond memory, on this machine or a Dask cluster."""

from termvec.scale.job import Job
from termvec.scale.reading import read_matrix, read_shards

__all__ = ["Job", "read_matrix", "read_shards"]
