"""The menu screens, one module or folder for each feature. `App` keeps them in a stack."""
