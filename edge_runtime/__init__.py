"""Reads a motelet model file and runs it, in MicroPython or CPython."""

from edge_runtime.errors import ModelError, MoteletError
from edge_runtime.model import Model, load

__all__ = ["Model", "ModelError", "MoteletError", "load"]
