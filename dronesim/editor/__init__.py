"""The track editor's model and tools, which need no window."""
