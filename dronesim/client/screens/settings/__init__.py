"""The settings: `screen` changes them and `apply` puts them into effect."""
