"""Where the picture is taken from. No window needed."""
