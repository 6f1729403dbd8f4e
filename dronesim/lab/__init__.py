"""Flight logs, twins fitted to them, and searches for tunes and builds."""
