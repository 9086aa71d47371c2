"""Compilation, threads, SIMD, progress and errors."""
