"""The arena: drones that shoot at each other."""
