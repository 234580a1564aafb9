"""Speed targets, measured through the public API. Run `python -m benchmarks`."""
