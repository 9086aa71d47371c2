"""termvec beside its peers: `python -m benchmarks DATA [AREA ...]`."""
