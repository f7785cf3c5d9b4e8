"""Benchmarks. Each runs vouch and a peer in turn as whole processes, and prints their ratio."""
