"""What the benchmarks of the servers share."""
