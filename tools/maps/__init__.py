"""The code that lays out each scenic map."""
