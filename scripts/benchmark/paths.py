"""Paths of the benchmark kernels and their driver."""

from tooling.paths import ROOT

BENCH = ROOT / "bench"
DRIVER = BENCH / "driver"
