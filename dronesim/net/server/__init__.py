"""The server, which rules: it flies every drone from its pilot's inputs and owns the results."""
