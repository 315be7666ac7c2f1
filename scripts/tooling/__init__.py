"""Process execution, timing order, progress output and paths, shared by the Python tools."""
