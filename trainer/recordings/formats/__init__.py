"""Readers for the formats that are not one sample a row."""
