"""A drone's twin, fitted to its blackbox log. docs/twin.md describes the method."""
