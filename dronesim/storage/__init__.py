"""User folders, atomic writes, tolerant readers and the input error."""
