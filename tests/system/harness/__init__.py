"""What the system tests, the benchmarks and the soak share: real programs in private namespaces."""
