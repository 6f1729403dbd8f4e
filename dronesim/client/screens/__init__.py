"""What the window can show. `App` keeps them in a stack."""
