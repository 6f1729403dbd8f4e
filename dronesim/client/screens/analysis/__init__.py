"""The screens that analyse a blackbox log."""
