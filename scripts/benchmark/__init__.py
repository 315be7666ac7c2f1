"""Builds, runs and compares the kernels in bench/. The execution tests use it too."""
