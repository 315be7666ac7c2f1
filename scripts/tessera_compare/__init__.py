"""tessera-compare. It needs only the standard library and `tooling`, which is installed with it."""
