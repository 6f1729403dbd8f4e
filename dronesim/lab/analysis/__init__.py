"""What a blackbox log says of a tune: step response, noise, filter delay, and findings in plain words."""
