"""zsar beside its peers. `python -m benchmarks` runs every case."""
