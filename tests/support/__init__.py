"""What the tests and benchmarks build and start."""
