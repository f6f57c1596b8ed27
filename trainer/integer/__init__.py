"""Builds the integer model that every method trains down to, and runs it on the desktop."""
