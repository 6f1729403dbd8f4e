"""A solo race's set-up."""
