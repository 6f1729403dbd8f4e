"""Synthesised sound. Only `output` and `speaker` need SDL; the rest is numpy."""
