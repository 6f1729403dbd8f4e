"""Where a drone is put together from parts."""
