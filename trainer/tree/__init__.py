"""Shapelet decision trees (Wang and Wang): SDTC, and its incremental form ISDTC."""

from trainer.tree.classifier import ShapeletTreeClassifier
from trainer.tree.growth import forks_of
from trainer.tree.incremental import IncrementalShapeletTreeClassifier

__all__ = ["IncrementalShapeletTreeClassifier", "ShapeletTreeClassifier", "forks_of"]
