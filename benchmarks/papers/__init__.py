"""Reruns each paper's experiment. docs/papers.md has the results."""
