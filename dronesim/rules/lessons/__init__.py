"""The licence school's lessons, and the verdict on an attempt at one."""
