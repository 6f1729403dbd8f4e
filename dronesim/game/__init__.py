"""One running flight: drone, rules and pilot's actions."""
