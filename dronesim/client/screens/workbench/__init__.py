"""The workbench, where a drone is put together from parts."""
