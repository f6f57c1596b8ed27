"""Turns a model file into firmware, and runs that firmware to check it."""
