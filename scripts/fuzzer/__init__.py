"""Differential fuzzer for the plugin.

A seed becomes a `program`: a kernel (`tree`) drawn from one family (`contractions`,
`solvers`, `vectors`, `recurrences`, `stencils`, `nests`, `arithmetic`) in a random source form
(`builder`, `values`), plus its `calls` and `settings`.
`bounds` rejects every call that it cannot prove free of undefined behaviour, and `memory`
allocates the arrays of the others in a pool. `c_source` or `fortran_source` prints the kernel,
and `harness` builds it twice and has `driver.c` compare the two builds.
"""
