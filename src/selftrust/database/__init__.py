"""What the databases of benchmark results and of stored material share."""
