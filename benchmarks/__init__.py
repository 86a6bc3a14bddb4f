"""Benchmarks and simulations. Run each with `python -m benchmarks.NAME`."""
