"""A search for P, I, D and F."""
