"""What a pilot keeps between flights."""
