"""From a blackbox log dropped on the workbench to a flight with its twin."""
