"""Runs an export for real: under an interpreter, on this computer, or on an emulated core.

Each `trace` takes int16 windows (cases, channels, time) and gives a row a window: every stage's output, then the label.
"""
