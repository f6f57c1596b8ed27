"""The default method: the features that earn their cost on the device, a projection, and a prototype for each class."""

from trainer.compact.classifier import CompactClassifier

__all__ = ["CompactClassifier"]
