"""Matrix kernels that know nothing of text."""
